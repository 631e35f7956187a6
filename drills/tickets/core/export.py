"""The table of a period's export, and checking it against the bundles."""

import csv
import io
import json
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

import msgspec

from drills.tickets.core.bundle import MANIFEST, unpack
from drills.tickets.core.verification import MALFORMED, Verification, verify
from fabricops.common.errors import InputError
from fabricops.common.spreadsheet import inert, original_text

HEADINGS = (
    *(
        "change",
        "title",
        "fabric",
        "purpose",
        "kind",
        "simulated",
        "state",
        "outcome",
        "run",
        "verdict",
        "overridden",
    ),
    *(
        "author",
        "approved_by",
        "ticket",
        "created_at",
        "started_at",
        "closed_at",
        "plan_hash",
        "bundle",
        "digest",
    ),
)
DOCUMENTS = ("change.json", "run.json", "approvals.json", "overrides.json", "measurement.json")

TABLE, ABOUT = "changes.csv", "export.json"
# A key of ABOUT that the first release lacks. Its table gave these names as they were at the export.
FROM_BUNDLES = "rows_from_bundles"
MAY_HAVE_CHANGED = ("fabric", "author", "approved_by", "ticket")


# A change's row in a period's export. It is made from the change's bundle alone, so `verify` can
# make it again.


def row_of(files: Mapping[str, bytes], name: str, digest: str) -> dict[str, str | int]:
    """By heading, in order."""
    change, run, approvals, overrides, measurement = (json.loads(files[each]) for each in DOCUMENTS)
    run = run or {}
    cells = change | {
        "change": change["id"],
        "simulated": "yes" if change["simulated"] else "no",
        "run": run.get("state"),
        "verdict": measurement.get("verdict"),
        "overridden": "yes" if overrides else "no",
        "approved_by": ", ".join(_approvers(approvals, change["plan_hash"])),
        "ticket": change["external_id"],
        "created_at": _moment(change["created_at"]),
        "started_at": _moment(run.get("started_at")),
        "closed_at": _moment(change["closed_at"]),
        "bundle": name,
        "digest": digest,
    }
    return {heading: cells[heading] or "" for heading in HEADINGS}


def _approvers(approvals: dict[str, Any], plan_hash: str) -> list[str]:
    """Those whose approval stands. The first release's bundles tell neither lapses nor a template's voters."""
    voters = (approvals.get("template") or {}).get("approvers", [])
    reviews = (
        each
        for each in approvals["reviews"]
        if (each["decision"], each["plan_hash"]) == ("approve", plan_hash)
    )
    return list(
        dict.fromkeys([*voters, *(each["reviewer"] for each in reviews if not each.get("lapse"))])
    )


def _moment(text: str | None) -> str:
    return (
        datetime.fromisoformat(text).astimezone(UTC).isoformat(timespec="seconds") if text else ""
    )


# Checking a period's export: each bundle in it, and every cell of its table against them.


class ExportVerification(msgspec.Struct, frozen=True):
    intact: bool
    problems: list[str]
    bundles: list[Verification]
    # Differences that prove no tampering, and that an auditor should still see.
    warnings: list[str] = []


def is_export(files: Mapping[str, bytes]) -> bool:
    return MANIFEST not in files and (ABOUT in files or TABLE in files)


def verify_export(files: Mapping[str, bytes], archive_problems: list[str]) -> ExportVerification:
    problems, bundles = list(archive_problems), []
    warnings: list[str] = []
    try:
        headings, *rows = csv.reader(io.StringIO(files[TABLE].decode("utf-8-sig"), newline=""))
        if tuple(headings) != HEADINGS:
            problems.append(f"{TABLE} has other columns than an export has.")
        by_heading = (dict(zip(headings, row, strict=True)) for row in rows)
        listed = {row["bundle"]: row for row in by_heading}
        about = json.loads(files[ABOUT])
        if not about["changes"] == len(rows) == len(listed):
            problems.append(f"{TABLE} does not have one row for each change that {ABOUT} counts.")
        if about["audit_log"]["intact"] is not True:
            problems.append(f"{ABOUT} says that the audit log was not intact.")
    except (*MALFORMED, csv.Error):
        return ExportVerification(
            False, [*problems, f"{TABLE} or {ABOUT} is missing, or was altered."], []
        )
    excused = () if FROM_BUNDLES in about else MAY_HAVE_CHANGED
    problems += [
        f"{name} is not in {TABLE}." for name in sorted(files.keys() - {TABLE, ABOUT, *listed})
    ]
    for name, row in listed.items():
        if name not in files:
            problems.append(f"{name} is missing.")
            continue
        try:
            contents, flaws = unpack(files[name], "it")
            result = verify(contents, flaws)
        except InputError as error:
            problems.append(f"{name}: {error}")
            continue
        bundles.append(result)
        problems += [f"{name}: {problem}" for problem in result.problems]
        if (str(result.change), result.digest) != (row.get("change"), row.get("digest")):
            problems.append(f"{name} is not the bundle that {TABLE} lists.")
        elif result.intact:
            wrong = dict(_wrong_cells(row, contents))
            warnings += [wrong.pop(heading) for heading in excused if heading in wrong]
            problems += wrong.values()
    return ExportVerification(not problems, problems, bundles, warnings)


def _wrong_cells(row: dict[str, str], contents: Mapping[str, bytes]) -> Iterator[tuple[str, str]]:
    """Each with its heading."""
    name = row["bundle"]
    try:
        true_row = row_of(contents, name, row["digest"])
    except MALFORMED:
        yield "bundle", f"{name} lacks what its row in {TABLE} is made of."
        return
    for heading, value in true_row.items():
        cell = row.get(heading)
        if cell is not None and not _is_same(heading, cell, str(value)):
            yield (
                heading,
                f"{TABLE} gives the {heading} {cell[:80]!r}, and {name} has {str(value)[:80]!r}.",
            )


def _is_same(heading: str, cell: str, value: str) -> bool:
    if heading == "approved_by":
        return sorted(original_text(cell).split(", ")) == sorted(value.split(", "))
    return cell == inert(value)
