"""Fabrics from before designs grew by themselves get theirs when the database is migrated."""

from django.db import transaction

from fabricops.common.errors import FabricOpsError
from fabricops.server.schema import is_migrated
from topology.models import DesignStep, Fabric
from topology.services.revising import revise


def work_out_designs() -> None:
    """A migration writes the steps. Working them out takes today's readers and models, so it comes after them all."""
    if not is_migrated():
        return
    pending = DesignStep.objects.filter(design=None, withdrawn_at=None)
    for fabric in Fabric.objects.in_use().filter(pk__in=pending.values("fabric")):
        try:
            with transaction.atomic():
                revise(None, fabric, "Worked out the design from the fabric's captures")
        except FabricOpsError as error:
            doubt = f"Its design could not be worked out from its captures and added files: {error}"
            Fabric.objects.filter(pk=fabric.pk).update(doubt=doubt, verified_at=Fabric.NEVER)
