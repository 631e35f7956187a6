"""What a fabric's capacity rests on, and how two such states differ."""

from collections.abc import Iterator, Mapping
from typing import Literal

import msgspec

from fabricops.common.units import format_share
from topology.core.groups import grouped
from topology.core.wording import listed, some

MOST_CAUSES = 12


class Cause(msgspec.Struct, frozen=True):
    code: Literal[
        "start", "unwatched", "watched", "design", "floor",
        "fault-opened", "fault-cleared", "outage", "outage-ended", "doubt", "doubt-ended",
    ]  # fmt: skip
    text: str
    # A person, a source, a connector, a capture's file, or a run.
    by: str = ""

    def __str__(self) -> str:
        return f"{self.text}, by {self.by}" if self.by else self.text


class OpenFault(msgspec.Struct, frozen=True, array_like=True):
    # As it is said: "spine1 down".
    text: str
    seen_by: str


class Out(msgspec.Struct, frozen=True, array_like=True):
    run: int
    targets: tuple[str, ...]
    how: Literal["out", "cordoned", "emptied", "stuck"]


class Basis(msgspec.Struct, frozen=True):
    revision: int
    floor: float
    # By id.
    faults: dict[int, OpenFault]
    outages: list[Out]
    # By code, a reason.
    doubts: dict[str, str]

    def is_like(self, other: "Basis") -> bool:
        """A doubt that is reworded, or a fault that another capture shows too, is no change."""
        return self._essence() == other._essence()

    def _essence(self) -> tuple[object, ...]:
        faults = {pk: fault.text for pk, fault in self.faults.items()}
        return self.revision, self.floor, faults, self.outages, set(self.doubts)


OUTAGES = {
    "out": "{} taken out",
    "cordoned": "{} cordoned",
    "emptied": "{} emptied",
    "stuck": "{} could not be brought back",
}


def causes_between(
    before: Basis | None, after: Basis, designer: str, cleared_by: Mapping[int, str]
) -> list[Cause]:
    """`designer` made the later revision. `cleared_by` names who ended a fault, where it is not who saw it."""
    if before is None:
        found = [Cause("start", f"The record begins, at version {after.revision}")]
        before = Basis(after.revision, after.floor, {}, [], {})
    else:
        found = []
    if before.revision != after.revision:
        found.append(Cause("design", f"The topology became version {after.revision}", designer))
    if before.floor != after.floor:
        found.append(Cause("floor", f"The floor became {format_share(after.floor)}"))
    found += _of_doubts(before.doubts, after.doubts)
    found += _of_outages(before.outages, after.outages)
    found += _of_faults(before, after, cleared_by)
    return found[:MOST_CAUSES]


def _of_doubts(before: dict[str, str], after: dict[str, str]) -> Iterator[Cause]:
    for code, reason in after.items():
        if code not in before:
            yield Cause("doubt", f"Not confirmed: {reason[:300]}")
    for code, reason in before.items():
        if code not in after:
            yield Cause("doubt-ended", f"No longer so: {reason[:300]}")


def _of_outages(before: list[Out], after: list[Out]) -> Iterator[Cause]:
    for out in after:
        if out not in before:
            yield Cause("outage", OUTAGES[out.how].format(listed(out.targets)), f"run {out.run}")
    still_out = {(out.run, out.targets) for out in after}
    for out in before:
        if (out.run, out.targets) not in still_out:
            yield Cause("outage-ended", f"{listed(out.targets)} back", f"run {out.run}")


def _of_faults(before: Basis, after: Basis, cleared_by: Mapping[int, str]) -> Iterator[Cause]:
    # One that only follows a rename is not new; one whose rate has moved is.
    is_renamed = before.revision != after.revision
    opened = [
        fault
        for pk, fault in after.faults.items()
        if pk not in before.faults or (before.faults[pk].text != fault.text and not is_renamed)
    ]
    for alike in grouped(opened, lambda fault: fault.seen_by):
        yield Cause(
            "fault-opened", f"Fault opened: {some(fault.text for fault in alike)}", alike[0].seen_by
        )
    cleared = [
        OpenFault(fault.text, cleared_by.get(pk, fault.seen_by))
        for pk, fault in before.faults.items()
        if pk not in after.faults
    ]
    for alike in grouped(cleared, lambda fault: fault.seen_by):
        yield Cause(
            "fault-cleared",
            f"Fault cleared: {some(fault.text for fault in alike)}",
            alike[0].seen_by,
        )
