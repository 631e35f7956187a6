"""Captures that nobody looks at: what is refused, and what each costs."""

import hashlib
import random

import pytest

from fabricops.audit.models import Event
from fabricops.common import clock
from fabricops.common.errors import ForbiddenError
from tests import world
from tests.topology.core.formats.captures import FACTORY_NAME, rail_lab
from tests.topology.steps import (
    capture,
    hall_with,
    hall_without,
    open_faults,
    stored,
    take,
    taken_on,
    undated,
)
from topology.models import Analysis, DomainResult, Snapshot
from topology.services import faults, revisions
from topology.services.design import steps_of
from topology.services.engines import engine_of
from topology.services.expiring import expire_results
from topology.services.reading import OtherFabricError
from topology.services.revisions import OldCaptureError, PartialCaptureError, take_capture

DAY_S = 24 * 3600


def rows():
    return stored(), Event.objects.count()


def sweeps():
    return set(Analysis.objects.exclude(state="deferred").values_list("pk", flat=True))


def test_it_says_what_a_capture_did(fabric):
    assert take(fabric, world.hall()).message == "Nothing has changed."
    assert take(fabric, hall_with({"leaf1:up1": None})).message == "1 fault opened, 0 cleared."
    taken = take(fabric, world.hall(leaves=5))
    assert taken == ("design-changed", fabric.revision.number, 0, 1)


def test_a_large_loss_is_refused_unless_the_state_or_a_person_explains_it(fabric, people):
    take(fabric, hall_with({"leaf1:up1": None}))
    before = stored()
    with pytest.raises(PartialCaptureError, match="lacks 12 of the 63 links"):
        take(fabric, hall_without("spine6", "spine7", "spine8"))
    assert (stored(), open_faults(fabric)) == (before, ["link:leaf1:up1 down"])
    for name in ("spine6", "spine7"):
        faults.report_fault(people.author, fabric, name)
    assert take(fabric, hall_without("spine6", "spine7", "spine8")).faults_opened == 3
    assert take(fabric, world.hall(leaves=2), accept_loss=True).outcome == "faults-changed"
    assert (take(fabric, world.hall(leaves=2)).outcome, fabric.doubt) == ("unchanged", "")


def test_the_loss_of_one_switch_is_a_fault_whatever_its_share(fabric):
    take(fabric, world.hall(leaves=3))
    assert ("device:leaf4 down" in open_faults(fabric), fabric.doubt) == (True, "")


def test_what_is_refused_stores_nothing_and_clears_nothing(people):
    lab = rail_lab()
    fabric = capture(people.author, taken_on(lab, "Mon Feb  2"))
    whole = taken_on(lab, "Wed Mar  4")
    lab.unplug(lab["leaf1-1"], 5)
    take(fabric, taken_on(lab, "Mon Mar  2"))
    take(fabric, taken_on(lab, "Mon Mar  9"))
    before = rows(), open_faults(fabric), fabric.verified_at
    refusals = [
        (whole, OldCaptureError, "taken at 2026-03-04 10:00 UTC, before poll .2026-03-09"),
        (taken_on(lab, "Wed Mar  4"), OldCaptureError, "before poll"),
        (undated(rail_lab(first_guid=0xBB0000000000)), OtherFabricError, "another fabric"),
        (
            f"ibwarn: mad_rpc failed\n{undated(rail_lab())}",
            PartialCaptureError,
            "could not reach a node",
        ),
    ]
    for content, error, cause in refusals:
        with pytest.raises(error, match=cause):
            take(fabric, content)
    with pytest.raises(ForbiddenError):
        take_capture(people.viewer, fabric, lab.read(), "poll")
    fabric.refresh_from_db()
    assert (rows(), open_faults(fabric), fabric.verified_at) == before
    assert "taken before" in capture(people.author, whole, fabric).doubt


def test_a_host_whose_clock_is_ahead_does_not_shut_out_a_capture_taken_just_now(people, time):
    def dated(hours):
        return f"# Topology file: generated on {clock.after(hours * 3600).ctime()}\n{undated(lab)}"

    lab = rail_lab()
    fabric = capture(people.author, dated(0))
    earlier_in_tokyo, whole = dated(8), undated(lab)
    lab.unplug(lab["leaf1-1"], 5)
    take(fabric, dated(9))
    time.advance(600)
    with pytest.raises(OldCaptureError, match="different time zones"):
        take(fabric, earlier_in_tokyo)
    take(fabric, f"# Topology file: generated on {clock.now().ctime()}\n{whole}")
    assert (open_faults(fabric), fabric.doubt) == ([], "")


