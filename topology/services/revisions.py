"""What people and sources do to a fabric's topology: bring and withdraw captures, and retire parts
of the design.
"""

import hashlib
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import partial
from typing import Literal, NamedTuple

from django.db import transaction
from django.db.models import Q
from msgspec.structs import replace

from fabricops.accounts.models import Role, User
from fabricops.common import clock
from fabricops.common.errors import ConflictError, InputError
from topology.core import refs
from topology.core.drift import compare
from topology.core.drift.captures import unexplained_loss
from topology.core.drift.matching import sharing_matches
from topology.core.formats import Reading
from topology.core.formats.reading import Notes
from topology.core.generate import Design, generate
from topology.core.wording import counted, listed
from topology.models import Capture, DesignStep, Fabric, Fault, Overlay, Revision, Snapshot
from topology.services import faults
from topology.services.capture_times import timed
from topology.services.design import Kind, latest_discovery, steps_of, steps_without
from topology.services.engines import engine_of
from topology.services.fabrics import require_in_use
from topology.services.reading import Submission, require_same_fabric
from topology.services.revising import (
    Revised,
    RevisedMeanwhileError,
    bare_capture,
    lock_unchanged,
    new_capture,
    revise,
)
from topology.services.settings import state_routing
from topology.services.state import in_utc, state_of

MOST_ALIKE = 16
# Some tools print local time with no zone. Further ahead is a wrong clock, which would shut out later captures.
MOST_AHEAD = timedelta(hours=15)


# A capture that says what the newest said is not stored. It only renews the topology's age.


def is_repeat(fabric: Fabric, capture: Capture) -> bool:
    """Told by the fingerprint, so no topology is loaded."""
    newest = fabric.newest.capture
    if not _is_known(fabric, capture):
        return False
    # An upload that is in doubt for being partial or old is outdone by the same cables, seen whole and now.
    if fabric.doubt and not newest.design_steps.filter(is_passing=True).exists():
        return False
    return not faults.await_another_capture(fabric)


def says_the_same(fabric: Fabric, revised: Revised) -> bool:
    """In other words than the newest: it comes from another tool, or a host has its factory name for a while."""
    newest, capture = fabric.newest.capture, revised.newest
    if (
        not revised.keeps_design
        or fabric.doubt
        or revised.doubt
        or capture.is_discovered != newest.is_discovered
    ):
        return False
    # One that lacks what a run had out must not stay the newest for longer than that.
    if newest.out_for_runs and newest.out_for_runs != capture.out_for_runs:
        return False
    # A part that a capture lists as down stays down until the next of its format, which must then be stored.
    of_its_format = [
        step.capture
        for step in revised.steps
        if step.capture and step.capture.format == capture.format
    ]
    if any(each.down for each in of_its_format[-2:]):
        return False
    return faults.are_drift_faults(fabric, revised.seen) and not faults.await_another_capture(
        fabric
    )


@transaction.atomic
def renew(fabric: Fabric, capture: Capture) -> Fabric:
    fabric = lock_unchanged(fabric)
    newest, row = fabric.newest.capture, Capture.objects.filter(pk=fabric.newest.capture_id)
    if not _is_known(fabric, capture):
        row.update(alike=[*newest.alike, _mark(fabric, capture)][-MOST_ALIKE:])
    is_believed = capture.captured_at and capture.captured_at < capture.created_at + MOST_AHEAD
    is_latest = is_believed and not capture.is_older_than(newest)
    row.update(
        renewed_at=capture.captured_at if is_latest else newest.renewed_at,
        taken_from=max(capture.taken_from, newest.taken_from),
        taken_until=max(capture.taken_until, newest.taken_until),
    )
    if not fabric.doubt and capture.taken_from > fabric.verified_at:
        fabric.verified_at = capture.taken_from
        fabric.save(update_fields=["verified_at"])
    return fabric


def _is_known(fabric: Fabric, capture: Capture) -> bool:
    newest = fabric.newest.capture
    return _mark(fabric, capture) in (_mark(fabric, newest), *newest.alike)


def _mark(fabric: Fabric, capture: Capture) -> str:
    """The same cables mean something else beside another design, or once a run has ended."""
    facts = fabric.working_revision_id, capture.fingerprint, capture.out_for_runs
    return hashlib.sha256(repr(facts).encode()).hexdigest()


class PartialCaptureError(ConflictError):
    code = "partial-capture"


class OldCaptureError(ConflictError):
    code = "old-capture"


class Taken(NamedTuple):
    """What a capture did."""

    outcome: Literal["unchanged", "faults-changed", "design-changed"]
    # The number of the design's revision, afterwards.
    revision: int
    faults_opened: int = 0
    faults_cleared: int = 0

    @property
    def message(self) -> str:
        if self.outcome == "unchanged":
            return "Nothing has changed."
        faults = f"{counted(self.faults_opened, 'fault')} opened, {self.faults_cleared:,} cleared."
        return (
            f"The design is now version {self.revision}; {faults}"
            if self.outcome == "design-changed"
            else faults
        )


