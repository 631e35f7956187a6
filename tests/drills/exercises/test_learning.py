from datetime import datetime, timedelta

import pytest

from drills.changes.services.may_i import may_i
from drills.exercises.models import Drill
from drills.exercises.services import reviews
from drills.exercises.services.coverage import coverage_of, drill_results, measured_records
from drills.runbooks.services import control
from drills.runbooks.services.drift import departures_of_runbook
from drills.runbooks.services.runbooks import find_runbook, save_runbook
from drills.simulator.playback import play
from drills.telemetry.models import Baseline
from drills.tickets.services.bundles import current_bundle, report_of
from tests import world
from tests.topology.steps import capture, hall_without
from topology.services import revisions


@pytest.fixture
def drill(people, fabric, bench, time):
    plan = {
        "runbook": find_runbook("lose-spine"),
        "unchecked": ["counters", "routing", "affinity"],
        **bench.plan,
    }
    return Drill.objects.get(
        change__run=play(world.start(people, world.draft_drill(people, fabric, **plan)), time)
    )


def statuses(fabric):
    return {each.kind: each.status for each in coverage_of(fabric).kinds}


def test_a_rehearsal_proves_nothing_and_the_riskiest_kind_comes_next(people, fabric, time, api):
    play(world.start(people, world.draft_drill(people, fabric)), time)
    assert set(statuses(fabric).values()) == {"never"}
    assert drill_results(fabric) == []
    proposed = api(people.viewer).get(f"/api/v1/fabrics/{fabric.pk}/coverage/").json()["next_drill"]
    assert (proposed["worst"], proposed["runbook"], proposed["records"]) == (
        "device:leaf1",
        "lose-leaf",
        [],
    )


def test_a_real_drill_proves_its_kind_for_a_quarter(drill, fabric, time):
    assert (statuses(fabric)["spine"], statuses(fabric)["leaf"]) == ("proven", "never")
    time.advance(93 * 86_400)
    assert statuses(fabric)["spine"] == "stale"


def test_later_predictions_show_the_measured_record(drill, people, fabric, page):
    client = page(people.viewer)
    for url in (
        f"/fabrics/{fabric.pk}/domain/?name=device:spine1",
        world.draft(people, fabric).get_absolute_url(),
    ):
        assert "80%" in client.get(url).text.split("The measured record")[1][:900]
    assert (
        "No real drill has measured" in client.get(f"/fabrics/{fabric.pk}/domain/?name=ups:a").text
    )


def capacity_for(fabric, *targets):
    return next(
        check
        for check in may_i(fabric, targets, timedelta(hours=1)).checks
        if check.subject == "Capacity"
    )


def test_the_gate_uses_what_a_real_drill_measured_where_that_was_worse(drill, people, fabric):
    """Two spines out kept 80%, where the model says 97%."""
    assert capacity_for(fabric, "spine4:1").status == "go"
    passed = capacity_for(fabric, "spine1")
    assert (passed.status, f"Drill {drill.pk} (spine) kept 80%" in passed.reason) == ("note", True)
    fabric.floor = 0.85
    assert capacity_for(fabric, "spine1").status == "no-go"


def test_plans_leave_room_for_what_a_drill_fell_short(drill, people, fabric):
    change = world.draft(people, fabric, targets=["spine6", "spine7"])
    assert [len(wave.targets) for wave in change.wave_list] == [1, 1]


@pytest.mark.parametrize(("level", "measured"), [(97, 0.97), (20, 0.5)])
def test_the_same_drill_run_again_replaces_the_figure_even_if_aborted(
    drill, people, fabric, bench, time, level, measured
):
    bench.levels["throughput"] = (100, level)
    plan = {
        "runbook": find_runbook("lose-spine"),
        "unchecked": ["counters", "routing", "affinity"],
        **bench.plan,
    }
    play(world.start(people, world.draft_drill(people, fabric, **plan, abort_after_s=2)), time)
    [result] = drill_results(fabric)
    assert (result.drill > drill.pk, result.measured) == (True, pytest.approx(measured))


