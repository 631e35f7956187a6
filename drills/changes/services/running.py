"""Starting a change, gating its waves, and closing it."""

import msgspec
from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from drills.changes.core.readiness import Stage
from drills.changes.core.schedule import steps_after
from drills.changes.models import Change, Claim, Review
from drills.changes.models.changes import CONSENTED_IN_ADVANCE
from drills.changes.services import gate, readings
from drills.changes.services.authority import lapses_now
from drills.changes.services.gate.neighbours import claimed_names
from drills.changes.services.planned import waves_now
from drills.changes.services.steps import steps_now
from drills.changes.services.throughput import throughput_of
from drills.changes.services.transitions import lock, move_to, recheck_soon, require_state
from drills.runbooks.core.steps import Act, Guards, TakeBaseline
from drills.runbooks.models import Run, Signal
from drills.runbooks.services.baselining import SLOW_STEP_S
from drills.runbooks.services.control import launch
from drills.runbooks.services.lease import HoldError
from drills.runbooks.services.watching import guard_of
from drills.telemetry.core.recovery import Thresholds
from drills.telemetry.models import Provenance, Series
from drills.telemetry.services.silences import alertmanagers_of, ask_for_silences, lift_silences
from fabricops.accounts.models import Role, User
from fabricops.audit.models import Event
from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.common.errors import ConflictError, InputError
from topology.services.state import FabricState, state_of

Outcome = Change.Outcome


# A real change's scope is silenced while it runs.


def silence_scope(change: Change, state: FabricState) -> None:
    """Inside the transaction that starts it. Nothing is sent from here."""
    if change.simulated or not alertmanagers_of(change.fabric):
        return
    assert change.window is not None
    failures = state.engine.failures
    devices: set[str] = set()
    ports: set[tuple[str, str]] = set()
    # Wave by wave: all the targets together would take down more than any wave does.
    for wave in waves_now(change, state)[change.waves_before :]:
        down = failures.down(wave.targets)
        devices |= down.devices
        if change.affected_hosts == Change.AffectedHosts.EMPTY:
            devices.update(wave.hosts)
        for link in (failures.fabric.links[index] for index in down.links):
            ports |= {(link.a, link.a_port), (link.b, link.b_port)}
    silences = ask_for_silences(
        change.fabric,
        change.get_absolute_url(),
        f"{change}: {change.title}",
        change.window[1],
        devices=devices,
        ports=ports,
        loud=_loud_alerts(change),
    )
    change.silences.add(*silences)


def end_silences(run: Run) -> None:
    """Something is out that should be back, so its alerts must be heard again."""
    change = Change.objects.filter(run=run).first()
    if change:
        lift_silences(change.silences.all())


def _loud_alerts(change: Change) -> set[str]:
    """Its guards, and the alarms that it or any open plan on the fabric waits for."""
    open_plans = change.fabric.changes.filter(
        state__in=["draft", "submitted", "approved", "running"]
    )
    expected = open_plans.values_list("expected_alarms", flat=True)
    return {
        *change.guard_rules,
        *change.expected_alarms,
        *(name for names in expected for name in names),
    }


def start(actor: User, change: Change) -> Run:
    actor.require(Role.OPERATOR)
    with gate.passing(change, "start", "start") as (change, readiness):
        state = state_of(change.fabric)
        Claim.objects.bulk_create(
            Claim(change=change, fabric=change.fabric, simulated=change.simulated, name=name)
            for name in claimed_names(change, state)
        )
        run = launch(actor, _run_of(change, state))
        change.runs.add(run)
        for role, query in change.signals.items() if change.source and not change.simulated else ():
            Signal.objects.create(run=run, role=role, series=_measured_series(change, query))
        move_to(change, "start", run=run, lapsed_at_start=lapses_now(change))
        silence_scope(change, state)
        summary = f"Started version {change.version} as {run}; the gate said go"
        record(
            actor,
            "change.started",
            change,
            summary,
            run=run.pk,
            gate=msgspec.to_builtins(readiness),
        )
    return run


def check_before_wave(run: Run, step: Act) -> str:
    """The executor asks this just before it takes anything out, and again while a person has yet to."""
    stage: Stage = "cordon" if step.on_hosts else "wave"
    readiness = gate.evaluate(Change.objects.get(run=run), stage, step.wave)
    if readiness.answer != "go":
        raise HoldError(readiness.explain())
    overridden = any(check.status == "overridden" for check in readiness.checks)
    return "The gate said go, by an override." if overridden else "The gate said go."


def runs_of_earlier_windows(run: Run) -> list[Run]:
    change = Change.objects.filter(run=run).first()
    return change.earlier_runs if change else []


def finish_change(run: Run) -> None:
    change = Change.objects.filter(run=run).first()
    if change:
        change.claims.filter(released_at=None).update(released_at=clock.now())
        lift_silences(change.silences.all())
        if run.ran_out_of_time and not run.actions.out().exists():
            _pause(change, run)
            return
        if _never_began(run):
            move_to(change, "stand-down", run=None, lapsed_at_start={})
            summary = f"Its start, {run}, ended before the work began, so it is still approved. {run.abort_reason}"
            record(None, "change.stood_down", change, summary, run=run.pk, version=change.version)
            recheck_soon(pk=change.pk)
            return
        move_to(change, "finish")
        readings.ask_after(change)
        summary = (
            f"The run {run.state}, with {change.targets_done} of {len(change.scope)} targets done"
        )
        record(None, "change.finished", change, summary)


def failed_start(change: Change) -> str:
    """How the last start of this version ended, if it left the change approved; or empty."""
    events = Event.objects.about(change).filter(
        action="change.stood_down", data__version=change.version
    )
    last = events.order_by("id").last() if change.state == "approved" else None
    return last.summary if last else ""


