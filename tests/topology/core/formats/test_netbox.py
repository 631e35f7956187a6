import pytest

from tests.topology.core.formats.captures import roles
from tests.topology.core.formats.netbox_stand_in import Site, serving
from topology.core.failures import FailureIndex
from topology.core.formats.netbox import NetBoxError, read_netbox


@pytest.fixture(scope="module")
def url():
    site = Site()
    one, two = (
        site.device("n1", "GPU server", tenant={"id": 1, "name": "research"}),
        site.device("n2", "Server"),
    )
    edge = site.device("edge", "Leaf switch", custom_fields={"firmware": "3.10"})
    top = site.device("top", "Spine", rack="r2")
    site.link(one, "ib0", edge, "1", speed=200_000_000)
    site.link(two, "ib0", edge, "2", type={"value": "infiniband-ndr"})
    site.link(edge, "33", top, "1", panels=("pp1", "pp2"))
    site.link(edge, "34", top, "2", type={"value": "infiniband-ndr-2x"})
    site.link(edge, "35", top, "3", connected_endpoints_reachable=False)
    site.link(edge, "36", top, "4")["connected_endpoints"] *= 2
    site.link(edge, "mgmt", top, "mgmt", mgmt_only=True)
    first, second, untraced = (
        site.outlet("pdu-a", "main"),
        site.outlet("pdu-b", "main"),
        site.outlet("pdu-c"),
    )
    for device, outlet in ((edge, first), (edge, second), (top, first), (top, untraced)):
        site.plug(device, outlet)
    with serving(site) as address:
        yield address


@pytest.fixture(scope="module")
def reading(url):
    return read_netbox(url, "nbt_key.secret")


def test_devices_come_with_roles_racks_firmware_and_owners(reading):
    devices = reading.fabric.devices_by_name
    assert roles(reading) == {"n1": "compute", "n2": "compute", "edge": "leaf", "top": "spine"}
    assert devices["edge"].needs == {
        "rack": ("r1",),
        "power": ("pdu-a", "pdu-b"),
        "firmware": ("3.10",),
    }
    assert devices["n1"].owner == "research"


def test_a_rate_comes_from_the_speed_or_from_a_type_that_is_not_ambiguous(reading):
    assert [link.gbps for link in reading.fabric.links] == [200, None, 400, 200]


def test_planned_and_ambiguous_paths_are_reported(reading):
    assert "planned or incomplete: edge:35, top:3" in reading.warnings[0]
    assert "more than one far end: edge:36, top:4" in reading.warnings[1]


def test_each_panel_on_a_path_is_a_failure_domain(reading):
    assert [
        FailureIndex(reading.fabric).down([f"panel:{name}"]).links for name in ("pp1", "pp2")
    ] == [{2}, {2}]


def test_power_is_traced_to_the_panel_and_a_gap_is_not_redundancy(reading):
    index = FailureIndex(reading.fabric)
    assert index.down(["power:pdu-a"]).devices == {"top"}
    assert index.down(["power-panel:main"]).devices == {"edge", "top"}


def test_both_kinds_of_token_and_an_address_that_ends_in_api(url, reading):
    assert read_netbox(f"{url}/api/", "old-style").fabric == reading.fabric


@pytest.mark.parametrize(
    ("path", "token", "cause"),
    [
        ("", "nbt_wrong.secret", "token was refused"),
        ("", "nbt_a\nsecret", "characters that no token has"),
        ("/moved", "nbt_key.secret", "it redirects"),
        ("/login", "nbt_key.secret", "not what NetBox's API gives"),
        ("/?q=1", "nbt_key.secret", "address must be like"),
    ],
)
def test_refusals_name_the_cause_but_not_the_token(url, path, token, cause):
    with pytest.raises(NetBoxError, match=cause) as refusal:
        read_netbox(url + path, token)
    assert "secret" not in str(refusal.value)


def test_the_whole_import_has_a_deadline(url):
    with pytest.raises(NetBoxError, match="took over"):
        read_netbox(url, "old-style", deadline_s=-1)
