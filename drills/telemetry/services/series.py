"""Reading samples from a source into a series."""

import os
from collections.abc import Sequence

from django.conf import settings
from django.db import transaction
from django.utils.module_loading import import_string

from drills.telemetry.core import recovery
from drills.telemetry.core.prometheus import Prometheus, TelemetryError
from drills.telemetry.models import Provenance, Sample, Series, Source
from fabricops.common import clock

MAX_WARNINGS = 20


def token_in(variable: str) -> str:
    token = os.environ.get(variable, "").strip() if variable else ""
    if variable and not token:
        raise TelemetryError(f"The environment variable {variable} is not set.")
    # Otherwise the HTTP library's own error would quote the token, and pages show that error.
    if not (token.isascii() and token.isprintable()):
        raise TelemetryError(f"The token in {variable} has characters that HTTP does not allow.")
    return token


def client_for(source: Source, deadline_s: float | None = None) -> Prometheus:
    return Prometheus(source.url, token_in(source.token_variable), deadline_s)


def read_prometheus(series: Series, start: float, end: float) -> list[recovery.Sample]:
    assert series.source is not None
    client = client_for(series.source)
    samples = client.samples(series.query, start, end, series.step_s, series.freshness_query)
    series.warnings = list(dict.fromkeys([*series.warnings, *client.warnings]))[:MAX_WARNINGS]
    return samples


def collect(series: Series) -> None:
    """Store what is new. A failure is noted on the series; it is the lack of samples that trips a guard."""
    now = clock.now().timestamp()
    start = now if series.read_until is None else series.read_until + series.step_s
    if start > now:
        return
    end = start + (now - start) // series.step_s * series.step_s
    try:
        samples = import_string(settings.SERIES_READERS[series.provenance])(series, start, end)
    except TelemetryError as error:
        series.last_error = str(error)
        series.save(update_fields=["last_error"])
        return
    with transaction.atomic():
        append_samples(series, samples)
        series.read_until, series.last_error = end, ""
        series.save(update_fields=["read_until", "last_error", "warnings"])


def store_uploaded(samples: Sequence[recovery.Sample], filename: str) -> Series:
    step_s = recovery.sampling_step(samples) or 1
    series = Series.objects.create(provenance=Provenance.UPLOADED, label=filename[:255], step_s=step_s)
    append_samples(series, samples)
    return series


def append_samples(series: Series, samples: Sequence[recovery.Sample]) -> None:
    rows = [Sample(series=series, at=at, value=value) for at, value in samples]
    Sample.objects.bulk_create(rows, batch_size=5000, ignore_conflicts=True)
