"""The risk decides who must approve, so it may not rest on a topology that has since been replaced."""

from collections.abc import Iterator

from drills.changes.core.prediction import predict
from drills.changes.core.readiness import Check, Stage, being_worked_out
from drills.changes.models import Change
from drills.changes.models.policies import Risk
from drills.changes.services.modelling import prediction_facts
from fabricops.common.errors import InputError
from topology.core.failures import Scenario
from topology.services.answers import Pending, ask_each


def checks(change: Change, stage: Stage, present: Scenario, *, wait: bool) -> Iterator[Check]:
    revision = change.fabric.revision
    may_have_risen = change.risk in (Risk.LOW, Risk.MEDIUM) and change.revision_id != revision.pk
    if change.simulated or stage not in ("submit", "approve", "start") or not may_have_risen:
        return
    try:
        [now] = ask_each(predict, revision, [prediction_facts(change, present)], wait=wait)
    except InputError:
        # A target has gone from the topology, which the capacity check refuses.
        return
    if isinstance(now, Pending):
        yield being_worked_out("Risk")
    elif Risk.values.index(now.risk) > Risk.values.index(change.risk):
        reason = f"It was {change.risk} when planned, and is {now.risk} on the present topology. {now.risk_reason}"
        yield Check("Risk", "no-go", reason, "Choose More, then Plan again.", overridable=False)
