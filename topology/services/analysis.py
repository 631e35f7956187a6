"""The sweep: its parts are rows, which any worker may claim."""

import logging
import time
from collections import Counter

import msgspec
from django.db import DatabaseError, transaction
from django.db.models import F, QuerySet

from fabricops.accounts.models import Role, User
from fabricops.audit.services import record
from fabricops.celery import publish
from fabricops.common import clock
from topology.core.capacity.engine import Engine
from topology.core.figures import Figures
from topology.core.verdict import judge, notes
from topology.models import Analysis, DomainResult, Revision, SweepPart
from topology.services import leases
from topology.services.engines import engine_of
from topology.services.insights import start_insights

logger = logging.getLogger(__name__)

TASK = "topology.sweep_part"
# A part is stored in one transaction, and on SQLite an abort must wait for that.
DOMAINS_PER_PART = 500
LEASE_S = 90


def start_analysis(revision: Revision, total: int, floor: float) -> Analysis:
    analysis = Analysis.objects.create(revision=revision, floor=floor, total=total)
    for start in range(0, max(total, 1), DOMAINS_PER_PART):
        part = SweepPart.objects.create(analysis=analysis, start=start, stop=min(start + DOMAINS_PER_PART, total))
        publish(TASK, part.pk)
    return analysis


@transaction.atomic
def restart_analysis(actor: User, revision: Revision) -> Analysis:
    actor.require(Role.OPERATOR)
    record(actor, "fabric.reanalysed", revision.fabric, f"Restarted the analysis of {revision}")
    return _restart(revision, revision.fabric.floor)


def restart_if_floor_differs(revision: Revision, floor: float) -> None:
    if Analysis.objects.filter(revision=revision).exclude(floor=floor).exists():
        _restart(revision, floor)


def _restart(revision: Revision, floor: float) -> Analysis:
    Revision.objects.select_for_update(no_key=True).get(pk=revision.pk)
    old = Analysis.objects.select_for_update().get(revision=revision)
    old.delete()
    return start_analysis(revision, old.total, floor)


def wake_stalled() -> None:
    leases.wake(_unfinished(), TASK)


def _unfinished() -> QuerySet[SweepPart]:
    # Without a join, so that a claim is one conditional UPDATE of the part's own row.
    running = Analysis.objects.filter(state=Analysis.State.RUNNING)
    return SweepPart.objects.filter(stored=False, analysis__in=running)


def sweep_part(pk: int) -> None:
    row = _unfinished().filter(pk=pk)
    if not leases.claim(row, LEASE_S, attempts=F("attempts") + 1):
        return
    if not (part := row.select_related("analysis__revision").first()):
        return
    if part.attempts > leases.MAX_ATTEMPTS:
        _fail(part.analysis, leases.GAVE_UP)
        return
    try:
        engine = engine_of(part.analysis.revision)
        results = _compute(part, engine)
        _store(part, results, engine.healthy, notes(engine.fabric, engine.healthy))
    except DatabaseError:
        raise  # The lease runs out, and the part is tried again.
    except Exception as error:
        logger.exception("The %s failed", part.analysis)
        _fail(part.analysis, str(error) or type(error).__name__)


def _compute(part: SweepPart, engine: Engine) -> list[DomainResult]:
    names = engine.failures.names()[part.start : part.stop]
    results = {}
    reported = time.monotonic()
    for name, figures in engine.sweep(names):
        results[name] = _result(part.analysis, engine, name, figures)
        if time.monotonic() - reported > 1:
            SweepPart.objects.filter(pk=part.pk).update(done=len(results), leased_until=clock.after(LEASE_S))
            reported = time.monotonic()
    return [results[name] for name in names]


def _result(analysis: Analysis, engine: Engine, name: str, figures: Figures) -> DomainResult:
    fabric, failures = engine.fabric, engine.failures
    impact = judge(figures, engine.healthy, fabric.routing, analysis.floor)
    down = failures.down([name])
    return DomainResult(
        analysis=analysis,
        name=name,
        kind=failures.kind_of(name),
        label=fabric.links[failures.link_indexes[name]].label if name in failures.link_indexes else name,
        verdict=impact.verdict,
        severity=impact.severity[0],
        hosts_lost=figures.hosts_lost,
        hosts_degraded=figures.hosts_degraded,
        share=impact.share or 0,
        switches_down=sum(fabric.devices_by_name[device].is_switch for device in down.devices),
        links_down=len(down.links),
        result=msgspec.to_builtins(impact),
    )


@transaction.atomic
def _store(part: SweepPart, results: list[DomainResult], healthy: Figures, warnings: list[str]) -> None:
    # Locked, so that of two parts which end together one sees that it is the last.
    analysis = Analysis.objects.select_for_update().filter(pk=part.analysis_id).first()
    if not analysis or not analysis.parts.filter(pk=part.pk, stored=False).update(stored=True, done=len(results)):
        return
    DomainResult.objects.bulk_create(results, batch_size=1000)
    analysis.healthy, analysis.warnings = msgspec.to_builtins(healthy), warnings
    analysis.count_by_kind = Counter(analysis.count_by_kind) + Counter(result.kind for result in results)
    analysis.count_by_verdict = Counter(analysis.count_by_verdict) + Counter(result.verdict for result in results)
    if not analysis.parts.filter(stored=False).exists():
        analysis.state, analysis.finished_at = Analysis.State.DONE, clock.now()
        summary = f"Analysed {analysis.total:,} failure domains of {analysis.revision}"
        record(None, "fabric.analysed", analysis.revision.fabric, summary, revision=analysis.revision_id)
        start_insights(analysis)
    analysis.save()


def _fail(analysis: Analysis, error: str) -> None:
    Analysis.objects.filter(pk=analysis.pk, state=Analysis.State.RUNNING).update(
        state=Analysis.State.FAILED, error=error, finished_at=clock.now()
    )