def test_a_doubted_upload_does_not_explain_the_same_loss(fabric, people):
    capture(people.author, world.hall(leaves=2), fabric)
    with pytest.raises(PartialCaptureError):
        take(fabric, world.hall(leaves=2))
    take(fabric, world.hall())
    assert (fabric.doubt, open_faults(fabric)) == ("", [])


def test_an_unchanged_capture_only_renews_the_age(people, time, django_assert_max_num_queries):
    lab = rail_lab()
    fabric = capture(people.author, undated(lab))
    before = rows()
    random.Random(1).shuffle(lab.chips)
    for chip in lab.chips:
        chip.lid += 100
    time.advance(DAY_S)
    with django_assert_max_num_queries(15) as queries:
        assert take(fabric, undated(lab)).outcome == "unchanged"
    assert not any("topology_snapshot" in query["sql"] for query in queries.captured_queries)
    assert (rows(), fabric.verified_at) == (before, clock.now())
    time.advance(DAY_S)
    assert (capture(people.author, undated(lab), fabric).verified_at, rows()) == (
        clock.now(),
        before,
    )


def test_the_same_old_file_sent_again_renews_nothing(people):
    old = taken_on(rail_lab(), "Mon Feb  2")
    fabric = capture(people.author, old)
    take(fabric, old)
    assert fabric.verified_at.month == 2


def test_two_tools_that_take_turns_store_nothing(people):
    lab = rail_lab()
    fabric = capture(people.author, undated(lab))
    before = rows()
    for content in (lab.iblinkinfo(), undated(lab)) * 2:
        assert take(fabric, content).outcome == "unchanged"
    assert rows() == before


def test_an_unchanged_capture_opens_again_what_a_person_cleared(fabric, people):
    worn = hall_with({"leaf1:up1": None})
    take(fabric, worn)
    faults.clear_fault(people.author, fabric.faults.get())
    assert (take(fabric, worn).faults_opened, open_faults(fabric)) == (1, ["link:leaf1:up1 down"])
    before = rows()
    assert (take(fabric, worn).outcome, rows()) == ("unchanged", before)


def test_an_unchanged_capture_keeps_a_doubt_and_stores_nothing(fabric):
    miscabled = hall_with({"leaf1:up1": {"b": "spine2", "b_port": "9"}})
    take(fabric, miscabled)
    before = rows()
    take(fabric, miscabled)
    assert (rows(), "where others are expected" in fabric.doubt, fabric.verified_at) == (
        before,
        True,
        fabric.NEVER,
    )


def test_a_link_event_only_opens_or_closes_a_fault(fabric):
    design, swept, last = fabric.revision, sweeps(), Event.objects.latest("pk").pk
    for change in ({"leaf1:up1": None, "leaf2:up2": {"gbps": 100}}, {"leaf1:up1": None}, {}):
        assert take(fabric, hall_with(change)).outcome == "faults-changed"
    assert (fabric.revision, sweeps(), len(steps_of(fabric))) == (design, swept, 2)
    assert [
        (event.action, event.summary) for event in Event.objects.filter(pk__gt=last).order_by("pk")
    ] == [
        ("fault.reported", "poll shows link:leaf1:up1 down, link:leaf2:up2 at 100 Gb/s"),
        ("fault.cleared", "poll cleared link:leaf2:up2 at 100 Gb/s"),
        ("fault.cleared", "poll cleared link:leaf1:up1 down"),
    ]
    later = Snapshot.objects.exclude(pk=design.snapshot_id)
    assert {(each.whole, len(each.delta) < 200) for each in later} == {("", True)}
    assert all(hashlib.sha256(each.document.encode()).hexdigest() == each.digest for each in later)


def test_passing_captures_can_be_withdrawn_in_any_order(fabric, people):
    taken = []
    for number in (1, 2, 3):
        take(fabric, hall_with({f"leaf1:up{number}": None}))
        taken.append(fabric.newest)
    for withdrawn, left in ((1, ["link:leaf1:up3 down"]), (2, ["link:leaf1:up1 down"]), (0, [])):
        assert open_faults(revisions.withdraw_capture(people.author, taken[withdrawn])) == left


def test_what_passing_captures_showed_stays_in_the_design_when_the_first_is_withdrawn(
    fabric, people
):
    first = fabric.revision
    for document in (hall_without("spine1"), world.hall(), hall_without("spine8")):
        take(fabric, document)
    assert open_faults(revisions.withdraw_capture(people.author, first)) == ["device:spine8 down"]


