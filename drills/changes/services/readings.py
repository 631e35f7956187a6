"""Real maintenance is proved by reading its links and versions just before the work, and again afterwards.

A reading comes from a live source or a pasted capture. It is kept as evidence of the run, until the change is closed.
"""

from datetime import datetime
from typing import Literal

import msgspec
from django.db import transaction

from drills.changes.core.readings import (
    DOWN,
    ReadingResult,
    TargetReading,
    judge_links,
    judge_versions,
    links_of,
    rates_in_state,
    reading_of,
    worst_of,
)
from drills.changes.models import Change
from drills.changes.models.plans import ChangeClass
from drills.changes.services.planned import waves_now
from drills.changes.services.transitions import lock
from drills.runbooks.models import Evidence, Run
from drills.runbooks.services.stepping import last_repair
from drills.telemetry.core.tools import ibqueryerrors
from drills.telemetry.models import Provenance, ToolOutput
from drills.telemetry.services.outputs import read_output, store_report
from fabricops.accounts.models import Role, User
from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.common.errors import ConflictError, InputError
from fabricops.common.hooks import Hook
from topology.core.formats import Reading
from topology.core.formats.times import JUST_TAKEN, ZONE_REMEDY
from topology.core.observation import SourceObservation
from topology.core.wording import counted
from topology.models import Fabric, LiveSource
from topology.services.reading import Submission
from topology.services.revisions import take_capture
from topology.services.sources import read_since
from topology.services.state import FabricState, in_utc, state_of

Kind = Evidence.Kind
Moment = Literal["before", "after", ""]
TITLES = {
    Kind.BEFORE: "Links and versions before the work",
    Kind.LINKS_AFTER: "The same links, at the same speed",
    Kind.VERSIONS_AFTER: "A new version",
}
PASTED = "a pasted capture"
# The work goes on without a slower source. If that one then fails, the gate holds the next wave.
SOURCES_WAIT_S = 60


# The error counters are triage's to read. The first is given a time, asks the fabric's sources of counters for a
# reading since then, and says whether all have answered. The second is given what a person pasted.
READ_COUNTERS: Hook[[Fabric, datetime], bool] = Hook()
COUNTERS_PASTED: Hook[[Change, ToolOutput], None] = Hook()


class Before(msgspec.Struct, frozen=True):
    reading: TargetReading


def open_moment(change: Change) -> Moment:
    """Which reading a capture would count as now; empty if neither."""
    run = change.run
    if run is None or not _is_read(change):
        return ""
    if change.state == "running":
        return "before" if run.is_going_forward and not run.actions.exists() else ""
    return (
        "after"
        if change.state == "review" and run.evidence.filter(kind=Kind.LINKS_AFTER).exists()
        else ""
    )


def read_before(run: Run, since: datetime) -> bool:
    """The executor asks this on each tick of its baseline. False while a source has yet to answer."""
    change = None if run.simulated else Change.objects.filter(run=run).first()
    if change is None or not _is_read(change):
        return True
    if not _read_sources(run.fabric, since) and clock.seconds_since(since) < SOURCES_WAIT_S:
        return False
    if not run.evidence.filter(kind=Kind.BEFORE).exists():
        _note(change, None, "", clock.now())
    return True


def ask_after(change: Change) -> None:
    """As its run ends. Until a reading comes, the evidence says that none has."""
    run = change.run
    if run is None or not (_is_read(change) and run.actions.exists() and _before_of(run)):
        return
    # A campaign has read each switch's version back by itself.
    is_flashed = (
        ChangeClass.FIRMWARE in change.classes
        and run.state == "completed"
        and not change.target_version
    )
    for kind in [Kind.LINKS_AFTER, Kind.VERSIONS_AFTER] if is_flashed else [Kind.LINKS_AFTER]:
        detail = "No reading has come since the work. Paste a capture, or add a live source."
        Evidence.objects.create(
            run=run, kind=kind, title=TITLES[kind], provenance="no data", detail=detail
        )
    _read_sources(run.fabric, clock.now())


def take_source_read(source: LiveSource, seen: SourceObservation, true_at: datetime) -> None:
    if source.type.is_live and (seen.capture or seen.ports):
        awaiting = Change.objects.filter(fabric=source.fabric_id or 0, run__simulated=False)
        for change in awaiting.filter(
            state__in=["running", "review"], purpose=Change.Purpose.MAINTENANCE
        ):
            _note(change, seen, str(source), true_at)