def take_capture(
    actor: User | None,
    fabric: Fabric,
    reading: Reading,
    filename: str,
    *,
    accept_loss: bool = False,
    seen_at: datetime | None = None,
) -> Taken:
    """The one way in for a capture that nobody looks at. One that is refused stores nothing and clears nothing.

    The actor is None for a source. `accept_loss` is a person's word that a capture which looks partial is whole.
    What runs have had out since `seen_at`, or else now, opens no fault.
    """
    if actor:
        actor.require(Role.OPERATOR)
    if reading.partial and not accept_loss:
        causes = (warning for warning in reading.warnings if warning.startswith(Notes.PARTIAL))
        raise PartialCaptureError(next(causes, f"{Notes.PARTIAL}."))
    take = partial(
        _take,
        actor,
        fabric.pk,
        replace(timed(reading, fabric, actor, seen_at), partial=False),
        filename,
        accept_loss,
        seen_at or clock.now(),
    )
    try:
        return take()
    except RevisedMeanwhileError:
        # Two sources that are read at the same minute meet here, and nobody is there to try again.
        return take()


@sharing_matches()
def _take(
    actor: User | None,
    pk: int,
    reading: Reading,
    filename: str,
    accept_loss: bool,
    seen_at: datetime,
) -> Taken:
    fabric = Fabric.objects.get(pk=pk)
    require_in_use(fabric)
    capture = bare_capture(reading, filename)
    capture.out_for_runs = sorted(state_of(fabric).out_for_runs_since(seen_at))
    if is_repeat(fabric, capture):
        _require_current(capture, fabric.newest.capture)
        renew(fabric, capture)
        return Taken("unchanged", fabric.revision.number)
    capture.snapshot = Snapshot.of(reading.fabric, fabric.name)
    # The stored form, so that every question below is put to one and the same match.
    require_same_fabric(replace(reading, fabric=capture.snapshot.topology), fabric)
    steps = steps_of(fabric)
    _require_current(capture, fabric.newest.capture, latest_discovery(steps))
    if not accept_loss:
        _require_whole(fabric, capture)
    steps.append(DesignStep(kind=Kind.CAPTURE, capture=capture, is_passing=True))
    revised = Revised(fabric, steps, list(fabric.overlays.all()))
    if says_the_same(fabric, revised):
        renew(fabric, capture)
        return Taken("unchanged", fabric.revision.number)
    now = revised.commit(
        actor,
        f"Imported {filename}",
        lambda locked: _require_current(capture, locked.newest.capture),
    )
    opened, cleared = map(len, revised.faults_changed)
    if now.revision != fabric.revision:
        return Taken("design-changed", now.revision.number, opened, cleared)
    return Taken(
        "faults-changed" if opened or cleared else "unchanged", now.revision.number, opened, cleared
    )


def _require_current(capture: Capture, *others: Capture | None) -> None:
    for other in others:
        if other and capture.is_older_than(other):
            taken, newer = (
                in_utc(each.renewed_at or each.captured_at or each.created_at)
                for each in (capture, other)
            )
            raise OldCaptureError(
                f"{capture} was taken at {taken}, before {other} ({newer}), which is in use. "
                "If their hosts are in different time zones, use `fabricops push` on this one's host, "
                "or withdraw the other."
            )


def _require_whole(fabric: Fabric, capture: Capture) -> None:
    state, newest = state_of(fabric), fabric.newest.capture
    lacked = fabric.faults.filter(origin=Fault.Origin.DRIFT, gbps=None, rate_unknown=False)
    lacked = lacked.filter(Q(cleared_at=None) | Q(dismissed=True, capture=newest))
    before = set(lacked.values_list("name", flat=True))
    known_out = {
        *state.present.failed,
        *(refs.device_ref(host) for each in state.outages for host in each.cordoned),
    }
    if fabric.doubt and newest.partial:
        # What an upload lacks explains nothing while that is itself in doubt.
        unproven = set(lacked.filter(capture=newest).values_list("name", flat=True))
        before, known_out = before - unproven, known_out - unproven
    known_out.update(capture.out_for_runs)
    lacking = compare(state.engine.fabric, capture.snapshot.topology).failed
    loss = unexplained_loss(
        state.engine.failures, lacking, lacked_before=before, known_out=known_out
    )
    if loss:
        raise PartialCaptureError(f"{Notes.PARTIAL}: {loss}.")


