"""The gate: may this change go, given what is broken, what else is approved and which jobs run?"""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from drills.changes.core.readiness import Readiness, Stage, conclude
from drills.changes.models import Change
from drills.changes.services.gate import capacity, health, neighbours, paperwork, risk, steps, timing
from drills.changes.services.transitions import lock, require_state
from fabricops.common.errors import ConflictError, InputError
from topology.services.engines import engine_of
from topology.services.faults import present_faults

STAGE_BY_STATE: dict[str, Stage] = {"submitted": "approve", "approved": "start", "running": "wave"}


class GateError(ConflictError):
    def __init__(self, readiness: Readiness) -> None:
        super().__init__(readiness.explain())
        self.code = readiness.answer


def evaluate(change: Change, stage: Stage, wave: int | None = None, *, wait: bool = True) -> Readiness:
    """Every wave that is still to come is judged, unless `wave` names one.

    Without `wait`, what is slow to work out is left to a worker, and is unknown until then.
    """
    if wave is not None and not 1 <= wave <= len(change.waves):
        raise InputError(f"There is no wave {wave}: {change} has {len(change.waves)}.")
    others = neighbours.overlapping(change, stage)
    present = present_faults(change.fabric, engine_of(change.fabric.revision).failures)
    checks = [
        *paperwork.checks(change, stage),
        *risk.checks(change, stage, present, wait=wait),
        *steps.checks(change, wave),
        *timing.checks(change, stage),
        *health.checks(change, stage),
        *neighbours.checks(change, stage, others, present, wait=wait),
        *capacity.checks(change, stage, others, present, wave, wait=wait),
    ]
    overrides = change.overrides.filter(version__number=change.version, version__plan_hash=change.plan_hash)
    return conclude(stage, checks, {finding for override in overrides for finding in override.findings})


def readiness_of(change: Change, *, wait: bool = True) -> Readiness | None:
    """The gate's answer to the change's next move; None where it has none."""
    if change.state == "running":
        number = change.waves_done + 1
        return evaluate(change, "wave", number, wait=wait) if number <= len(change.waves) else None
    return evaluate(change, STAGE_BY_STATE.get(change.state, "submit"), wait=wait) if change.is_editable else None


def may_go_now(change: Change, wave: int | None = None) -> Readiness:
    """For pipelines: whatever the change's state, may its work be done at this moment?"""
    return evaluate(change, "wave" if change.state == "running" or wave else "start", wave)


@contextmanager
def passing(change: Change, move: str, stage: Stage) -> Iterator[tuple[Change, Readiness]]:
    """A transaction in which the gate says go, and no rival on the fabric can pass it."""
    require_state(change, move)
    # The costly part is remembered by its inputs, so under the lock it is computed only if those have just changed.
    evaluate(change, stage)
    with transaction.atomic():
        locked = lock(change)
        require_state(locked, move)
        readiness = evaluate(locked, stage)
        if readiness.answer != "go":
            raise GateError(readiness)
        yield locked, readiness
