"""The sweep: its parts are rows, which any worker may claim."""

import logging
import time
from collections import Counter

import msgspec
from django.db import DatabaseError, transaction
from django.db.models import Q, QuerySet

from fabricops.accounts.models import Role, User
from fabricops.audit.services import record
from fabricops.celery import publish
from fabricops.common import clock
from fabricops.server import due_work
from topology.core.capacity.engine import Engine
from topology.core.figures import Figures
from topology.core.verdict import judge, notes
from topology.models import Analysis, DomainResult, Fabric, Revision, SweepPart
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
        part = SweepPart.objects.create(
            analysis=analysis, start=start, stop=min(start + DOMAINS_PER_PART, total)
        )
        publish(TASK, part.pk)
    return analysis


def defer_analysis(revision: Revision, total: int, floor: float) -> None:
    Analysis.objects.create(
        revision=revision, floor=floor, total=total, state=Analysis.State.DEFERRED
    )


def hand_over_analysis(old: Revision, new: Revision) -> None:
    """For two revisions in which every failure has the same result."""
    Revision.objects.select_for_update(no_key=True).get(pk=old.pk)
    analysis = Analysis.objects.select_for_update().get(revision=old)
    Analysis.objects.filter(pk=analysis.pk).update(revision=new)
    defer_analysis(Revision.objects.get(pk=old.pk), analysis.total, analysis.floor)


def ask_for_analysis(revision: Revision) -> Revision:
    """For whoever is about to show its results: a sweep that was deferred, or has expired, starts now."""
    if revision.analysis.state == Analysis.State.DEFERRED:
        _redo(revision.analysis)
        revision.analysis = Analysis.objects.get(revision=revision)
    return revision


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


def redo_outdated() -> None:
    """One at a time, so that an upgrade does not hold up the reconciler's other work."""
    in_use = Q(revision__in=Fabric.objects.values("working_revision"))
    in_use |= Q(revision__in=Fabric.objects.values("newest_revision"))
    analysis = Analysis.objects.outdated().filter(in_use).select_related("revision").first()
    if analysis:
        _redo(analysis)


@transaction.atomic
def _redo(analysis: Analysis) -> None:
    Revision.objects.select_for_update(no_key=True).get(pk=analysis.revision_id)
    # Another process may have restarted it first.
    if Analysis.objects.filter(pk=analysis.pk, revision=analysis.revision_id).exists():
        _restart(analysis.revision, analysis.floor)


def wake_stalled() -> None:
    due_work.wake(_unfinished(), TASK)


def _unfinished() -> QuerySet[SweepPart]:
    running = Analysis.objects.filter(state=Analysis.State.RUNNING)
    return SweepPart.objects.filter(stored=False, analysis__in=running)


def sweep_part(pk: int) -> None:
    held = due_work.claim(
        _unfinished().filter(pk=pk).select_related("analysis__revision"), LEASE_S, count="attempts"
    )
    if held is None:
        return
    part = held.row
    if part.analysis.is_outdated:
        # Its other parts were stored before an upgrade.
        _redo(part.analysis)
        return
    if part.attempts > due_work.MAX_ATTEMPTS:
        _fail(part.analysis, due_work.GAVE_UP)
        return
    try:
        engine = engine_of(part.analysis.revision)
        results = _compute(held, engine)
        _store(part, results, engine.healthy, notes(engine.fabric, engine.healthy))
    except DatabaseError:
        raise  # The lease runs out, and the part is tried again.
    except Exception as error:
        logger.exception("The %s failed", part.analysis)
        _fail(part.analysis, str(error) or type(error).__name__)


def _compute(held: due_work.WorkClaim[SweepPart], engine: Engine) -> list[DomainResult]:
    part = held.row
    names = engine.failures.names()[part.start : part.stop]
    results = {}
    reported = time.monotonic()
    for name, figures in engine.sweep(names):
        results[name] = _result(part.analysis, engine, name, figures)
        if time.monotonic() - reported > 1:
            held.renew(LEASE_S, done=len(results))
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
        label=fabric.links[failures.link_indexes[name]].label
        if name in failures.link_indexes
        else name,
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
def _store(
    part: SweepPart, results: list[DomainResult], healthy: Figures, warnings: list[str]
) -> None:
    # Locked, so that of two parts which end together one sees that it is the last.
    analysis = Analysis.objects.select_for_update().filter(pk=part.analysis_id).first()
    if not analysis or not analysis.parts.filter(pk=part.pk, stored=False).update(
        stored=True, done=len(results)
    ):
        return
    DomainResult.objects.bulk_create(results, batch_size=1000)
    analysis.healthy, analysis.warnings = msgspec.to_builtins(healthy), warnings
    analysis.count_by_kind = Counter(analysis.count_by_kind) + Counter(
        result.kind for result in results
    )
    analysis.count_by_verdict = Counter(analysis.count_by_verdict) + Counter(
        result.verdict for result in results
    )
    if not analysis.parts.filter(stored=False).exists():
        analysis.state, analysis.finished_at = Analysis.State.DONE, clock.now()
        summary = f"Analysed {analysis.total:,} failure domains of {analysis.revision}"
        record(
            None,
            "fabric.analysed",
            analysis.revision.fabric,
            summary,
            revision=analysis.revision_id,
        )
        start_insights(analysis)
    analysis.save()


def _fail(analysis: Analysis, error: str) -> None:
    Analysis.objects.filter(pk=analysis.pk, state=Analysis.State.RUNNING).update(
        state=Analysis.State.FAILED, error=error, finished_at=clock.now()
    )
