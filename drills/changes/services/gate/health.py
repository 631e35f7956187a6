"""Error budgets, guards and the baseline's fitness. All of it is stored state: the gate runs under a lock."""

from collections.abc import Iterator

from drills.changes.core.readiness import Check, Stage, Status
from drills.changes.models import Change
from drills.changes.services.documents import rule_definitions
from drills.telemetry.models import Baseline, Slo
from drills.telemetry.services.baselines import flaw_in_outputs
from drills.telemetry.services.context import changed_since, foreign_hosts
from fabricops.common import clock
from fabricops.common.units import format_share
from topology.core.wording import some


def budget_checks(change: Change, stage: Stage) -> Iterator[Check]:
    for slo in change.fabric.slos.select_related("series"):
        if change.simulated or not slo.simulated:
            yield _budget(change, stage, slo)


def plan_checks(change: Change) -> Iterator[Check]:
    yield from _guards(change)
    # Once it runs, the change is itself a difference of context.
    if change.baseline and change.run is None:
        yield from _baseline_fitness(change, change.baseline)


def _budget(change: Change, stage: Stage, slo: Slo) -> Check:
    budget, name = slo.budget, f"{slo} (simulated)" if slo.simulated else str(slo)
    if budget.state == "within":
        burning = ", and it is burning" if budget.firing else ""
        return Check(
            "error-budget",
            "note" if burning else "go",
            f"{name} has {format_share(budget.left)} left{burning}.",
        )
    status: Status
    if budget.state == "spent":
        status, reason = "no-go", f"The budget of {name} is spent."
        remedy = "Wait until it has recovered, or raise an emergency change."
    else:
        status, reason = "unknown", f"The budget of {name} is not known. {budget.reason}"
        remedy = "See the SLO's page, and fix its query or its Prometheus."
    if change.simulated:
        return Check("error-budget", "note", reason, "That does not stop a rehearsal.")
    if change.kind == Change.Kind.EMERGENCY and not change.is_drill:
        return Check("error-budget", "note", reason, "That does not stop an emergency change.")
    if stage in ("submit", "approve"):
        return Check(
            "error-budget", "note", reason, "It can be approved, but cannot start while that is so."
        )
    return Check("error-budget", status, reason, remedy, facts=(name,))


def _guards(change: Change) -> Iterator[Check]:
    if not change.guard_rules:
        return
    rules = change.rule_list
    if change.template and change.template.method.get("rules") != rule_definitions(change):
        reason = "A rule is no longer what it was when the template was approved."
        yield Check(
            "guards",
            "no-go",
            reason,
            "Make a new template, or raise a normal change.",
            overridable=False,
        )
    elif change.simulated:
        yield Check(
            "guards", "note", "Rules watch the real fabric, so a rehearsal does not read them."
        )
    elif blind := [rule.name for rule in rules if rule.source_id is None]:
        reason = f"There is no Prometheus to read {', '.join(blind)} from."
        yield Check(
            "guards",
            "no-go",
            reason,
            "Give the rule one, and save the plan again.",
            overridable=False,
        )
    elif rules:
        yield Check(
            "guards",
            "go",
            f"The run aborts if {' or '.join(map(str, rules))} fires, or has no data.",
        )


def _baseline_fitness(change: Change, baseline: Baseline) -> Iterator[Check]:
    if not change.simulated and (strangers := foreign_hosts(baseline)):
        reason = f"It was measured on hosts that {change.fabric} does not have: {some(strangers)}."
        remedy = (
            "Add aliases for them. Or take the baseline out of the plan, and the run takes its own."
        )
        yield Check("baseline", "unknown", reason, remedy, facts=("foreign-hosts", some(strangers)))
    if flaw := flaw_in_outputs(baseline):
        remedy = "Take a new one, and put it in the plan."
        yield Check("baseline", "unknown", flaw, remedy, facts=("flawed-output",))
    if baseline.retired_at:
        yield Check(
            "baseline",
            "unknown",
            "The plan's baseline has been retired.",
            "Put another in the plan.",
            facts=("retired",),
        )
    elif not baseline.approved_at:
        yield Check(
            "baseline",
            "note",
            "It is not approved.",
            "An approver who did not make it can approve it.",
        )
    unlike = changed_since(baseline, clock.now())
    if unlike:
        reason = f"The fabric has changed since it was taken: {'; '.join(unlike)}."
        yield Check("baseline", "note", reason, "Take a new one, and put it in the plan.")
    proposal = change.proposal
    if proposal and (change.abort_below or 0) > proposal.abort_below:
        reason = (
            "By the baseline's noise and the prediction, "
            f"{format_share(change.abort_below)} may abort a sound run."
        )
        yield Check(
            "abort-threshold",
            "note",
            reason,
            f"The baseline proposes {format_share(proposal.abort_below)}.",
        )
