"""The ready commands, against the real programs."""

import re
import shutil
import sys
import tempfile
import uuid
from contextlib import ExitStack
from pathlib import Path

import pytest

from drills.runbooks.core.driver import Port, Target
from drills.runbooks.core.steps import Act
from drills.runbooks.core.targets import order_for
from drills.runbooks.drivers.command import CommandDriver
from drills.runbooks.drivers.command.presets import LINUX_PORTS_DOWN, frr_operations
from fabricops.common.calls import Deadline
from lab.processes import output_of, process, wait_for
from tests.drills.runbooks.drivers.rigs import applied, cable, configured, order, switch
from tests.lab.test_ibsim_capture import Simulator
from tests.programs import require, require_root
from tests.topology.core.formats.captures import rail_lab
from topology.core.failures import FailureIndex


@pytest.fixture
def namespace():
    """Its ports `a` and `a1` are cabled to each other."""
    require_root()
    require("ip")
    name = f"drivers-{uuid.uuid4().hex[:8]}"
    output_of("ip", "netns", "add", name)
    try:
        output_of(
            "ip", "-n", name, "link", "add", "name", "a", "type", "veth", "peer", "name", "a1"
        )
        for port in ("lo", "a", "a1"):
            output_of("ip", "-n", name, "link", "set", "dev", port, "up")
        yield name
    finally:
        output_of("ip", "netns", "delete", name)


@pytest.fixture
def linux(namespace):
    ports_down = LINUX_PORTS_DOWN | {"devices": [namespace]}
    return configured(
        CommandDriver, **CommandDriver.presets["linux-namespaces"], ports_down=ports_down
    )


def test_a_linux_link_goes_down_and_comes_back(namespace, linux, monkeypatch):
    monkeypatch.setattr(Deadline, "wait", lambda *_: None)
    target = Target("link:a", "link", (), (Port(namespace, "a", namespace, "a1"),))
    sent = applied(linux, order("isolate", target))
    assert linux.probe(sent).state == "applied"
    assert linux.ports_down() == {(namespace, "a"), (namespace, "a1")}
    assert linux.read(order("link-state", target)) == (False, "operstate:down")
    linux.undo(sent)
    assert (linux.probe(sent).state, linux.ports_down()) == ("absent", set())
    wait_for(lambda: linux.read(order("link-state", target)).ok, 10)
    assert linux.read(order("link-state", target)).output == "operstate:up\nspeed:10000"
    errors = linux.read(order("port-errors", target))
    assert (errors.ok, errors.output.count('"errors":0')) == (True, 4)


def test_a_link_is_not_back_until_the_addresses_and_routes_that_it_lost_are(namespace, linux):
    settings = [
        "address add 2001:db8::1/64 dev a nodad",
        "route add 198.51.100.0/24 via 192.0.2.2 dev a",
        "route add 2001:db8:1::/64 via 2001:db8::2 dev a proto static",
    ]
    for words in [
        "address add 192.0.2.1/24 dev a",
        "route add 203.0.113.0/24 via 192.0.2.2 proto bgp",
        *settings,
    ]:
        output_of("ip", "-n", namespace, *words.split())
    sent = applied(linux, order("isolate", cable(namespace, "a")))
    linux.undo(sent)
    seen = linux.probe(sent)
    assert [
        text in seen.detail for text in ("2001:db8::1/64", "198.51.100.0/24 via", "2001:db8:1::/64")
    ] == [True] * 3
    for words in settings:
        assert linux.probe(sent).state == "waiting"
        output_of("ip", "-n", namespace, *words.split())
    assert linux.probe(sent).state == "absent"


def test_a_blackhole_keeps_the_link_up_and_is_told_from_that_of_a_like_named_port(namespace, linux):
    require("nft")
    longer, shorter = (
        applied(linux, order("blackhole", cable(namespace, port))) for port in ("a1", "a")
    )
    assert linux.ports_down() == set()
    linux.undo(shorter)
    assert (linux.probe(longer).state, linux.probe(shorter).state) == ("applied", "absent")


def test_routes_are_the_kernels_next_hops(namespace, linux):
    routes = order("routes", switch(namespace))
    assert not linux.read(routes).ok
    hops = [
        word
        for port in ("a", "a1")
        for word in ("nexthop", "via", "192.0.2.1", "dev", port, "onlink")
    ]
    output_of("ip", "-n", namespace, "route", "add", "198.51.100.0/24", "proto", "bgp", *hops)
    assert linux.read(routes) == (
        True,
        "198.51.100.0/24\nvia 192.0.2.1 dev a\nvia 192.0.2.1 dev a1",
    )


