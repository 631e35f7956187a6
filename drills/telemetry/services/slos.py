"""Saving SLOs, and keeping their budgets up to date."""

import copy
from collections.abc import Sequence
from typing import Any

import msgspec
from django.db import transaction

from drills.telemetry.core.prometheus import HISTORY_DEADLINE_S, TelemetryError
from drills.telemetry.core.recovery import TracePoint
from drills.telemetry.core.slos import DAY_S, MINUTE_S, Budget, measure_budget
from drills.telemetry.models import Provenance, Series, Slo
from drills.telemetry.services.series import append_samples, client_for
from fabricops.accounts.models import Role, User
from fabricops.audit.services import delete_audited, record, save_audited
from fabricops.common import clock
from fabricops.common.errors import ConflictError
from fabricops.common.units import format_share
from fabricops.server import due_work

# Samples can reach Prometheus late, so the newest minutes are asked for again.
LATE_S = 5 * MINUTE_S


@transaction.atomic
def save_slo(actor: User, slo: Slo, values: dict[str, Any]) -> Slo:
    """It needs an approver, since loosening an SLO opens the gate."""
    actor.require(Role.APPROVER)
    old = None if slo.pk is None else Slo.objects.select_for_update().get(pk=slo.pk)
    if old and old.simulated:
        raise ConflictError("A simulated SLO cannot be edited. Add one of your own.")
    edited = copy.copy(slo)
    for name, value in values.items():
        setattr(edited, name, value)
    edited.full_clean(exclude=["series"])
    if old and (old.source_id, old.badness) == (edited.source_id, edited.badness):
        slo.series = old.series
        if edited.period_days > old.period_days:
            Series.objects.filter(pk=old.series_id).update(read_until=None)
    else:
        slo.series = Series.objects.create(
            provenance=Provenance.MEASURED,
            label=f"Bad minutes of {edited}",
            source=edited.source,
            query=edited.badness,
            step_s=MINUTE_S,
        )
    slo.result, slo.evaluated_at, slo.due_at = None, None, clock.now()
    save_audited(actor, slo, values)
    if old and old.series != slo.series:
        old.series.delete()
    return slo


@transaction.atomic
def delete_slo(actor: User, slo: Slo) -> None:
    actor.require(Role.APPROVER)
    series = slo.series
    delete_audited(actor, slo)
    series.delete()


def read_due_slos() -> None:
    for held in due_work.claim_due(Slo.objects.select_related("series__source"), MINUTE_S):
        read_slo(held.row)


def read_slo(slo: Slo) -> None:
    """A day at a time, keeping each. On a failure the old result stays, and the gate stops trusting it as it ages."""
    series, end = slo.series, clock.now().timestamp() // MINUTE_S * MINUTE_S
    assert series.source is not None
    start = max(end - slo.period_s + MINUTE_S, (series.read_until or 0) - LATE_S)
    try:
        client = client_for(series.source, HISTORY_DEADLINE_S)
        while start <= end:
            stop = min(end, start + DAY_S - MINUTE_S)
            minutes = [
                TracePoint(*point)
                for point in client.query_range(series.query, start, stop, MINUTE_S).items()
            ]
            if not _keep_minutes(slo, minutes, stop, client.warnings):
                return
            start = stop + MINUTE_S
    except TelemetryError as error:
        Series.objects.filter(pk=series.pk).update(last_error=str(error))
    else:
        judge_slo(slo)


def judge_slo(slo: Slo) -> None:
    """From its stored minutes."""
    now = clock.now()
    since = now.timestamp() - slo.period_s
    budget = measure_budget(
        slo.series.read(since), now.timestamp(), slo.objective, slo.period_s, slo.burns
    )
    with transaction.atomic():
        stored = _unchanged(slo)
        if stored:
            slo.result, slo.evaluated_at = msgspec.to_builtins(budget), now
            slo.save(update_fields=["result", "evaluated_at"])
            _tell(slo, msgspec.convert(stored.result, Budget | None) or Budget("unknown"), budget)


@transaction.atomic
def _keep_minutes(
    slo: Slo, minutes: Sequence[TracePoint], read_until: float, warnings: list[str]
) -> bool:
    if not _unchanged(slo):
        return False
    append_samples(slo.series, minutes)
    Series.objects.filter(pk=slo.series_id).update(
        read_until=read_until, last_error="", warnings=warnings[-5:]
    )
    return True


def _unchanged(slo: Slo) -> Slo | None:
    """Its locked row, unless someone edited or deleted it while Prometheus was being read."""
    same = {
        name: getattr(slo, name)
        for name in ("pk", "series_id", "objective", "period_days", "preset")
    }
    stored = Slo.objects.select_for_update().filter(**same).first()
    return stored if stored and stored.burns == slo.burns else None


def _tell(slo: Slo, before: Budget, now: Budget) -> None:
    name, facts = (
        f"{slo} (simulated)" if slo.simulated else str(slo),
        {"simulated": slo.simulated, "left": now.left},
    )
    if now.state != before.state:
        words = {
            "spent": "is spent",
            "within": f"has {format_share(now.left)} left",
            "unknown": f"is not known. {now.reason}",
        }
        record(
            None,
            f"slo.budget_{now.state}",
            slo,
            f"The error budget of {name} {words[now.state]}",
            **facts,
        )
    for burn in now.firing:
        if burn not in before.firing:
            record(
                None,
                "slo.burning",
                slo,
                f"{name} is burning: {burn}",
                severity=burn.severity,
                **facts,
            )