@sharing_matches()
def import_capture(
    actor: User,
    submission: Submission,
    fabric: Fabric | None = None,
    *,
    name: str = "",
    same_fabric: bool = False,
    routing: str = "",
) -> Revision:
    """Make a new fabric, or add a later capture to one. Its overlays carry over, and the corrections join them."""
    actor.require(Role.OPERATOR)
    reading = submission.timed(actor, fabric, submission.read(fabric))
    corrections = submission.overlays(reading)
    if fabric is None:
        return create_fabric(actor, reading, submission.filename, name, corrections, routing)
    capture = bare_capture(reading, submission.filename)
    # Of several files, each may be newer or older than the one before it, which only a stored capture remembers.
    is_plain = not (corrections or capture.partial or capture.captured_until)
    is_plain = is_plain and not capture.is_older_than(fabric.newest.capture)
    if is_plain and is_repeat(fabric, capture):
        return state_routing(actor, renew(fabric, capture), routing).newest
    capture.snapshot = Snapshot.of(reading.fabric, fabric.name)
    if not same_fabric:
        require_same_fabric(replace(reading, fabric=capture.snapshot.topology), fabric)
    steps = [
        *steps_of(fabric),
        DesignStep(kind=Kind.CAPTURE, capture=capture, same_fabric=same_fabric),
    ]
    overlays = [*fabric.overlays.all(), *corrections]
    fabric = revise(
        actor, fabric, f"Imported {submission.filename}", steps=steps, overlays=overlays
    )
    return state_routing(actor, fabric, routing).newest


def create_fabric(
    actor: User | None,
    reading: Reading,
    filename: str,
    name: str = "",
    overlays: Sequence[Overlay] = (),
    routing: str = "",
    technology: str = "",
) -> Revision:
    """The actor is None for a scheduled read."""
    if actor:
        actor.require(Role.OPERATOR)
    name = (name or reading.fabric.name)[:100]
    capture = new_capture(reading, filename, name)
    fabric = Fabric(
        name=name,
        technology=Fabric.Technology.INFINIBAND if capture.is_of_infiniband else technology,
        routing=routing,
    )
    steps = [DesignStep(kind=Kind.CAPTURE, capture=capture)]
    return revise(actor, fabric, f"Imported {filename}", steps=steps, overlays=overlays).newest


def generate_fabric(actor: User, design: Design, name: str = "") -> Revision:
    actor.require(Role.OPERATOR)
    reading = Reading(generate(design), "generated")
    return create_fabric(actor, reading, f"a {design.kind} design for {design.nodes:,} nodes", name)


def withdraw_capture(actor: User, revision: Revision) -> Fabric:
    """The design, the names and the faults become what they would be had this revision's capture never come."""
    actor.require(Role.OPERATOR)
    fabric, capture = Fabric.objects.get(pk=revision.fabric_id), revision.capture
    left, gone = steps_without(fabric, capture)
    if not gone:
        raise ConflictError(
            f"{capture} is no part of {fabric}: it was withdrawn already, or was never in use."
        )
    if not left:
        raise ConflictError(
            f"{capture} is the only capture of {fabric}. Import a better one first, or archive it."
        )
    return revise(actor, fabric, f"Withdrew the capture {capture}", steps=left, withdrawn=gone)


def retire(actor: User, fabric: Fabric, targets: Sequence[str], reason: str) -> Fabric:
    """Take devices or cables out of the design for good. Shares are then of the smaller fabric."""
    actor.require(Role.OPERATOR)
    engine, state = engine_of(fabric.revision), state_of(fabric)
    parts = engine.names.expand(targets)
    domains = [part for part in parts if not (refs.is_device(part) or refs.is_link(part))]
    if domains:
        raise InputError(
            f"Only devices and cables are retired. Remove {listed(domains)} from its added file."
        )
    absent = compare(engine.fabric, engine_of(fabric.newest).fabric).failed
    there = set(parts) - engine.failures.among(parts, absent)
    if there:
        raise ConflictError(
            f"The newest capture still has {listed(there)}. Import one that was taken without it."
        )
    out = engine.failures.among(parts, [name for outage in state.outages for name in outage.failed])
    if out:
        raise ConflictError(f"A run has {listed(out)} out, and will bring it back.")
    steps = [*steps_of(fabric), DesignStep(kind=Kind.RETIREMENT, retired=parts)]
    return revise(actor, fabric, f"Retired {listed(parts)}: {reason}", steps=steps)


def restart_design(actor: User, fabric: Fabric, revision: Revision | None) -> Fabric:
    """Retire all that this revision's capture and the newest both lack, and take their rates. None is the newest."""
    actor.require(Role.OPERATOR)
    revision = revision or fabric.newest
    if revision.fabric_id != fabric.pk:
        raise InputError(f"{revision} is not a version of {fabric}.")
    outages = state_of(fabric).outages
    if outages:
        raise ConflictError(f"Run {outages[0].run} has something out. Wait until it is back.")
    steps = [*steps_of(fabric), DesignStep(kind=Kind.RESTART, capture=revision.capture)]
    return revise(actor, fabric, f"Started the design again from {revision.capture}", steps=steps)
