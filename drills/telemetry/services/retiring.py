"""Taking a source, a baseline or a probe out of use."""

from django.db import transaction

from drills.telemetry.models.base import Retirable
from fabricops.accounts.models import User
from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.common.errors import ConflictError, InputError


@transaction.atomic
def retire(actor: User, row: Retirable, reason: str) -> None:
    """The caller has checked the role."""
    if not reason.strip():
        raise InputError("Give a reason.")
    in_use = type(row)._base_manager.filter(pk=row.pk, retired_at=None)
    if not in_use.update(retired_at=clock.now(), retired_reason=reason):
        raise ConflictError(f"'{row}' is already retired.")
    row.refresh_from_db(fields=["retired_at", "retired_reason"])
    record(actor, f"{row._meta.model_name}.retired", row, f"Retired {row}: {reason}", reason=reason)
