"""Notices each change of a fabric's state, works out the capacity that it leaves, and records the risks that are new.

It compares states, so no writer of faults, outages or doubts has to tell it anything.
"""

import logging
from collections.abc import Collection, Sequence
from datetime import datetime

import msgspec
from django.db import DatabaseError, transaction
from django.db.models import Min, QuerySet
from django.utils import timezone

from fabricops.audit.models import Event
from fabricops.audit.services import record
from fabricops.celery import publish
from fabricops.common import clock
from fabricops.server import due_work
from topology.core.causes import Basis, Cause, OpenFault, Out, causes_between
from topology.core.failures import Scenario
from topology.core.margins import Margins, Risks, margins_of, new_risks, risks_of, standing_risks
from topology.core.state import RunOutage
from topology.models import CapacityStep, Fabric, Fault, StateWatch
from topology.services.answers import ask
from topology.services.engines import engine_of
from topology.services.fabrics import FABRIC_CHANGED, lock_fabric
from topology.services.state import FabricState, state_of, states_of

logger = logging.getLogger(__name__)

TASK = "topology.work_out_step"
LEASE_S = 300
# `looked_at` is written no more often than this.
NOTE_A_LOOK_S = 30
MOST_CLEARINGS_READ = 500
State = CapacityStep.State

MOST_STEPS = 500


def watch_states() -> None:
    """While nothing changes, this computes nothing and stores no row."""
    watches = {watch.fabric_id: watch for watch in StateWatch.objects.defer("risks")}
    fabrics = list(Fabric.objects.in_use().select_related("working_revision"))
    looked_at = []
    for state in states_of(fabrics):
        fabric = state.fabric
        try:
            if not _still_holds(watches.get(fabric.pk), _basis_of(state)):
                _add_step(fabric)
        except DatabaseError:
            raise
        except Exception:
            # Its figures go stale, and the other fabrics are still watched.
            logger.exception("The state of %s could not be read", fabric)
        else:
            looked_at.append(fabric.pk)
    unnoted = StateWatch.objects.filter(
        fabric__in=looked_at, looked_at__lt=clock.after(-NOTE_A_LOOK_S)
    )
    if unnoted.exists():
        unnoted.update(looked_at=clock.now())


def wake_stalled_steps() -> None:
    due_work.wake(_pending().filter(pk__in=_first_pending()), TASK)


def work_out_step(pk: int) -> None:
    """A fabric's steps are taken in order, since each says which risks are new."""
    held = due_work.claim(
        _pending().filter(pk=pk, pk__in=_first_pending()), LEASE_S, count="attempts"
    )
    if held is None:
        return
    step = held.row
    figures = _figures_of(step) if step.attempts <= due_work.MAX_ATTEMPTS else None
    with transaction.atomic():
        if figures is None:
            held.release(state=State.FAILED, scenarios=None)
        elif held.release(state=State.DONE, scenarios=None, **_columns(figures[0])):
            _note_risks(step, figures[1])
        following = _pending().filter(fabric=step.fabric_id).order_by("pk").first()
        if following:
            publish(TASK, following.pk)


def steps_that_hold(states: Sequence[FabricState]) -> dict[int, CapacityStep]:
    """By fabric, its newest step, if that has been worked out and is still of this very state."""
    watches = StateWatch.objects.select_related("newest").defer(
        "risks", "newest__scenarios", "newest__causes"
    )
    watch_of = {watch.fabric_id: watch for watch in watches.exclude(newest__state=State.PENDING)}
    holding = [
        state.fabric.pk
        for state in states
        if _still_holds(watch_of.get(state.fabric.pk), _basis_of(state))
    ]
    return {pk: watch_of[pk].newest for pk in holding}


def watches_at_risk() -> QuerySet[StateWatch]:
    watches = StateWatch.objects.filter(fabric__archived_at=None).exclude(risks=[])
    return watches.select_related("fabric").defer("basis").order_by("fabric__name")


def _pending() -> QuerySet[CapacityStep]:
    return CapacityStep.objects.filter(state=State.PENDING)


def _first_pending() -> list[int]:
    return list(
        _pending()
        .order_by()
        .values("fabric")
        .annotate(first=Min("pk"))
        .values_list("first", flat=True)
    )


def _basis_of(state: FabricState) -> Basis:
    return Basis(
        revision=state.revision.number,
        floor=state.fabric.floor,
        faults={
            fault.pk: OpenFault(str(fault).removeprefix("device:"), fault.seen_by)
            for fault in state.faults
        },
        outages=[_as_out(outage, state) for outage in state.outages],
        doubts={doubt.code: doubt.reason for doubt in state.doubts},
    )


def _as_out(outage: RunOutage, state: FabricState) -> Out:
    if outage.is_stuck:
        return Out(outage.run, outage.targets, "stuck")
    if outage.failed:
        return Out(outage.run, outage.targets, "out")
    is_empty = state.present.emptied.issuperset(outage.cordoned)
    return Out(outage.run, outage.targets, "emptied" if is_empty else "cordoned")


