"""What needs one person now, and what is under way on one fabric."""

from dataclasses import dataclass

import msgspec
from django.db import models
from django.db.models import F, QuerySet

from drills.changes.models import Change
from drills.changes.services.inbox import changes_to_review
from drills.exercises.models import FollowUp
from drills.overview.services.fabrics_now import FabricNow, fabrics_now
from drills.overview.services.first_steps import FirstStep, first_steps
from drills.overview.services.fleet import FabricStanding, fabric_standings, slos_worst_first
from drills.runbooks.models import Prompt, Run
from drills.telemetry.models import Alert, Slo
from drills.triage.core.cases import RECOMMENDATIONS
from drills.triage.models import Case
from fabricops.accounts.models import User
from fabricops.common import clock
from topology.core.margins import Risk
from topology.models import Fabric
from topology.services.history import watches_at_risk

MOST_SHOWN = 8
MOST_IN_A_BOX = 4
# Every run should be seen, and there are never this many.
MOST_RUNS = 50
SOONEST_DUE = F("due_on").asc(nulls_last=True)
MOST_URGENT = models.Case(
    *(models.When(recommendation=each, then=rank) for rank, each in enumerate(RECOMMENDATIONS))
)


class FabricAtRisk(msgspec.Struct, frozen=True):
    id: int
    name: str
    risks: list[Risk]


@dataclass(frozen=True)
class Needs:
    fabrics: list[FabricNow]
    at_risk: list[FabricAtRisk]
    runs: list[Run]
    handoffs: list[Prompt]
    to_review: list[Change]
    # Burning too fast, or spent.
    burning_slos: list[Slo]
    unknown_slos: list[Slo]
    slo_count: int
    # Where a kind of failure has never been drilled, has failed its drill, or was drilled too long ago.
    overdue_drills: list[FabricStanding]
    # The person's own, and then everybody's that are overdue.
    follow_ups: list[FollowUp]
    overdue_follow_ups: list[FollowUp]
    # The newest alerts, and the most urgent cases.
    firing_alerts: list[Alert]
    firing_alert_count: int
    open_cases: list[Case]
    open_case_count: int
    first_steps: list[FirstStep]


def needs_of(user: User) -> Needs:
    slos = [(slo, slo.budget) for slo in slos_worst_first()]
    burning = [slo for slo, budget in slos if budget.firing or budget.state == "spent"]
    alerts = Alert.objects.filter(ends_at=None)
    cases = Case.objects.filter(closed_at=None, fabric__archived_at=None).select_related("fabric")
    follow_ups = (
        FollowUp.objects.filter(done_at=None).select_related("owner").order_by(SOONEST_DUE, "id")
    )
    return Needs(
        fabrics=fabrics_now(),
        at_risk=[
            FabricAtRisk(each.fabric_id, each.fabric.name, each.risk_list)
            for each in watches_at_risk()
        ],
        runs=list(unfinished_runs()[:MOST_RUNS]),
        handoffs=list(
            Prompt.objects.filter(closed_at=None, team__in=user.teams.values("name"))[:MOST_RUNS]
        ),
        to_review=list(changes_to_review(user)[:MOST_SHOWN]),
        burning_slos=burning,
        unknown_slos=[
            slo
            for slo, budget in slos
            if slo not in burning and (budget.reason or not budget.is_quiet)
        ],
        slo_count=len(slos),
        overdue_drills=[
            each
            for each in fabric_standings()
            if len(each.drills.proven) < max(each.drills.kinds, 1)
        ],
        follow_ups=list(follow_ups.filter(owner=user)[:MOST_SHOWN]),
        overdue_follow_ups=list(follow_ups.filter(due_on__lt=clock.now().date())[:MOST_SHOWN]),
        firing_alerts=list(alerts[:MOST_IN_A_BOX]),
        firing_alert_count=alerts.count(),
        open_cases=list(cases.order_by(MOST_URGENT, "-id")[:MOST_IN_A_BOX]),
        open_case_count=cases.count(),
        first_steps=first_steps(),
    )


def unfinished_runs() -> QuerySet[Run]:
    runs = Run.objects.filter(finished_at=None).select_related("fabric", "started_by")
    return runs.defer("steps", "guards", "ports_down_before")


def runs_on(fabric: Fabric) -> list[Run]:
    return list(unfinished_runs().filter(fabric=fabric)[:MOST_RUNS])


def changes_ahead(fabric: Fabric) -> list[Change]:
    """Submitted or approved, and not past their window. The soonest first."""
    changes = fabric.changes.filter(state__in=["submitted", "approved"], window_end__gt=clock.now())
    return list(changes.brief().order_by("window_start", "id")[:MOST_SHOWN])
