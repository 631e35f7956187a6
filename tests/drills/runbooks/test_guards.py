"""What stops a run, and what a stop does."""

import pytest

from drills.runbooks.services import control
from drills.runbooks.services.runbooks import find_runbook
from drills.simulator.playback import play
from fabricops.common.errors import ConflictError, ForbiddenError
from tests import world

SIGNALS = {"step-time": "step", "errors": "errors"}


@pytest.fixture
def start(people, fabric, bench):
    bench.levels |= {"step": (2, 2.5), "errors": (0, 0)}

    def start(**values):
        plan = {
            "runbook": find_runbook("lose-spine"),
            "unchecked": ["counters", "routing", "affinity"],
            **bench.plan,
        }
        return world.start(people, world.draft_drill(people, fabric, **(plan | values)))

    return start


def test_a_run_within_its_guards_completes(start, bench, time):
    assert play(start(signals=SIGNALS), time).state == "completed"
    assert bench.calls == ["isolate", "undo isolate"]


@pytest.mark.parametrize(
    ("levels", "reason"),
    [
        ({"throughput": (100, 49)}, "under the abort threshold of 50%"),
        ({"throughput": (100, None)}, "No throughput sample"),
        ({"step": (2, 4.1)}, "step-time signal was 4.1"),
        ({"step": (2, None)}, "No step-time sample"),
        ({"errors": (3, 14)}, "errors signal was 14"),
    ],
)
def test_a_guard_aborts_and_the_rollback_is_verified(start, bench, time, levels, reason):
    bench.levels |= levels
    run = play(start(signals=SIGNALS, observe_s=600), time)
    assert (run.state, bench.out) == ("aborted", set())
    assert reason in run.abort_reason
    assert (run.actions.get().undone_at - run.actions.get().applied_at).total_seconds() < 20


def test_a_dip_shorter_than_the_plan_allows_does_not_abort(start, bench, time):
    bench.levels["throughput"] = (100, 0)
    run = play(start(), time, until=world.is_out)
    play(run, time, most_s=3)
    bench.levels["throughput"] = (100, 80)
    assert play(run, time).state == "completed"


@pytest.mark.parametrize(
    "levels", [{"throughput": (None, None)}, {"throughput": (0, 0)}, {"errors": (None, None)}]
)
def test_with_no_baseline_nothing_is_touched(start, bench, time, levels):
    run = start(signals=SIGNALS)
    bench.levels |= levels
    play(run, time)
    assert (run.state, bench.calls) == ("aborted", [])
    assert "Nothing was touched" in run.abort_reason


def test_only_links_that_were_not_expected_stop_it(start, bench, time):
    bench.down_ports = {("leaf1", "1")}
    run = play(start(observe_s=600), time, until=world.is_out)
    bench.down_ports |= {("leaf1", "up4"), ("spine5", "2")}
    assert play(run, time, most_s=10).state == "running"
    bench.down_ports.add(("leaf2", "up7"))
    assert play(run, time).abort_reason == "Other links dropped than those expected: leaf2:up7."


def test_an_abort_stops_queued_steps(people, fabric, bench, time, api):
    run = world.start(people, world.draft(people, fabric, targets=["spine*"], **bench.plan))
    world.play_confirming(run, time, people.author, until=world.is_out)
    assert (
        api(people.approver).post(f"/api/v1/runs/{run.pk}/abort/", {"reason": "Smoke."}).status_code
        == 200
    )
    assert play(run, time).abort_reason == "approver aborted it: Smoke."
    assert (run.state, bench.calls, world.open_prompt(run)) == (
        "aborted",
        ["isolate", "undo isolate"],
        None,
    )


def test_hold_and_resume_work_in_the_page_and_the_api(start, people, bench, time, page, api):
    run = start()
    page(people.author).post(f"/runs/{run.pk}/hold/")
    assert (play(run, time, most_s=60).state, bench.calls) == ("holding", [])
    api(people.author).post(f"/api/v1/runs/{run.pk}/resume/")
    play(run, time, until=world.is_out)
    api(people.author).post(f"/api/v1/runs/{run.pk}/hold/")
    assert play(run, time, most_s=60).state == "holding"
    assert (
        "Take out spine4 and spine5"
        in page(people.second).get(f"/runs/{run.pk}/").text.split("Out now")[1][:300]
    )
    page(people.second).post(f"/runs/{run.pk}/resume/")
    assert play(run, time).state == "completed"


def test_guards_still_watch_a_held_run(start, people, bench, time):
    run = play(start(), time, until=world.is_out)
    control.hold(people.author, run)
    bench.levels["throughput"] = (100, 10)
    assert (play(run, time).state, bench.out) == ("aborted", set())


def test_at_the_last_safe_time_it_rolls_back(start, bench, time):
    run = play(start(observe_s=86_000), time, until=world.is_out)
    time.time = run.reverse_by
    assert "last safe time" in play(run, time).abort_reason
    assert bench.out == set()


def test_only_the_decision_owner_can_say_go_on_past_it(start, people, time):
    run = play(start(), time, until=world.is_out)
    with pytest.raises(ForbiddenError):
        control.allow_overrun(people.admin, run, "I am an admin.")
    control.allow_overrun(people.author, run, "Nearly done.")
    time.time = run.reverse_by
    assert play(run, time).state == "completed"
    with pytest.raises(ConflictError, match="already completed"):
        control.abort(people.author, run)


def test_a_live_page_reloads_when_its_buttons_change_or_its_login_ends(start, people, page, client):
    run, poll = start(), {"HX-Request": "true"}
    url = f"/runs/{run.pk}/?pulse={page(people.author).get(f'/runs/{run.pk}/').context['pulse']}"
    assert "HX-Refresh" not in page(people.author).get(url, headers=poll)
    assert client.get(url, headers=poll)["HX-Refresh"] == "true"
    control.abort(people.author, run)
    assert page(people.author).get(url, headers=poll)["HX-Refresh"] == "true"
