"""Taking a baseline, approving it and retiring it."""

import math
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from functools import cache
from typing import Any, NamedTuple

import msgspec
from django.db import transaction

from drills.telemetry.core.context import BaselineContext
from drills.telemetry.core.distributions import (
    Distribution,
    MeasuredValue,
    Quantity,
    distributions_of,
    under_current_names,
)
from drills.telemetry.core.prometheus import HISTORY_DEADLINE_S
from drills.telemetry.core.recovery import Thresholds, TracePoint, measure_normal
from drills.telemetry.core.times import find_zone
from drills.telemetry.core.traces import read_trace
from drills.telemetry.models import Baseline, Provenance, Series, Source, ToolOutput
from drills.telemetry.services.context import fabric_context, shared_context
from drills.telemetry.services.outputs import EARLIEST, FUTURE_SLACK_S
from drills.telemetry.services.retiring import retire
from drills.telemetry.services.series import client_for, store_uploaded
from fabricops.accounts.models import Role, User
from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.common.errors import ConflictError, ForbiddenError, InputError
from fabricops.common.hooks import Hook
from topology.models import Fabric
from topology.services.engines import engine_of

THROUGHPUT = Quantity("throughput")
POINTS_OF_A_QUERY = 100

BASELINE_RETIRED: Hook[[], None] = Hook()


def upload_baseline(
    actor: User,
    fabric: Fabric,
    content: bytes,
    filename: str,
    *,
    column: str = "",
    time_zone: str = "UTC",
    since: datetime | None = None,
    until: datetime | None = None,
    stated: BaselineContext | None = None,
) -> Baseline:
    """Make a baseline from a trace of healthy throughput. `stated` is the context that a trace cannot give."""
    actor.require(Role.OPERATOR)
    samples = trace_window(content, filename, column, time_zone, since, until)
    with transaction.atomic():
        return store_baseline(
            actor,
            fabric,
            store_uploaded(samples, filename),
            samples,
            filename,
            Thresholds(),
            stated,
        )


def store_baseline(
    actor: User | None,
    fabric: Fabric,
    series: Series,
    samples: Sequence[TracePoint],
    name: str,
    thresholds: Thresholds,
    stated: BaselineContext | None = None,
) -> Baseline:
    """Refuses samples that nothing could be judged against."""
    normal = measure_normal(samples, thresholds)
    if normal is None:
        raise InputError(
            f"There is no throughput to take a baseline of. {series.last_error}".strip()
        )
    if normal.flaw:
        raise InputError(normal.flaw)
    (whole,) = distributions_of(MeasuredValue(THROUGHPUT, sample.value) for sample in samples)
    whole = msgspec.structs.replace(whole, allowed_share=normal.band / normal.median)
    taken_at = datetime.fromtimestamp(samples[-1].at, UTC)
    context = fabric_context(fabric, fabric.revision, taken_at, stated)
    fields = {
        "taken_at": taken_at,
        "band": normal.band,
        "median": normal.median,
        "step_s": normal.step_s,
    }
    return _store(actor, fabric, series, name, [whole], context, **fields)


def flaw_in_outputs(baseline: Baseline) -> str:
    """Empty unless it was pooled from an output that an earlier version wrongly called healthy."""
    rejudged = baseline.outputs.exclude(first_health="").exclude(health="healthy").defer("text")
    flaw = next((output.flaw for output in rejudged if output.flaw), "")
    return flaw and f"The baseline rests on an output that is no longer taken as healthy. {flaw}"


def baseline_from_outputs(
    actor: User, fabric: Fabric, outputs: Iterable[ToolOutput], name: str = ""
) -> Baseline:
    """Pool benchmarks or training logs. It is as old as the oldest of them."""
    actor.require(Role.OPERATOR)
    outputs = outputs_of_fabric(fabric, outputs)
    for output in outputs:
        if output.flaw:
            raise InputError(f"{output.flaw} It cannot show what healthy is.")
        if not output.observations:
            raise InputError(
                f"{output} measures no rate or time. Use a benchmark or a training log."
            )
    provenances = {output.provenance for output in outputs}
    if Provenance.SIMULATED in provenances and len(provenances) > 1:
        raise InputError("Simulated and real outputs cannot share a baseline.")
    distributions, context = (
        distributions_of_outputs(outputs, host_names(fabric)),
        shared_context(outputs),
    )
    label = ", ".join(sorted({output.tool for output in outputs}))[:255]
    provenance = provenances.pop() if len(provenances) == 1 else Provenance.UPLOADED
    fields = {
        "taken_at": min(output.captured_at for output in outputs),
        "revision": outputs[0].revision,
    }
    with transaction.atomic():
        series = Series.objects.create(provenance=provenance, label=label)
        baseline = _store(actor, fabric, series, name or label, distributions, context, **fields)
        baseline.outputs.set(outputs)
    return baseline


def baseline_from_query(
    actor: User,
    fabric: Fabric,
    source: Source,
    query: str,
    *,
    name: str = "",
    hours: float = 24,
    until: datetime | None = None,
    host_label: str = "instance",
    rail_label: str = "device",
    peer_label: str = "",
    lower_is_better: bool = False,
    stated: BaselineContext | None = None,
) -> Baseline:
    """From some hours of Prometheus, with a distribution for each host, rail and path that the labels name."""
    actor.require(Role.OPERATOR)
    window = query_window(source, query, hours, until)
    if max((len(samples) for _, samples in window.series), default=0) < Thresholds().min_samples:
        raise InputError(f"The query gives too little data for those {hours:g} hours.")
    labels = [host_label, rail_label, peer_label]
    distributions = distributions_in(
        window, fabric, Quantity(name or "value", lower_is_better=lower_is_better), labels
    )
    taken_at = datetime.fromtimestamp(max(samples[-1].at for _, samples in window.series), UTC)
    fields = {"taken_at": taken_at, "step_s": window.step_s, "place_labels": labels}
    context = fabric_context(fabric, fabric.revision, taken_at, stated)
    with transaction.atomic():
        label = f"{source}: {query}"[:255]
        series = Series.objects.create(
            provenance=Provenance.MEASURED, label=label, source=source, query=query
        )
        return _store(actor, fabric, series, name or query, distributions, context, **fields)