def test_frr_is_isolated_and_a_dead_bgpd_is_not_read_as_restored(namespace, monkeypatch):
    def send_traffic(*_):
        script = "import socket; s = socket.socket(17, 3); [s.sendto(bytes(64), ('a1', 0)) for _ in range(1000)]"
        output_of("ip", "netns", "exec", namespace, sys.executable, "-c", script)

    spine = switch(namespace, ports=["a"])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command = ["ip", "netns", "exec", namespace, require("bgpd"), "--no_zebra", "--vty_port=0"]
        (folder / "bgpd.conf").write_text("router bgp 65000\n")
        (folder / "vtysh.conf").touch()
        shutil.chown(folder, "frr", "frr")
        files = [
            f"--config_file={folder}/bgpd.conf",
            f"--pid_file={folder}/pid",
            f"--vty_socket={folder}",
        ]
        vtysh = ["vtysh", "--vty_socket", name, "--config_dir", name]
        driver = configured(CommandDriver, operations=frr_operations(vtysh), prefix=command[:4])
        with process([*command, *files], folder / "log"):
            wait_for(lambda: driver.probe(order("isolate", spine)).state == "absent", 20)
            assert driver.read(order("version", switch())).output.startswith("FRRouting ")
            sent = applied(driver, order("isolate", spine))
            monkeypatch.setattr(Deadline, "wait", send_traffic)
            state, detail = driver.probe(sent)[:2]
            assert state == "partial"
            # The kernel may add a few packets of its own to the thousand.
            assert re.fullmatch(
                rf"Traffic has not left: {namespace}:a \(3[34]\d packets a second\)\.", detail
            )
            monkeypatch.setattr(Deadline, "wait", lambda *_: None)
            assert driver.probe(sent).state == "applied"
            driver.undo(sent)
            assert driver.probe(sent).state == "absent"
        assert driver.probe(sent).state == "waiting"


@pytest.fixture
def infiniband(tmp_path):
    """The driver, a host's cable, and a function that sets a counter at the switch's end of it."""
    lab = rail_lab(first_guid=0x0002C90300100000)
    with ExitStack() as stack:
        simulator = Simulator(lab, tmp_path, stack)
        variables = {
            name: simulator.environment[name]
            for name in ("IBSIM_SOCKNAME", "LD_PRELOAD", "SIM_HOST")
        }
        prefix = [
            "env",
            f"--chdir={tmp_path}",
            *(f"{name}={value}" for name, value in variables.items()),
        ]
        step = Act(title="", id="", connector="", operation="", targets=("link:leaf2-1:1",))
        [target] = order_for(
            step, FailureIndex(simulator.capture(["ibnetdiscover"]).fabric)
        ).targets

        def set_counter(name, value):
            simulator.type(
                f'PerformanceSet "{lab["leaf2-1"].label}"[1] PortCounters.{name}={value}'
            )
            wait_for(
                lambda: (
                    f".{value}\n".encode()
                    in simulator.output(["perfquery", "-G", target.ports[0].guid, "1"])
                )
            )

        yield (
            configured(CommandDriver, **CommandDriver.presets["ibportstate"], prefix=prefix),
            target,
            set_counter,
        )


def test_the_infiniband_commands_fit_the_real_tools(infiniband):
    driver, target, _ = infiniband
    assert driver.read(order("sm-masters")) == (True, "1")
    assert driver.read(order("link-state", target)).ok
    assert driver.probe(applied(driver, order("isolate", target))).state == "applied"
    assert not driver.read(order("link-state", target)).ok


def test_an_old_error_passes_and_a_counter_that_rises_or_is_stuck_at_its_maximum_does_not(
    infiniband, monkeypatch
):
    driver, target, set_counter = infiniband
    errors = order("port-errors", target)
    monkeypatch.setattr(Deadline, "wait", lambda *_: set_counter("SymbolErrorCounter", 15))
    assert [driver.read(errors).ok for _ in range(2)] == [False, True]
    for name, most in (
        ("LinkDownedCounter", 255),
        ("LocalLinkIntegrityErrors", 15),
        ("PortRcvErrors", 65535),
    ):
        set_counter(name, most)
        wait_for(lambda: not driver.read(errors).ok, 10)
        set_counter(name, most - 1)
        assert driver.read(errors).ok
