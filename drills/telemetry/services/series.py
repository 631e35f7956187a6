"""Reading samples from a source into a series, and expiring them."""

import os
from collections.abc import Callable, Sequence

from django.conf import settings
from django.db import transaction

from drills.telemetry.core import promql, recovery
from drills.telemetry.core.prometheus import Prometheus, TelemetryError
from drills.telemetry.core.rules import without_successor
from drills.telemetry.core.slos import DAY_S
from drills.telemetry.models import Provenance, Sample, Series, Slo, Source
from fabricops.common import clock
from fabricops.common.hooks import Hook
from fabricops.server.duties import delete_in_batches

MAX_WARNINGS = 20

SIMULATED_SAMPLES: Hook[[Series, float, float], list[recovery.TracePoint]] = Hook()


def token_in(variable: str) -> str:
    token = os.environ.get(variable, "").strip() if variable else ""
    if variable and not token:
        raise TelemetryError(f"The environment variable {variable} is not set.")
    # Otherwise the HTTP library's own error would quote the token, and pages show that error.
    if not (token.isascii() and token.isprintable()):
        raise TelemetryError(f"The token in {variable} has characters that HTTP does not allow.")
    return token


def client_for(
    source: Source, deadline_s: float | None = None, clock_offset_s: float = 0
) -> Prometheus:
    if source.retired_at:
        raise TelemetryError(f"The Prometheus '{source}' is retired.")
    return Prometheus(source.url, token_in(source.token_variable), deadline_s, clock_offset_s)


def clock_offset_of(source: Source) -> float:
    return client_for(source).measure_clock_offset()


def client_of(series: Series) -> Prometheus:
    """The source's clock is measured once for a series, so that its samples never shift against each other."""
    assert series.source is not None
    if series.clock_offset_s is None:
        series.clock_offset_s = clock_offset_of(series.source)
    return client_for(series.source, clock_offset_s=series.clock_offset_s)


def read_prometheus(series: Series, start: float, end: float) -> list[recovery.TracePoint]:
    client = client_of(series)
    # A scrape is stored only once it has ended. One that was asked for sooner would be passed over.
    lag_s = series.step_s / 3 if promql.is_of_raw_counters(series.query) else 0
    samples = client.samples(
        series.query, start - lag_s, end - lag_s, series.step_s, series.freshness_query
    )
    series.warnings = list(dict.fromkeys([*series.warnings, *client.warnings]))[:MAX_WARNINGS]
    return samples


def series_gone(series: Series, query: str, since: float) -> list[dict[str, str]]:
    """The labels of those that `query` had then, and that neither go on nor have a successor."""
    client, now = client_of(series), clock.now().timestamp()
    # Only the labels matter, and a value may be infinite.
    present = f"(({query}) >= bool -Inf)"
    then = f"max_over_time({present}[1s:1s] offset {max(round(now - since), 1)}s)"

    def labels_of(difference: str) -> list[dict[str, str]]:
        return [labels for labels, _ in client.labelled_range(difference, now, now, 1)]

    gone = labels_of(f"{then} unless {present}")
    return without_successor(gone, labels_of(f"{present} unless {then}")) if gone else []


def recent_samples(series: Series, seconds: float) -> list[recovery.TracePoint]:
    """As a run would read them. Nothing is stored."""
    now = clock.now().timestamp()
    return _read(series, now - seconds // series.step_s * series.step_s, now)


def _read(series: Series, start: float, end: float) -> list[recovery.TracePoint]:
    if series.provenance == Provenance.SIMULATED:
        return SIMULATED_SAMPLES.ask(series, start, end)
    return read_prometheus(series, start, end)


def collect(series: Series, blind_spot: Callable[[], str] = str) -> None:
    """Store what is new. A failure is noted on the series; it is the lack of samples that trips a guard.

    `blind_spot` says what the query no longer sees. While there is such a thing, a zero is no sample.
    """
    now = clock.now().timestamp()
    start = now if series.read_until is None else series.read_until + series.step_s
    if start > now:
        return
    end = start + (now - start) // series.step_s * series.step_s
    try:
        samples = _read(series, start, end)
        unseen = blind_spot()
    except TelemetryError as error:
        series.last_error = str(error)
        series.save(update_fields=["last_error"])
        return
    with transaction.atomic():
        append_samples(series, [sample for sample in samples if sample.value or not unseen])
        series.read_until, series.last_error = end, unseen
        series.save(update_fields=["read_until", "last_error", "warnings", "clock_offset_s"])


def store_uploaded(samples: Sequence[recovery.TracePoint], filename: str) -> Series:
    step_s = recovery.sampling_step(samples) or 1
    series = Series.objects.create(
        provenance=Provenance.UPLOADED, label=filename[:255], step_s=step_s
    )
    append_samples(series, samples)
    return series


def append_samples(series: Series, samples: Sequence[recovery.TracePoint]) -> None:
    rows = [Sample(series=series, at=at, value=value) for at, value in samples]
    Sample.objects.bulk_create(rows, batch_size=5000, ignore_conflicts=True)


# Only an SLO's minutes expire. Every other series is the evidence of a run, a drill or a baseline.


def expire_samples() -> None:
    # A simulated SLO stays as it was made.
    slos = Slo.objects.exclude(series__provenance=Provenance.SIMULATED)
    for series_id, period_days in list(slos.values_list("series_id", "period_days")):
        # Without its whole period, a budget would forget what has been spent.
        oldest = clock.now().timestamp() - max(settings.SAMPLE_DAYS, period_days) * DAY_S
        delete_in_batches(Sample.objects.filter(series=series_id, at__lt=oldest))