def test_a_review_yields_actions_and_flags_the_runbook_until_it_changes(
    drill, people, fabric, time, page, api
):
    assert not reviews.is_runbook_neglected(drill)
    page(people.author).post(f"/drills/{drill.pk}/review/", {"findings": "Nobody was paged."})
    action = (
        api(people.author)
        .post("/api/v1/actions/", {"drill": drill.pk, "text": "Add an alert.", "owner": "viewer"})
        .json()
    )
    assert "Add an alert." in page(people.viewer).get("/").text
    assert (
        "has not changed since" in page(people.viewer).get(f"/fabrics/{fabric.pk}/coverage/").text
    )
    assert api(people.viewer).post(f"/api/v1/actions/{action['id']}/done/").json()["done_at"]
    save_runbook(people.author, drill.change.runbook.text + "# Page the network team first.\n")
    assert not api(people.viewer).get(f"/api/v1/drills/{drill.pk}/").json()["runbook_neglected"]


def test_targets_and_thresholds_drift_from_the_topology_and_the_baseline(drill, people, fabric):
    text = (
        find_runbook("lose-spine").text + "fabric: hall\ntargets: [spine8]\nabort: {below: 97%}\n"
    )
    runbook = save_runbook(people.author, text)
    assert [departure.kind for departure in departures_of_runbook(runbook)] == ["threshold"]
    revisions.retire(
        people.author, capture(people.author, hall_without("spine8"), fabric), ["spine8"], "Sold."
    )
    assert [departure.kind for departure in departures_of_runbook(runbook)] == [
        "target",
        "threshold",
    ]


def test_a_baseline_of_zero_says_nothing_of_a_threshold(drill, people, fabric):
    runbook = save_runbook(people.author, find_runbook("lose-spine").text + "abort: {below: 97%}\n")
    Baseline.objects.update(median=0, band=0)
    assert departures_of_runbook(runbook, fabric) == []


def test_drift_flags_only_its_own_drill_at_no_cost_for_each(
    drill, people, fabric, time, django_assert_num_queries
):
    rehearsal = world.draft_drill(people, fabric, runbook=find_runbook("lose-spine"))
    play(world.start(people, rehearsal), time)
    control.note_added_step(people.author, drill.run, "Paused the autoscaler.")
    for drills in (Drill.objects.filter(pk=drill.pk), Drill.objects.all()):
        with django_assert_num_queries(4):
            assert reviews.with_neglected_runbooks(drills) == [drill]


def test_a_fault_too_short_to_judge_gives_the_record_no_level(people, fabric, bench, time):
    change = world.draft_drill(people, fabric, runbook=find_runbook("lose-spine"), **bench.plan)
    run = play(play(world.start(people, change), time, until=world.is_out), time, most_s=2)
    control.abort(people.author, run)
    drill = Drill.objects.get(change__run=play(run, time))
    assert (drill.measured.degraded.outcome, drill.measured.degraded.level) == ("inconclusive", 0.9)
    assert (drill.model_error, measured_records(fabric, "spine")[0].measured_level) == (None, None)


@pytest.mark.parametrize(("during", "status"), [(10, "failed"), (40, "failed"), (80, "proven")])
def test_a_short_abort_records_no_level_and_a_tripped_guard_ends_the_proof(
    drill, people, fabric, bench, time, during, status
):
    bench.levels["throughput"] = (100, during)
    change = world.draft_drill(people, fabric, runbook=find_runbook("lose-spine"), **bench.plan)
    run = play(world.start(people, change), time, until=world.is_out)
    if status == "proven":
        control.abort(people.author, play(run, time, most_s=7))
    later = Drill.objects.get(change__run=play(run, time))
    assert (later.verdict, later.measured.degraded.outcome, statuses(fabric)["spine"]) == (
        "aborted",
        "never",
        status,
    )
    assert [record.measured_level for record in measured_records(fabric, "spine")] == [None, 0.8]


def test_the_charts_mark_when_throughput_became_stable(drill, people, page):
    marks = page(people.viewer).get(f"/drills/{drill.pk}/chart/").json()["marks"]
    fault, _, degraded, _ = (datetime.fromisoformat(at) for at, _ in marks)
    assert [label for _, label in marks] == ["fault", "repair", "stable", "stable"]
    assert (degraded - fault).total_seconds() == pytest.approx(
        drill.measured.degraded.seconds, abs=0.002
    )
    assert b">Stable</text>" in report_of(current_bundle(drill.change))
