"""The InfiniBand presets, with the real tools on ibsim and OpenSM."""

import msgspec
import pytest

from drills.runbooks.core.steps import Act
from drills.runbooks.core.targets import order_for
from drills.runbooks.drivers.command import CommandDriver
from fabricops.common import processes
from fabricops.common.calls import DriverError
from lab.infiniband.drills import connector
from lab.infiniband.subnet import HOSTS, MANAGERS, subnet
from lab.processes import output_of, wait_for
from tests.drills.runbooks.drivers.rigs import applied, configured, order, recorded, started
from topology.core.failures import FailureIndex
from topology.core.formats import read_bytes


class Lab:
    """Commands run on gpu1, under leaf1. Leaf L has spine S on its port S, and is on that spine's port L."""

    def __init__(self, built):
        self.built = built
        self.failures = FailureIndex(
            read_bytes(built.tool("ibnetdiscover").encode(), "live.txt").fabric
        )

    def order(self, operation, *names):
        step = Act(title="", id="", connector="", operation=operation, targets=names)
        return order_for(step, self.failures)

    def cable(self, device, port):
        fabric = self.failures.fabric
        return fabric.links[fabric.ports_of(device)[str(port)]].failure_name

    def driver(self, preset="ibportstate", **settings):
        return configured(
            CommandDriver,
            **CommandDriver.presets[preset],
            prefix=self.built.on(HOSTS[0]),
            **settings,
        )

    def unplug(self, *ends):
        left = self.built.active_links()
        for device, port in ends:
            self.built.console.write_text(f'Unlink "{device}"[{port}]\n')
        wait_for(lambda: self.built.active_links() <= left - len(ends))

    def manager(self, verb, host):
        output_of(*self.built.manager_command(verb, host))


@pytest.fixture
def lab(tmp_path):
    with started(subnet(tmp_path)) as built:
        yield Lab(built)


@pytest.fixture
def writes(monkeypatch):
    """What ibportstate is given."""
    sent, run = [], processes.run

    def record(words, *rest):
        if "ibportstate" in words:
            sent.append(" ".join(words[words.index("ibportstate") + 1 :]))
        return run(words, *rest)

    monkeypatch.setattr(processes, "run", record)
    return sent


def test_a_leafs_last_uplink_is_disabled_at_the_end_that_stays_connected(lab, writes):
    """For leaf3 that is the spine's end; for the leaf of the host that sends the commands it is its own."""
    lab.unplug(("leaf3", 1), ("leaf3", 3), ("leaf3", 4))
    applied(lab.driver(), lab.order("isolate", lab.cable("leaf3", 2)))
    lab.unplug(("leaf1", 1), ("leaf1", 2), ("leaf1", 3))
    applied(lab.driver(), lab.order("isolate", lab.cable("leaf1", 4)))
    assert writes == ["-D 0,1,2 3 disable", "-D 0,1 4 disable"]


def test_the_cable_that_the_commands_leave_by_is_refused(lab, writes):
    with pytest.raises(DriverError, match="could not be reached to undo"):
        applied(lab.driver(), lab.order("isolate", lab.cable("leaf1", 5)))
    assert not writes


def test_an_undo_needs_no_subnet_manager_and_leaves_healthy_ports_alone(lab, writes):
    driver = lab.driver("ibportstate-spines", adapter="ibsim0", adapter_port=1)
    sent = applied(driver, lab.order("isolate", "device:spine1"))
    assert driver.probe(sent).state == "applied"
    for host in MANAGERS:
        lab.manager("stop", host)
    lab.built.tool("ibportstate", "-D", "0,1", "1", "on")
    writes.clear()
    driver.undo(sent)
    assert sorted(writes) == [f"-C ibsim0 -P 1 -D 0,1,2,{leaf} 1 on" for leaf in (2, 3, 4)]
    assert driver.probe(sent).state == "absent"


def test_a_route_that_is_broken_or_leads_to_another_switch_is_not_used(lab, writes):
    sent = applied(lab.driver(), lab.order("isolate", lab.cable("leaf3", 5)))
    [end] = sent.before["ends"].values()
    end["route"] = ["0", "1", "1", "4"]
    assert lab.driver().probe(sent).state == "applied"
    end["route"] = ["0", "1", "1", "3"]
    lab.unplug(("leaf1", 1))
    lab.driver().undo(sent)
    assert writes == ["-D 0,1,1,3 5 disable", "-D 0,1,2,3 5 on"]


def test_the_only_live_manager_is_not_stopped(lab):
    driver, stop = (
        configured(CommandDriver, **connector(lab.built)),
        lab.order("stop-subnet-manager", "device:sm1"),
    )
    assert driver.read(order("sm-standbys")) == (True, "1")
    with pytest.raises(DriverError, match="No other subnet manager stands by"):
        driver.snapshot(lab.order("stop-subnet-manager", "device:sm2"))
    lab.manager("stop", "sm2")
    assert driver.read(order("sm-masters")).ok
    assert driver.read(order("sm-standbys")) == (False, "0")
    with pytest.raises(DriverError, match="No other subnet manager stands by"):
        driver.snapshot(stop)


def test_after_a_failover_the_master_must_be_another(lab):
    driver, stop = (
        configured(CommandDriver, **connector(lab.built)),
        lab.order("stop-subnet-manager", "device:sm1"),
    )
    masters = order("sm-masters")
    masters = msgspec.structs.replace(masters, before=driver.read_before(masters, stop.operation))
    assert driver.read(masters).output.startswith("The master is still")
    driver.apply(recorded(driver, stop))
    wait_for(lambda: driver.read(masters) == (True, "1"), 60)


def test_tables_that_are_worse_than_before_fail_the_routing_check(lab):
    driver, routes = (
        lab.driver(deadline_s=120, timeout_s=60),
        lab.order("routes", lab.cable("leaf3", 2)),
    )
    before = driver.read_before(routes, "")
    assert driver.read(msgspec.structs.replace(routes, before=before)).ok
    better = {"alltoall_gbps": 2 * before["alltoall_gbps"]}
    worse = driver.read(msgspec.structs.replace(routes, before=better))
    assert (worse.ok, worse.output.startswith("Worse balanced")) == (False, True)
