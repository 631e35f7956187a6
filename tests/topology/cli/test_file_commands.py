import json

import pytest
from click.testing import CliRunner

from fabricops.cli import file_commands
from tests.topology.core.formats.captures import rail_lab
from tests.topology.core.formats.samples import PLAN


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lab = rail_lab()
    files = {
        "design.txt": lab.ibnetdiscover(),
        "plane2.txt": rail_lab(first_guid=0xBB0000000000).ibnetdiscover(),
    }
    lab.unplug(lab["leaf1-1"], 5)
    files |= {"today.txt": lab.iblinkinfo(), "racks.csv": "Name,Rack\nspine1,r1\nspine9,r2\n"}
    files["part.txt"] = "ibwarn: Connection timed out\n" + files["design.txt"]
    files["plan.csv"] = PLAN.replace("From device", "Von")
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    return lambda line: CliRunner().invoke(file_commands, line.split())


def test_inspect_counts_and_explains(run):
    summary = json.loads(run("inspect design.txt --json").stdout)
    assert [summary[key] for key in ("format", "hosts", "switches", "links", "switch_links")] == [
        "ibnetdiscover",
        8,
        6,
        24,
        8,
    ]
    assert "2 rails were inferred" in run("inspect design.txt").stdout


def test_several_files_are_planes(run):
    summary = json.loads(run("inspect design.txt plane2.txt --json").stdout)
    assert (summary["hosts"], summary["switches"], summary["domains"]["plane"]) == (8, 12, 2)


def test_an_overlay_is_strict_unless_lenient(run):
    refused = run("convert design.txt --overlay racks.csv")
    assert (refused.exit_code, refused.stdout) == (1, "")
    assert "racks.csv: line 3: 'spine9'" in refused.stderr
    devices = json.loads(run("convert design.txt --overlay racks.csv --lenient").stdout)["devices"]
    assert devices[-2]["needs"] == {"rack": "r1"}


def test_rows_for_other_devices_can_be_skipped(run):
    assert "--skip-unknown" in run("inspect design.txt --overlay racks.csv").stderr
    assert (
        "does not have: spine9"
        in run("inspect design.txt --overlay racks.csv --skip-unknown").output
    )


def test_columns_are_mapped_on_the_command_line(run):
    assert "--column FIELD=HEADING" in run("inspect plan.csv").stderr
    assert json.loads(run("inspect plan.csv --column a=Von --json").stdout)["links"] == 4


def test_diff_gives_the_present_faults(run):
    assert json.loads(run("diff design.txt today.txt --json").stdout)["failed"] == [
        "link:leaf1-1:5"
    ]
    assert [
        run(f"diff design.txt {name} --strict").exit_code for name in ("design.txt", "today.txt")
    ] == [0, 3]


def test_lint_fails_only_when_strict(run):
    header, first, *_ = run("lint today.txt").stdout.splitlines()
    assert (header.split(), first.split()[0]) == (["Rule", "Finding"], "single-homed-switch")
    assert [run(f"lint today.txt {flag}").exit_code for flag in ("", "--strict")] == [0, 3]


def test_a_missing_file_is_named(run):
    assert "nothing.txt: No such file" in run("inspect nothing.txt").stderr


@pytest.mark.parametrize(
    "line",
    [
        "plan part.txt --targets spine1 --floor 10%",
        "whatif part.txt",
        "analyze part.txt",
        "lint part.txt",
        "convert part.txt",
        "diff design.txt part.txt",
        "diff part.txt design.txt",
    ],
)
def test_no_answer_hides_that_a_capture_is_partial(run, line):
    result = run(line)
    assert (result.exit_code, "looks like part of a fabric" in result.stderr) == (0, True)
