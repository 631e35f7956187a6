"""The other changes that may be under way at the same time."""

from collections.abc import Iterator

from drills.changes.core.patterns import is_named
from drills.changes.core.prediction import RedundancyFacts, RedundancyLoss, removed_by_any_wave
from drills.changes.core.readiness import Check, Stage, Status, being_worked_out
from drills.changes.core.waves import PlannedWave
from drills.changes.models import Change, Claim
from drills.changes.services.planned import waves_ahead, waves_now
from fabricops.common import clock
from topology.core.drift.renames import follow
from topology.core.state import PlannedWork
from topology.core.wording import listed
from topology.services.answers import Pending, ask_each
from topology.services.state import FabricState


class Neighbours:
    """What else may be out while this change is. A rehearsal takes nothing real out, so it counts only for others."""

    def __init__(self, change: Change, stage: Stage, state: FabricState) -> None:
        is_now = stage not in ("submit", "approve")
        planned = [work for work in state.planned if _overlaps(work, change, is_now)]
        rows = state.fabric.changes.filter(pk__in=[0, *(work.change for work in planned)])
        rows = rows.select_related("run")
        self.changes = list(rows.defer("steps", "prediction").order_by("id"))
        self.peers = [other for other in self.changes if other.simulated == change.simulated]
        # By label. Each may be out or not, since more failures can raise a figure.
        self.waves = {work.label: tuple(map(PlannedWave.of, work.waves)) for work in planned}
        running = {work.run for work in planned}
        outages = [
            each
            for each in state.outages
            if each.run != change.run_id and (is_now or each.run in running)
        ]
        self.out_now = {name for outage in outages for name in outage.failed}
        for outage in outages:
            if outage.run not in running and not outage.is_stuck:
                self.waves[f"run {outage.run}"] = (PlannedWave(outage.failed, outage.cordoned),)


def _overlaps(work: PlannedWork, change: Change, is_now: bool) -> bool:
    if work.change == change.pk or (work.simulated and not change.simulated):
        return False
    if change.simulated and work.change == change.rehearses_id:
        return False
    now = clock.now()
    windows = change.windows_ahead or [(change.window_start or now, change.window_end or now)]
    spans = [(max(start, now), max(end, now)) for start, end in windows[: 1 if is_now else None]]
    # A run that has outlived its window, as after a failed rollback, has no known end.
    is_running = work.run is not None and (is_now or work.ends_at <= now)
    return is_running or any(work.starts_at < end and work.ends_at > start for start, end in spans)


def claimed_names(change: Change, state: FabricState) -> set[str]:
    return {name for wave in waves_now(change, state) for name in wave.claimed}


def checks(
    change: Change, stage: Stage, state: FabricState, others: Neighbours, *, wait: bool
) -> Iterator[Check]:
    if others.waves:
        yield Check(
            "other-changes", "note", f"It is judged together with {', '.join(others.waves)}."
        )
    else:
        yield Check("other-changes", "go", "No approved or running change overlaps it.")
    if stage not in ("submit", "approve") and change.run is None:
        yield from _claims(change, state)
    if stage == "start":
        drills = [other for other in others.peers if other.is_drill and other.state == "running"]
        if drills and change.is_drill and not change.simulated:
            reason = f"The drill of {drills[0]} is running."
            yield Check(
                "drills",
                "no-go",
                reason,
                "One failure at a time: wait for it.",
                facts=(str(drills[0].pk),),
            )
    yield from _classes(change, others.peers)
    unrelated = [other for other in others.peers if not _are_related(change, other)]
    waves = [waves_ahead(change, state), *(others.waves[str(other)] for other in unrelated)]
    questions = [RedundancyFacts(state.broken, each) for each in waves]
    found = ask_each(removed_by_any_wave, state.revision, questions, wait=wait)
    removed = [lines for lines in found if not isinstance(lines, Pending)]
    if pending := [lines.progress for lines in found if isinstance(lines, Pending)]:
        yield being_worked_out("redundancy", pending, len(found))
    else:
        yield from _redundancy(
            change, stage, state, removed[0], dict(zip(unrelated, removed[1:], strict=True))
        )


def _are_related(change: Change, other: Change) -> bool:
    return change.pk is not None and (
        change.related_to_id == other.pk or other.related_to_id == change.pk
    )


def _claims(change: Change, state: FabricState) -> Iterator[Check]:
    active = Claim.objects.filter(
        fabric=change.fabric_id, simulated=change.simulated, released_at=None
    )
    wanted = claimed_names(change, state)
    taken: dict[str, int] = {}
    for name, pk, revision_number in active.values_list(
        "name", "change", "change__run__revision__number"
    ):
        # The old name stays taken too, as the claim's row still has it.
        names = {name, follow(name, state.renames_since(revision_number))}
        taken |= dict.fromkeys(names & wanted, pk)
    if taken:
        reason = f"Change {min(taken.values())} is running on {listed(taken)}."
        yield Check("targets", "no-go", reason, "Wait until it ends.", overridable=False)


def _classes(change: Change, peers: list[Change]) -> Iterator[Check]:
    for other in peers:
        if change.classes and other.classes != change.classes:
            reason = f"The window also holds {other}, which is {' and '.join(sorted(other.classes))} work."
            if change.class_exception or (
                other.class_exception and change.state in ("approved", "running")
            ):
                yield Check("classes", "note", f"{reason} An exception is recorded.")
            else:
                remedy = "Move the window, or record a class exception in the plan."
                yield Check(
                    "classes",
                    "no-go",
                    reason,
                    remedy,
                    facts=(str(other.pk), *sorted(other.classes)),
                )


def _redundancy(
    change: Change,
    stage: Stage,
    state: FabricState,
    own: list[RedundancyLoss],
    unrelated: dict[Change, list[RedundancyLoss]],
) -> Iterator[Check]:
    """The lists say what redundancy each change removes."""
    for other, theirs in unrelated.items():
        status: Status = "note" if change.kind == Change.Kind.EMERGENCY else "no-go"
        remedy = f"Move the window, or mark this plan as related to {other}."
        if theirs:
            reason = f"Unrelated work is frozen by {other}, which removes redundancy: {theirs[0]}"
            facts = (str(other.pk), "theirs", theirs[0].kind, theirs[0].parts)
            yield Check("redundancy", status, reason, remedy, facts=facts)
        elif own:
            reason = f"{own[0]} That would freeze {other}, which is unrelated."
            facts = (str(other.pk), "own", own[0].kind, own[0].parts)
            yield Check("redundancy", status, reason, remedy, facts=facts)
    if own:
        allowed = ", ".join(change.allowed_jobs) or "none"
        yield Check(
            "redundancy",
            "note",
            f"{' '.join(map(str, own[:3]))} No unrelated change may run meanwhile. Jobs that may run: {allowed}.",
        )
        running = [job.record.name for job in state.running]
        unlisted = [
            name
            for name in running
            if not is_named(name, change.allowed_jobs + change.sacrificial_jobs)
        ]
        if unlisted:
            reason = f"Not among the jobs that may run without redundancy: {', '.join(unlisted)}."
            remedy = "Let them end, or list them in the plan."
            status = "note" if stage in ("submit", "approve") else "no-go"
            yield Check("unlisted-jobs", status, reason, remedy, facts=(", ".join(unlisted),))
