"""Where a fabric's live numbers come from: the Prometheus of its monitoring, or in the demo, the
simulator.
"""

import threading
import time
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from drills.overview.core.metrics import METRICS
from drills.overview.core.panels import Meter
from drills.overview.core.questions import (
    TREND_STEP_S,
    MetricAnswer,
    MetricQuestion,
    as_promql,
    evaluate,
)
from drills.overview.models import PanelQuery
from drills.overview.services.layouts import layout_by_digest, layout_of
from drills.simulator import demo_dashboards
from drills.telemetry.core.prometheus import Prometheus, TelemetryError
from drills.telemetry.core.recovery import TracePoint
from drills.telemetry.services.series import token_in
from drills.triage.core.observations import Labels
from drills.triage.models import Assessment, Monitoring
from fabricops.accounts.models import Role, User
from fabricops.audit.services import delete_audited, save_audited
from fabricops.common import clock
from fabricops.common.errors import ConflictError
from topology.core.fabric_map.layout import in_order
from topology.models import Fabric
from topology.services.answers import remembered
from topology.services.state import state_of

# For one query. A panel that has taken this long starts no other.
DEADLINE_S = 4
# A frozen Prometheus must leave the server threads for everything else, above all for an abort.
MOST_AT_ONCE = 5
TURN_WAIT_S = 0.2
# Everyone who looks within this time shares one answer, or one failure.
SHARED_FOR_S = 15
MOST_WARNINGS = 3
NO_SOURCE = "No Prometheus is set for this fabric."

Jobs = tuple[tuple[str, str], ...]

_turns = threading.BoundedSemaphore(MOST_AT_ONCE)


def meter_of(fabric: Fabric) -> Meter:
    at, layout = clock.now().timestamp() // SHARED_FOR_S * SHARED_FOR_S, layout_of(fabric)
    monitoring = Monitoring.objects.filter(fabric=fabric).select_related("source").first()
    if monitoring:
        return Meter(_asking_prometheus(monitoring, at), layout, monitoring.labels, "measured", at)
    if Assessment.objects.filter(fabric=fabric, simulated=True).exists():
        digest, jobs = (
            fabric.revision.snapshot_id,
            tuple((job.record.name, ",".join(job.hosts)) for job in state_of(fabric).running),
        )
        return Meter(
            lambda question: _simulated(question, digest, jobs, at),
            layout,
            Labels(),
            "simulated",
            at,
        )
    return Meter(lambda question: MetricAnswer([], problem=NO_SOURCE), layout, Labels(), "none", at)


def _asking_prometheus(
    monitoring: Monitoring, at: float
) -> Callable[[MetricQuestion], MetricAnswer]:
    own = dict(
        PanelQuery.objects.filter(fabric=monitoring.fabric_id).values_list("metric", "query")
    )
    source, give_up_at = monitoring.source, time.monotonic() + DEADLINE_S

    def ask(question: MetricQuestion) -> MetricAnswer:
        query = as_promql(
            question,
            own.get(question.metric) or METRICS[question.metric].query,
            monitoring.matchers,
        )
        if time.monotonic() > give_up_at:
            return MetricAnswer(
                [],
                query,
                f"Not asked: Prometheus had already taken {DEADLINE_S:g} s over this panel.",
            )
        return _answer(source.url, source.token_variable, query, at - question.span_s, at)

    return ask


@lru_cache(128)
def _answer(url: str, token_variable: str, query: str, start: float, end: float) -> MetricAnswer:
    if not _turns.acquire(timeout=TURN_WAIT_S):
        raise ConflictError(
            "Several panels are already waiting for Prometheus. Try again in a moment."
        )
    try:
        client = Prometheus(url, token_in(token_variable), DEADLINE_S)
        series = client.labelled_range(query, start, end, TREND_STEP_S)
    except TelemetryError as error:
        return MetricAnswer([], query, str(error))
    finally:
        _turns.release()
    return MetricAnswer(
        series, query, warnings=tuple(text[:300] for text in client.warnings[:MOST_WARNINGS])
    )


def _simulated(question: MetricQuestion, digest: str, jobs: Jobs, at: float) -> MetricAnswer:
    if not question.span_s:
        return MetricAnswer(
            [
                (labels, [TracePoint(at, level)])
                for labels, level in _levels(question, digest, jobs, True)
            ]
        )
    samples = [
        TracePoint(
            moment,
            level * demo_dashboards.drift(question.metric, moment // TREND_STEP_S * TREND_STEP_S),
        )
        for moment in range(round(at) - question.span_s, round(at) + 1, TREND_STEP_S)
        for _, level in _levels(question, digest, jobs, at - moment < demo_dashboards.SICK_FOR_S)
    ]
    return MetricAnswer([({}, samples)] if samples else [])


@remembered
def _levels(
    question: MetricQuestion, digest: str, jobs: Jobs, is_sick: bool
) -> list[tuple[dict[str, str], float]]:
    layout = layout_by_digest(digest)
    hosts = {name: in_order(layout.hosts_in(text)) for name, text in jobs}
    return evaluate(
        question, demo_dashboards.series_of(question.metric, layout.fabric, hosts, is_sick=is_sick)
    )


# A site's own queries for the dashboards.


def save_query(actor: User, query: PanelQuery, values: dict[str, Any]) -> PanelQuery:
    actor.require(Role.ADMIN)
    return save_audited(actor, query, values)


def delete_query(actor: User, query: PanelQuery) -> None:
    """The default applies again."""
    actor.require(Role.ADMIN)
    delete_audited(actor, query)
