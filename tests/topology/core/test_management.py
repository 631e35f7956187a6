import pytest
from msgspec.structs import replace

from tests.topology.core.planner.fabrics import clos, designed, failing
from topology.core.capacity.engine import Engine
from topology.core.fabric import Device, Instance, Link, Service
from topology.core.management import service_risks, surviving_instances


def with_managers(engine, *switches):
    """One manager on each switch; None stands for one on another network."""
    devices = tuple(
        Device(f"sm{n}", "management", {"rack": ("mgmt",)}) for n in range(len(switches))
    )
    links = tuple(
        Link(switch, f"m{n}", f"sm{n}", "1", 100) for n, switch in enumerate(switches) if switch
    )
    service = Service(
        "subnet-manager", tuple(Instance(f"sm{n}", priority=n) for n in range(len(switches)))
    )
    fabric = engine.fabric
    return Engine(
        replace(
            fabric,
            devices=fabric.devices + devices,
            links=fabric.links + links,
            services=(service,),
        )
    )


def left(engine, *names):
    return [
        instance.device
        for instance in surviving_instances(engine, failing(*names))["subnet-manager"]
    ]


def test_instances_come_highest_priority_first_and_fall_with_their_switch():
    engine = with_managers(clos(), "leaf1", "leaf2", None)
    assert left(engine) == ["sm2", "sm1", "sm0"]
    assert left(engine, "device:leaf1") == ["sm2", "sm1"]
    assert left(engine, "rack:mgmt") == []


def test_hosts_do_not_forward_for_a_manager():
    engine = with_managers(
        designed("rail-optimised", 12, radix=8, gpus_per_node=2), "su1-leaf1", "su2-leaf1"
    )
    uplinks = [
        link.failure_name
        for link in engine.fabric.links
        if link.a == "su1-leaf1" and "spine" in link.b
    ]
    assert not engine.affected_hosts(failing(*uplinks)).lost
    assert left(engine, *uplinks) == ["sm1"]


def test_a_manager_counts_if_it_is_with_the_survivors_however_few():
    engine = with_managers(clos(), "leaf1", "leaf2")
    assert left(engine, *(f"device:spine{n}" for n in (1, 2, 3, 4))) == ["sm0"]


@pytest.mark.parametrize(
    "engine",
    [
        with_managers(clos(spines=1), "leaf1", "leaf2"),
        with_managers(clos(leaves=2, spines=2, rates={(1, 1): 0}), "leaf2", "leaf2"),
        with_managers(clos(), "leaf1", "spine1", "leaf1"),
    ],
)
def test_risks_are_those_of_trying_every_failure(engine):
    (risk,) = service_risks(engine)
    names = [*engine.failures.names(), *(f"device:{name}" for name in risk.instances)]
    assert set(risk.leave_none) == {name for name in names if not left(engine, name)}
    assert set(risk.leave_one) == {name for name in names if len(left(engine, name)) == 1}
