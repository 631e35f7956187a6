"""Carrying a round out, one benchmark to a task, so that no worker is held for long."""

from typing import NamedTuple

import msgspec
from django.db import DatabaseError, transaction

from drills.runbooks.services.connectors import load_driver, require_bound
from drills.telemetry.core.tools import ended
from drills.telemetry.core.tools.link_rates import BELOW_LINK_RATE, SPEED_NOT_JUDGED
from drills.telemetry.models import Baseline, Provenance, ToolOutput
from drills.telemetry.services.comparing import compare
from drills.telemetry.services.outputs import store_output
from drills.triage.core.host_pairs import Measured, RackPair, rack_pairs, worst
from drills.triage.core.suspects import Outcomes, Suspect, failing_hosts
from drills.triage.models import ProbeResult, ProbeRound
from drills.triage.services.probe_hosts import idle_hosts, reserved, reserving_s, schedulers_of
from drills.triage.services.probes import add_pairs, order_for
from fabricops.accounts.models import Role, User
from fabricops.audit.services import record
from fabricops.celery import publish
from fabricops.common import clock
from fabricops.common.errors import ConflictError, InputError
from fabricops.common.secrets import without_secret_shapes
from fabricops.common.units import format_gbps, format_number, format_share
from fabricops.server import due_work
from topology.services.engines import engine_of

TO_GBPS = {"Gb/s": 1, "GB/s": 8}
VERDICT_OF_COMPARISON = {"worse": "failed", "within": "passed"}

# Beyond the driver's own deadline.
LEASE_S = 60


# One benchmark against its baseline and the specification.


class BenchmarkVerdict(NamedTuple):
    verdict: str
    detail: str
    gbps: float | None = None
    share: float | None = None


def judge(
    output: ToolOutput, baseline: Baseline | None, specification_gbps: float | None, *, ok: bool
) -> BenchmarkVerdict:
    """A run that failed or was cut off has no share, so no cable is blamed for it."""
    grave = {
        finding.code for finding in output.report.findings if finding.severity in ("error", "gap")
    }
    if grave - {BELOW_LINK_RATE, SPEED_NOT_JUDGED}:
        return BenchmarkVerdict("failed" if output.health == "sick" else "unknown", output.headline)
    if not ok:
        return BenchmarkVerdict("unknown", "The benchmark printed results, but the reading failed.")
    rates = (
        one.value * TO_GBPS[one.unit] for one in output.report.measurements if one.unit in TO_GBPS
    )
    gbps = max(rates, default=None)
    parts = []
    if BELOW_LINK_RATE in grave:
        of_links = output.report.summary["share_of_link_rate"]
        parts.append(BenchmarkVerdict("failed", output.headline, share=of_links))
    parts += [_by_baseline(output, baseline)] if baseline else []
    parts += [_by_specification(gbps, specification_gbps)] if specification_gbps else []
    detail = (
        " ".join(part.detail for part in parts) or "Nothing judges it. Give the probe a baseline."
    )
    share = min((part.share for part in parts if part.share is not None), default=None)
    return BenchmarkVerdict(worst(part.verdict for part in parts), detail, gbps, share)


def _by_specification(gbps: float | None, least_gbps: float) -> BenchmarkVerdict:
    if gbps is None:
        return BenchmarkVerdict(
            "unknown", "It measures no bandwidth to hold against the specification."
        )
    detail = f"{format_gbps(gbps)} Gb/s is {format_share(gbps / least_gbps)} of the specification."
    return BenchmarkVerdict(
        "passed" if gbps >= least_gbps else "failed", detail, share=gbps / least_gbps
    )


def _by_baseline(output: ToolOutput, baseline: Baseline) -> BenchmarkVerdict:
    comparison = compare(baseline, [output])
    verdict = VERDICT_OF_COMPARISON.get(comparison.verdict, "unknown")
    notes = [
        *(f"Unlike the baseline: {difference}." for difference in comparison.unlike),
        *comparison.caveats,
    ]
    lowest = comparison.deviations[0] if comparison.deviations else None
    if lowest is None or not lowest.expected or not lowest.p50:
        return BenchmarkVerdict(
            verdict, " ".join([lowest.message if lowest else "", *notes]).strip()
        )
    share = (
        lowest.expected / lowest.p50
        if lowest.quantity.lower_is_better
        else lowest.p50 / lowest.expected
    )
    figures = f"{format_number(lowest.p50, 4)} {lowest.quantity.unit} against {format_number(lowest.expected, 4)}"
    return BenchmarkVerdict(
        verdict,
        " ".join([f"{figures}: {format_share(share)} of the baseline.", *notes]),
        share=share,
    )


def advance_round(pk: int) -> None:
    held = due_work.claim(
        ProbeRound.objects.filter(pk=pk, finished_at=None).select_related("probe__fabric"), LEASE_S
    )
    if held is None:
        return
    probe_round = held.row
    try:
        idle = _idle(probe_round)
    except (ConflictError, InputError) as refusal:
        finish_round(None, probe_round, f"Stopped. {refusal}")
        return
    result = probe_round.results.filter(started_at=None).first()
    if result:
        _run(held, result, idle)
    elif probe_round.has_second_opinions:
        finish_round(None, probe_round)
        return
    else:
        with transaction.atomic():
            ProbeRound.objects.filter(pk=pk).update(has_second_opinions=True)
            add_pairs(probe_round, _outcomes(probe_round).second_opinions(idle))
    held.release(woken_at=clock.now())
    publish("triage.advance_round", pk)


