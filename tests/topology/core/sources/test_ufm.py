import json

import pytest

from fabricops.common.errors import FabricOpsError, InputError
from lab.servers import http_server
from tests.topology.core.formats.captures import cables, rail_lab, roles
from tests.topology.core.sources.ufm_stand_in import SECRET, Ufm
from topology.core.drift import compare
from topology.core.names import Resolver
from topology.core.sources.kind import SourceFabric
from topology.core.sources.ports import link_states
from topology.core.sources.ufm import UFM


@pytest.fixture
def ufm(monkeypatch):
    monkeypatch.setenv("FABRICOPS_TOKEN_UFM", SECRET)
    stand_in = Ufm(rail_lab(units=1, hosts=3))
    with http_server(stand_in) as url:
        settings = {"url": url, "secret_variable": "FABRICOPS_TOKEN_UFM"}
        stand_in.read = lambda **more: UFM.read(UFM.parse(settings | more), SourceFabric("hall"))
        yield stand_in
        stand_in.released.set()


def troubles(design, seen):
    return {
        name: trouble.note
        for name, trouble in link_states(Resolver(design), seen.ports).troubles.items()
    }


@pytest.mark.parametrize(("user", "pages"), [("", True), ("reader", False)])
def test_it_gives_what_discovery_gives_with_firmware_and_changes_nothing(ufm, user, pages):
    lab, ufm.pages = ufm.lab, pages
    lab["spine2"].firmware = None
    chips = [lab.switch(f"MF0;big:MCS8500/{place}", system=77) for place in ("L01/U1", "S01/U1")]
    lab.cable(lab["leaf1-1"], chips[0], width=2, speed="NDR")
    lab.cable(*chips)
    seen, discovered = ufm.read(user=user), lab.read()
    assert (cables(seen.capture.fabric), roles(seen.capture)) == (
        cables(discovered.fabric),
        roles(discovered),
    )
    assert not compare(discovered.fabric, seen.capture.fabric).differences
    firmware = {device.name: device.needs.get("firmware") for device in seen.capture.fabric.devices}
    assert (firmware["spine1"], firmware["spine2"]) == (("31.10.1024",), None)
    assert len(link_states(Resolver(discovered.fabric), seen.ports).rated) == len(
        discovered.fabric.links
    )
    assert {method for method, _ in ufm.requests} == {"GET"}


def test_a_link_that_is_not_active_is_no_cable(ufm):
    design = ufm.lab.read().fabric
    ufm.states[ufm.lab["spine1"], 1] = "Init"
    seen = ufm.read()
    assert compare(design, seen.capture.fabric).failed == ("link:leaf1-1:4",)
    assert troubles(design, seen) == {"link:leaf1-1:4": "spine1:1 is down"}


@pytest.mark.parametrize("sides", [("Unhealthy", "Peer"), ("Peer", "Unhealthy"), ("Unhealthy",)])
def test_an_unhealthy_port_counts_at_either_end(ufm, sides):
    ends = [(ufm.lab["gpu02 mlx5_0"], 1), (ufm.lab["leaf1-1"], 2)]
    entry = {"Condition": ["FLAPPING"] if sides[0] == "Peer" else "FLAPPING"}
    for side, (chip, port) in zip(sides, ends, strict=False):
        entry |= {f"{side}GUID": f"{chip.port_guid(port):016x}", f"{side}PortNumber": port}
    ufm.unhealthy.append(entry)
    expected = {"link:gpu02:mlx5_0": "leaf1-1:2: UFM marks its link unhealthy (FLAPPING)"}
    assert troubles(ufm.lab.read().fabric, ufm.read()) == expected


@pytest.mark.parametrize("listing", ["systems", "ports", "links"])
@pytest.mark.parametrize("pages", [True, False])
def test_a_list_that_lacks_its_end_raises(ufm, listing, pages):
    def meddle(path, page, items):
        if path == listing:
            items.pop()

    ufm.meddle, ufm.pages = meddle, pages
    with pytest.raises(InputError, match="UFM lists"):
        ufm.read()


@pytest.mark.parametrize(
    ("second_page", "message"),
    [
        (lambda items: items.insert(0, items.pop()), "shifted"),
        (lambda items: items.remove(items[0]), "shifted"),
        (
            lambda items: (200, json.dumps({"total_resources": len(items), "data": []})),
            "gave 7 of its 10",
        ),
        (lambda items: (200, json.dumps({"data": items})[:-20]), "cut short"),
        (lambda items: (200, "<html>Log in</html>"), "not UFM's"),
        (lambda items: (503, "Busy"), "links answered 503"),
    ],
)
def test_a_page_that_shifts_or_fails_raises(ufm, second_page, message):
    ufm.meddle = lambda path, page, items: (
        second_page(items) if (path, page) == ("links", 2) else None
    )
    with pytest.raises(FabricOpsError, match=message):
        ufm.read()


def test_a_fabric_that_changes_during_the_read_is_read_once_more(ufm):
    changes = [1, 1, 1]

    def meddle(path, page, items):
        if path == "unhealthy_ports" and changes:
            ufm.version += changes.pop()

    ufm.meddle = meddle
    with pytest.raises(InputError, match="changed while it was read"):
        ufm.read()
    assert len(ufm.read().capture.fabric.links) == 10


def test_a_ufm_that_hangs_is_given_up(ufm):
    ufm.meddle = lambda path, page, items: ufm.released.wait() and None
    with pytest.raises(FabricOpsError, match=r"No full answer|deadline"):
        ufm.read(deadline_s=1)


def test_a_wrong_login_is_named_and_an_address_holds_none(ufm):
    with pytest.raises(FabricOpsError, match="401: the login was refused"):
        ufm.read(user="nobody")
    with pytest.raises(InputError, match="no login in it"):
        ufm.read(url="http://reader:word@127.0.0.1")


@pytest.mark.parametrize(
    ("engine", "routing"),
    [("ar_updn", "adaptive"), ("minhop", "static"), ("chain", "not-stated"), ("", "not-stated")],
)
def test_the_active_engine_gives_the_routing(ufm, engine, routing):
    ufm.engine = engine
    assert ufm.read().capture.fabric.routing == routing
