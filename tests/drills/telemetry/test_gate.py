"""What the gate makes of budgets and baselines."""

import msgspec
import pytest

from drills.changes.services import approval, gate, running
from drills.telemetry.core.slos import Budget
from drills.telemetry.models import Slo
from drills.telemetry.services.baselines import approve_baseline
from drills.telemetry.services.slos import save_slo
from fabricops.common import clock
from tests import world
from tests.drills.telemetry.runs import draft_drill, play
from tests.drills.telemetry.samples import trace_baseline
from topology.services.faults import report_fault


@pytest.fixture
def set_budget(people, fabric, bench):
    values = {
        "name": "mfu",
        "fabric": fabric,
        "kind": "mfu",
        "source": bench.plan["source"],
        "query": "x",
        "threshold": 1,
    }
    save_slo(people.approver, Slo(), values)
    return lambda state: Slo.objects.update(
        result=msgspec.to_builtins(Budget(state, left=0)), evaluated_at=clock.now()
    )


def said(change, subject):
    return [
        (check.status, check.reason)
        for check in gate.may_go_now(change).checks
        if check.subject == subject
    ]


def test_a_spent_or_unknown_budget_holds_the_start(people, fabric, bench, set_budget, time):
    change = world.approve(people, world.draft(people, fabric, **bench.plan))
    assert gate.may_go_now(change).answer == "unknown"
    set_budget("spent")
    with pytest.raises(gate.GateError, match="The budget of mfu is spent"):
        running.start(people.author, change)
    set_budget("within")
    assert gate.may_go_now(change).answer == "go"
    time.advance(601)
    assert gate.may_go_now(change).answer == "unknown"


def test_only_emergency_changes_and_rehearsals_pass_a_spent_budget(
    people, fabric, bench, set_budget
):
    set_budget("spent")
    plans = [
        world.draft(people, fabric, kind="emergency", **bench.plan),
        world.draft(people, fabric),
        draft_drill(people, fabric, **bench.plan),
        draft_drill(people, fabric, kind="emergency", **bench.plan),
    ]
    assert [said(plan, "Error budget")[0][0] for plan in plans] == [
        "note",
        "note",
        "no-go",
        "no-go",
    ]


def test_a_budget_spent_meanwhile_does_not_keep_a_target_out(
    people, fabric, bench, set_budget, time
):
    set_budget("within")
    run = play(
        world.start(people, draft_drill(people, fabric, **bench.plan)), time, until=world.is_out
    )
    set_budget("spent")
    assert (play(run, time).state, bench.out) == ("completed", set())


def test_it_says_when_the_baseline_is_unapproved_or_unlike(people, fabric, time):
    baseline = trace_baseline(people.author, fabric)
    change = approval.submit(
        people.author, world.draft(people, fabric, driver="manual", baseline=baseline)
    )
    assert ("note", "It is not approved.") in said(change, "Baseline")
    approve_baseline(people.approver, baseline)
    change.refresh_from_db()
    assert [status for status, _ in said(change, "Baseline")] == ["go"]
    time.advance(60)
    report_fault(people.author, fabric, "link:leaf1:up8")
    assert "maintenance was none, and is link:leaf1:up8 down" in said(change, "Baseline")[0][1]
