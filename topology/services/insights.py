"""What a finished sweep means: findings, service risks, maintenance limits and the worst pairs."""

import logging
from collections.abc import Iterator

import msgspec
from django.db import DatabaseError

from fabricops.celery import publish
from fabricops.server import due_work
from topology.core.figures import Figures
from topology.core.findings import find_shared_domains
from topology.core.limits import maintenance_limits
from topology.core.management import service_risks
from topology.core.pairs import worst_pairs
from topology.models import Analysis, Insights
from topology.services.engines import engine_of

logger = logging.getLogger(__name__)

TASK = "topology.find_insights"
# For each step.
LEASE_S = 300
# It follows every sweep, and in one process it shares a core with the pages.
PAIR_SEARCH_S = 10


def start_insights(analysis: Analysis) -> None:
    publish(TASK, Insights.objects.create(analysis=analysis).pk)


def wake_stalled_insights() -> None:
    due_work.wake(Insights.objects.filter(state=Analysis.State.RUNNING), TASK)


def find_insights(pk: int) -> None:
    """Each step is stored as it ends, so pages show it at once and a new worker need not repeat it."""
    row = Insights.objects.filter(pk=pk, state=Analysis.State.RUNNING)
    held = due_work.claim(row.select_related("analysis__revision"), LEASE_S, count="attempts")
    if held is None:
        return
    insights = held.row
    if insights.attempts > due_work.MAX_ATTEMPTS:
        row.update(state=Analysis.State.FAILED, error=due_work.GAVE_UP)
        return
    try:
        for values in _steps(insights):
            if not row.update(**msgspec.to_builtins(values)):
                return
            held.renew(LEASE_S)
        row.update(state=Analysis.State.DONE)
    except DatabaseError:
        raise  # The lease runs out, and it is tried again.
    except Exception as error:
        logger.exception("The %s failed", insights)
        row.update(state=Analysis.State.FAILED, error=str(error) or type(error).__name__)


def _steps(insights: Insights) -> Iterator[dict[str, object]]:
    analysis = insights.analysis
    engine, floor = engine_of(analysis.revision), analysis.floor
    results = analysis.results.order_by("id").values_list("name", "result")
    sweep = {
        name: msgspec.convert(result["figures"], Figures) for name, result in results.iterator()
    }
    if insights.findings is None:
        risks = service_risks(engine)
        yield {
            "service_risks": risks,
            "findings": find_shared_domains(engine, sweep, floor=floor, risks=risks),
        }
    if insights.limits is None:
        yield {"limits": maintenance_limits(engine, floor=floor)}
    if insights.pairs is None:
        yield {"pairs": worst_pairs(engine, sweep, floor=floor, seconds=PAIR_SEARCH_S)}
