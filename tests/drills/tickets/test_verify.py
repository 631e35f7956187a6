"""`fabricops verify`, on a bundle that the first release wrote. That file must verify for ever: never make it anew."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path

import msgspec
import pytest
from click.testing import CliRunner

from drills.tickets.core import bundle
from drills.tickets.core.bundle import Manifest, pack, unpack
from drills.tickets.core.export import HEADINGS, row_of
from drills.tickets.core.verification import verify
from fabricops.cli import file_commands
from fabricops.common.errors import InputError
from fabricops.common.spreadsheet import write_csv

SAMPLE = Path(__file__).with_name("format-1.zip")
DIGEST = "4ca6722944ec630c420aff76b871b5c04876287043115d8c6de02ff0f7d98a07"
FILES = unpack(SAMPLE.read_bytes(), SAMPLE.name)[0]


def run(*arguments):
    return CliRunner().invoke(file_commands, ["verify", *map(str, arguments)])


def flipped(content, place):
    return content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :]


def rehashed(changed, **fields):
    """The files, under a manifest that fits them."""
    manifest = msgspec.structs.replace(
        msgspec.json.decode(FILES["manifest.json"], type=Manifest), **fields
    )
    files = {
        name: content
        for name, content in {**FILES, **changed}.items()
        if not name.startswith("manifest.")
    }
    return unpack(pack(files, manifest)[0], "it")[0]


def test_it_recomputes_the_verdict_with_no_django():
    program = "import sys; sys.modules['django'] = None; from fabricops.cli import main; main()"
    command = [sys.executable, "-c", program, "verify", SAMPLE, "--digest", DIGEST, "--json"]
    result = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert (result["intact"], result["verdict"], result["simulated"]) == (True, "passed", True)
    assert result["outages"][0]["recovery"]["restored"]["outcome"] == "stable"


@pytest.mark.parametrize("name", FILES)
def test_one_changed_byte_in_any_file_fails_and_names_it(name):
    for place in (0, len(FILES[name]) // 2, len(FILES[name]) - 1):
        result = verify({**FILES, name: flipped(FILES[name], place)}, [])
        assert not result.intact
        assert name in result.problems[0]


def test_one_changed_byte_of_the_archive_fails():
    content = SAMPLE.read_bytes()
    for place in [*range(0, len(content), 53), *range(len(content) - 100, len(content))]:
        try:
            problems = unpack(flipped(content, place), "it")[1]
        except InputError as error:
            problems = [error]
        assert problems


def test_an_unpacked_folder_verifies_until_a_file_comes_or_goes(tmp_path):
    zipfile.ZipFile(SAMPLE).extractall(tmp_path)
    assert "SIMULATED" in run(tmp_path, "--digest", DIGEST).output
    (tmp_path / "hosts.csv").rename(tmp_path / "others.csv")
    result = run(tmp_path)
    assert result.exit_code == 1
    assert "hosts.csv is missing.\n  others.csv was added." in result.stderr


@pytest.mark.parametrize(
    ("name", "old", "new", "problem"),
    [
        (
            "measurement.json",
            b'"verdict": "passed"',
            b'"verdict": "failed"',
            "The evidence gives the verdict passed",
        ),
        ("measurement.json", b'"hold_s": 10', b'"hold_s": 9', "other rules than plan.json"),
        ("measurement.json", b'"ok": true', b'"ok": null', "other grounds"),
        ("plan.json", b"spine4", b"spine6", "plan.json is not the plan"),
        ("topology.json", b"400", b"800", "topology.json is not the version"),
        ("audit.json", b'"actor": "approver"', b'"actor": "somebody"', "does not fit its hash"),
        ("approvals.json", b'"approve"', b'"comment"', "other reviews"),
        (
            "change.json",
            b'"simulated": true',
            b'"simulated": false',
            "disagree on whether this was simulated",
        ),
        ("samples/throughput.csv", b"\n", b"\nnonsense\n", "cannot be checked"),
    ],
)
def test_files_that_disagree_fail_though_the_hashes_fit(name, old, new, problem):
    assert problem in " ".join(verify(rehashed({name: FILES[name].replace(old, new)}), []).problems)


def test_other_samples_give_another_result():
    lines = FILES["samples/throughput.csv"].splitlines()
    lines[-12:] = [line.split(b",")[0] + b",1" for line in lines[-12:]]
    result = verify(rehashed({"samples/throughput.csv": b"\n".join(lines)}), [])
    assert (result.intact, result.recorded_verdict, result.verdict) == (False, "passed", "failed")


def test_only_the_digest_shows_a_bundle_that_was_made_anew():
    files = rehashed({"report.html": b"All was well."})
    assert verify(files, []).intact
    assert verify(files, [], DIGEST).problems == [
        "The bundle's digest is not the one that was given."
    ]


def test_what_is_no_bundle_of_ours_gets_a_clear_error(tmp_path, monkeypatch):
    (tmp_path / "notes.txt").write_text("Hello")
    assert "notes.txt is no bundle" in run(tmp_path / "notes.txt").stderr
    assert "it has no manifest.json" in run(tmp_path).stderr
    with pytest.raises(InputError, match="format 2"):
        verify(rehashed({}, format=2), [])
    monkeypatch.setattr(bundle, "MAX_BYTES", SAMPLE.stat().st_size)
    assert "over the limit" in run(SAMPLE).stderr


CHANGE = json.loads(FILES["manifest.json"])["change"]
ROW = row_of(FILES, "bundles/one.zip", DIGEST)
EXPORT = {
    "bundles/one.zip": SAMPLE.read_bytes(),
    "changes.csv": write_csv(HEADINGS, [ROW.values()]),
    "export.json": json.dumps(
        {"changes": 1, "audit_log": {"intact": True}, "rows_from_bundles": True}
    ),
}


def exported(folder, changed):
    with zipfile.ZipFile(folder / "export.zip", "w") as archive:
        for name, content in (EXPORT | changed).items():
            if content is not None:
                archive.writestr(name, content)
    return folder / "export.zip"


def test_an_export_is_checked_whole(tmp_path):
    result = run(exported(tmp_path, {}))
    assert (result.exit_code, DIGEST in result.stdout) == (0, True)
    assert "verdict passed, SIMULATED" in result.stdout
    assert "a digest is of one bundle" in run(tmp_path / "export.zip", "--digest", DIGEST).stderr


@pytest.mark.parametrize(
    ("changed", "problem"),
    [
        ({"bundles/one.zip": None}, "one.zip is missing"),
        ({"bundles/one.zip": flipped(SAMPLE.read_bytes(), 500)}, "bundles/one.zip: "),
        ({"bundles/one.zip": b"text"}, "is no bundle"),
        ({"bundles/two.zip": SAMPLE.read_bytes()}, "two.zip is not in changes.csv"),
        (
            {"changes.csv": EXPORT["changes.csv"].replace(DIGEST, "")},
            "not the bundle that changes.csv lists",
        ),
        (
            {"changes.csv": "change,bundle,digest\r\n", "bundles/one.zip": None},
            "one row for each change",
        ),
        (
            {"export.json": EXPORT["export.json"].replace("true", "false")},
            "audit log was not intact",
        ),
        (
            {"changes.csv": f"change,bundle,digest\r\n{CHANGE},bundles/one.zip,{DIGEST}\r\n"},
            "has other columns",
        ),
        ({"export.json": None}, "is missing, or was altered"),
    ],
)
def test_an_altered_export_fails(tmp_path, changed, problem):
    result = run(exported(tmp_path, changed))
    assert (result.exit_code, problem in result.stderr) == (1, True)


@pytest.mark.parametrize("heading", HEADINGS[1:-2])
def test_every_cell_of_an_export_is_checked(tmp_path, heading):
    table = write_csv(HEADINGS, [(ROW | {heading: "" if ROW[heading] else "other"}).values()])
    result = run(exported(tmp_path, {"changes.csv": table}))
    assert (result.exit_code, f"the {heading} " in result.stderr) == (1, True)