def test_a_retirement_outlasts_the_passing_captures_around_it(fabric, people):
    take(fabric, hall_without("spine8"))
    fabric = revisions.retire(people.author, fabric, ["spine8"], "Sold.")
    take(fabric, hall_without("spine7", "spine8"))
    take(fabric, hall_without("spine8"))
    fabric = revisions.withdraw_capture(people.author, fabric.newest)
    assert open_faults(fabric) == ["device:spine7 down"]


@pytest.mark.parametrize("new_adapters", [0, 1, 4])
@pytest.mark.parametrize("nameless_adapters", [0, 1, 4])
@pytest.mark.parametrize("is_in_order", [True, False])
def test_a_host_back_from_repair_changes_no_name_and_raises_no_doubt(
    people, new_adapters, nameless_adapters, is_in_order
):
    lab = rail_lab(rails=4)
    adapters = [lab[f"gpu01 mlx5_{rail}"] for rail in range(4)]
    cables = [(chip, *lab.ports[chip][1][:2]) for chip in adapters]
    if not is_in_order:
        # Off the pattern by which a reader groups nameless adapters.
        cables = [(chip, leaf, 20 + rail) for rail, (chip, leaf, _) in enumerate(cables)]

    def plug_in():
        for chip, leaf, port in cables:
            if chip in lab.chips:
                lab.remove(chip)
            lab.chips.append(chip)
            lab.cable(chip, leaf, b_port=port)

    plug_in()
    fabric = capture(people.author, undated(lab))
    labels, swept = [link.label for link in engine_of(fabric.revision).fabric.links], sweeps()
    for chip in adapters:
        lab.remove(chip)
    take(fabric, undated(lab))
    assert open_faults(fabric) == ["device:gpu01 down"]
    for rail, chip in enumerate(adapters[:new_adapters]):
        chip.guid = chip.system = 0xCC0000000000 + 16 * rail
    for chip in adapters[:nameless_adapters]:
        chip.description = FACTORY_NAME
    plug_in()
    for _ in ("as it boots", "with its name"):
        take(fabric, undated(lab))
        design = engine_of(fabric.revision).fabric
        assert (fabric.doubt, open_faults(fabric), sweeps(), fabric.renamings.count()) == (
            "",
            [],
            swept,
            0,
        )
        assert [link.label for link in design.links] == labels
        assert {f"{chip.guid:#018x}" for chip in adapters} <= set(
            design.devices_by_name["gpu01"].guids
        )
        assert (fabric.revision.number == 1) == (new_adapters == 0)
        for rail, chip in enumerate(adapters):
            chip.description = f"gpu01 mlx5_{rail}"


def test_old_sweeps_expire_unless_a_change_refers_to_them_and_come_back_on_demand(
    fabric, people, time, api, page
):
    referred = world.analysed(world.draft(people, fabric).revision)
    take(fabric, world.hall(leaves=5))
    unused = world.analysed(fabric.revision)
    take(fabric, world.hall(leaves=6))
    world.analysed(fabric.revision)
    url = f"/api/v1/revisions/{unused.pk}/"
    ranking = list(unused.analysis.results.values_list("name", "result"))
    time.advance(6 * DAY_S)
    expire_results()
    assert len(sweeps()) == 3
    time.advance(2 * DAY_S)
    expire_results()
    assert set(DomainResult.objects.values_list("analysis__revision", flat=True)) == {
        referred.pk,
        fabric.revision.pk,
    }
    assert api(people.viewer).get(url).json()["analysis"]["state"] == "running"
    unused.refresh_from_db()
    assert list(world.analysed(unused).analysis.results.values_list("name", "result")) == ranking
    take(fabric, hall_without("spine8", leaves=6))
    assert (
        "Analysing"
        in page(people.viewer)
        .get(f"/fabrics/{fabric.pk}/failures/?revision={fabric.newest.number}")
        .text
    )


def test_passing_captures_expire_and_their_faults_stay(fabric, people, time, page):
    for number in (1, 2, 3):
        take(fabric, hall_with({f"leaf1:up{number}": None}))
    time.advance(31 * DAY_S)
    expire_results()
    assert (list(fabric.revisions.values_list("number", flat=True)), Snapshot.objects.count()) == (
        [4, 1],
        2,
    )
    assert (fabric.faults.count(), open_faults(fabric)) == (3, ["link:leaf1:up3 down"])
    take(fabric, world.hall())
    assert "Version 5" in page(people.viewer).get(f"/fabrics/{fabric.pk}/history/").text
    assert open_faults(revisions.withdraw_capture(people.author, fabric.newest)) == [
        "link:leaf1:up3 down"
    ]
