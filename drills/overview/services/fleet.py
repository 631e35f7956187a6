"""Every fabric at a glance, from stored results and in a fixed number of queries."""

from datetime import datetime, timedelta
from typing import Any

import msgspec
from django.db.models import Count, F, OuterRef, QuerySet, Subquery

from drills.changes.models import Change
from drills.exercises.models import Drill
from drills.exercises.services.coverage import drill_statuses
from drills.telemetry.models import Slo
from drills.triage.models import Case
from fabricops.common import clock
from topology.core.verdict import WORST_FIRST
from topology.models import DomainResult, Fabric
from topology.services.state import FabricState, states_of

OUTCOME_DAYS = 90


class WorstFailure(msgspec.Struct, frozen=True):
    name: str
    label: str
    verdict: str
    hosts_lost: int
    share: float | None


class DrillStanding(msgspec.Struct, frozen=True):
    """Kinds of failure, by what the last real drill of each showed."""

    proven: list[str]
    stale: list[str]
    failed: list[str]
    never: list[str]

    @property
    def kinds(self) -> int:
        return len(self.proven) + len(self.stale) + len(self.failed) + len(self.never)


class FabricStanding(msgspec.Struct, frozen=True):
    id: int
    name: str
    hosts: int
    doubt: str
    verified_at: datetime
    analysis: str
    # Of the fabric as designed. Null until the analysis is done.
    worst: WorstFailure | None
    drills: DrillStanding
    faults: int
    # Null where the fabric was never assessed.
    cases: int | None


class ChangeOutcomes(msgspec.Struct, frozen=True):
    """How many of the changes closed in the last days had each outcome. Drills are among them."""

    days: int
    real: dict[str, int]
    rehearsed: dict[str, int]


def fabric_standings() -> list[FabricStanding]:
    """The fabric with the worst single failure first."""
    worst_id = DomainResult.objects.filter(analysis=OuterRef("working_revision__analysis")).values(
        "id"
    )[:1]
    rows = Fabric.objects.in_use().select_related("working_revision__analysis").only(
        "name", "doubt", "archived_at", "verified_at", "max_topology_age_days", "working_revision__counts",
        "working_revision__analysis__state", "working_revision__analysis__count_by_kind",
    )  # fmt: skip
    fabrics: list[Any] = list(
        rows.annotate(worst_id=Subquery(worst_id), assessed_at=F("assessment__assessed_at"))
    )
    worst = DomainResult.objects.in_bulk(
        [0, *(fabric.worst_id for fabric in fabrics if fabric.worst_id)]
    )
    cases = _count(Case.objects.filter(closed_at=None))
    statuses = drill_statuses(Drill.objects.all())
    standings = []
    for fabric, state in zip(fabrics, states_of(fabrics), strict=True):
        analysis = fabric.revision.analysis
        result = worst.get(fabric.worst_id) if analysis.state == "done" else None
        drills = DrillStanding([], [], [], [])
        for kind in sorted(analysis.count_by_kind):
            getattr(drills, statuses.get((fabric.pk, kind), "never")).append(kind)
        standings.append(
            FabricStanding(
                id=fabric.pk,
                name=fabric.name,
                hosts=fabric.revision.counts["hosts"],
                doubt=state.caveat,
                verified_at=fabric.verified_at,
                analysis=analysis.state,
                worst=_worst_failure(result, state) if result else None,
                drills=drills,
                faults=len(state.faults),
                cases=cases.get(fabric.pk, 0) if fabric.assessed_at else None,
            )
        )
    return sorted(standings, key=_severity)


def slos_worst_first() -> list[Slo]:
    def urgency(slo: Slo) -> tuple[bool, bool, bool, float]:
        budget = slo.budget
        return not budget.firing, budget.state != "spent", budget.is_quiet, budget.left or 0

    return sorted(Slo.objects.select_related("fabric", "series"), key=urgency)


def change_outcomes() -> ChangeOutcomes:
    closed = Change.objects.filter(
        closed_at__gte=clock.now() - timedelta(days=OUTCOME_DAYS)
    ).exclude(outcome="")
    real, rehearsed = (dict.fromkeys(Change.Outcome.values, 0) for _ in range(2))
    for driver, outcome, count in (
        closed.order_by().values_list("driver", "outcome").annotate(Count("id"))
    ):
        (rehearsed if driver == Change.Driver.SIMULATOR else real)[outcome] += count
    return ChangeOutcomes(OUTCOME_DAYS, real, rehearsed)


def _severity(standing: FabricStanding) -> tuple[int, int, float]:
    verdicts, worst = list[str](WORST_FIRST), standing.worst
    if worst is None:
        return verdicts.index("unknown"), 0, 0
    return verdicts.index(worst.verdict), -worst.hosts_lost, worst.share or 0


def _worst_failure(result: DomainResult, state: FabricState) -> WorstFailure:
    return WorstFailure(
        result.name,
        result.label,
        state.shown(result.impact).verdict,
        result.hosts_lost,
        result.impact.share,
    )


def _count(rows: QuerySet[Any]) -> dict[int, int]:
    return dict(rows.order_by().values_list("fabric").annotate(Count("id")))
