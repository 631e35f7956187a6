"""Starting a change, gating its waves, and closing it."""

import msgspec
from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from drills.changes.core.readiness import Stage
from drills.changes.models import Change, Claim, Review
from drills.changes.services import gate
from drills.changes.services.gate.neighbours import claimed_names
from drills.changes.services.silencing import silence_scope
from drills.changes.services.transitions import lock, move_to, require_state
from drills.runbooks.core.steps import Act, Guards
from drills.runbooks.models import Run, Signal
from drills.runbooks.services.control import launch
from drills.runbooks.services.interruptions import HoldError
from drills.runbooks.services.rule_guards import guard_of
from drills.telemetry.core.recovery import Thresholds
from drills.telemetry.models import Provenance, Series
from drills.telemetry.services.silences import lift_silences
from fabricops.accounts.models import Role, User
from fabricops.audit.models import Event
from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.common.errors import ConflictError, InputError

Outcome = Change.Outcome


def start(actor: User, change: Change) -> Run:
    actor.require(Role.OPERATOR)
    with gate.passing(change, "start", "start") as (change, readiness):
        Claim.objects.bulk_create(
            Claim(change=change, fabric=change.fabric, simulated=change.simulated, name=name)
            for name in claimed_names(change)
        )
        run = launch(actor, _run_of(change))
        for role, query in change.signals.items() if change.source and not change.simulated else ():
            Signal.objects.create(run=run, role=role, series=_measured_series(change, query))
        move_to(change, "start", run=run)
        silence_scope(change)
        summary = f"Started version {change.version} as {run}; the gate said go"
        record(actor, "change.started", change, summary, run=run.pk, gate=msgspec.to_builtins(readiness))
    return run


def check_before_wave(run: Run, step: Act) -> str:
    """The executor asks this just before it takes anything out."""
    stage: Stage = "cordon" if step.on_hosts else "wave"
    readiness = gate.evaluate(Change.objects.get(run=run), stage, step.wave)
    if readiness.answer != "go":
        raise HoldError(readiness.explain())
    overridden = any(check.status == "overridden" for check in readiness.checks)
    return "The gate said go, by an override." if overridden else "The gate said go."


def on_run_finished(event: Event) -> None:
    if change := Change.objects.filter(run=event.subject_id).first():
        change.claims.filter(released_at=None).update(released_at=clock.now())
        move_to(change, "finish")
        lift_silences(change.get_absolute_url())
        summary = f"The run {event.data['state']}, with {change.targets_done} of {len(change.scope)} targets done"
        record(None, "change.finished", change, summary)


def possible_outcomes(change: Change) -> list[str]:
    """The likeliest first. None claims more than the run did, and only its verdict makes a drill a success."""
    if change.run and change.run.state == "completed":
        outcomes = [Outcome.SUCCESS, Outcome.PARTIAL, Outcome.FAILURE]
    else:
        outcomes = [*([Outcome.PARTIAL] if change.waves_done else []), Outcome.ROLLED_BACK, Outcome.FAILURE]
    return [outcome.value for outcome in outcomes if not (change.is_drill and outcome == Outcome.SUCCESS)]


def awaiting_post_review() -> Q:
    is_reviewed = Exists(Review.objects.filter(change=OuterRef("pk"), decision=Review.Decision.POST_REVIEW))
    return Q(~is_reviewed, state="review", kind=Change.Kind.EMERGENCY)


def awaits_post_review(change: Change) -> bool:
    return change.state == "review" and Change.objects.filter(awaiting_post_review(), pk=change.pk).exists()


@transaction.atomic
def close(actor: User, change: Change, outcome: str, note: str = "") -> Change:
    actor.require(Role.OPERATOR)
    change = lock(change)
    require_state(change, "close")
    if outcome not in (possible := possible_outcomes(change)):
        raise InputError(f"After this run the outcome can be {' or '.join(possible)}, not {outcome}.")
    if awaits_post_review(change):
        raise ConflictError("An approver must review an emergency change before it is closed.")
    record_outcome(actor, change, outcome, note)
    return change


def record_outcome(actor: User | None, change: Change, outcome: str, note: str) -> None:
    move_to(change, "close", outcome=outcome, closing_note=note, closed_at=clock.now())
    record(actor, "change.closed", change, f"Closed as {outcome}" + (f": {note}" if note else ""), outcome=outcome)


def _run_of(change: Change) -> Run:
    assert change.abort_below and change.reverse_by and change.window_end
    series, baseline = _series_of(change), change.baseline
    # Two baselines can be compared only where one query of one source gave both.
    is_comparable = baseline and series and not change.simulated and baseline.series.query == series.query
    rules = [] if change.simulated else change.rule_list
    guards = Guards(
        abort_below=change.abort_below,
        abort_after_s=change.abort_after_s,
        stale_after_s=change.stale_after_s,
        settle_timeout_s=change.settle_timeout_s,
        thresholds=msgspec.convert(change, Thresholds, from_attributes=True),
        step_time_limit=change.step_time_limit,
        errors_limit=change.errors_limit,
        expected_alarms=tuple(change.expected_alarms),
        rules=tuple(guard_of(rule, change.step_s, change.stale_after_s) for rule in rules),
        least_baseline=baseline.median - baseline.band if baseline and is_comparable else None,
    )
    return Run(
        title=change.title,
        origin_url=change.get_absolute_url(),
        fabric=change.fabric,
        revision=change.fabric.revision,
        simulated=change.simulated,
        steps=change.steps,
        guards=msgspec.to_builtins(guards),
        throughput=series,
        rollback_owner=change.rollback_owner,
        decision_owner=change.decision_owner,
        reverse_by=change.reverse_by,
        ends_by=change.window_end,
    )


def _series_of(change: Change) -> Series | None:
    if change.simulated:
        label = "Simulated all-to-all throughput, Gb/s"
        return Series.objects.create(provenance=Provenance.SIMULATED, label=label, step_s=change.step_s)
    return _measured_series(change, change.query, change.freshness_query) if change.source else None


def _measured_series(change: Change, query: str, freshness_query: str = "") -> Series:
    return Series.objects.create(
        provenance=Provenance.MEASURED,
        label=f"{change.source}: {query}"[:255],
        source=change.source,
        query=query,
        freshness_query=freshness_query,
        step_s=change.step_s,
    )
