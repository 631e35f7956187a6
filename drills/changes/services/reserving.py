"""Reserving each wave's hosts ahead, so that the scheduler starts no job there that would outlast the wait."""

import math
from collections.abc import Iterator
from datetime import datetime, timedelta

import msgspec
from django.db import transaction

from drills.changes.core.draining import timetable
from drills.changes.core.waves import PlannedWave
from drills.changes.models import Change, Reservation
from drills.changes.services import draining
from drills.changes.services.planned import waves_to_judge
from drills.changes.services.transitions import lock
from drills.runbooks.core.driver import Driver, Order, Target
from drills.runbooks.services.connectors import load_driver, require_bound
from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.common.errors import ConflictError, FabricOpsError, InputError
from fabricops.common.secrets import without_secret_shapes
from fabricops.server import due_work
from topology.core.refs import device_ref
from topology.services.state import in_utc, state_of

OPERATION = "reserve-ahead"
# Snapshot, apply and probe.
CALLS_TO_PLACE = 3
LOOK_AGAIN_S = 5
PLACE_AGAIN_S = 60


def can_reserve(change: Change) -> bool:
    if (
        change.simulated
        or change.affected_hosts != Change.AffectedHosts.EMPTY
        or not change.cordon_driver
    ):
        return False
    try:
        return bool(load_driver(change.cordon_driver).operation(OPERATION).arguments)
    except InputError:
        return False


def place_reservations() -> None:
    """For the waves of each approved or running change's present or next window, each from its planned start."""
    changes = Change.objects.filter(
        state__in=("approved", "running"),
        affected_hosts=Change.AffectedHosts.EMPTY,
        window_end__gt=clock.now(),
    ).exclude(cordon_driver="")
    for change in due_work.claim_every(changes, PLACE_AGAIN_S, "reserving_tried_at"):
        # Hosts are not kept idle for work that the gate would refuse.
        if not can_reserve(change) or change.rechecked_answer not in ("", "go"):
            continue
        error = ""
        try:
            _reserve_hosts(change)
        except FabricOpsError as refusal:
            error = str(refusal)
        with transaction.atomic():
            is_news = (
                Change.objects.filter(pk=change.pk)
                .exclude(reserving_error=error)
                .update(reserving_error=error)
            )
            if is_news and error and not change.reserving_error:
                record(None, "change.not_reserved", change, error)


def _reserve_hosts(change: Change) -> None:
    """One wave that the scheduler refuses does not keep the others from being reserved."""
    require_bound(change.cordon_driver, change.fabric)
    driver, began, errors = load_driver(change.cordon_driver), clock.now(), []
    reserved = set(change.reservations.values_list("wave", flat=True))
    for number, wave, start in list(_planned_starts(change)):
        if clock.seconds_since(began) > due_work.LONGEST_TURN_S:
            break
        if number not in reserved and _is_ahead(change, number):
            errors.append(_place(driver, _write_down(change, driver, number, wave, start)))
    if any(errors):
        raise ConflictError(next(filter(None, errors)))


def _planned_starts(change: Change) -> Iterator[tuple[int, PlannedWave, datetime]]:
    assert change.reverse_by is not None
    state, each = state_of(change.fabric), timedelta(minutes=change.minutes_per_device)
    jobs, done_at = draining.occupants(change, state), draining.earliest_start(change)
    for number, wave in waves_to_judge(change, state):
        done_at, _ = timetable([(number, wave)], jobs, done_at, each)
        if wave.hosts and done_at <= change.reverse_by:
            yield number, wave, done_at - each


@transaction.atomic
def _write_down(
    change: Change, driver: Driver, number: int, wave: PlannedWave, start: datetime
) -> Reservation:
    assert change.window is not None
    if lock(change).reservations.filter(wave=number).exists():
        raise ConflictError("Another process is reserving its hosts just now.")
    end, now = change.window[1], clock.now()
    arguments = {
        "change": change.pk,
        "wave": number,
        "in_minutes": max(0, math.floor((start - now).total_seconds() / 60)),
        "minutes": math.ceil((end - start).total_seconds() / 60),
    }
    targets = tuple(Target(device_ref(host), "compute", (host,), ()) for host in wave.hosts)
    return Reservation.objects.create(
        change=change,
        version=change.version,
        wave=number,
        connector=change.cordon_driver,
        sent_order=msgspec.to_builtins(
            Order(operation=OPERATION, targets=targets, arguments={**arguments})
        ),
        starts_at=start,
        ends_at=end,
        # If this process dies, what it may have sent is then removed.
        due_at=clock.after(CALLS_TO_PLACE * driver.deadline_s + LOOK_AGAIN_S),
    )


def _place(driver: Driver, reservation: Reservation) -> str:
    """Empty once it has been read back."""
    order, row = (
        msgspec.convert(reservation.sent_order, Order),
        Reservation.objects.filter(pk=reservation.pk),
    )
    try:
        driver.snapshot(order)
        driver.apply(order)
        seen = driver.probe(order)
        error = "" if seen.state == "applied" else seen.detail or "It was not read back."
    except Exception as failure:  # A driver may raise anything.
        error = without_secret_shapes(str(failure)) or "The scheduler gave no reason."
    with transaction.atomic():
        row.update(is_placed=not error, last_error=error, due_at=clock.now())
        if not error:
            summary = f"Reserved the hosts of wave {reservation.wave} from {in_utc(reservation.starts_at)}"
            record(None, "change.reserved", reservation.change, summary)
    return error and f"The hosts of wave {reservation.wave} were not reserved. {error}"


def release_reservations() -> None:
    due = Reservation.objects.filter(due_at__lte=clock.now()).select_related("change__run")
    for reservation in list(due.defer("change__steps", "change__prediction")):
        row = Reservation.objects.filter(pk=reservation.pk)
        is_claimed = row.filter(due_at=reservation.due_at).update(due_at=clock.after(LOOK_AGAIN_S))
        if not is_claimed or _is_needed(reservation):
            continue
        error = _remove(reservation)
        with transaction.atomic():
            if error and clock.now() < reservation.ends_at:
                row.update(last_error=error)
            elif row.delete()[0] and reservation.is_placed:
                record(
                    None,
                    "change.released",
                    reservation.change,
                    f"Released the hosts of wave {reservation.wave}",
                )


def _is_needed(reservation: Reservation) -> bool:
    """Until the wave's own cordon takes over, or the wave can no longer go in that window."""
    change = reservation.change
    if (
        not reservation.is_placed
        or change.version != reservation.version
        or clock.now() >= reservation.ends_at
    ):
        return False
    if (
        change.state not in ("approved", "running")
        or not change.window
        or change.window[1] != reservation.ends_at
    ):
        return False
    return _is_ahead(change, reservation.wave)


def _is_ahead(change: Change, wave: int) -> bool:
    run = change.run
    if run is None:
        return wave > change.waves_done
    has_begun = any(action.step.wave == wave and action.has_arrived for action in run.actions.all())
    return run.is_going_forward and wave > change.waves_done and not has_begun


def _remove(reservation: Reservation) -> str:
    """Empty once it has been read back as gone."""
    order = msgspec.convert(reservation.sent_order, Order)
    try:
        driver = load_driver(reservation.connector)
        driver.undo(order)
        seen = driver.probe(order)
    except Exception as failure:  # A driver may raise anything.
        return f"It could not be removed: {without_secret_shapes(str(failure))}"
    return "" if seen.state == "absent" else f"It could not be removed. {seen.detail}"