def stop_round(actor: User, probe_round: ProbeRound) -> None:
    """A benchmark that is under way runs to its end."""
    actor.require(Role.OPERATOR)
    if probe_round.finished_at:
        raise ConflictError("This round is over.")
    finish_round(actor, probe_round, f"Stopped by {actor}.")


def finish_round(actor: User | None, probe_round: ProbeRound, note: str = "") -> None:
    suspects = [*_outcomes(probe_round).suspects(), *_failing_hosts(probe_round)]
    verdicts = [
        *probe_round.results.values_list("verdict", flat=True),
        *(c.verdict for c in matrix_of(probe_round)),
    ]
    fields = {"verdict": worst(verdicts), "suspects": msgspec.to_builtins(suspects), "note": note}
    with transaction.atomic():
        if ProbeRound.objects.filter(pk=probe_round.pk, finished_at=None).update(
            finished_at=clock.now(), **fields
        ):
            probe_round.results.filter(started_at=None).update(detail="Not run.")
            summary = " ".join(
                [
                    f"Finished {probe_round}: {fields['verdict']}.",
                    note,
                    *(s.text for s in suspects[:3]),
                ]
            )
            facts = {"verdict": fields["verdict"], "simulated": probe_round.simulated}
            record(actor, "probe.finished", probe_round, summary.strip(), **facts)
            publish("triage.assess", probe_round.fabric_id)
    probe_round.refresh_from_db()


def matrix_of(probe_round: ProbeRound) -> list[RackPair]:
    """Empty unless the round is for acceptance."""
    rows = (
        probe_round.results.values_list("host", "peer", "verdict", "gbps")
        if probe_round.racks
        else []
    )
    return rack_pairs(dict(sorted(probe_round.racks.items())), (Measured(*row) for row in rows))


def note_output(result: ProbeResult, text: str, ok: bool = True) -> None:
    """Store what the benchmark printed, and judge it."""
    probe_round = result.round
    provenance = Provenance.SIMULATED if probe_round.simulated else Provenance.MEASURED
    name = f"{probe_round.probe.name}: {result}"
    result.output = store_output(
        None,
        probe_round.fabric,
        ended(text),
        name,
        host=result.host,
        peer=result.peer,
        provenance=provenance,
    )
    judgement = judge(
        result.output, probe_round.probe.baseline, probe_round.specification_gbps, ok=ok
    )
    result.verdict, result.detail, result.gbps, result.share = judgement


def _idle(probe_round: ProbeRound) -> list[str]:
    return idle_hosts(probe_round.probe, attended=probe_round.started_by_id is not None)


def _run(held: due_work.WorkClaim[ProbeRound], result: ProbeResult, idle: list[str]) -> None:
    probe_round = held.row
    unsent = ProbeResult.objects.filter(pk=result.pk, started_at=None)
    if not unsent.update(started_at=clock.now(), detail="Started, and no result has come."):
        return
    hosts, readout = {result.host, result.peer}, None
    try:
        if not hosts.issubset(idle):
            raise ConflictError("Not run: a host is no longer idle.")
        require_bound(probe_round.probe.connector, probe_round.probe.fabric)
        driver = load_driver(probe_round.probe.connector)
        schedulers = schedulers_of(probe_round.probe)
        longest_s = driver.deadline_s + reserving_s(schedulers) + LEASE_S
        held.renew(longest_s)
        with reserved(schedulers, result, longest_s):
            if schedulers and not hosts.issubset(_idle(probe_round)):
                raise ConflictError("Not run: a host is no longer idle.")
            order = order_for(driver, probe_round.probe, result.pair)
            result.has_crashed = (
                True  # Until it has answered: a host that hangs makes the driver raise.
            )
            readout = driver.read(order)
            result.has_crashed = not readout.ok
        if not hosts.issubset(_idle(probe_round)):
            result.has_crashed = False
            raise ConflictError("Not judged: a job started on one of the hosts meanwhile.")
        note_output(result, readout.output, readout.ok)
    except DatabaseError:
        raise
    except Exception as error:  # A driver may raise anything.
        failure = (
            readout.output if readout and not readout.ok else str(error) or type(error).__name__
        )
        result.detail = without_secret_shapes(failure)[:1000].replace("\0", "")
    result.save(update_fields=["verdict", "detail", "gbps", "share", "output", "has_crashed"])


def _failing_hosts(probe_round: ProbeRound) -> list[Suspect]:
    """Of the pairs that gave no figure to hold against a baseline or a specification."""
    failed, worked = [], []
    for result in probe_round.results.all():
        if result.has_crashed or (result.verdict == "failed" and result.share is None):
            failed.append(result.pair)
        elif result.gbps or result.share:
            worked.append(result.pair)
    return list(failing_hosts(failed, worked))


def _outcomes(probe_round: ProbeRound) -> Outcomes:
    judged = probe_round.results.filter(share__isnull=False).exclude(verdict="unknown")
    names = engine_of(probe_round.fabric.revision).names
    return Outcomes(names, {result.pair: result.verdict == "failed" for result in judged})
