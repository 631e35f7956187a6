import pytest

from tests.topology.core.formats.netbox_stand_in import Site, serving
from topology.core.failures import FailureIndex
from topology.core.formats.netbox import read_netbox


def read(*, spine="active", cord=True, b_side=None, panel="active", **options):
    """A leaf with two spines and two supplies. The arguments spoil the second of each."""
    site = Site()
    leaf = site.device("leaf", "Leaf switch")
    for port in "12":
        site.link(site.device(f"n{port}", "Server"), "ib0", leaf, port)
    site.link(leaf, "33", site.device("s1", "Spine"), "1")
    through_panel = site.link(
        leaf, "34", site.device("s2", "Spine", status=spine), "1", panels=["pp1"]
    )
    site.traces[through_panel["id"]][0][2][0]["device"]["id"] = site.device(
        "pp1", "Panel", status=panel
    )["id"]
    site.plug(leaf, site.outlet("pdu-a", "east"))
    site.plug(leaf, site.outlet("pdu-b", "west", **b_side or {}), cord)
    with serving(site) as url:
        return read_netbox(url, "old-style", **options)


def survives_side_a(reading):
    return "leaf" not in FailureIndex(reading.fabric).down([*reading.down, "power:pdu-a"]).devices


@pytest.mark.parametrize("options", [{}, {"tag": "fabric"}, {"b_side": {"outlet": None}}])
def test_nothing_is_down_where_all_is_active(options):
    reading = read(**options)
    assert (reading.down, survives_side_a(reading)) == ((), True)


@pytest.mark.parametrize("status", ["failed", "offline", "decommissioning", "rma", None])
def test_a_device_that_is_not_active_is_down(status):
    reading = read(spine=status)
    assert reading.down == ("device:s2",)
    assert f"Down, as NetBox has them as {status or 'of no known status'}: s2." in reading.warnings


@pytest.mark.parametrize("status", ["planned", "staged", "inventory"])
def test_a_device_that_is_not_in_service_yet_is_left_out(status):
    reading = read(spine=status)
    assert ("s2" in reading.fabric.devices_by_name, reading.down) == (False, ())
    assert f"Left out, as NetBox has them as {status}: s2." in reading.warnings


@pytest.mark.parametrize("tag", [None, "fabric"])
@pytest.mark.parametrize(
    ("b_side", "down"),
    [
        ({"feed": "failed"}, "power:west/to-pdu-b"),
        ({"feed": "offline"}, "power:west/to-pdu-b"),
        ({"feed": "tripped"}, "power:west/to-pdu-b"),
        ({"pdu": "failed"}, "power:pdu-b"),
        ({"outlet": "faulty"}, "power:pdu-b/1"),
        ({"outlet": "disabled"}, "power:pdu-b/1"),
    ],
)
def test_a_dead_supply_is_down_and_no_backup(b_side, down, tag):
    reading = read(b_side=b_side, tag=tag)
    assert (reading.down, survives_side_a(reading)) == ((down,), False)
    assert not FailureIndex(reading.fabric).down(reading.down).devices


@pytest.mark.parametrize(
    "options",
    [
        {"cord": False},
        {"b_side": {"connected": False}},
        {"b_side": {"feed": "planned"}},
        {"b_side": {"pdu": "planned"}},
    ],
)
def test_a_planned_supply_is_left_out_and_no_backup(options):
    reading = read(**options)
    assert (reading.down, reading.fabric.devices_by_name["leaf"].needs["power"]) == ((), ("pdu-a",))
    assert any(warning.startswith("Left out") for warning in reading.warnings)


def test_a_patch_panel_has_a_status_too():
    assert read(panel="failed").down == ("panel:pp1",)
    assert "s2" not in read(panel="planned").fabric.devices_by_name
