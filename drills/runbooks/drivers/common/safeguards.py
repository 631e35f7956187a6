"""What keeps a driver from undoing others' work, or from trusting a tool too far."""

from collections.abc import Iterable, Mapping
from typing import Any

from drills.runbooks.core.driver import AlreadyInPlaceError, Observation, Order
from fabricops.common.calls import Deadline, explained, listed
from fabricops.common.errors import InputError

# What this run changed, as opposed to what it found.


def mark_of(order: Order) -> str:
    """Left with a scheduler beside each change, so that its owner is known even after a crash."""
    if order.action_id and not order.run_id:
        return f"fabricops-probe-{order.action_id}"
    return f"fabricops-run-{order.run_id}-action-{order.action_id}"


def hosts_of(order: Order) -> list[str]:
    cables = [target.name for target in order.targets if not target.devices]
    if cables:
        raise InputError(
            f"'{order.operation}' works on hosts, and does not cover {listed(cables)}."
        )
    if not order.targets:
        raise InputError(f"'{order.operation}' needs a target.")
    return sorted({device for target in order.targets for device in target.devices})


def snapshot_of(in_place: Mapping[str, bool]) -> dict[str, Any]:
    if all(in_place.values()):
        raise AlreadyInPlaceError(
            f"This is already in place, and not by this action: {listed(in_place)}."
        )
    return {"already": [name for name, found in in_place.items() if found]}


def ours(order: Order, names: Iterable[str]) -> list[str]:
    already = set(order.before.get("already", ()))
    return [name for name in names if name not in already]


def observed(
    order: Order, in_place: Mapping[str, bool], unreadable: Mapping[str, str]
) -> Observation:
    """Both mappings hold only what is ours."""
    changed = [name for name, found in in_place.items() if found]
    if unreadable:
        return Observation(
            "partial" if changed else "waiting", f"Could not be read: {explained(unreadable)}"
        )
    already = order.before.get("already")
    note = f" Found so, and left alone: {listed(already)}." if already else ""
    if not changed:
        return Observation("absent", f"Nothing of this action is left on {listed(in_place)}.{note}")
    detail = f"In place on {len(changed)} of {len(in_place)}: {listed(changed)}.{note}"
    return Observation("applied" if len(changed) == len(in_place) else "partial", detail)


# What a driver knows of a real tool, and a template cannot say.


class Safeguard:
    """It goes with an action that uses its tool, in any connector, and only ever reads."""

    def check(self, order: Order) -> None:
        """Raises InputError for an order that the tool cannot carry out safely. It never stops an undo."""

    def describe(self, order: Order) -> list[str]:
        return []

    def snapshot(self, order: Order, deadline: Deadline) -> dict[str, Any]:
        """What to add to the order's `before`. If it raises, nothing is sent."""
        return {}

    def review(self, order: Order, seen: Observation, deadline: Deadline) -> Observation:
        """The last word on what the probe saw."""
        return seen
