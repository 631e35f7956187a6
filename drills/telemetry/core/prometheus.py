"""Series from Prometheus. Empty, NaN or stale is missing: never zero, never a pass."""

import math
import time
from typing import Any

import msgspec

from drills.telemetry.core import promql
from drills.telemetry.core.recovery import TracePoint
from fabricops.common.errors import FabricOpsError
from fabricops.common.fetching import FetchError, build_request, fetch

DEADLINE_S = 4
# For reading history, which no run waits for.
HISTORY_DEADLINE_S = 30
MAX_REPLY_BYTES = 8 * 2**20
# Prometheus refuses a range of more than 11,000 points.
MAX_POINTS = 10_000
# Releases before 3.0 put such advice among the warnings. Any other warning may mean that series are missing.
ADVICE = "PromQL info:"
# Clocks that differ by less are in step.
CLOCK_SLACK_S = 0.25


class TelemetryError(FabricOpsError):
    """The source gave no usable answer."""

    code = "telemetry"


class _Series(msgspec.Struct):
    metric: dict[str, str] = {}
    values: list[tuple[float, str]] = []


class _Data(msgspec.Struct):
    result: list[_Series]


class _Reply(msgspec.Struct):
    status: str
    data: _Data | None = None
    error: str = ""
    warnings: list[str] = []


class _Scalar(msgspec.Struct):
    result: tuple[float, str]


class _ScalarReply(msgspec.Struct):
    data: _Scalar


class Prometheus:
    """Times that go in and come out are on our clock. The server's is `clock_offset_s` ahead of it."""

    def __init__(
        self, url: str, token: str = "", deadline_s: float | None = None, clock_offset_s: float = 0
    ) -> None:
        self.url, self.deadline_s, self.clock_offset_s = url.rstrip("/"), deadline_s, clock_offset_s
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.max_reply_bytes = MAX_REPLY_BYTES
        # Advice on a query, which leaves its result whole.
        self.warnings: list[str] = []

    def samples(
        self, query: str, start: float, end: float, step_s: float, freshness: str = ""
    ) -> list[TracePoint]:
        """Each sample bears the time of its scrape, so a value that is only repeated counts once.

        The scrapes are those of the metrics in the query, unless `freshness` names another.
        """
        values = self.query_range(query, start, end, step_s)
        scraped = (
            self.query_range(_scrape_time(query, freshness), start, end, step_s) if values else {}
        )
        by_scrape: dict[float, float] = {}
        for at, value in values.items():
            if at in scraped:
                by_scrape.setdefault(round(scraped[at] - self.clock_offset_s, 3), value)
        return [TracePoint(at, by_scrape[at]) for at in sorted(by_scrape)]

    def query_range(
        self, query: str, start: float, end: float, step_s: float
    ) -> dict[float, float]:
        """The finite values of a query that gives one series, by time."""
        points: dict[float, float] = {}
        while start <= end:
            stop = min(end, start + (MAX_POINTS - 1) * step_s)
            series = self._post(query, start, stop, step_s)
            if len(series) > 1:
                raise TelemetryError(
                    f"The query gives {len(series)} series and must give one; wrap it in sum()."
                )
            for at, text in series[0].values if series else ():
                if math.isfinite(value := _number(text)):
                    points[at] = value
            start = stop + step_s
        return points

    def values_at(self, query: str, at: float) -> dict[str, float]:
        """The finite value of each series at one moment, by its labels."""
        found = self.labelled_range(query, at, at, 1)
        return {show_labels(labels): samples[-1].value for labels, samples in found}

    def labelled_range(
        self, query: str, start: float, end: float, step_s: float
    ) -> list[tuple[dict[str, str], list[TracePoint]]]:
        """Each series that has a finite value, with its labels. The range is at most `MAX_POINTS` steps."""
        found = []
        for series in self._post(query, start, end, step_s):
            samples = [
                TracePoint(at, value)
                for at, text in series.values
                if math.isfinite(value := _number(text))
            ]
            if samples:
                found.append((series.metric, samples))
        return found

    def measure_clock_offset(self) -> float:
        """How far the server's clock is ahead of this machine's. 0 if it is too little to tell, or it does not say."""
        url, asked_at = f"{self.url}/api/v1/query", time.time()
        _, body = ask(
            "Prometheus",
            "POST",
            url,
            self.deadline_s,
            data={"query": "time()"},
            headers=self.headers,
        )
        answered_at = time.time()
        try:
            theirs = msgspec.json.decode(body, type=_ScalarReply).data.result[0]
        except msgspec.DecodeError:
            return 0
        if asked_at - CLOCK_SLACK_S <= theirs <= answered_at + CLOCK_SLACK_S:
            return 0
        return round(theirs - (asked_at + answered_at) / 2, 3)

    def _post(self, query: str, start: float, end: float, step_s: float) -> list[_Series]:
        ahead_s = self.clock_offset_s
        form = {
            "query": query,
            "start": f"{start + ahead_s:.3f}",
            "end": f"{end + ahead_s:.3f}",
            "step": step_s,
        }
        url = f"{self.url}/api/v1/query_range"
        status, body = ask(
            "Prometheus",
            "POST",
            url,
            self.deadline_s,
            self.max_reply_bytes,
            data=form,
            headers=self.headers,
        )
        if status in (401, 403):
            cause = "it refuses the token" if self.headers else "it wants a token"
            raise TelemetryError(f"Prometheus answered HTTP {status}: {cause}.")
        try:
            reply = msgspec.json.decode(body, type=_Reply)
        except msgspec.DecodeError:
            raise TelemetryError(
                f"The reply (HTTP {status}) is not one of Prometheus's API."
            ) from None
        if reply.status != "success" or reply.data is None:
            raise TelemetryError(f"Prometheus refused the query: {reply.error[:500]}")
        doubts = [warning for warning in reply.warnings if not warning.startswith(ADVICE)]
        if doubts:
            raise TelemetryError(
                f"Prometheus warns that the data may be partial, so none counts: {doubts[0][:300]}"
            )
        self.warnings += reply.warnings
        for series in reply.data.result if ahead_s else ():
            series.values = [(round(at - ahead_s, 3), text) for at, text in series.values]
        return reply.data.result


def _scrape_time(query: str, freshness: str) -> str:
    raw = [freshness] if freshness else promql.selectors(query) or [query]
    # A rise between two scrapes bears the latest, so that none which saw a fault is dated before that fault.
    pick = "max" if promql.is_of_raw_counters(query) else "min"
    # The line break ends any comment in the query.
    times = " or ".join(f"timestamp({each}\n)" for each in raw)
    return f"{pick}({times})"


def show_labels(labels: dict[str, str]) -> str:
    return " ".join(
        f"{name}={value}" for name, value in sorted(labels.items()) if name != "__name__"
    )


def ask(
    service: str,
    method: str,
    url: str,
    deadline_s: float | None = None,
    max_bytes: int = MAX_REPLY_BYTES,
    **options: Any,
) -> tuple[int, bytes]:
    """A reply's status and body."""
    try:
        request = build_request(method, url, **options)
        response = fetch(
            request, deadline_s=deadline_s or DEADLINE_S, max_bytes=max_bytes, use_proxy=True
        )
    except FetchError as error:
        raise TelemetryError(f"{service} does not answer. {error}") from None
    return response.status_code, response.content


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
