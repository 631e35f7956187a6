"""Filling in a plan that says only what, where and when. The runbook and the fabric supply the rest."""

from collections.abc import Collection
from datetime import timedelta
from typing import Any

import msgspec

from drills.changes.models import Change
from drills.changes.models.plans import REQUIRED
from drills.changes.services import draining
from drills.runbooks.core.definition import ActionEntry, Definition
from drills.runbooks.core.steps import Act
from drills.runbooks.core.targets import order_for
from drills.runbooks.services.connectors import connector_names, load_driver
from fabricops.accounts.models import User
from fabricops.common import clock
from fabricops.common.errors import InputError
from topology.core.capacity.engine import Engine
from topology.core.failures import FailureIndex
from topology.models import Fabric
from topology.services.state import state_of

# The abort threshold, as a share of the lowest predicted level.
ABORT_MARGIN = 0.8
# Where the model predicts no level.
BLIND_ABORT_BELOW = 0.5
# Enough to have the plan approved, too.
SHORTEST_WINDOW = timedelta(hours=4)
WINDOW_MARGIN_MINUTES = 60
# For what a runbook's own `plan` leaves out.
PLAIN_PROSE = {
    "maintenance": {
        "change_class": "topology",
        "hypothesis": "Throughput stays above the abort threshold, and afterwards the fabric is as it was before.",
        "prechecks": "No incident is open.",
        "work": "Do the work that the ticket describes.",
        "success_measures": "The same links are up at the same speed, and count no new errors.",
        "rollback_steps": "Undo the work, return the target to service, and read its state back.",
    },
    "drill": {
        "change_class": "topology",
        "hypothesis": "Throughput settles above the abort threshold, and returns to the baseline after the repair.",
        "prechecks": "The workload is running steadily, and no incident is open.",
        "success_measures": "Throughput settles above the abort threshold, and is back at the baseline afterwards.",
        "rollback_steps": "Return the target to service, and read its state back.",
    },
}


def needs_filling(values: dict[str, Any]) -> bool:
    """It names a runbook, and leaves out something that every plan needs. Any other plan is stored as it came."""
    runbook = values.get("runbook")
    if runbook is None:
        return False
    omitted = {"title", *REQUIRED} - values.keys()
    return bool(omitted - {"abort_below"} if runbook.definition.abort else omitted)


def filled_in(actor: User, values: dict[str, Any]) -> dict[str, Any]:
    """All but what follows from the waves. Whatever `values` has stays, even if it is empty."""
    fabric: Fabric = values["fabric"]
    definition: Definition = values["runbook"].definition
    targets = values.get("targets", [])
    defaults = {
        **PLAIN_PROSE[definition.purpose],
        **msgspec.to_builtins(definition.plan),
        "title": _title(definition, targets),
        "rollback_owner": actor,
        "decision_owner": actor,
        "window_start": clock.now().replace(second=0, microsecond=0),
    }
    version = values.get("target_version")
    if version:
        defaults["title"] = f"{defaults['title']} to {version}"[:200]
    driver = values.get("driver", Change.Driver.SIMULATOR)
    # It is for a real plan only, and `with_soak` has given it.
    defaults.pop("observe_s", None)
    if targets and definition.purpose == "maintenance" and definition.takes_out:
        defaults |= _care_of_hosts(fabric, targets, driver)
    return defaults | values


def with_soak(values: dict[str, Any]) -> dict[str, Any]:
    """However a real plan is made, it watches for as long as its runbook asks, unless it gives a time itself."""
    runbook = values.get("runbook")
    seconds = runbook.definition.plan.observe_s if runbook else None
    if seconds is None or values.get("driver", Change.Driver.SIMULATOR) == Change.Driver.SIMULATOR:
        return values
    return {"observe_s": seconds, **values}


def fill_from_waves(change: Change, given: Collection[str]) -> None:
    """Neither of these shapes a wave or a step, so they can be set once those are planned."""
    if "abort_below" not in given and change.abort_below is None:
        prediction = change.predicted
        levels = [wave.level for wave in prediction.waves if wave.level] if prediction else []
        change.abort_below = abort_threshold(min(levels)) if levels else BLIND_ABORT_BELOW
    if "window_end" not in given and change.window_start:
        drained_at, waits = draining.done_by(change, state_of(change.fabric))
        with_draining = (drained_at - change.window_start).total_seconds() / 60 if waits else 0
        minutes = round(
            max(change.duration_minutes, with_draining)
            + change.rollback_minutes
            + WINDOW_MARGIN_MINUTES
        )
        change.window_end = change.window_start + max(timedelta(minutes=minutes), SHORTEST_WINDOW)


def abort_threshold(predicted_level: float) -> float:
    return max(0.01, round(min(1, predicted_level) * ABORT_MARGIN, 2))


def connector_for(fabric: Fabric, definition: Definition, targets: list[str]) -> str:
    """The fabric's one connector that can do the runbook's actions on these targets. With none or several, a person."""
    engine = state_of(fabric).engine
    samples = {engine.failures.kind_of(name): name for name in engine.names.expand(targets)}
    actions = [
        entry
        for entry in definition.steps
        if isinstance(entry, ActionEntry) and entry.on == "targets" and not entry.connector
    ]
    able = [
        name
        for name in connector_names(fabric)
        if actions
        and all(
            _can_do(name, action, tuple(samples.values()), engine.failures) for action in actions
        )
    ]
    return able[0] if len(able) == 1 else Change.Driver.MANUAL


def _can_do(
    connector: str, action: ActionEntry, targets: tuple[str, ...], failures: FailureIndex
) -> bool:
    try:
        driver = load_driver(connector)
        # Arguments may be the plan's to give, and the driver would refuse an order without them.
        if not driver.operation(action.operation).arguments:
            step = Act(
                title=action.title,
                id=action.id,
                connector=connector,
                operation=action.operation,
                targets=targets,
            )
            driver.describe(order_for(step, failures))
    except InputError:
        return False
    return True


def _title(definition: Definition, targets: list[str]) -> str:
    if not targets:
        return definition.title
    pattern = definition.plan.title or ("Lose {targets}" if definition.purpose == "drill" else "")
    names = ", ".join(targets)
    return (pattern.replace("{targets}", names) or f"{definition.title}: {names}")[:200]


def _care_of_hosts(fabric: Fabric, targets: list[str], driver: str) -> dict[str, Any]:
    if not _reaches_hosts(state_of(fabric).engine, targets):
        return {}
    schedulers = [] if driver == Change.Driver.SIMULATOR else list(fabric.schedulers.all())
    return {
        "affected_hosts": Change.AffectedHosts.EMPTY,
        "cordon_driver": schedulers[0].name if len(schedulers) == 1 else "",
    }


def _reaches_hosts(engine: Engine, targets: list[str]) -> bool:
    """Whether a compute host's own cable goes down, which no choice of waves can spare it."""
    fabric = engine.fabric
    links = (
        fabric.links[index] for index in engine.failures.down(engine.names.expand(targets)).links
    )
    return any(
        fabric.devices_by_name[end].role == "compute" for link in links for end in (link.a, link.b)
    )