def paste_capture(actor: User, change: Change, submission: Submission) -> Change:
    """It joins the fabric's state too, so one of another fabric, of a part or of the past is refused."""
    actor.require(Role.OPERATOR)
    moment = open_moment(change)
    if not moment:
        raise ConflictError(
            "A capture counts for real maintenance: from its start until its first action, and then until it is closed."
        )
    if any(
        ibqueryerrors.SIGNATURE.search(file.content.decode(errors="replace"))
        for file in submission.files
    ):
        _paste_counters(actor, change, submission)
        return change
    capture = submission.timed(actor, change.fabric, submission.read())
    assert change.run is not None
    _require_new(change.run, moment, capture)
    take_capture(actor, change.fabric, capture, submission.filename)
    _note(change, SourceObservation(capture), PASTED, clock.now(), actor)
    return change


def is_refuted(change: Change) -> bool:
    return False in _answers(change).values()


def unproved(change: Change) -> list[str]:
    """Of links, versions, errors and routes, those that nothing read after the work vouches for."""
    return [aspect for aspect, ok in _answers(change).items() if not ok]


def targets_of(change: Change, state: FabricState) -> list[str]:
    return [name for wave in waves_now(change, state) for name in wave.targets]


def _read_sources(fabric: Fabric, since: datetime) -> bool:
    answers = [read_since(fabric, since), *READ_COUNTERS.call(fabric, since)]
    return all(answers)


def _paste_counters(actor: User, change: Change, submission: Submission) -> None:
    if _is_capture(submission):
        raise InputError("This holds both a capture and error counters. Paste one at a time.")
    content = b"".join(file.content for file in submission.files)
    name = f"pasted for {change}"
    report = read_output(change.fabric.revision, content, name, format="ibqueryerrors")
    if report.health == "unknown":
        raise InputError(f"These counters prove nothing. {report.findings[0].message}")
    with transaction.atomic():
        change = lock(change)
        output = store_report(actor, change.fabric, report, name, provenance=Provenance.UPLOADED)
        COUNTERS_PASTED.call(change, output)


def _is_capture(submission: Submission) -> bool:
    try:
        submission.read()
    except InputError:
        return False
    return True


def _answers(change: Change) -> dict[str, bool | None]:
    if change.run is None or not _is_read(change):
        return {}
    evidence = list(change.run.evidence.defer("data", "detail"))
    names = {Kind.LINKS_AFTER.value: "links", Kind.VERSIONS_AFTER.value: "versions"}
    answers = {names[each.kind]: each.ok for each in evidence if each.kind in names}
    if not answers:
        return {}
    answers["errors"] = _together({each.ok for each in evidence if "counters" in each.proves})
    # Few fabrics can show their routes, so those count only where the run has looked at them.
    of_routes = {each.ok for each in evidence if "routing" in each.proves}
    if of_routes:
        answers["routes"] = _together(of_routes)
    return answers


def _together(answers: set[bool | None]) -> bool | None:
    if False in answers:
        return False
    return True if answers == {True} else None


def _is_read(change: Change) -> bool:
    return not (change.simulated or change.is_drill) and any(
        wave.targets for wave in change.wave_list
    )


def _before_of(run: Run) -> Before | None:
    data = run.evidence.filter(kind=Kind.BEFORE).values_list("data", flat=True).first()
    return msgspec.convert(data, Before | None)


def work_ended_at(run: Run) -> datetime:
    return last_repair(run) or run.finished_at or clock.now()


def _require_new(run: Run, moment: Moment, capture: Reading) -> None:
    """After the work, it must be sure to be new. Before it, one from shortly before the start will do."""
    taken = capture.taken
    assert taken is not None
    if moment == "before" and taken.latest < run.started_at - JUST_TAKEN:
        raise InputError("This capture was taken before the run started. Take another.")
    if moment == "after" and taken.earliest < work_ended_at(run):
        remedy = ZONE_REMEDY if taken.zone == "unknown" else "Take another."
        raise InputError(
            f"This capture may be from {in_utc(taken.earliest)}, before the work ended. {remedy}"
        )


