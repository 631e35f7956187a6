"""Reads each fabric's link counters in the background: the load now, and piece by piece the week before."""

import logging
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

import msgspec
from django.db import DatabaseError

from drills.overview.core import link_load
from drills.overview.core.link_load import STEP_S, WEEK_S, LinkEnds, LinkLoads, Peaks, Span
from drills.overview.core.metrics import LOAD_METRICS
from drills.overview.core.questions import MetricQuestion, as_promql
from drills.overview.models import LoadReading, PanelQuery
from drills.telemetry.core.prometheus import HISTORY_DEADLINE_S, TelemetryError
from drills.telemetry.services.series import client_for
from drills.triage.core.ports import PORT_LABELS
from drills.triage.models import Monitoring
from drills.triage.services.port_source import MAX_REPLY_BYTES
from fabricops.common import clock
from fabricops.common.errors import FabricOpsError
from fabricops.server import due_work
from topology.core.cuts import Tier, cuts_of
from topology.core.headroom import Direction, Flow, Load
from topology.models import Fabric
from topology.services.sources import QUEUE
from topology.services.state import FabricState, in_utc, state_of

logger = logging.getLogger(__name__)

TASK = "overview.read_load"
EVERY_S = 60
FRESH_FOR_S = 300
LEASE_S = 4 * HISTORY_DEADLINE_S + 60
# Of the past, in one query.
MOST_POINTS = 400_000


def wake_due_readings() -> None:
    wanted = Monitoring.objects.filter(judges_load=True, fabric__archived_at=None)
    for fabric_id in wanted.filter(fabric__load=None).values_list("fabric", flat=True):
        LoadReading.objects.get_or_create(fabric_id=fabric_id, defaults={"woken_at": Fabric.NEVER})
    unwanted = list(
        LoadReading.objects.exclude(fabric__in=wanted.values("fabric")).values_list("pk", flat=True)
    )
    if unwanted:
        LoadReading.objects.filter(pk__in=unwanted).delete()
    due_work.wake(LoadReading.objects.filter(due_at__lte=clock.now()), TASK, queue=QUEUE)


def measured_load(state: FabricState) -> Iterator[Load]:
    readings = LoadReading.objects.filter(fabric=state.fabric, fabric__monitoring__judges_load=True)
    reading = readings.defer("peaks", "queries").first()
    if reading is None or not (reading.measured or reading.error):
        return
    yield Load(
        measured=msgspec.convert(reading.measured, list[tuple[Tier, Direction]]),
        flows=msgspec.convert(reading.flows, dict[str, tuple[Flow, Flow]]),
        read_at=reading.read_at,
        peaks_since=_peaks_since(reading),
        problem=_problem(reading, state),
    )


def read_load(pk: int) -> None:
    rows = LoadReading.objects.filter(
        pk=pk, due_at__lte=clock.now(), fabric__monitoring__judges_load=True
    )
    held = due_work.claim(rows, LEASE_S)
    if held is None:
        return
    due_at = clock.after(EVERY_S)
    try:
        reader = _Reader(held)
        reader.read_now()
        reader.read_the_past()
    except DatabaseError:
        raise  # The lease runs out, and it is tried again.
    except FabricOpsError as error:
        held.save(error=str(error)[:500])
    except Exception as surprise:
        logger.exception("%s could not be read", held.row)
        held.save(error=f"The read failed with {type(surprise).__name__}; see the worker's log.")
    held.release(due_at=due_at)


def _peaks_since(reading: LoadReading) -> datetime | None:
    """Prometheus may have less than a week, and what it has may not all be read yet."""
    if reading.read_at is None or reading.oldest_sample_at is None:
        return None
    gaps = [datetime.fromtimestamp(end, UTC) for _, end in reading.unread_spans]
    return max([reading.read_at - timedelta(seconds=WEEK_S), reading.oldest_sample_at, *gaps])


def _problem(reading: LoadReading, state: FabricState) -> str:
    read_at = reading.read_at
    if reading.error or read_at is None:
        return f"The link counters cannot be read. {reading.error}"
    if clock.seconds_since(read_at) > FRESH_FOR_S:
        return f"The link counters were last read at {in_utc(read_at)}."
    if state.renames_since(reading.revision_number):
        return "Devices have been renamed since the link counters were read."
    return "" if reading.has_counters else "Prometheus no longer gives a counter of any link."