@transaction.atomic
def approve_baseline(actor: User, baseline: Baseline) -> Baseline:
    actor.require(Role.APPROVER)
    if baseline.created_by_id == actor.pk:
        raise ForbiddenError("You made this baseline, so someone else must approve it.")
    baseline.require_in_use()
    if baseline.state == "stale":
        raise ConflictError("This baseline is too old to be trusted. Take a new one.")
    if not Baseline.objects.filter(pk=baseline.pk, approved_at=None).update(
        approved_at=clock.now(), approved_by=actor
    ):
        raise ConflictError("This baseline is already approved.")
    baseline.refresh_from_db(fields=["approved_at", "approved_by"])
    record(actor, "baseline.approved", baseline, f"Approved the baseline {baseline}")
    return baseline


@transaction.atomic
def retire_baseline(actor: User, baseline: Baseline, reason: str) -> Baseline:
    """It judges nothing any more, and the gate holds a plan that names it."""
    actor.require(Role.OPERATOR)
    retire(actor, baseline, reason)
    BASELINE_RETIRED.call()
    return baseline


def retire_baselines_of(actor: User, output: ToolOutput) -> None:
    for baseline in output.baselines.filter(retired_at=None):
        retire_baseline(actor, baseline, f"It is made of {output}, which was withdrawn.")


def trace_window(
    content: bytes,
    filename: str,
    column: str,
    time_zone: str,
    since: datetime | None,
    until: datetime | None,
) -> list[TracePoint]:
    first, last = (
        since.timestamp() if since else -math.inf,
        until.timestamp() if until else math.inf,
    )
    samples = read_trace(content, filename, column=column, zone=find_zone(time_zone))
    samples = [sample for sample in samples if first <= sample.at <= last]
    if not samples:
        raise InputError(f"{filename} has no sample between those times.")
    if not 0 <= samples[-1].at <= clock.now().timestamp() + FUTURE_SLACK_S:
        raise InputError(
            f"{filename} ends in the future, or before 1970. Check its times and their zone."
        )
    return samples


class Window(NamedTuple):
    """Some hours of a query: each series with its labels."""

    series: list[tuple[dict[str, str], list[TracePoint]]]
    end: float
    step_s: int
    points: int


def query_window(source: Source, query: str, hours: float, until: datetime | None) -> Window:
    if until and not EARLIEST <= until <= clock.after(FUTURE_SLACK_S):
        raise InputError(
            "The window ends in the future, or before 2000. Check the time and its zone."
        )
    end = min(until or clock.now(), clock.now()).timestamp()
    step_s = max(1, round(hours * 3600 / POINTS_OF_A_QUERY))
    found = client_for(source, HISTORY_DEADLINE_S).labelled_range(
        query, end - hours * 3600, end, step_s
    )
    return Window(found, end, step_s, int(hours * 3600 // step_s) + 1)


def distributions_in(
    window: Window, fabric: Fabric, quantity: Quantity, labels: Sequence[str]
) -> list[Distribution]:
    """`labels` name the host, the rail and the peer."""
    observations = (
        MeasuredValue(quantity, sample.value, *(own.get(label, "") for label in labels))
        for own, samples in window.series
        for sample in samples
    )
    return distributions_of(under_current_names(observations, host_names(fabric)))


def outputs_of_fabric(fabric: Fabric, outputs: Iterable[ToolOutput]) -> list[ToolOutput]:
    listed = list(dict.fromkeys(outputs))
    if not listed:
        raise InputError("Choose at least one output.")
    stranger = next((output for output in listed if output.fabric_id != fabric.pk), None)
    if stranger:
        raise InputError(f"{stranger} is of another fabric.")
    return listed


def host_names(fabric: Fabric) -> Callable[[str], str]:
    """A name that cannot be placed stays as it was given, and is shown so."""
    names = engine_of(fabric.revision).names
    return cache(lambda name: names.reported(name) or name)


def distributions_of_outputs(
    outputs: Sequence[ToolOutput], name_of: Callable[[str], str]
) -> list[Distribution]:
    observations = (each for output in outputs for each in output.observations)
    return distributions_of(under_current_names(observations, name_of))


def _store(
    actor: User | None,
    fabric: Fabric,
    series: Series,
    name: str,
    distributions: list[Distribution],
    context: BaselineContext,
    **fields: Any,
) -> Baseline:
    leading = min(
        distributions, key=lambda each: (each.scope != "fabric", each.quantity.lower_is_better)
    )
    defaults = {
        "revision": fabric.revision,
        "median": leading.p50,
        "band": abs(leading.p50) * leading.allowed_share,
    }
    baseline = Baseline.objects.create(
        fabric=fabric,
        series=series,
        name=name[:255],
        unit=leading.quantity.unit[:40],
        sample_count=leading.count,
        distributions=msgspec.to_builtins(distributions),
        context=msgspec.to_builtins(context),
        created_by=actor,
        **{**defaults, "step_s": 0, **fields},
    )
    record(actor, "baseline.taken", baseline, f"Took the baseline {baseline}")
    return baseline