def _note(
    change: Change,
    seen: SourceObservation | None,
    origin: str,
    true_at: datetime,
    actor: User | None = None,
) -> None:
    if not open_moment(change):
        return
    state = state_of(Fabric.objects.get(pk=change.fabric_id))
    targets = targets_of(change, state)
    reading = reading_of(state.engine, seen, targets) if seen else TargetReading()
    with transaction.atomic():
        # Only the change's row, since the executor comes here too.
        change = Change.objects.select_for_update(no_key=True).get(pk=change.pk)
        moment, run = open_moment(change), change.run
        assert run is not None
        if moment == "before" and true_at >= run.started_at and (reading.rates or not seen):
            _note_before(actor, change, state, reading, origin)
        elif moment == "after" and true_at >= work_ended_at(run) and reading.rates:
            # What later work has had out says nothing of this one.
            theirs = {
                link.failure_name
                for link in links_of(state.engine, state.out_for_runs_since(true_at))
            }
            rates = {name: gbps for name, gbps in reading.rates.items() if name not in theirs}
            _note_after(actor, run, targets, TargetReading(rates, reading.versions), origin)


def _note_before(
    actor: User | None,
    change: Change,
    state: FabricState,
    seen: TargetReading,
    origin: str,
) -> None:
    """The links are the state's, which has just taken in what was read."""
    run = change.run
    assert run is not None
    earlier = _before_of(run)
    if earlier and not origin:
        return
    done = _before_earlier_windows(change, state)
    rates = rates_in_state(state.engine, state.broken, targets_of(change, state)) | done.rates
    # The first version that was read stands: a switch may be flashed before its first action.
    reading = TargetReading(
        rates, seen.versions | (earlier.reading.versions if earlier else {}) | done.versions
    )
    if earlier and earlier.reading == reading and origin != PASTED:
        return
    up = sum(gbps != DOWN for gbps in rates.values())
    how = (
        f"Read from {origin}"
        if origin
        else f"Not read afresh. As known since {in_utc(state.fabric.verified_at)}"
    )
    detail = f"{how}: {up:,} of {counted(len(rates), 'link')} up, and {counted(len(reading.versions), 'version')}."
    values = {
        "title": TITLES[Kind.BEFORE],
        "at": clock.now(),
        "provenance": _provenance([origin]) if origin else "modelled",
        "detail": detail,
        "data": msgspec.to_builtins(Before(reading)),
    }
    Evidence.objects.update_or_create(run=run, kind=Kind.BEFORE, defaults=values)
    record(actor, "run.read", run, f"Before the work. {detail}")


def _before_earlier_windows(change: Change, state: FabricState) -> TargetReading:
    """The targets that are done are held against what was read before their own work."""
    last = next(filter(None, map(_before_of, reversed(change.earlier_runs))), None)
    if last is None:
        return TargetReading()
    targets = [
        name for wave in waves_now(change, state)[: change.waves_before] for name in wave.targets
    ]
    links = {link.failure_name for link in links_of(state.engine, targets)}
    return TargetReading(
        {name: gbps for name, gbps in last.reading.rates.items() if name in links},
        {name: version for name, version in last.reading.versions.items() if name in targets},
    )


def _note_after(
    actor: User | None, run: Run, targets: list[str], seen: TargetReading, origin: str
) -> None:
    """A proof stands. Anything else gives way to the same origin's next reading, as links take time to train."""
    before = _before_of(run)
    assert before is not None
    for evidence in run.evidence.filter(kind__in=[Kind.LINKS_AFTER, Kind.VERSIONS_AFTER]).exclude(
        ok=True
    ):
        readings = msgspec.convert(evidence.data, dict[str, TargetReading])
        if readings.get(origin) == seen:
            continue
        # A source that sees all the links takes the place of a capture that was pasted earlier.
        if seen.rates.keys() >= before.reading.rates.keys():
            readings.pop(PASTED, None)
        readings[origin] = seen
        finding = _judged(evidence.kind, targets, before.reading, worst_of(readings.values()))
        evidence.ok, evidence.detail = (
            finding.ok,
            f"{finding.text}\nRead from {' and '.join(readings)}.",
        )
        evidence.at, evidence.provenance = clock.now(), _provenance(list(readings))
        evidence.data = msgspec.to_builtins(readings)
        evidence.save()
        answer = {True: "proved", False: "NOT so", None: "not proved"}[finding.ok]
        record(
            actor, "run.read", run, f"{evidence.title}: {answer}. {evidence.detail}", ok=finding.ok
        )


def _judged(
    kind: str, targets: list[str], before: TargetReading, after: TargetReading
) -> ReadingResult:
    if kind == Kind.LINKS_AFTER:
        return judge_links(before.rates, after.rates)
    return judge_versions(targets, before.versions, after.versions)


def _provenance(origins: list[str]) -> str:
    return "typed in" if PASTED in origins else "measured"
