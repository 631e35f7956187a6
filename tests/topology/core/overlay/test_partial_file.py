import pytest

from fabricops.common.errors import InputError
from tests.topology.core.formats.captures import rail_lab, read_text
from tests.topology.core.formats.samples import FABRIC, SLURM
from topology.core.overlay import apply_overlay, editor

LAB = rail_lab().read().fabric


def overlaid(text, fabric=LAB, **options):
    return apply_overlay(fabric, text.encode(), "more.yaml", **options)


@pytest.mark.parametrize(
    ("selector", "names"),
    [
        ("name: GPU01", ["gpu01"]),
        ('name: "gpu[01-02],spine2"', ["gpu01", "gpu02", "spine2"]),
        ('name: "leaf?-2"', ["leaf1-2", "leaf2-2"]),
        ("name: [spine1, gpu08]", ["gpu08", "spine1"]),
        ("guid: 0xAA00000000100010", ["spine2"]),
        ("name: S-aa00000000100000", ["spine1"]),
    ],
)
def test_devices_are_named_in_many_ways(selector, names):
    fabric = overlaid(f"devices:\n  - {{{selector}, owner: ops}}").fabric
    assert [device.name for device in fabric.devices if device.owner] == names


def test_needs_are_added_replaced_and_removed_by_kind():
    text = "devices: [{name: leaf1, needs: {rack: r9, firmware: 3.20, power: null}}]"
    assert overlaid(text, read_text(FABRIC).fabric).fabric.devices[2].needs == {
        "firmware": ("3.20",),
        "rack": ("r9",),
    }


def test_roles_services_domains_and_settings():
    fabric = overlaid(
        "routing: adaptive\ndetours: yes\n"
        'devices: [{name: "gpu0[7-8]", role: storage}]\n'
        "domains: [{kind: power, name: p1, needs: {ups: u1}}]\n"
        'services: [{name: subnet-manager, instances: [{device: "spine*", priority: 3}]}]'
    ).fabric
    assert (fabric.routing, fabric.detours, len(fabric.hosts)) == ("adaptive", True, 6)
    assert fabric.domains[0].needs == {"ups": ("u1",)}
    assert [instance.device for instance in fabric.services[0].instances] == ["spine1", "spine2"]


def test_capacities_can_be_stated_from_either_end():
    text = 'links: [{a: "gpu*", gbps: 400}, {a: top, b: "s*", gbps: 1600}]'
    assert [link.gbps for link in overlaid(text, read_text(SLURM).fabric).fabric.links] == [
        400
    ] * 6 + [1600] * 2


def test_ports_can_be_a_range():
    fabric = overlaid('links: [{a: leaf1-1, a_port: "[5-6]", needs: {panel: pp1}}]').fabric
    assert [link.b for link in fabric.links if link.needs] == ["spine1", "spine2"]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ('devices: [{name: "gpu[08-09]", gpus: 8}]', "gpu09"),
        ("links: [{a: spine1, a_port: 77, gbps: 1}]", "spine1:77"),
        ("services: [{name: dns, instances: [ns1]}]", "ns1"),
    ],
)
def test_a_name_that_matches_nothing_is_an_error_unless_carried_over(text, name):
    with pytest.raises(InputError, match=f"^more.yaml: .*'{name}.* matches no"):
        overlaid(text)
    assert name in overlaid(text, lenient=True).warnings[0]


def test_a_domain_that_nothing_needs_is_pointed_out():
    assert (
        "power:typo"
        in overlaid("domains: [{kind: power, name: typo, needs: {ups: u1}}]").warnings[0]
    )


def test_matching_is_limited(monkeypatch):
    monkeypatch.setattr(editor, "MAX_STEPS", 5000)
    with pytest.raises(InputError, match="too much matching"):
        overlaid("devices:\n" + '  - {name: "*", gpus: 1}\n' * 10)


def test_aliases_add_up_and_name_the_device_in_later_overlays():
    fabric = overlaid("devices: [{name: spine1, aliases: [top]}]").fabric
    fabric = overlaid("devices: [{name: TOP.site.example, aliases: core-a}]", fabric).fabric
    assert fabric.devices_by_name["spine1"].aliases == ("top", "core-a")
    with pytest.raises(InputError, match="an alias is for one device"):
        overlaid('devices: [{name: "spine*", aliases: [top]}]')


def test_an_overlay_follows_devices_that_have_swapped_names():
    swapped = {"spine1": "spine2", "spine2": "spine1"}
    fabric = overlaid("devices: [{name: spine1, owner: ops}]", former_names=swapped).fabric
    assert [device.name for device in fabric.devices if device.owner] == ["spine2"]
