"""The design is the first capture, grows by itself, and shrinks only when a person says so."""

import pytest

from fabricops.common.errors import ConflictError
from tests import world
from tests.topology.core.formats.captures import rail_lab
from tests.topology.steps import (
    capture,
    hall_with,
    hall_without,
    open_faults,
    renamed,
    stored,
    upload,
)
from topology.models import Fabric
from topology.services import faults, revisions
from topology.services.engines import engine_of
from topology.services.state import state_of
from topology.services.whatif import what_if


def design(fabric):
    return engine_of(fabric.revision).fabric


def test_it_grows_with_what_a_capture_shows(people):
    fabric = capture(people.author, hall_with({"leaf1:up1": {"gbps": 100}}) | {"name": "small"})
    fabric = capture(people.author, world.hall(leaves=5), fabric)
    assert (len(design(fabric).hosts), fabric.doubt, open_faults(fabric)) == (40, "", [])
    assert {link.gbps for link in design(fabric).links} == {400}
    assert fabric.newest == fabric.revision


def test_it_grows_and_loses_in_one_capture(fabric, people):
    fabric = capture(people.author, hall_without("spine8", leaves=5), fabric)
    assert (fabric.revision.counts["links"], open_faults(fabric)) == (
        64 + 15,
        ["device:spine8 down"],
    )


def test_a_leaf_whose_hosts_are_all_off_is_still_a_leaf(people):
    lab = rail_lab(units=3, rails=1)
    fabric = capture(people.author, lab.ibnetdiscover())
    first = fabric.revision
    for number in range(1, 5):
        lab.remove(lab[f"gpu{number:02} mlx5_0"])
    assert capture(people.author, lab.ibnetdiscover(), fabric).revision == first


def test_a_cable_that_moves_to_other_ports_takes_its_fault_along(fabric, people):
    faults.report_fault(people.author, fabric, "leaf1:up1", gbps=100)
    fabric = capture(people.author, hall_with({"leaf1:up1": {"a_port": "up9"}}), fabric)
    assert (open_faults(fabric), fabric.doubt) == (["link:leaf1:up9 at 100 Gb/s"], "")


def test_only_what_is_gone_can_be_retired_and_it_then_counts_no_more(fabric, people, page, api):
    with pytest.raises(ConflictError, match="still has spine8"):
        revisions.retire(people.author, fabric, ["spine8"], "Sold.")
    faults.report_fault(people.author, fabric, "spine8")
    fabric = capture(people.author, hall_without("spine7", "spine8"), fabric)
    page(people.author).post(
        f"/fabrics/{fabric.pk}/retire/", {"targets": "SPINE8", "reason": "Sold."}
    )
    assert open_faults(fabric) == ["device:spine7 down"]
    reply = api(people.author).post(
        f"/api/v1/fabrics/{fabric.pk}/retire/", {"targets": ["spine7"], "reason": "Too."}
    )
    assert (reply.json()["revision"]["counts"]["switches"], open_faults(fabric)) == (10, [])


def test_a_retired_part_that_comes_back_joins_again(fabric, people):
    fabric = revisions.retire(
        people.author, capture(people.author, hall_without("spine8"), fabric), ["spine8"], "Sold."
    )
    assert "spine8" in design(capture(people.author, world.hall(), fabric)).devices_by_name


@pytest.mark.parametrize("by_guid", [True, False])
def test_a_capture_of_another_fabric_is_caught(people, page, api, by_guid):
    if by_guid:
        ours, theirs = (
            rail_lab(first_guid=guid).ibnetdiscover() for guid in (0xAA0000000000, 0xBB0000000000)
        )
    else:
        ours = world.hall()
        theirs = world.as_file(
            renamed(ours, **{each["name"]: f"b-{each['name']}" for each in ours["devices"]})
        ).decode()
    fabric, client, browser = capture(people.author, ours), api(people.author), page(people.author)
    url, before = f"/api/v1/fabrics/{fabric.pk}/revisions/", stored()
    assert (
        "another fabric"
        in client.post(f"{url}preview/", {"content": theirs}).json()["other_fabric"]
    )
    assert client.post(url, {"content": theirs}).json()["code"] == "other-fabric"
    preview = browser.post(f"/fabrics/{fabric.pk}/import/", {"file": upload(theirs)}).url
    assert "looks like another fabric" in browser.get(preview).text
    assert (browser.post(preview).status_code, stored()) == (409, before)
    assert browser.post(preview, {"same_fabric": "on"}).status_code == 302


