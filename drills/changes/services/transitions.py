"""Moving a change from state to state, and counting the changes in each."""

from collections.abc import Iterator
from typing import Any

from prometheus_client.core import Metric

from drills.changes.core.states import STATES, TRANSITIONS, VERBS, in_words
from drills.changes.models import Change
from fabricops.common import clock
from fabricops.common.errors import ConflictError
from fabricops.server.metrics import by_state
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
    states = " or ".join(map(in_words, allowed))
    return (
        f"{str(change).capitalize()} is {in_words(change.state)}. "
        f"To {VERBS.get(move, move)} it, it must be {states}."
    )


def require_state(change: Change, move: str) -> None:
    refusal = refusal_of(change, move)
    if refusal:
        raise ConflictError(refusal)


def require_plan(change: Change, plan_hash: str | None) -> None:
    """`plan_hash` is that of the plan which the person was shown, where the caller knows it."""
    if plan_hash not in (None, change.plan_hash):
        raise ConflictError(
            f"The plan's hash is not the one that you sent: it is now at version {change.version}. Read it again."
        )


def move_to(change: Change, move: str, **fields: Any) -> None:
    require_state(change, move)
    starts, end = TRANSITIONS[move]
    if not Change.objects.filter(pk=change.pk, state__in=starts, version=change.version).update(
        state=end, **fields
    ):
        raise ConflictError(f"Someone else has just changed {change}. Look at it again.")
    for name, value in {"state": end, **fields}.items():
        setattr(change, name, value)


def recheck_soon(**which: int) -> None:
    """Something that the gate rests on has changed: for the changes named, or else for all. See `rechecking`."""
    Change.objects.filter(state__in=("approved", "running"), **which).update(
        recheck_asked_at=clock.now()
    )


def measure_changes() -> Iterator[Metric]:
    yield by_state(
        "changes", "Changes and drills, rehearsals included.", Change.objects.all(), STATES
    )
