"""Which kinds of failure have been drilled for real, what was measured, and what to drill next."""

from collections import defaultdict
from datetime import datetime, timedelta
from typing import Literal

import msgspec
from django.db.models import Count, Max, Q, QuerySet, Subquery, Window
from django.db.models.functions import RowNumber

from drills.exercises.models import Drill
from drills.runbooks.models import Runbook
from fabricops.common import clock
from topology.models import DomainResult, Fabric

PROVEN_FOR_DAYS = 92
MOST_RECORDS = 5
STARTED_AT = "change__run__started_at"

Status = Literal["proven", "stale", "failed", "never"]


class MeasuredRecord(msgspec.Struct, frozen=True):
    """What a real drill of this kind of failure predicted and measured."""

    drill: int
    title: str
    at: datetime
    verdict: str
    predicted_level: float | None
    measured_level: float | None
    stable_after_s: float | None


class KindCoverage(msgspec.Struct, frozen=True):
    kind: str
    domains: int
    status: Status
    # The failure of this kind that leaves least.
    worst: str
    worst_verdict: str
    runbook: str | None
    rehearsals: int
    records: list[MeasuredRecord]


class Coverage(msgspec.Struct, frozen=True):
    """The riskiest kind first."""

    kinds: list[KindCoverage]
    next_drill: KindCoverage | None


def measured_records(fabric: Fabric, kind: str) -> list[MeasuredRecord]:
    return _records_by_kind(Drill.objects.filter(change__fabric=fabric, change__scope_kind=kind))[kind]


def coverage_of(fabric: Fabric) -> Coverage:
    drills, analysis = Drill.objects.filter(change__fabric=fabric), fabric.revision.analysis
    counts = analysis.count_by_kind or dict(analysis.results.order_by().values_list("kind").annotate(Count("id")))
    firsts = [Subquery(analysis.results.filter(kind=kind).values("pk")[:1]) for kind in counts]
    rehearsed = drills.filter(change__run__simulated=True).order_by()
    rehearsals = dict(rehearsed.values_list("change__scope_kind").annotate(Count("pk")))
    statuses, records = drill_statuses(drills), _records_by_kind(drills)
    definitions = (runbook.definition for runbook in Runbook.objects.newest())
    runbooks = [each for each in definitions if each.purpose == "drill" and each.fabric in (None, fabric.name)]
    kinds = [
        KindCoverage(
            kind=worst.kind,
            domains=counts[worst.kind],
            status=statuses.get((fabric.pk, worst.kind), "never"),
            worst=worst.name,
            worst_verdict=worst.verdict,
            runbook=next((each.name for each in runbooks if worst.kind in each.kinds), None),
            rehearsals=rehearsals.get(worst.kind, 0),
            records=records[worst.kind],
        )
        for worst in DomainResult.objects.filter(pk__in=firsts)
    ]
    return Coverage(kinds, next((each for each in kinds if each.status != "proven"), None))


def drill_statuses(drills: QuerySet[Drill]) -> dict[tuple[int, str], Status]:
    """By fabric and kind, what the last real drill showed."""
    judged = drills.filter(change__run__simulated=False, verdict__in=["passed", "failed"]).order_by()
    rows = judged.values_list("change__fabric", "change__scope_kind").annotate(
        last=Max(STARTED_AT), last_failed=Max(STARTED_AT, filter=Q(verdict="failed"))
    )
    oldest = clock.now() - timedelta(days=PROVEN_FOR_DAYS)
    return {
        (fabric, kind): "failed" if last == last_failed else "stale" if last < oldest else "proven"
        for fabric, kind, last, last_failed in rows
    }


def _records_by_kind(drills: QuerySet[Drill]) -> defaultdict[str, list[MeasuredRecord]]:
    """The newest first. A rehearsal only repeats the model, so it is never part of the record."""
    real = drills.filter(change__run__simulated=False, recovery__isnull=False)
    place = Window(RowNumber(), partition_by="change__scope_kind", order_by=f"-{STARTED_AT}")
    newest = real.annotate(place=place).filter(place__lte=MOST_RECORDS).values("pk")
    records = defaultdict(list)
    for drill in Drill.objects.filter(pk__in=newest).select_related("change__run").order_by(f"-{STARTED_AT}"):
        if measured := drill.measured:
            records[drill.change.scope_kind].append(
                MeasuredRecord(
                    drill.pk,
                    drill.change.title,
                    drill.run.started_at,
                    drill.verdict,
                    drill.predicted_level,
                    drill.level,
                    measured.degraded.seconds,
                )
            )
    return records
