"""A fabric's capacity over time, its risks, and the metrics that come from them."""

import math

import pytest
from prometheus_client.parser import text_string_to_metric_families

from fabricops.audit.models import Event
from fabricops.server.metrics import exposition
from tests import world
from tests.drills.conftest import bench  # noqa: F401
from tests.topology.steps import capture, hall_without
from topology.models import CapacityStep, Fabric, Fault
from topology.services import history
from topology.services.fabrics import confirm_topology
from topology.services.faults import clear_fault, report_fault


def newest(fabric):
    world.watch()
    return fabric.capacity_steps.first()


def causes(step):
    return [(cause.code, cause.by) for cause in step.cause_list]


def gauges():
    families = text_string_to_metric_families(exposition().decode())
    samples = [
        sample
        for family in families
        for sample in family.samples
        if sample.labels == {"fabric": "hall"}
    ]
    return {
        each.name.removeprefix("fabricops_"): None if math.isnan(each.value) else each.value
        for each in samples
    }


def risks_told():
    world.watch()
    return [
        event.data["risks"]
        for event in Event.objects.filter(action="fabric.at_risk").order_by("id")
    ]


def test_each_change_is_one_step_with_its_cause(people, fabric, time, monkeypatch):
    assert (newest(fabric).share, newest(fabric).reserve) == (1, 0.125)
    fault = report_fault(people.author, fabric, "spine8")
    step = newest(fabric)
    assert (step.share, step.reserve, causes(step)) == (0.875, 0, [("fault-opened", "author")])
    clear_fault(people.approver, fault)
    assert causes(newest(fabric)) == [("fault-cleared", "approver")]
    monkeypatch.setattr(history, "_add_step", pytest.fail)
    for _ in range(5):
        time.advance(60)
        world.watch()
    assert [step.share for step in fabric.capacity_steps.all()] == [1, 0.875, 1]


def test_captures_and_designs_are_causes(people, fabric):
    world.watch()
    fabric = capture(people.author, hall_without("spine8"), fabric)
    assert (newest(fabric).modelled_share, causes(newest(fabric))[-1][0]) == (0.875, "fault-opened")
    capture(people.second, world.hall(spines=8, leaves=5), fabric)
    assert {("design", "second"), ("fault-cleared", "a later capture")} <= set(
        causes(newest(fabric))
    )


def test_a_runs_outage_is_a_step_and_no_risk(people, fabric, time, bench):  # noqa: F811
    world.watch()
    run = world.start(people, world.draft(people, fabric, targets=["spine[5-6]"], **bench.plan))
    world.play_confirming(run, time, people.author, until=world.is_out)
    step = newest(fabric)
    assert (step.share, step.reserve, causes(step)) == (0.75, -0.125, [("outage", f"run {run.pk}")])
    assert (gauges()["reserve_used_up"], risks_told()) == (0, [])
    world.play_confirming(run, time, people.author)
    assert (newest(fabric).share, causes(newest(fabric))) == (
        1,
        [("outage-ended", f"run {run.pk}")],
    )


def test_a_doubt_and_a_time_unwatched_are_unknown(people, fabric, time, api, page):
    world.watch()
    time.advance(31 * 86_400)
    world.watch()
    confirm_topology(people.author, fabric)
    world.watch()
    rows = (
        api(people.viewer).get(f"/api/v1/fabrics/{fabric.pk}/capacity-history/").json()["results"]
    )
    found = [(row["share"], row["causes"][0]["code"]) for row in rows]
    assert found == [(1, "doubt-ended"), (None, "doubt"), (None, "unwatched"), (1, "start")]
    shown = page(people.viewer).get(f"/fabrics/{fabric.pk}/history/")
    assert shown.context["chart"]["shares"] == [1, None, None, 1, 1]
    assert "over 30 days old" in shown.text
    assert (
        "Nothing watched"
        in page(people.viewer).get(f"/fabrics/{fabric.pk}/history/capacity/?export=csv").text
    )


