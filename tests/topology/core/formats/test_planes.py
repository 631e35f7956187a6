from msgspec.structs import replace

from tests.topology.core.formats.captures import rail_lab, read_text, roles
from tests.topology.core.formats.samples import PLAN
from topology.core.formats.planes import merge_planes


def plane(first_guid):
    lab = rail_lab(rails=1, first_guid=first_guid)
    lab.cable(lab.chip("ufm1 mlx5_0"), lab["leaf1-1"])
    return lab.read()


def test_planes_share_hosts_but_not_switches_or_subnet_managers():
    fabric = merge_planes([plane(0xAA0000000000), plane(0xBB0000000000)]).fabric
    assert len(fabric.hosts) == 8
    assert [link.label for link in fabric.links[:2]] == [
        "gpu01:mlx5_0 ↔ leaf1-1:1",
        "gpu01:mlx5_0-plane2 ↔ leaf1-1-plane2:1",
    ]
    assert fabric.devices_by_name["spine1-plane2"].needs == {"plane": ("2",)}
    assert [service.name for service in fabric.services] == [
        "subnet-manager",
        "subnet-manager-plane2",
    ]


def test_the_same_capture_twice_does_not_double_its_capacity():
    merged = merge_planes([rail_lab().read(), rail_lab().read()])
    assert merged.fabric == rail_lab().read().fabric
    assert "More than one file has 24 cables" in merged.warnings[0]


def test_two_halves_of_a_plan_make_the_whole():
    header, *rows = PLAN.splitlines()
    halves = [read_text("\n".join([header, *half])) for half in (rows[:2], rows[2:])]
    merged = merge_planes(halves)
    assert [half.partial for half in halves] == [True, True]
    assert (roles(merged), merged.partial, merged.warnings) == (roles(read_text(PLAN)), False, ())


def test_a_device_keeps_its_other_names_from_every_file():
    def with_names(reading, **names):
        devices = tuple(
            replace(each, **names) if each.name == "gpu01" else each
            for each in reading.fabric.devices
        )
        return replace(reading, fabric=replace(reading.fabric, devices=devices))

    first = with_names(plane(0xAA0000000000), aliases=("dgx-a",), port_aliases={"ib0": "mlx5_0"})
    second = with_names(plane(0xBB0000000000), aliases=("dgx-a", "cn1"), former_names=("old1",))
    host = merge_planes([first, second]).fabric.devices_by_name["gpu01"]
    assert (host.aliases, host.former_names, host.port_aliases) == (
        ("dgx-a", "cn1"),
        ("old1",),
        {"ib0": "mlx5_0"},
    )
