"""A drill's verdict and its cost, from its evidence alone."""

from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from typing import Literal

import msgspec

from drills.runbooks.core.signals import crossed_threshold
from drills.runbooks.core.steps import ASPECTS, Aspect, Guards
from drills.telemetry.core.recovery import Marks, Recovery, TracePoint, measure_recovery
from fabricops.common.units import format_share

Verdict = Literal["passed", "failed", "aborted", "inconclusive"]
ASK_FOR_STEP = "Add the runbook step that would have brought it back."


# A drill's verdict, from its evidence alone.


class Proof(msgspec.Struct, frozen=True):
    """One piece of evidence from after the repair. `ok` is None where it could not be read."""

    aspects: Sequence[str]
    ok: bool | None
    provenance: str
    text: str


class AspectResult(msgspec.Struct, frozen=True):
    aspect: Aspect
    status: Literal["back", "not-back", "unknown", "unchecked"]
    proofs: list[Proof]


def judge_envelope(proofs: Iterable[Proof], unchecked: Collection[str]) -> list[AspectResult]:
    """An aspect with no evidence is unknown, unless the approved plan leaves it unchecked."""
    listed, results = list(proofs), []
    for aspect in ASPECTS:
        own = [proof for proof in listed if aspect in proof.aspects]
        answers = {proof.ok for proof in own}
        if False in answers:
            results.append(AspectResult(aspect, "not-back", own))
        elif answers == {True}:
            results.append(AspectResult(aspect, "back", own))
        else:
            results.append(
                AspectResult(
                    aspect, "unchecked" if not own and aspect in unchecked else "unknown", own
                )
            )
    return results


def workload_proof(recovery: Recovery, provenance: str) -> Proof:
    restored = recovery.restored
    ok = {"stable": True, "never": False}.get(restored.outcome)
    return Proof(
        ["workload"],
        ok,
        provenance,
        f"Throughput is at {format_share(restored.level)}. {restored.reason}".strip(),
    )


def judge_drill(
    recovery: Recovery | None,
    envelope: Sequence[AspectResult],
    *,
    abort_below: float,
    abort_reason: str = "",
    failure: str | None = None,
) -> tuple[Verdict, list[str]]:
    """The verdict and its reasons. It is asked only once every undo has been read back.

    `recovery` is None if the fault never was in place. `failure` is a check that failed, or a crossed threshold.
    """
    if recovery is None:
        return "aborted", [
            abort_reason,
            "No fault was confirmed in place, so nothing was measured.",
        ]
    lost = [result for result in envelope if result.status == "not-back"]
    if lost:
        reasons = [
            f"{result.aspect.capitalize()}: {p.text}"
            for result in lost
            for p in result.proofs
            if p.ok is False
        ]
        if any(result.aspect == "workload" for result in lost):
            reasons.insert(0, "The component is back and the workload is not.")
        return "failed", [*reasons, ASK_FOR_STEP]
    if failure:
        return "failed", [failure]
    if abort_reason:
        after = (
            "Throughput recovered."
            if recovery.restored.outcome == "stable"
            else "Nothing proves a recovery."
        )
        return "aborted", [abort_reason, f"The rollback was read back. {after}"]
    return _judge_completed(recovery, envelope, abort_below)


def _judge_completed(
    recovery: Recovery, envelope: Sequence[AspectResult], abort_below: float
) -> tuple[Verdict, list[str]]:
    degraded, restored = recovery.degraded, recovery.restored
    if degraded.outcome == "never":
        return "failed", [
            f"Throughput never settled while the fault was in place. {degraded.reason}"
        ]
    unsure = [phase.reason for phase in (degraded, restored) if phase.outcome == "inconclusive"]
    unsure += [
        f"Nothing shows that {result.aspect} came back."
        for result in envelope
        if result.status == "unknown"
    ]
    if unsure:
        return "inconclusive", list(dict.fromkeys(unsure))
    if degraded.level is not None and degraded.level < abort_below:
        return "failed", [
            f"Throughput settled at {format_share(degraded.level)}, under the abort threshold."
        ]
    reasons = [
        f"Under the fault, throughput settled at {format_share(degraded.level)} after {degraded.seconds:.1f} s.",
        f"After the repair it was stable at {format_share(restored.level)} within {restored.seconds:.1f} s.",
    ]
    if recovery.fault_within_band:
        reasons.append(
            "The fault stayed inside the baseline's band, so throughput cannot tell repaired from unrepaired. "
            "The verdict rests on reading the state back."
        )
    left_out = [result.aspect for result in envelope if result.status == "unchecked"]
    if left_out:
        reasons.append(f"The approved plan left {', '.join(left_out)} unchecked.")
    return "passed", reasons


# From raw samples to a drill's verdict. The server and `fabricops verify` both judge by this.


class Grounds(msgspec.Struct, frozen=True, kw_only=True):
    """All that a verdict rests on, but for the samples. Bundles store it, so a new field needs a default."""

    guards: Guards
    # None if the fault never was in place.
    marks: Marks | None
    # Earlier samples are no part of the baseline.
    since: float | None
    provenance: str
    proofs: list[Proof]
    unchecked: list[str]
    completed: bool
    abort_reason: str
    failure: str | None

    def relevant(self, samples: Sequence[TracePoint]) -> list[TracePoint]:
        return [sample for sample in samples if self.since is None or sample.at >= self.since]


class Judgement(msgspec.Struct, frozen=True):
    verdict: Verdict
    reasons: list[str]
    recovery: Recovery | None
    envelope: list[AspectResult]


def judge_samples(samples: Sequence[TracePoint], grounds: Grounds) -> Judgement:
    samples, guards, marks = grounds.relevant(samples), grounds.guards, grounds.marks
    proofs, recovery, failure = list(grounds.proofs), None, grounds.failure
    if marks:
        recovery = measure_recovery(samples, marks, guards.thresholds)
        proofs.append(workload_proof(recovery, grounds.provenance))
        if recovery.baseline and grounds.completed:
            during = [sample for sample in samples if sample.at >= marks.fault_at]
            failure = failure or crossed_threshold(during, recovery.baseline, guards)
    envelope = judge_envelope(proofs, grounds.unchecked)
    verdict, reasons = judge_drill(
        recovery,
        envelope,
        abort_below=guards.abort_below,
        abort_reason=grounds.abort_reason,
        failure=failure,
    )
    return Judgement(verdict, reasons, recovery, envelope)


# The GPU time that a drill cost.


def lost_seconds(samples: Sequence[TracePoint], baseline: float, fault_at: float) -> float:
    """The shortfall under the baseline since the fault, as seconds of full speed. Noise above it counts against it."""
    since = [
        TracePoint(fault_at, baseline),
        *(sample for sample in samples if sample.at > fault_at),
    ]
    return max(
        0.0,
        sum(
            (1 - later.value / baseline) * (later.at - earlier.at)
            for earlier, later in pairwise(since)
        ),
    )