def test_a_withdrawn_capture_leaves_nothing_behind(fabric, people, page):
    first = fabric.revision
    faults.report_fault(people.author, fabric, "spine1")
    fabric = capture(people.author, hall_with({"leaf1:up2": None}), fabric)
    fabric = capture(
        people.author, renamed(hall_without("spine8", leaves=5), spine1="top1"), fabric
    )
    assert open_faults(fabric) == ["device:spine8 down", "device:top1 down"]
    page(people.author).post(f"/revisions/{fabric.newest.pk}/withdraw/", {"sure": ""})
    fabric.refresh_from_db()
    assert fabric.revision.snapshot_id == first.snapshot_id
    assert open_faults(fabric) == ["device:spine1 down", "link:leaf1:up2 down"]
    assert "withdrawn" in page(people.viewer).get(f"/fabrics/{fabric.pk}/history/").text


def test_later_captures_count_again_when_an_earlier_is_withdrawn(fabric, people, api):
    wrong = capture(people.author, world.hall(leaves=6), fabric)
    fabric = capture(people.author, world.hall(leaves=5), Fabric.objects.get())
    client = api(people.author)
    assert (
        client.post(f"/api/v1/revisions/{wrong.newest.pk}/withdraw/").json()["counts"]["hosts"]
        == 40
    )
    assert open_faults(fabric) == []
    assert client.post(f"/api/v1/revisions/{wrong.newest.pk}/withdraw/").status_code == 409


def test_the_only_capture_cannot_be_withdrawn(fabric, people):
    with pytest.raises(ConflictError, match="only capture"):
        revisions.withdraw_capture(people.author, fabric.revision)


def test_a_fault_whose_domain_has_gone_makes_every_answer_unknown(fabric, people, api):
    world.add_overlay(people.author, fabric, "devices: [{name: spine8, needs: {rack: r1}}]")
    fault = faults.report_fault(people.author, fabric, "rack:r1")
    api(people.author).delete(f"/api/v1/overlays/{fabric.overlays.get().pk}/")
    fabric.refresh_from_db()
    assert (what_if(fabric, []).impact.verdict, state_of(fabric).doubts[0].code) == (
        "unknown",
        "unmatched-fault",
    )
    faults.clear_fault(people.author, fault)
    assert what_if(fabric, []).impact.verdict == "healthy"


def test_an_archived_fabric_leaves_the_lists_and_gives_no_go(fabric, people, api, page):
    admin, url = api(people.admin), f"/api/v1/fabrics/{fabric.pk}/"
    change = world.approve(people, world.draft(people, fabric))
    assert api(people.approver).post(f"{url}archive/").status_code == 403
    assert "change 1" in admin.post(f"{url}archive/").json()["detail"].replace(str(change.pk), "1")
    admin.post(f"/api/v1/changes/{change.pk}/cancel/", {"reason": "The hall is gone."})
    page(people.admin).post(f"/fabrics/{fabric.pk}/archive/")
    assert [
        admin.get(f"/api/v1/fabrics/{query}").json()["count"] for query in ("", "?archived=true")
    ] == [0, 1]
    assert [
        fabric.name in page(people.viewer).get(f"/fabrics/{q}").text for q in ("", "?archived")
    ] == [False, True]
    assert admin.get(f"{url}may-i/?targets=spine1").json()["answer"] == "unknown"
    with pytest.raises(ConflictError, match="archived"):
        capture(people.author, world.hall(), Fabric.objects.get())
    admin.post(f"{url}unarchive/")
    assert admin.get(f"{url}may-i/?targets=spine1").json()["answer"] == "go"