def _pause(change: Change, run: Run) -> None:
    """Until its next window it is an approved change like any other, and holds nothing."""
    done = change.waves_done
    move_to(change, "stand-down", run=None, lapsed_at_start={}, waves_before=done)
    summary = f"{done} of {len(change.waves)} waves are done, and nothing is out. The rest wait for the next window"
    record(None, "change.stood_down", change, summary, run=run.pk)
    recheck_soon(pk=change.pk)


def _never_began(run: Run) -> bool:
    """A real run that ended at its prechecks or its baseline, with time left for another."""
    if run.simulated or run.actions.exists() or clock.now() >= run.reverse_by:
        return False
    is_early = any(isinstance(step, TakeBaseline) for step in run.step_list[run.cursor :])
    # A restored database may have forgotten what the run did after the backup.
    return (
        is_early
        and not Event.objects.filter(action="restore.held", at__gte=run.started_at).exists()
    )


def possible_outcomes(change: Change) -> list[str]:
    """The likeliest first. None claims more than the run did, and only its verdict makes a drill a success."""
    if change.run and change.run.state == "completed":
        outcomes = [Outcome.PARTIAL, Outcome.FAILURE]
        if not (change.is_drill or readings.is_refuted(change)):
            outcomes.insert(0, Outcome.UNPROVED if readings.unproved(change) else Outcome.SUCCESS)
    else:
        outcomes = [
            *([Outcome.PARTIAL] if change.waves_done else []),
            Outcome.ROLLED_BACK,
            Outcome.FAILURE,
        ]
        if change.run and change.run.actions.out().exists():
            outcomes.remove(Outcome.ROLLED_BACK)
    return [outcome.value for outcome in outcomes]


def awaiting_post_review() -> Q:
    is_reviewed = Exists(
        Review.objects.filter(change=OuterRef("pk"), decision=Review.Decision.POST_REVIEW)
    )
    went_unseen = Q(kind=Change.Kind.EMERGENCY) | (
        CONSENTED_IN_ADVANCE & ~Q(driver=Change.Driver.SIMULATOR)
    )
    return Q(~is_reviewed, went_unseen, state="review")


def awaits_post_review(change: Change) -> bool:
    return (
        change.state == "review"
        and Change.objects.filter(awaiting_post_review(), pk=change.pk).exists()
    )


def require_closable(change: Change) -> None:
    require_state(change, "close")
    if awaits_post_review(change):
        which = (
            "an emergency change"
            if change.kind == Change.Kind.EMERGENCY
            else "this use of the template"
        )
        raise ConflictError(f"An approver must review {which} before it is closed.")


@transaction.atomic
def close(actor: User, change: Change, outcome: str, note: str = "") -> Change:
    """A success that no reading proves is recorded as unproved."""
    actor.require(Role.OPERATOR)
    change = lock(change)
    require_closable(change)
    possible = possible_outcomes(change)
    if outcome == Outcome.SUCCESS and Outcome.UNPROVED in possible:
        outcome = Outcome.UNPROVED.value
    if outcome not in possible:
        raise InputError(
            f"After this run the outcome can be {' or '.join(possible)}, not {outcome}."
        )
    record_outcome(actor, change, outcome, note)
    return change


def record_outcome(actor: User | None, change: Change, outcome: str, note: str) -> None:
    move_to(change, "close", outcome=outcome, closing_note=note, closed_at=clock.now())
    unproved = readings.unproved(change) if outcome == Outcome.UNPROVED else []
    summary = f"Closed as {outcome}" + (
        f", with no reading to prove its {', '.join(unproved)}" if unproved else ""
    )
    record(actor, "change.closed", change, summary + (f": {note}" if note else ""), outcome=outcome)


def _run_of(change: Change, state: FabricState) -> Run:
    assert change.abort_below and change.reverse_by and change.window
    series, baseline = _series_of(change), change.baseline
    # Two baselines can be compared only where one query of one source gave both.
    is_comparable = (
        baseline and series and not change.simulated and baseline.series.query == series.query
    )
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
        idle_below=_idle_below(change),
    )
    return Run(
        title=change.title,
        origin_url=change.get_absolute_url(),
        fabric=change.fabric,
        revision=change.fabric.revision,
        simulated=change.simulated,
        steps=steps_after(steps_now(change, state), change.waves_before),
        guards=msgspec.to_builtins(guards),
        rollback_steps=change.rollback_steps,
        throughput=series,
        rollback_owner=change.rollback_owner,
        decision_owner=change.decision_owner,
        reverse_by=change.reverse_by,
        ends_by=change.window[1],
        wave_s=change.minutes_per_device * 60 if len(change.windows_ahead) > 1 else None,
    )


def _idle_below(change: Change) -> float | None:
    if change.is_drill:
        return None
    usual = throughput_of(change.fabric)
    return usual.idle_below if usual and usual.query == change.query else 0


def _series_of(change: Change) -> Series | None:
    if change.simulated:
        label = "Simulated all-to-all throughput, Gb/s"
        return Series.objects.create(
            provenance=Provenance.SIMULATED, label=label, step_s=change.step_s
        )
    return _measured_series(change, change.query, change.freshness_query) if change.source else None


def _measured_series(change: Change, query: str, freshness_query: str = "") -> Series:
    history_from = clock.now().timestamp() - change.baseline_s - change.step_s
    return Series.objects.create(
        read_until=history_from if change.step_s >= SLOW_STEP_S else None,
        provenance=Provenance.MEASURED,
        label=f"{change.source}: {query}"[:255],
        source=change.source,
        query=query,
        freshness_query=freshness_query,
        step_s=change.step_s,
    )
