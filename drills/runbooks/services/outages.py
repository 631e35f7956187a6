"""What the executor tells the fabric's state: what its actions have out, and which links its connectors see down."""

import logging
from collections.abc import Collection
from datetime import datetime

from django.db import DatabaseError
from django.db.models import Q

from drills.runbooks.models import Action, Connector, Run
from drills.runbooks.services.connectors import is_bound, load_driver
from fabricops.common import clock
from fabricops.server import due_work
from topology.models import Fabric, Fault, Outage
from topology.services.faults import replace_connector_faults
from topology.services.state import FabricState, state_of

logger = logging.getLogger(__name__)

READ_AGAIN_S = 30


def begin_outage(action: Action) -> None:
    """In the transaction that records the intent: from then on the targets may be out."""
    run, step = action.run, action.step
    if run.simulated or step.needs:
        return
    action.outage = Outage.objects.create(
        fabric_id=run.fabric_id,
        run_number=run.pk,
        revision_number=run.revision.number,
        targets=list(step.targets),
        is_cordon=step.on_hosts,
    )
    action.save(update_fields=["outage"])


def follow_journal(action: Action) -> None:
    """In the transaction that records the action's new state."""
    if action.state == Action.State.UNDONE and action.may_arrive:
        Outage.objects.filter(pk=action.outage_id or 0).update(is_stuck=False)
    elif action.state == Action.State.UNDONE:
        end_outage(action)
    elif action.state in (Action.State.UNDO_FAILED, Action.State.LEFT):
        # The run undoes the latest action first, so all before this one stay out too.
        Outage.objects.filter(run_number=action.run_id, ended_at=None).update(is_stuck=True)


def reopen_outage(action: Action, *, is_stuck: bool) -> None:
    """The action was sent, or found in place, after its undo."""
    stuck = {"is_stuck": True} if is_stuck else {}
    Outage.objects.filter(pk=action.outage_id or 0).update(ended_at=None, **stuck)


def end_outage(action: Action) -> None:
    Outage.objects.filter(pk=action.outage_id or 0, ended_at=None).update(ended_at=clock.now())


def report_ports_down(fabric_id: int, connector: str, ports: Collection[tuple[str, str]]) -> None:
    """Links that no run accounts for become faults, and end when the connector no longer lists them."""
    state = state_of(Fabric.objects.select_related("working_revision").get(pk=fabric_id))
    engine, links, unknown = state.engine, set[int](), set()
    for name, port in ports:
        device = engine.names.device(name)
        if device:
            # A port with no cable in the design is down all the time.
            links.update(engine.names.links_at(device, port))
        else:
            unknown.add(name)
    down = {engine.fabric.links[index].failure_name for index in links}
    known = {fault.name for fault in state.faults if fault.origin == Fault.Origin.CONNECTOR}
    explained = (
        {engine.fabric.links[index].failure_name for index in _taken_by_runs(state)}
        if links
        else set()
    )
    replace_connector_faults(state.fabric, connector, down - (explained - known), unknown)


def _taken_by_runs(state: FabricState) -> frozenset[int]:
    """A link that is still down once its undo has been read back is a fault like any other."""
    return state.engine.failures.down(
        name for outage in state.outages for name in outage.failed
    ).links


def read_ports_again() -> None:
    """While a connector's faults hold every run back, no run would ever see them gone."""
    reported = Fault.objects.filter(origin=Fault.Origin.CONNECTOR, cleared_at=None).order_by()
    pairs = list(reported.values_list("seen_by", "fabric").distinct())
    reporters = Connector.objects.filter(name__in={name for name, _ in pairs})
    for connector in due_work.claim_every(reporters, READ_AGAIN_S, "ports_tried_at"):
        name = connector.name
        ports = _read(name)
        if ports is not None:
            for fabric_id in (fabric_id for seen_by, fabric_id in pairs if seen_by == name):
                # One that has moved to another fabric can clear nothing on this one.
                if is_bound(name, fabric_id):
                    report_ports_down(fabric_id, name, ports)


def _read(connector: str) -> set[tuple[str, str]] | None:
    """A read that fails clears nothing."""
    try:
        return load_driver(connector).ports_down()
    except DatabaseError:
        raise
    except Exception as error:
        logger.warning("Which links are down could not be read from %s: %s", connector, error)
        return None


def work_under_way(fabric: Fabric, at: datetime) -> list[str]:
    """The titles of the real runs that had begun to act by then, and had not ended."""
    had_not_ended = Q(finished_at=None) | Q(finished_at__gt=at)
    runs = Run.objects.filter(
        had_not_ended, fabric=fabric, simulated=False, actions__intended_at__lte=at
    )
    return list(runs.values_list("title", flat=True))
