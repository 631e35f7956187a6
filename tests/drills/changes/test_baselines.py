"""The baseline that a run takes, the one that a plan names, and the queries behind both."""

import pytest

from drills.changes.services import approval, gate, running
from drills.changes.services.handover import take_wave
from drills.runbooks.services import control
from drills.runbooks.services.runbooks import find_runbook
from drills.simulator.playback import play
from drills.telemetry.services.baselines import baseline_from_outputs
from drills.triage.models import Monitoring
from tests import world
from tests.drills.telemetry import runs
from tests.drills.telemetry.samples import benchmark, trace_baseline


@pytest.fixture
def monitored(fabric, bench):
    source = bench.plan["source"]
    return Monitoring.objects.create(
        fabric=fabric, source=source, tested_query="throughput", scrape_s=15
    )


def drill(people, fabric):
    unchecked = ["counters", "routing", "affinity"]
    return world.draft_drill(
        people, fabric, driver="bench", runbook=find_runbook("lose-spine"), unchecked=unchecked
    )


def test_real_work_needs_no_named_baseline(people, fabric):
    assert world.approve(people, world.draft(people, fabric, driver="manual")).state == "approved"


def test_a_named_baseline_must_be_fresh_at_the_window(people, fabric, time):
    baseline = trace_baseline(people.author, fabric)
    change = world.draft(
        people, fabric, driver="manual", baseline=baseline, **world.window(start_h=200)
    )
    with pytest.raises(gate.GateError, match="over 7 days before the window"):
        approval.submit(people.author, change)


@pytest.mark.parametrize(("host", "answer"), [("gpu01", "go"), ("elsewhere7", "unknown")])
def test_a_named_baseline_must_be_of_this_fabrics_hosts(people, fabric, time, host, answer):
    baseline = baseline_from_outputs(people.author, fabric, [benchmark(fabric, 390, host)])
    assert (
        gate.evaluate(
            world.draft(people, fabric, driver="manual", baseline=baseline), "submit"
        ).answer
        == answer
    )


@pytest.mark.parametrize("chatter", [0, 3])
def test_maintenance_goes_on_in_an_idle_cluster(people, fabric, bench, monitored, time, chatter):
    bench.levels["throughput"] = (chatter, 0)
    change = world.draft(people, fabric, driver="bench", step_s=1, min_samples=5)
    run = runs.play(world.start(people, change), time)
    assert (run.state, run.baseline) == ("completed", None)


def test_a_drill_needs_throughput(people, fabric, bench, monitored):
    bench.levels["throughput"] = (0, 0)
    change = world.approve(people, drill(people, fabric))
    with pytest.raises(gate.GateError, match="a drill needs some"):
        running.start(people.author, change)


def test_submit_refuses_a_query_with_no_data(people, fabric, bench, monitored):
    bench.levels["throughput"] = (None, None)
    with pytest.raises(gate.GateError, match="throughput query gives no data"):
        approval.submit(people.author, drill(people, fabric))


def test_only_a_real_plan_that_says_nothing_else_takes_the_fabrics_query(people, fabric, monitored):
    plans = [{"driver": "manual"}, {"driver": "manual", "source": None}, {}]
    taken = [world.draft(people, fabric, **plan) for plan in plans]
    assert [(each.query, each.step_s) for each in taken] == [("throughput", 15), ("", 1), ("", 1)]


def test_a_slow_scrape_takes_its_baseline_from_history_and_passes(
    people, fabric, bench, monitored, time
):
    change = drill(people, fabric)
    run = play(world.start(people, change), time, until=world.is_out, most_s=5)
    assert world.is_out(run) and run.baseline.sample_count >= 8
    play(run, time)
    change.drill.refresh_from_db()
    assert change.drill.verdict == "passed"


def test_a_start_that_touched_nothing_keeps_its_approval(people, fabric, bench, time):
    change = runs.draft_drill(people, fabric, **bench.plan)
    first = world.start(people, change)
    bench.levels["throughput"] = (None, None)
    assert (runs.play(first, time).state, bench.calls) == ("aborted", [])
    change.refresh_from_db()
    assert (change.state, change.run, change.drill.verdict) == ("approved", None, "")
    bench.levels["throughput"] = (100, 80)
    assert runs.play(running.start(people.author, change), time).state == "completed"


def test_automation_does_not_start_again_what_a_person_aborted(people, fabric, time):
    change = world.draft(people, fabric, driver="manual", runbook=find_runbook("own-automation"))
    run = world.start(people, change)
    control.abort(people.author, run)
    play(run, time)
    change.refresh_from_db()
    assert (change.state, take_wave(people.author, change).state) == ("approved", "stopped")
