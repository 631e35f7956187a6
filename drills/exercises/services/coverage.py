"""Which kinds of failure have been drilled for real, what was measured, and what to drill next."""

from collections import defaultdict
from datetime import datetime, timedelta
from typing import Literal

import msgspec
from django.db.models import Count, QuerySet, Subquery, Window
from django.db.models.functions import RowNumber

from drills.changes.core.prediction import Shortfall
from drills.exercises.models import Drill
from drills.runbooks.models import Runbook
from drills.telemetry.core.recovery import Recovery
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
    return _records_by_kind(Drill.objects.filter(change__fabric=fabric, change__scope_kind=kind))[
        kind
    ]


def coverage_of(fabric: Fabric) -> Coverage:
    drills, analysis = Drill.objects.filter(change__fabric=fabric), fabric.revision.analysis
    counts = analysis.count_by_kind or dict(
        analysis.results.order_by().values_list("kind").annotate(Count("id"))
    )
    firsts = [Subquery(analysis.results.filter(kind=kind).values("pk")[:1]) for kind in counts]
    rehearsed = drills.filter(change__run__simulated=True).order_by()
    rehearsals = dict(rehearsed.values_list("change__scope_kind").annotate(Count("pk")))
    statuses, records = drill_statuses(drills), _records_by_kind(drills)
    definitions = (runbook.definition for runbook in Runbook.objects.newest())
    runbooks = [
        each
        for each in definitions
        if each.purpose == "drill" and each.fabric in (None, fabric.name)
    ]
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
    judged = drills.filter(
        change__run__simulated=False, verdict__in=["passed", "failed", "aborted"]
    )
    rows = judged.order_by(STARTED_AT, "pk").values_list(
        "change__fabric",
        "change__scope_kind",
        STARTED_AT,
        "verdict",
        "recovery",
        "change__run__guards__abort_below",
    )
    oldest = clock.now() - timedelta(days=PROVEN_FOR_DAYS)
    statuses: dict[tuple[int, str], Status] = {}
    for fabric, kind, started_at, verdict, recovery, abort_below in rows:
        if verdict == "passed":
            statuses[fabric, kind] = "stale" if started_at < oldest else "proven"
        elif verdict == "failed" or _fell_below(
            msgspec.convert(recovery, Recovery | None), abort_below
        ):
            statuses[fabric, kind] = "failed"
    return statuses


def drill_results(fabric: Fabric) -> list[Shortfall]:
    """Predicted and measured, for the last real drill of each set of targets that gave a level."""
    real = Drill.objects.filter(
        change__fabric=fabric, change__run__simulated=False, recovery__isnull=False
    )
    rows = real.exclude(change__scope_kind="").select_related("change__run").defer("change__steps")
    last = {}
    for drill in rows.order_by(STARTED_AT, "pk"):
        measured, predicted = _level_at_best(drill), drill.predicted_level
        if measured is not None and predicted is not None:
            targets = frozenset(name for wave in drill.change.wave_list for name in wave.targets)
            last[targets] = Shortfall(drill.pk, drill.change.scope_kind, predicted, measured)
    return list(last.values())


def _level_at_best(drill: Drill) -> float | None:
    """The worst drills are aborted too soon to give a level. Theirs was under the abort threshold."""
    if drill.level is not None or drill.verdict != Drill.Verdict.ABORTED or not drill.measured:
        return drill.level
    threshold, lowest = drill.run.guard_settings.abort_below, drill.measured.degraded.lowest_level
    is_telling = lowest is not None and lowest < threshold < (drill.predicted_level or 0)
    return threshold if is_telling else None


def _fell_below(recovery: Recovery | None, abort_below: float) -> bool:
    """An abort for another reason says nothing of the fabric."""
    phases = (recovery.degraded, recovery.restored) if recovery else ()
    return any(
        phase.lowest_level is not None and phase.lowest_level < abort_below for phase in phases
    )


def _records_by_kind(drills: QuerySet[Drill]) -> defaultdict[str, list[MeasuredRecord]]:
    """The newest first. A rehearsal only repeats the model, so it is never part of the record."""
    real = drills.filter(change__run__simulated=False, recovery__isnull=False)
    place = Window(RowNumber(), partition_by="change__scope_kind", order_by=f"-{STARTED_AT}")
    newest = real.annotate(place=place).filter(place__lte=MOST_RECORDS).values("pk")
    records = defaultdict(list)
    for drill in (
        Drill.objects.filter(pk__in=newest).select_related("change__run").order_by(f"-{STARTED_AT}")
    ):
        measured = drill.measured
        if measured:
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