def test_each_risk_is_recorded_once_until_it_has_ended(people, fabric, page):
    report_fault(people.author, fabric, "spine8")
    assert risks_told() == []
    second = report_fault(people.author, fabric, "spine7")
    assert risks_told() == [["reserve-used-up"]]
    assert "No margin is left for one more failure." in page(people.viewer).get("/").text
    report_fault(people.author, fabric, "power:a1")
    assert risks_told()[1:] == [["single-point"]]
    clear_fault(people.author, second)
    assert len(risks_told()) == 2
    report_fault(people.author, fabric, "spine7")
    assert risks_told()[2:] == [["reserve-used-up"]]
    report_fault(people.author, fabric, "spine6")
    assert risks_told()[3:] == [["under-floor"]]
    report_fault(people.author, fabric, "power:b1")
    assert risks_told()[4:] == [["single-point"]]


def test_a_risk_outlasts_a_time_in_which_it_cannot_be_worked_out(people, fabric):
    for name in ("spine7", "spine8"):
        report_fault(people.author, fabric, name)
    world.watch()
    unrated = Fault.objects.create(fabric=fabric, name="link:leaf1:up1", rate_unknown=True)
    assert newest(fabric).share is None
    assert (gauges()["reserve_used_up"], gauges()["under_floor"]) == (1, None)
    clear_fault(people.author, unrated)
    assert risks_told() == [["reserve-used-up"]]


def test_what_the_design_never_had_is_not_used_up(people):
    fabric = world.import_fabric(people.author, world.hall(spines=2, leaves=2))
    report_fault(people.author, fabric, "leaf1:up1")
    assert risks_told() == [["single-point", "under-floor"]]
    assert (
        "Only one upper switch is left to leaf1."
        in Event.objects.get(action="fabric.at_risk").summary
    )


def test_steps_are_worked_out_in_order(people, fabric):
    history.watch_states()
    report_fault(people.author, fabric, "spine8")
    history.watch_states()
    history.work_out_step(fabric.capacity_steps.first().pk)
    assert [step.state for step in fabric.capacity_steps.all()] == ["pending", "pending"]


def test_no_metric_looks_healthy_while_it_is_missing_pending_stale_or_in_doubt(
    people, fabric, time
):
    def says():
        found = gauges()
        return (
            found["capacity_left_ratio"],
            found["reserve_ratio"],
            found["reserve_used_up"],
            found["state_in_doubt"],
        )

    assert says() == (None, None, None, 1)
    world.watch()
    assert says() == (1, 0.125, 0, 0)
    report_fault(people.author, fabric, "spine8")
    history.watch_states()
    assert says() == (None, None, None, 0)
    world.watch()
    assert says() == (0.875, 0, 0, 0)
    time.advance(121)
    assert says() == (None, None, None, 1)
    Fabric.objects.update(doubt="It looks partial.")
    world.watch()
    assert says() == (None, None, None, 1)


def test_a_step_that_cannot_be_worked_out_is_unknown_and_holds_up_no_other(people, fabric):
    history.watch_states()
    CapacityStep.objects.update(attempts=5)
    report_fault(people.author, fabric, "spine8")
    world.watch()
    assert [(step.state, step.share) for step in fabric.capacity_steps.all()] == [
        ("done", 0.875),
        ("failed", None),
    ]


def test_a_share_that_turns_on_a_routing_nobody_has_stated_is_unknown(people):
    fabric = world.import_fabric(people.author, {**world.hall(), "routing": "not-stated"})
    report_fault(people.author, fabric, "spine8")
    assert (newest(fabric).share, gauges()["under_floor"], risks_told()) == (None, None, [])
    for name in ("spine6", "spine7"):
        report_fault(people.author, fabric, name)
    assert risks_told() == [["reserve-used-up", "under-floor"]]
