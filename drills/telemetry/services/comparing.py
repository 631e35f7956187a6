"""Judging later results by a baseline: tool outputs, a window of Prometheus, or a trace. It writes nothing."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime

from drills.telemetry.core.comparison import (
    Comparison,
    ComparisonVerdict,
    deviations_of,
    moved_places,
    silent_places,
)
from drills.telemetry.core.context import BaselineContext, differences, unconfirmed
from drills.telemetry.core.distributions import (
    Distribution,
    MeasuredValue,
    Quantity,
    distributions_of,
    renamed,
)
from drills.telemetry.core.prometheus import show_labels
from drills.telemetry.core.recovery import Thresholds
from drills.telemetry.models import Baseline, Source, ToolOutput
from drills.telemetry.services.baselines import (
    Window,
    distributions_in,
    distributions_of_outputs,
    flaw_in_outputs,
    host_names,
    outputs_of_fabric,
    query_window,
    trace_window,
)
from drills.telemetry.services.context import fabric_context, output_context
from fabricops.accounts.models import Role, User
from fabricops.common.errors import InputError
from topology.core.wording import some

# For a baseline that was taken before its own were kept.
USUAL_LABELS = ("instance", "device", "")
# A series with less of the window than this does not show what the window was like.
LEAST_COVERED_SHARE = 0.8
MOST_NAMED = 10


def compare(baseline: Baseline, outputs: Iterable[ToolOutput]) -> Comparison:
    """Outputs are also judged by each other."""
    outputs = outputs_of_fabric(baseline.fabric, outputs)
    standing = [output for output in outputs if not output.withdrawn_at]
    results = distributions_of_outputs(standing, host_names(baseline.fabric))
    contexts = [output_context(output) for output in outputs]
    is_sick = any(output.health == "sick" for output in standing)
    return _compare(
        baseline, results, contexts, list(_doubts_of_outputs(baseline, outputs)), is_sick=is_sick
    )


def compare_window(
    actor: User,
    baseline: Baseline,
    *,
    hours: float = 1,
    until: datetime | None = None,
    source: Source | None = None,
    query: str = "",
) -> Comparison:
    """By default with the baseline's own Prometheus and query."""
    actor.require(Role.OPERATOR)
    quantity, source, query = (
        _quantity_of(baseline),
        source or baseline.series.source,
        query or baseline.series.query,
    )
    if source is None or not query:
        raise InputError(
            "This baseline is not from Prometheus. Name a Prometheus, and a query in the same unit."
        )
    window = query_window(source, query, hours, until)
    if len(baseline.distribution_list) == 1 and len(window.series) > 1:
        raise InputError(
            f"The baseline is of one series, and the query gives {len(window.series)}; wrap it in sum()."
        )
    results = distributions_in(
        window, baseline.fabric, quantity, baseline.place_labels or USUAL_LABELS
    )
    doubts = list(_doubts_of_window(baseline, window, results))
    return _compare_series(baseline, results, window.end, doubts)


def compare_trace(
    actor: User,
    baseline: Baseline,
    content: bytes,
    filename: str,
    *,
    column: str = "",
    time_zone: str = "UTC",
    since: datetime | None = None,
    until: datetime | None = None,
) -> Comparison:
    """A trace is one series, so it is held to the figure of the whole fabric."""
    actor.require(Role.OPERATOR)
    quantity, samples = (
        _quantity_of(baseline),
        trace_window(content, filename, column, time_zone, since, until),
    )
    results = distributions_of(MeasuredValue(quantity, sample.value) for sample in samples)
    doubts = (
        [f"The trace has only {len(samples)} samples."]
        if len(samples) < Thresholds().min_samples
        else []
    )
    return _compare_series(baseline, results, samples[-1].at, doubts)


def _quantity_of(baseline: Baseline) -> Quantity:
    if baseline.outputs.exists():
        raise InputError("This baseline is of tool outputs. Compare other outputs with it.")
    return baseline.distribution_list[0].quantity


def _compare_series(
    baseline: Baseline, results: list[Distribution], end: float, doubts: list[str]
) -> Comparison:
    fabric, ended_at = baseline.fabric, datetime.fromtimestamp(end, UTC)
    if baseline.simulated:
        doubts.append("The baseline is simulated, and says nothing of the real fabric.")
    if ended_at > baseline.stale_at:
        doubts.append(
            f"The baseline is over {fabric.max_baseline_age_days} days older than these samples."
        )
    return _compare(baseline, results, [fabric_context(fabric, fabric.revision, ended_at)], doubts)


def _compare(
    baseline: Baseline,
    results: list[Distribution],
    contexts: list[BaselineContext],
    doubts: list[str],
    *,
    is_sick: bool = False,
) -> Comparison:
    deviations, weak = (
        deviations_of(_normal(baseline), results),
        [each for each in results if each.is_weak],
    )
    then = baseline.circumstances
    unlike = list(
        dict.fromkeys(text for context in contexts for text in differences(then, context))
    )
    standings = {deviation.standing for deviation in deviations}
    if baseline.retired_at:
        doubts.append("The baseline is retired, so it judges nothing.")
    if flaw := flaw_in_outputs(baseline):
        doubts.append(flaw)
    verdict: ComparisonVerdict = "unlike" if unlike else "within"
    if is_sick or ("worse" in standings and not baseline.retired_at):
        verdict = "worse"
    elif doubts or "unknown" in standings:
        verdict = "unknown"
    unstated = dict.fromkeys(name for context in contexts for name in unconfirmed(then, context))
    if unstated:
        doubts.append(f"The results do not state: {', '.join(unstated)}.")
    if not baseline.approved_at:
        doubts.append("The baseline is not approved.")
    return Comparison(verdict, deviations, weak, unlike, doubts, moved_places(deviations))


def _normal(baseline: Baseline) -> list[Distribution]:
    name_of = host_names(baseline.fabric)
    return [renamed(each, name_of) for each in baseline.distribution_list]


def _doubts_of_window(
    baseline: Baseline, window: Window, results: list[Distribution]
) -> Iterator[str]:
    if not window.series:
        yield "The query gives no data in this window."
    elif silent := silent_places(_normal(baseline), results):
        yield f"There is no data for {some(silent, MOST_NAMED)}."
    least = LEAST_COVERED_SHARE * window.points
    patchy = [
        show_labels(labels) or "the query"
        for labels, samples in window.series
        if len(samples) < least
    ]
    if patchy:
        yield f"Part of the window has no data for {some(patchy, MOST_NAMED)}."


def _doubts_of_outputs(baseline: Baseline, outputs: Sequence[ToolOutput]) -> Iterator[str]:
    for output in outputs:
        if output.flaw:
            yield output.flaw
        elif not output.observations:
            yield f"{output} measures no rate or time."
    if any(output.simulated != baseline.simulated for output in outputs):
        yield "One side is simulated, and says nothing of the other."
    if any(output.captured_at > baseline.stale_at for output in outputs):
        yield f"The baseline is over {baseline.fabric.max_baseline_age_days} days older than the outputs."