def _add_step(fabric: Fabric) -> None:
    # Loaded before the lock is taken, since that is slow on a large fabric.
    engine_of(fabric.revision)
    with transaction.atomic():
        # Read again: without the lock, the design and the faults may be of different moments.
        state = state_of(lock_fabric(fabric.pk))
        watch = StateWatch.objects.filter(fabric=fabric).first()
        basis = _basis_of(state)
        if _still_holds(watch, basis):
            return
        before = watch.last_seen if watch else None
        cleared_by = (
            _cleared_by(state, before.faults.keys() - basis.faults.keys()) if before else {}
        )
        designer = state.revision.created_by
        causes = causes_between(before, basis, designer.username if designer else "", cleared_by)
        if watch and watch.is_stale:
            _add_gap(watch)
            causes.append(Cause("watched", "The state is watched again"))
        step = CapacityStep.objects.create(
            fabric=fabric,
            revision_number=basis.revision,
            floor=basis.floor,
            in_doubt=bool(basis.doubts),
            causes=msgspec.to_builtins(causes),
            scenarios=msgspec.to_builtins([state.present, state.broken]),
        )
        seen = {"newest": step, "basis": msgspec.to_builtins(basis), "looked_at": clock.now()}
        StateWatch.objects.update_or_create(fabric=fabric, defaults=seen)
        publish(TASK, step.pk)
        if before and not _without_planned_work(before).is_like(_without_planned_work(basis)):
            FABRIC_CHANGED.call(fabric.pk)


def _still_holds(watch: StateWatch | None, basis: Basis) -> bool:
    return watch is not None and not watch.is_stale and watch.last_seen.is_like(basis)


def _add_gap(watch: StateWatch) -> None:
    """Faults may have come and gone while nobody looked."""
    CapacityStep.objects.create(
        fabric_id=watch.fabric_id,
        at=watch.looked_at,
        revision_number=watch.last_seen.revision,
        floor=watch.last_seen.floor,
        in_doubt=True,
        causes=msgspec.to_builtins([Cause("unwatched", "Nothing watched the state")]),
        state=State.DONE,
    )


def _without_planned_work(basis: Basis) -> Basis:
    """The gate has counted that already."""
    return msgspec.structs.replace(
        basis, outages=[out for out in basis.outages if out.how == "stuck"]
    )


def _cleared_by(state: FabricState, pks: Collection[int]) -> dict[int, str]:
    """For those that were not ended by whatever saw them."""
    if not pks:
        return {}
    ended = state.fabric.faults.filter(pk__range=(min(pks), max(pks))).exclude(cleared_at=None)
    names = {}
    for pk, origin in ended.values_list("pk", "origin"):
        if origin in (Fault.Origin.DRIFT, Fault.Origin.REPORTED):
            names[pk] = (
                "a later capture"
                if origin == Fault.Origin.DRIFT
                else "a change of the expected cabling"
            )
    clearings = Event.objects.about(state.fabric).filter(
        action="fault.cleared", data__has_key="fault"
    )
    for data, person in clearings.order_by("-id").values_list("data", "actor_name")[
        :MOST_CLEARINGS_READ
    ]:
        names[data["fault"]] = person
    return names


def _figures_of(step: CapacityStep) -> tuple[Margins, Risks] | None:
    try:
        present, broken = msgspec.convert(step.scenarios, tuple[Scenario, Scenario])
        revision = step.fabric.revisions.get(number=step.revision_number)
        return ask(margins_of, revision, (present, step.floor)), ask(
            risks_of, revision, (broken, step.floor)
        )
    except DatabaseError:
        raise  # The lease runs out, and it is tried again.
    except Exception:
        logger.exception("The %s failed", step)
        return None


def _columns(margins: Margins) -> dict[str, float | None]:
    return {
        "modelled_share": margins.share,
        "modelled_reserve": margins.reserve,
        "hosts_lost": margins.hosts_lost,
    }


def _note_risks(step: CapacityStep, risks: Risks) -> None:
    watch = StateWatch.objects.get(fabric=step.fabric_id)
    renames = state_of(step.fabric).renames_since(watch.risks_revision_number)
    StateWatch.objects.filter(pk=watch.pk).update(
        risks=msgspec.to_builtins(standing_risks(watch.risk_list, risks)),
        unknown_risks=risks.unknown,
        risks_revision_number=step.revision_number,
    )
    new = new_risks(watch.risk_list, risks.found, renames)
    if new:
        causes = list(map(str, step.cause_list))
        caveat = (
            ["The data may be wrong or out of date, so things may be better or worse."]
            if step.in_doubt
            else []
        )
        summary = "\n".join([*(risk.text for risk in new), *causes, *caveat])
        record(
            None,
            "fabric.at_risk",
            step.fabric,
            summary,
            risks=sorted({risk.code for risk in new}),
            step=step.pk,
        )


# What the chart of a fabric's capacity shows.


class CapacityChart(msgspec.Struct, frozen=True):
    """Each value holds until the next time, which is in the viewer's zone. None is unknown."""

    time_zone: str
    times: list[str]
    shares: list[float | None]
    floors: list[float]
    causes: list[str]


def capacity_chart(watch: StateWatch) -> CapacityChart:
    steps = list(watch.fabric.capacity_steps.defer("scenarios")[:MOST_STEPS])[::-1]
    points = [
        (step.at, step.share, step.floor, "; ".join(each.text for each in step.cause_list))
        for step in steps
    ]
    floor = watch.newest.floor
    if watch.is_stale:
        points.append((watch.looked_at, None, floor, "The state was last looked at"))
    points.append((clock.now(), points[-1][1], floor, "Now"))
    times, shares, floors, causes = map(list, zip(*points, strict=True))
    return CapacityChart(
        timezone.get_current_timezone_name(), list(map(_local, times)), shares, floors, causes
    )


def _local(moment: datetime) -> str:
    return timezone.localtime(moment).replace(tzinfo=None).isoformat(" ", "milliseconds")
