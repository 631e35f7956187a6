from msgspec.structs import replace

from tests.topology.core.capacity.samples import failing, wired
from topology.core.capacity.engine import Engine
from topology.core.fabric import Device, Instance, Service
from topology.core.management import service_risks, surviving_instances
from topology.core.safety import assess
from topology.core.subnets import unplaced_managers


def two_planes(managers, **services):
    """Each host has a port on both planes. `managers` gives the planes that each management host is cabled to."""
    cables, needs = [], {}
    for plane in "12":
        cables += [(f"h{host}", f"l{plane}{host % 2}", 100) for host in range(4)]
        cables += [(f"l{plane}{leaf}", f"s{plane}{spine}", 400) for leaf in "01" for spine in "01"]
        cables += [
            (host, f"s{plane}0", 100) for host, planes in managers.items() if plane in planes
        ]
        needs |= {f"{tier}{plane}{each}": {"plane": (plane,)} for tier in "ls" for each in "01"}
    listed = services or {"": managers}
    return wired(
        cables,
        needs,
        services=tuple(
            Service(f"subnet-manager-{plane}".removesuffix("-"), tuple(map(Instance, hosts)))
            for plane, hosts in listed.items()
        ),
    )


def left(fabric, *names):
    found = surviving_instances(Engine(fabric), failing(*names))
    return {service: [each.device for each in instances] for service, instances in found.items()}


def test_the_manager_of_one_plane_does_not_stand_in_for_that_of_another():
    fabric = two_planes({"m1": "1", "m2": "2"})
    assert unplaced_managers(fabric) is None
    assert left(fabric, "device:m2") == {
        "subnet-manager of plane 1": ["m1"],
        "subnet-manager of plane 2": [],
    }
    assessment = assess(Engine(fabric), ["device:s20"], floor=0.1)
    assert assessment.answer == "no-go"
    assert "subnet-manager of plane 2" in assessment.reason
    assert assess(Engine(fabric), ["device:s21"], floor=0.1).answer == "go"


def test_a_host_on_both_planes_must_reach_each_by_its_own_cable():
    fabric = two_planes({"m1": "12"})
    assert left(fabric, "device:s20")["subnet-manager of plane 2"] == []
    assert ["device:s20" in risk.leave_none for risk in service_risks(Engine(fabric))] == [
        False,
        True,
    ]


def test_a_plane_whose_capture_named_its_managers_has_only_those():
    fabric = two_planes({"m1": "12", "m2": "12"}, **{"": ["m1"], "plane2": ["m2"]})
    assert left(fabric) == {
        "subnet-manager of plane 1": ["m1"],
        "subnet-manager of plane 2": ["m2"],
    }


def test_a_plane_with_no_known_manager_is_named():
    assert "of plane 2 run" in unplaced_managers(two_planes({"m1": "1"}))


def test_a_manager_with_no_cable_is_named():
    fabric = two_planes({"m1": "12"}, **{"": ["m1", "m9"]})
    fabric = replace(fabric, devices=(*fabric.devices, Device("m9", "management")))
    assert "listed on m9" in unplaced_managers(fabric)