class _Reader:
    def __init__(self, held: due_work.WorkClaim[LoadReading]) -> None:
        self.held, self.reading = held, held.row
        self.state, self.monitoring = state_of(held.row.fabric), held.row.fabric.monitoring
        self.cuts, self.now = cuts_of(self.state.engine), clock.now()
        self.ends = LinkEnds(self.cuts, self.state.engine.names, self.monitoring.host_label)
        self.client = client_for(self.monitoring.source, HISTORY_DEADLINE_S)
        self.client.max_reply_bytes = MAX_REPLY_BYTES
        self.queries = _queries(self.monitoring)
        self.most_series = 2 * len(self.cuts.gbps)
        self.flows: dict[str, list[Flow]] = {}
        self.peaks: Peaks = {}
        self.unread: list[Span] = []
        self.oldest_sample_at: datetime | None = None

    def read_now(self) -> None:
        reading, now = self.reading, self.now.timestamp()
        loads = self._read((now, now))
        measured, self.flows = link_load.load_now(loads, self.cuts.link_gbps(self.state.present))
        asked = [self.monitoring.source.url, *self.queries]
        if reading.queries == asked and not self.state.renames_since(reading.revision_number):
            self.peaks = link_load.of_the_last_week(
                msgspec.convert(reading.peaks, Peaks, str_keys=True), now
            )
            self.oldest_sample_at = reading.oldest_sample_at
        self.unread = self._spans_to_read()
        self._raise_peaks(loads)
        self._save(
            read_at=self.now,
            error="",
            queries=asked,
            revision_number=self.state.revision.number,
            has_counters=bool(measured),
            measured=sorted(measured.union(map(tuple, reading.measured))),
        )

    def read_the_past(self) -> None:
        """The newest piece that is missing. On a small fabric that is the whole week."""
        if not (self.unread and self.flows):
            return
        start, end = self.unread.pop()
        steps = min((end - start) // STEP_S, MOST_POINTS // max(self.most_series, 1))
        first = end - steps * STEP_S
        try:
            self._raise_peaks(self._read((first, end)))
        except TelemetryError as error:
            # The load now is known, so nothing is held. `peaks_since` shows how far the peaks go.
            logger.warning("The past of %s could not be read: %s", self.reading, error)
            return
        if first - STEP_S >= start:
            self.unread.append((start, first - STEP_S))
        self._save()

    def _raise_peaks(self, loads: LinkLoads) -> None:
        link_load.raise_peaks(self.peaks, loads)
        self.oldest_sample_at = min(
            filter(None, [self.oldest_sample_at, loads.first_read_at]), default=None
        )

    def _spans_to_read(self) -> list[Span]:
        now = self.now.timestamp()
        if self.reading.read_at is None or not self.flows.keys() <= self.peaks.keys():
            return [(now - WEEK_S, now)]
        spans, last_read = list(self.reading.unread_spans), self.reading.read_at.timestamp()
        if now - last_read > STEP_S or not self.reading.has_counters:
            # An unbroken time without counters is one span.
            start = spans.pop()[0] if spans and spans[-1][1] >= last_read - STEP_S else last_read
            spans.append((start, now))
        return [(max(start, now - WEEK_S), end) for start, end in spans if end >= now - WEEK_S]

    def _read(self, span: Span) -> LinkLoads:
        loads = LinkLoads(self.cuts, span)
        for query, is_sent in zip(self.queries, (True, False), strict=True):
            if not loads.has_every_link:
                series = self.client.labelled_range(query, *span, STEP_S)
                self.most_series = max(self.most_series, len(series))
                loads.add(series, self.ends, is_sent=is_sent)
        return loads

    def _save(self, **values: object) -> None:
        flows = dict(link_load.with_peaks(self.flows, self.peaks))
        stored = msgspec.to_builtins(
            {"flows": flows, "peaks": self.peaks, "unread_spans": self.unread}, str_keys=True
        )
        self.held.save(oldest_sample_at=self.oldest_sample_at, **stored, **values)


def _queries(monitoring: Monitoring) -> list[str]:
    """For what each port sends, and what it receives."""
    own = dict(
        PanelQuery.objects.filter(fabric=monitoring.fabric_id).values_list("metric", "query")
    )
    if "traffic" in own:
        own.setdefault("link-sent", own["traffic"])
    by = (monitoring.host_label, *PORT_LABELS)
    return [
        as_promql(MetricQuestion(name, "max", by), own.get(name, metric.query), monitoring.matchers)
        for name, metric in LOAD_METRICS.items()
    ]
