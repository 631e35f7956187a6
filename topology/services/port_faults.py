"""The faults that a live source's ports show. Each ends only when its link is seen well."""

from datetime import datetime

from django.db import transaction

from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.common.errors import ConflictError
from topology.core.sources.ports import LinkStates
from topology.core.wording import listed
from topology.models import Fault
from topology.services.fabrics import FABRIC_CHANGED, lock_fabric
from topology.services.faults import BATCH, end_faults
from topology.services.state import FabricState


def open_port_faults(state: FabricState, source: str, links: LinkStates, true_at: datetime) -> None:
    """Only ever for the worse, so that it may follow a partial read."""
    failures = state.engine.failures
    own = _own(state, source)
    lacked = [
        each.name for each in state.faults if each.origin == Fault.Origin.DRIFT and each.is_down
    ]
    explained = failures.among(links.troubles, [*lacked, *state.out_for_runs_since(true_at)])
    worse = {
        name: trouble
        for name, trouble in links.troubles.items()
        if name not in explained
        and (name not in own or (trouble.gbps or 0) < (own[name].gbps or 0))
    }
    _replace(
        state, source, [own[name] for name in worse if name in own], links._replace(troubles=worse)
    )


def close_port_faults(state: FabricState, source: str, links: LinkStates) -> None:
    """Also those of a source that has been removed or renamed, which would otherwise stay for good."""
    faults = [
        fault
        for fault in state.faults
        if fault.origin == Fault.Origin.SOURCE and fault.name in links.seen
    ]
    if not faults:
        return
    others = set(state.fabric.sources.exclude(name=source).values_list("name", flat=True))
    ended, milder = [], {}
    for fault in faults:
        trouble = links.troubles.get(fault.name)
        if fault.seen_by in others:
            continue
        if trouble is None and (fault.is_down or fault.name in links.rated):
            ended.append(fault)
        elif trouble and fault.seen_by == source and (trouble.gbps or 0) > (fault.gbps or 0):
            ended.append(fault)
            milder[fault.name] = trouble
    _replace(state, source, ended, links._replace(troubles=milder))


def _own(state: FabricState, source: str) -> dict[str, Fault]:
    return {
        each.name: each
        for each in state.faults
        if (each.origin, each.seen_by) == (Fault.Origin.SOURCE, source)
    }


def _replace(state: FabricState, source: str, ended: list[Fault], links: LinkStates) -> None:
    if not (ended or links.troubles):
        return
    fabric = state.fabric
    shared = {
        "fabric": fabric,
        "origin": Fault.Origin.SOURCE,
        "seen_by": source,
        "opened_at": clock.now(),
    }
    new = [
        Fault(name=name, gbps=each.gbps, note=each.note[:500], **shared)
        for name, each in links.troubles.items()
    ]
    with transaction.atomic():
        if lock_fabric(fabric.pk).working_revision_id != fabric.working_revision_id:
            raise ConflictError(
                f"{fabric} got a new version during the read. It will be read again."
            )
        end_faults(fault.pk for fault in ended)
        Fault.objects.bulk_create(new, BATCH)
        if new:
            seen = (
                new[0].note
                if len(new) == 1
                else f"{listed(links.troubles)} are down, slow or flapping"
            )
            record(None, "fault.reported", fabric, f"The source {source} reports that {seen}")
        well = {fault.name for fault in ended} - links.troubles.keys()
        if well:
            record(
                None, "fault.cleared", fabric, f"The source {source} sees {listed(well)} well again"
            )
        FABRIC_CHANGED.call(fabric.pk)
