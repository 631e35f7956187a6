"""The other changes that may be under way at the same time."""

from collections.abc import Iterator

from django.db.models import Q

from drills.changes.core.patterns import is_named
from drills.changes.core.readiness import Check, Stage, Status, being_worked_out
from drills.changes.core.redundancy import RedundancyFacts, removed_by_any_wave
from drills.changes.core.waves import PlannedWave
from drills.changes.models import Change, Claim
from fabricops.common import clock
from topology.core.failures import Scenario
from topology.core.wording import listed
from topology.services.answers import Pending, ask_each


def overlapping(change: Change, stage: Stage) -> list[Change]:
    """A rehearsal takes nothing real out, so it counts only for other rehearsals."""
    now = clock.now()
    start, end = max(change.window_start or now, now), max(change.window_end or now, now)
    in_window = Q(state__in=["approved", "running"], window_start__lt=end, window_end__gt=start)
    # A run that has outlived its window, as after a failed rollback, has no known end.
    running = Q(state="running", window_end__lte=now) if stage in ("submit", "approve") else Q(state="running")
    others = Change.objects.filter(in_window | running, fabric=change.fabric_id).exclude(pk=change.pk)
    if not change.simulated:
        others = others.exclude(driver=Change.Driver.SIMULATOR)
    return list(others.select_related("run", "fabric").order_by("id"))


def waves_ahead(change: Change) -> tuple[PlannedWave, ...]:
    """The waves that it has out, or may yet take out."""
    ahead = change.wave_list[change.waves_done :]
    return tuple(ahead if change.run is None or change.run.is_going_forward else ahead[:1])


def claimed_names(change: Change) -> set[str]:
    return {name for wave in change.wave_list for name in (*wave.targets, *(f"device:{host}" for host in wave.hosts))}


def checks(change: Change, stage: Stage, others: list[Change], present: Scenario, *, wait: bool) -> Iterator[Check]:
    if others:
        yield Check("Other changes", "note", f"It is judged together with {', '.join(map(str, others))}.")
    else:
        yield Check("Other changes", "go", "No approved or running change overlaps it.")
    peers = [other for other in others if other.simulated == change.simulated]
    if stage == "start":
        yield from _claims(change)
        drills = [other for other in peers if other.is_drill and other.state == "running"]
        if drills and change.is_drill and not change.simulated:
            yield Check(
                "Drills", "no-go", f"The drill of {drills[0]} is running.", "One failure at a time: wait for it."
            )
    yield from _classes(change, peers)
    unrelated = [other for other in peers if change.related_to_id != other.pk and other.related_to_id != change.pk]
    questions = [RedundancyFacts(present, waves_ahead(each)) for each in (change, *unrelated)]
    found = ask_each(removed_by_any_wave, change.fabric.revision, questions, wait=wait)
    if len(removed := [lines for lines in found if not isinstance(lines, Pending)]) < len(found):
        yield being_worked_out("Redundancy")
    else:
        yield from _redundancy(change, stage, removed[0], dict(zip(unrelated, removed[1:], strict=True)))


def _claims(change: Change) -> Iterator[Check]:
    active = Claim.objects.filter(fabric=change.fabric_id, simulated=change.simulated, released_at=None)
    wanted = claimed_names(change)
    taken = {name: pk for name, pk in active.exclude(change=change).values_list("name", "change") if name in wanted}
    if taken:
        reason = f"Change {min(taken.values())} is running on {listed(taken)}."
        yield Check("Targets", "no-go", reason, "Wait until it ends.", overridable=False)


def _classes(change: Change, peers: list[Change]) -> Iterator[Check]:
    for other in peers:
        if change.classes and other.classes != change.classes:
            reason = f"The window also holds {other}, which is {' and '.join(sorted(other.classes))} work."
            if change.class_exception or (other.class_exception and change.state in ("approved", "running")):
                yield Check("Classes", "note", f"{reason} An exception is recorded.")
            else:
                yield Check("Classes", "no-go", reason, "Move the window, or record a class exception in the plan.")


def _redundancy(change: Change, stage: Stage, own: list[str], unrelated: dict[Change, list[str]]) -> Iterator[Check]:
    """The lists say what redundancy each change removes."""
    for other, theirs in unrelated.items():
        status: Status = "note" if change.kind == Change.Kind.EMERGENCY else "no-go"
        remedy = f"Move the window, or mark this plan as related to {other}."
        if theirs:
            yield Check("Redundancy", status, f"Unrelated work is frozen by {other}: {theirs[0]}", remedy)
        elif own:
            yield Check("Redundancy", status, f"{own[0]} That would freeze {other}, which is unrelated.", remedy)
    if own:
        allowed = ", ".join(change.allowed_jobs) or "none"
        yield Check(
            "Redundancy", "note", f"{' '.join(own[:3])} Unrelated work is frozen. Jobs that may run: {allowed}."
        )
        running = change.fabric.jobs.filter(ended_at=None).values_list("name", flat=True)
        if unlisted := [name for name in running if not is_named(name, change.allowed_jobs + change.sacrificial_jobs)]:
            reason = f"Not among the jobs that may run without redundancy: {', '.join(unlisted)}."
            remedy = "Let them end, or list them in the plan."
            yield Check("Jobs", "note" if stage in ("submit", "approve") else "no-go", reason, remedy)
