"""Changing a fabric's own settings, and archiving it."""

from typing import Any

from django.db import transaction

from fabricops.accounts.models import Role, User
from fabricops.audit.services import record, save_audited
from fabricops.common import clock
from fabricops.common.errors import ConflictError
from topology.models import Fabric
from topology.services.analysis import restart_if_floor_differs
from topology.services.fabrics import FABRIC_CHANGED, lock_fabric
from topology.services.revising import revise
from topology.services.state import state_of

# A fabric's own settings. Its routing and technology are part of its revisions, and the others are
# not.


def save_settings(actor: User, fabric: Fabric, values: dict[str, Any]) -> Fabric:
    actor.require(Role.ADMIN)
    return _save(actor, fabric, values)


def state_routing(actor: User, fabric: Fabric, routing: str) -> Fabric:
    """Whoever may import a capture may say how it is routed. An empty answer changes nothing."""
    actor.require(Role.OPERATOR)
    return fabric if routing in ("", fabric.routing) else _save(actor, fabric, {"routing": routing})


@transaction.atomic
def _save(actor: User, fabric: Fabric, values: dict[str, Any]) -> Fabric:
    fabric = lock_fabric(fabric.pk)
    before = fabric.routing, fabric.technology
    fabric = save_audited(actor, fabric, values)
    if (fabric.routing, fabric.technology) != before:
        fabric = revise(actor, fabric, "Took the routing and technology from the settings")
    restart_if_floor_differs(fabric.revision, fabric.floor)
    FABRIC_CHANGED.call(fabric.pk)
    return fabric


# A fabric that is gone, or was imported by mistake, leaves the lists. Its records stay.


@transaction.atomic
def archive(actor: User, fabric: Fabric) -> Fabric:
    actor.require(Role.ADMIN)
    fabric = lock_fabric(fabric.pk)
    state = state_of(fabric)
    if state.outages:
        raise ConflictError(f"Run {state.outages[0].run} still has something out of {fabric}.")
    if state.planned:
        raise ConflictError(
            f"Cancel or finish {state.planned[0].label} first: it is approved or running on {fabric}."
        )
    if fabric.archived_at is None:
        fabric.archived_at = clock.now()
        fabric.save(update_fields=["archived_at"])
        record(actor, "fabric.archived", fabric, f"Archived {fabric}")
        FABRIC_CHANGED.call(fabric.pk)
    return fabric


@transaction.atomic
def unarchive(actor: User, fabric: Fabric) -> Fabric:
    actor.require(Role.ADMIN)
    fabric = lock_fabric(fabric.pk)
    if fabric.archived_at:
        fabric.archived_at = None
        fabric.save(update_fields=["archived_at"])
        record(actor, "fabric.unarchived", fabric, f"Brought {fabric} back from the archive")
        FABRIC_CHANGED.call(fabric.pk)
    return fabric
