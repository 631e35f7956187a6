"""Moving a change from state to state."""

from typing import Any

from drills.changes.core.states import TRANSITIONS
from drills.changes.models import Change
from fabricops.common.errors import ConflictError
from topology.services.fabrics import lock_fabric


def lock(change: Change) -> Change:
    """The change as it is now, with its fabric's row and its own held until the transaction ends."""
    fabric = lock_fabric(change.fabric_id)
    locked = Change.objects.select_for_update(no_key=True).get(pk=change.pk)
    locked.fabric = fabric
    return locked


def refusal_of(change: Change, move: str) -> str:
    """Empty if its state allows the move."""
    allowed = TRANSITIONS[move][0]
    if change.state in allowed:
        return ""
    return f"To {move.replace('-', ' ')}, a change must be {' or '.join(allowed)}; {change} is {change.state}."


def require_state(change: Change, move: str) -> None:
    if refusal := refusal_of(change, move):
        raise ConflictError(refusal)


def move_to(change: Change, move: str, **fields: Any) -> None:
    require_state(change, move)
    starts, end = TRANSITIONS[move]
    if not Change.objects.filter(pk=change.pk, state__in=starts, version=change.version).update(state=end, **fields):
        raise ConflictError(f"Someone else has just changed {change}. Look at it again.")
    for name, value in {"state": end, **fields}.items():
        setattr(change, name, value)
