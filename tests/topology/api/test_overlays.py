import pytest

from tests import world
from topology.models import Overlay
from topology.services.engines import engine_of

INVENTORY = "Hostname,Rack,PDU A,PDU B,Feed\nleaf1,r1,pa,pb,f1\nleaf2,r2,pa,pb,f1\n"


@pytest.fixture
def post(api, people, fabric):
    def send(content, route="", **options):
        return api(people.author).post(
            f"/api/v1/fabrics/{fabric.pk}/overlays/{route}", {"content": content, **options}
        )

    return send


def test_a_preview_gives_the_chains_and_stores_nothing(post):
    preview = post(f"{INVENTORY}printer,r1,,,\n", "preview/").json()
    assert preview["power"][0] == {
        "devices": "leaf[1-2]",
        "count": 2,
        "chains": [[["power:pa"], ["power:f1"]], [["power:pb"], ["power:f1"]]],
        "single_points": ["power:f1"],
    }
    assert preview["unmatched"] == [{"name": "printer", "place": "line 4"}]
    assert not Overlay.objects.exists()


def test_every_unknown_name_is_listed_and_can_be_skipped(post):
    text = f"{INVENTORY}printer,r1,,,\nkvm,r2,,,\n"
    assert [each["name"] for each in post(text).json()["unmatched"]] == ["printer", "kvm"]
    assert post(text, skip_unknown=True).status_code == 201


def test_a_replacement_keeps_the_place_of_the_file_that_it_corrects(post, fabric):
    post(INVENTORY, filename="first.csv")
    post("devices: [{name: leaf1, needs: {rack: moved}}]", filename="later.yaml")
    for name in ("second.csv", "third.csv"):
        post(INVENTORY.replace("r2", ""), filename=name, replaces=fabric.overlays.first().pk)
    fabric.refresh_from_db()
    devices = engine_of(fabric.revision).fabric.devices_by_name
    assert [overlay.filename for overlay in fabric.overlays.all()] == ["third.csv", "later.yaml"]
    assert [devices[name].needs.get("rack") for name in ("leaf1", "leaf2")] == [("moved",), None]


def test_another_fabrics_overlay_cannot_be_replaced(post, people):
    other = world.import_fabric(people.author, world.hall("other"))
    world.add_overlay(people.author, other, "devices: [{name: leaf1, owner: ops}]")
    assert post(INVENTORY, replaces=other.overlays.get().pk).status_code == 409


def test_a_device_that_the_newest_capture_lacks_is_still_in_the_preview(post, people, fabric):
    hall = world.hall()
    hall["devices"] = [device for device in hall["devices"] if device["name"] != "spine8"]
    hall["links"] = [link for link in hall["links"] if link["b"] != "spine8"]
    world.import_revision(people.author, fabric, world.as_file(hall), "worn.json")
    assert post("Hostname,PDU\nleaf1,pa\nspine8,pa\n", "preview/").json()["unmatched"] == []
