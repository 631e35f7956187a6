"""The rules that guard a run. One that fires stops it, and so does one that has no data."""

import time

from drills.runbooks.core.guards import gone_stale
from drills.runbooks.core.steps import RuleGuard
from drills.runbooks.models import Run
from drills.runbooks.services.interruptions import HoldError, StopError
from drills.telemetry.core.prometheus import DEADLINE_S
from drills.telemetry.core.rules import has_fired
from drills.telemetry.models import Provenance, Rule, Series
from drills.telemetry.services.series import collect
from fabricops.common import clock

# A rule can be a costly query, and is not asked more often than this unless staleness demands it.
USUAL_STEP_S = 5
LOOKS_BEFORE_STALE = 3


def guard_of(rule: Rule, step_s: float, stale_after_s: float) -> RuleGuard:
    """Its series begins in the past, so that a rule which is firing already stops the run before it acts."""
    step_s = max(step_s, min(USUAL_STEP_S, stale_after_s / LOOKS_BEFORE_STALE))
    series = Series.objects.create(
        provenance=Provenance.MEASURED,
        label=f"Series that meet the rule {rule}",
        source=rule.source,
        query=rule.logic.state,
        # The rule's own query is absent without data, so each sample may bear the time at which it was asked for.
        freshness_query="vector(1)",
        step_s=step_s,
        read_until=clock.now().timestamp() - rule.for_s - 2 * step_s,
    )
    return RuleGuard(rule.name, rule.for_s, series.pk)


def collect_rules(run: Run) -> None:
    """Never during a rollback, and only for so long: the next tick begins with those that were left."""
    if not (run.is_going_forward and run.guard_settings.rules):
        return
    deadline = time.monotonic() + DEADLINE_S / 2
    for series in Series.objects.filter(pk__in=[rule.series for rule in run.guard_settings.rules]).order_by(
        "read_until"
    ):
        collect(series)
        if time.monotonic() > deadline:
            return


def check_rules(run: Run, look_back_s: float) -> None:
    now, guards, awaited = clock.now().timestamp(), run.guard_settings, []
    for rule in guards.rules:
        series = Series.objects.get(pk=rule.series)
        states = series.read(now - look_back_s - rule.for_s - guards.stale_after_s)
        if has_fired(states, rule.for_s):
            raise StopError(f"The rule {rule.name} fired.")
        if not states and clock.seconds_since(run.started_at) <= guards.stale_after_s:
            awaited.append(rule.name)
        elif gone_stale(rule.name, states, now, guards):
            reason = f"The rule {rule.name} has had no data for over {guards.stale_after_s:g} s. {series.last_error}"
            raise StopError(reason.strip())
    if awaited:
        raise HoldError(f"There is no data yet for {', '.join(awaited)}.")
