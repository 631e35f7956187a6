import pytest

from fabricops.common.errors import ConflictError, ForbiddenError, InputError
from tests import world
from tests.topology.core.formats.captures import rail_lab
from tests.topology.steps import capture, hall_with, open_faults, stored
from topology.models import Fabric
from topology.services import overlays, revisions
from topology.services.engines import engine_of

RACKS = "devices: [{name: 'spine*', needs: {rack: net}}]"


def needs(revision, device):
    return engine_of(revision).fabric.devices_by_name[device].needs


def test_revisions_and_captures_never_change(fabric, people, api):
    first = fabric.revision
    for record in (first, first.capture):
        with pytest.raises(TypeError, match="immutable"):
            record.save()
    client, url = api(people.admin), f"/api/v1/revisions/{first.pk}/"
    before = client.get(f"{url}document/").content
    assert [client.patch(url, {"number": 9}).status_code, client.delete(url).status_code] == [
        405,
        405,
    ]
    world.add_overlay(people.author, fabric, RACKS)
    assert (fabric.revision.number, client.get(f"{url}document/").content) == (2, before)


def test_overlays_carry_over_to_the_next_capture_until_removed(fabric, people):
    world.add_overlay(people.author, fabric, RACKS)
    world.add_overlay(people.author, fabric, "devices: [{name: spine8, needs: {firmware: 3.10}}]")
    fabric = capture(people.author, hall_with({"leaf1:up1": None}), fabric)
    assert needs(fabric.revision, "spine8").keys() == {"power", "rack", "firmware"}
    revision = overlays.remove_overlay(people.author, fabric.overlays.first())
    assert needs(revision, "spine8").keys() == {"power", "firmware"}
    assert (revision.number, revision.counts["links"], fabric.overlays.count()) == (5, 64, 1)


def test_an_overlay_does_not_make_the_topology_younger(fabric, people, time):
    verified_at = fabric.verified_at
    time.advance(3600)
    world.add_overlay(people.author, fabric, RACKS)
    assert fabric.verified_at == verified_at


def test_an_overlay_with_a_misspelt_name_stores_nothing(fabric, people):
    before = stored()
    with pytest.raises(InputError, match="'spien1' matches no device"):
        world.add_overlay(people.author, fabric, "devices: [{name: spien1, needs: {rack: net}}]")
    assert stored() == before


def test_an_overlay_does_not_hide_a_link_that_was_seen_to_be_slow(people):
    fabric = capture(people.author, rail_lab().ibnetdiscover())
    revision = world.add_overlay(
        people.author, fabric, "links: [{a: 'leaf*', b: 'spine*', gbps: 400}]"
    )
    assert {link.gbps for link in engine_of(fabric.newest).fabric.links} == {200}
    assert "was kept for 8 links" in fabric.newest.warnings[-1]
    assert (revision, len(open_faults(fabric))) == (fabric.revision, 8)


def test_a_revision_is_not_built_on_one_that_was_replaced_meanwhile(fabric, people):
    world.add_overlay(people.author, Fabric.objects.get(), RACKS)
    with pytest.raises(ConflictError, match="meanwhile"):
        capture(people.author, world.hall(), fabric)


def test_a_viewer_changes_nothing(fabric, people):
    world.add_overlay(people.author, fabric, RACKS)
    for attempt in (
        lambda: capture(people.viewer, world.hall(), fabric),
        lambda: world.add_overlay(people.viewer, fabric, RACKS),
        lambda: overlays.remove_overlay(people.viewer, fabric.overlays.get()),
        lambda: revisions.restart_design(people.viewer, fabric, fabric.revision),
        lambda: revisions.withdraw_capture(people.viewer, fabric.revision),
        lambda: revisions.retire(people.viewer, fabric, ["spine1"], "Gone."),
    ):
        with pytest.raises(ForbiddenError):
            attempt()
