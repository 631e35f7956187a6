"""Finding, locking and confirming a fabric."""

from django.db import transaction

from fabricops.accounts.models import Role, User
from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.common.errors import ConflictError
from fabricops.common.hooks import Hook
from topology.models import Fabric

# Given a fabric's id, by each write to its design, settings, faults or typed-in jobs, inside that transaction.
FABRIC_CHANGED: Hook[[int], None] = Hook()


def find_fabric(text: str) -> Fabric | None:
    """By its name, in any letter case that leaves no doubt; or else by its id."""
    fabrics = Fabric.objects.select_related("working_revision")
    alike = list(fabrics.filter(name__iexact=text)) if text.isprintable() else []
    found = [fabric for fabric in alike if fabric.name == text] or alike
    if not found and text.isdecimal() and len(text) < 18:
        found = list(fabrics.filter(pk=text))
    return found[0] if len(found) == 1 else None


def lock_fabric(pk: int) -> Fabric:
    """Everything that a gate's answer rests on is written under this lock."""
    return Fabric.objects.select_for_update(no_key=True).get(pk=pk)


@transaction.atomic
def confirm_topology(actor: User, fabric: Fabric) -> Fabric:
    """A person's word that the topology is still true, in place of a new capture."""
    actor.require(Role.OPERATOR)
    fabric = lock_fabric(fabric.pk)
    require_in_use(fabric)
    doubt, fabric.doubt, fabric.verified_at = fabric.doubt, "", clock.now()
    fabric.save(update_fields=["verified_at", "doubt"])
    record(
        actor,
        "fabric.confirmed",
        fabric,
        f"Confirmed that {fabric.revision} is still true",
        despite=doubt,
    )
    FABRIC_CHANGED.call(fabric.pk)
    return fabric


def require_in_use(fabric: Fabric) -> None:
    if fabric.archived_at:
        raise ConflictError(
            f"{fabric} is archived. An admin can bring it back, under its settings."
        )
