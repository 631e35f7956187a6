"""The reading `routes` on InfiniBand."""

import msgspec
import pytest

from drills.runbooks.core.driver import Operation, Port, Target
from drills.runbooks.core.steps import Undo
from drills.runbooks.drivers.command import CommandDriver
from drills.runbooks.drivers.command.runner import Runner
from tests.drills.compiling import compiled
from tests.drills.runbooks.drivers.rigs import cable, configured, order
from tests.topology.core.capacity.test_tables import Routed


def test_tables_that_lost_their_balance_or_a_route_fail(monkeypatch):
    routed = Routed()

    def listing(runner, words, values, deadline):
        return routed.lab.ibnetdiscover() if words == ["ibnetdiscover"] else routed.dump()

    monkeypatch.setattr(Runner, "listing", listing)
    driver, unread = (
        configured(CommandDriver, **CommandDriver.presets["ibportstate"]),
        order("routes", cable()),
    )
    routes = msgspec.structs.replace(unread, before=driver.read_before(unread, ""))
    assert (driver.read(routes).ok, driver.read(unread).ok) == (True, False)
    for host in routed.hosts[2:]:
        routed.ports[routed.leaves[0]][host] = 3
    assert driver.read(routes).output.startswith("Worse balanced")
    del routed.ports[routed.spines[0]][routed.hosts[0]]
    assert "holes" in driver.read(routes).output


@pytest.mark.parametrize("name", ["maintenance", "take-out", "lose-link"])
@pytest.mark.parametrize(("preset", "readings"), [("ibportstate", 1), ("sonic", 0)])
def test_every_runbook_reads_a_connectors_tables_once_after_the_undo(name, preset, readings):
    driver = configured(CommandDriver, **CommandDriver.presets[preset])
    steps = compiled(
        name, "switches", lambda on, name: Operation() if on == "manual" else driver.operation(name)
    )
    back = steps[next(index for index, step in enumerate(steps) if isinstance(step, Undo)) :]
    assert sum(getattr(step, "operation", "") == "routes" for step in back) == readings


def test_the_preset_isolates_each_cable_of_an_optic():
    driver = configured(CommandDriver, **CommandDriver.presets["ibportstate"])
    ports = tuple(Port("leaf1", port, "spine1", port, "0x1", "0x2") for port in ("1", "2"))
    lines = driver.describe(order("isolate", Target("optic:osfp-1", "optic", (), ports)))
    assert all(any(f"ROUTE {port} disable" in line for line in lines) for port in ("1", "2"))
