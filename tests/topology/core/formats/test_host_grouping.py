import pytest

from tests.topology.core.formats.captures import FACTORY_NAME, Lab, rail_lab


def machines(lab):
    """Each host as the set of its switch ports."""
    fabric = lab.read().fabric
    hosts = [device.name for device in fabric.devices if not device.is_switch]
    return {
        frozenset((link.b, link.b_port) for link in fabric.links if link.a == host)
        for host in hosts
    }


def one_switch(*descriptions):
    lab = Lab()
    switch = lab.switch("sw")
    for description in descriptions:
        lab.cable(lab.chip(description), switch)
    return lab


@pytest.mark.parametrize(
    "names",
    [
        (FACTORY_NAME, FACTORY_NAME),
        ("localhost HCA-1", "localhost HCA-2"),
        ("ubuntu mlx5_0", "ubuntu mlx5_1"),
        ("localhost.localdomain HCA-1", "localhost.localdomain HCA-2"),
        ("clone mlx5_0", "clone mlx5_0"),
        ("", ""),
    ],
)
def test_default_and_cloned_names_do_not_merge_machines(names):
    assert len(machines(one_switch(*names))) == 2


def test_adapters_of_one_system_are_one_machine():
    lab = one_switch("n1 mlx5_0", FACTORY_NAME, FACTORY_NAME, FACTORY_NAME)
    lab.chips[2].system, lab.chips[4].system = lab.chips[1].system, lab.chips[3].system
    assert machines(lab) == {
        frozenset({("sw", "1"), ("sw", "2")}),
        frozenset({("sw", "3"), ("sw", "4")}),
    }


def test_on_rails_a_nameless_adapter_is_placed_by_its_port_number():
    lab = rail_lab(rails=4, hosts=8)
    expected = machines(lab)
    for chip in lab.chips:
        if chip.description.startswith(("gpu02", "gpu03", "gpu12", "gpu05 mlx5_2")):
            chip.description = FACTORY_NAME
    assert machines(lab) == expected


def test_a_swap_with_a_named_host_does_not_join_the_two():
    lab = rail_lab(units=1, rails=4, hosts=8)
    leaf, named, nameless = lab["leaf1-1"], lab["gpu01 mlx5_0"], lab["gpu02 mlx5_0"]
    lab.cable(named, leaf, a_port=1, b_port=2)
    lab.cable(nameless, leaf, a_port=1, b_port=1)
    expected = machines(lab)
    for rail in range(4):
        lab[f"gpu02 mlx5_{rail}"].description = FACTORY_NAME
    assert machines(lab) == expected


def test_a_run_of_ports_on_one_leaf_is_one_machine():
    named = [f"n{host} mlx5_{adapter}" for host in range(3) for adapter in range(4)]
    assert [len(ports) for ports in machines(one_switch(*named, *[FACTORY_NAME] * 8))] == [4] * 5


def test_without_a_pattern_nameless_adapters_stay_apart():
    assert len(machines(one_switch("n1 mlx5_0", "n1 mlx5_1", FACTORY_NAME, FACTORY_NAME))) == 3
