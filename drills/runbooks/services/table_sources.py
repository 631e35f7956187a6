"""A fabric's live sources of forwarding tables are read before each real outage, and again once it is over."""

from datetime import datetime
from typing import Any

import msgspec

from drills.runbooks.core.balance import REROUTES_WITHIN_S, judge_balance
from drills.runbooks.core.driver import Readout, Uncompared
from drills.runbooks.models import Evidence, Run, StepRecord
from drills.runbooks.services.lease import Lease, StopError
from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.common.units import format_gbps
from topology.core.capacity.tables import Routes
from topology.models import LiveSource
from topology.services.sources import are_read_since

# After this, the tables from the source's last read are taken as those from before.
WAIT_BEFORE_S = 60
READ_AGAIN_S = 20


def read_before(lease: Lease, entry: StepRecord) -> bool:
    """False while a source has yet to answer."""
    run = lease.run
    if run.simulated or run.actions.filter(step_index=entry.index).exists():
        return True
    sources = [source for source in run.fabric.sources.filter(paused=False) if source.routes]
    if (
        not are_read_since(sources, entry.started_at)
        and clock.seconds_since(entry.started_at) < WAIT_BEFORE_S
    ):
        return False
    for source in sources:
        _note_before(lease, entry, source)
    return True


def check_after(lease: Lease, entry: StepRecord) -> bool:
    """For a step at which nothing is out. False while the tables may yet come right. Raises StopError if not."""
    run = lease.run
    if run.simulated:
        return True
    outages = [action.step_index for action in run.actions.all() if action.step.is_outage]
    befores = run.evidence.filter(kind=Evidence.Kind.ROUTES_BEFORE, step_index__in=outages[-1:])
    answers = [_check(lease, entry, before) for before in befores]
    return all(answers)


def _note_before(lease: Lease, entry: StepRecord, source: LiveSource) -> None:
    """It is kept up to date for as long as the gate holds the action."""
    gbps = _routes_of(source).gbps
    data = {"source": source.pk, "name": source.name, "alltoall_gbps": gbps}
    title = f"Forwarding tables before the action, by {source.name}"
    identity: dict[str, Any] = {
        "kind": Evidence.Kind.ROUTES_BEFORE,
        "step_index": entry.index,
        "title": title,
    }
    if any(each.data == data for each in lease.run.evidence.filter(**identity)):
        return
    detail = (
        f"They allow {format_gbps(gbps)} Gb/s a host, all-to-all." if gbps else "They give no rate."
    )
    with lease.writing():
        values = {"data": data, "detail": detail, "at": clock.now(), "provenance": "measured"}
        lease.run.evidence.update_or_create(defaults=values, **identity)


def _check(lease: Lease, entry: StepRecord, before: Evidence) -> bool:
    run, title = lease.run, f"The routes are as well balanced as before, by {before.data['name']}"
    evidence = run.evidence.filter(step_index=entry.index, title=title).first()
    if evidence is None:
        source = run.fabric.sources.filter(pk=before.data["source"], paused=False).first()
        readout = _judge(source, entry.started_at, before.data["alltoall_gbps"])
        if source and not readout.ok and _has_time_left(source, entry):
            are_read_since([source], max(entry.started_at, clock.after(-READ_AGAIN_S)))
            return False
        with lease.writing():
            evidence = _keep(run, entry, title, readout)
    if evidence.ok is False:
        raise StopError(f"The check '{title}' failed. {evidence.detail}")
    return True


def _judge(source: LiveSource | None, since: datetime, before_gbps: float | None) -> Readout:
    if source is None or not source.routes:
        return Uncompared(False, "The source has been paused, edited or removed.")
    routes = _routes_of(source)
    # Tables that strand traffic fail their read.
    read_at = source.failed_at if routes.are_broken else source.read_at
    if read_at is None or read_at < since:
        return Uncompared(
            False, f"The tables have not been read since the repair. {source.error}".strip()
        )
    return judge_balance(routes, before_gbps)


def _has_time_left(source: LiveSource, entry: StepRecord) -> bool:
    return (
        clock.seconds_since(entry.started_at) < REROUTES_WITHIN_S + source.typed_settings.deadline_s
    )


def _keep(run: Run, entry: StepRecord, title: str, readout: Readout) -> Evidence:
    ok = None if isinstance(readout, Uncompared) else readout.ok
    record(None, "run.read", run, f"Routes after the action. {readout.output}", ok=ok)
    return run.evidence.create(
        kind=Evidence.Kind.CHECK,
        step_index=entry.index,
        title=title,
        ok=ok,
        detail=readout.output,
        provenance="measured",
        proves=["routing"],
    )


def _routes_of(source: LiveSource) -> Routes:
    return msgspec.convert(source.routes, Routes)
