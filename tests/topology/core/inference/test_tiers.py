from tests.topology.core.formats.captures import Lab, rail_lab, roles


def wired(cables, hosts):
    """Switches with one-letter names, which hint at nothing."""
    lab = Lab()
    switches = {name: lab.switch(name) for name in sorted(set(cables) - {" "})}
    for one, other in cables.split():
        lab.cable(switches[one], switches[other])
    for name, count in hosts.items():
        for number in range(count):
            lab.cable(lab.chip(f"n{name}{number} ib0"), switches[name])
    return lab.read()


def tiers(reading):
    return {
        role: "".join(name for name, own in roles(reading).items() if own == role)
        for role in ("leaf", "spine", "core")
    }


def test_a_leaf_whose_hosts_are_off_is_still_a_leaf():
    assert tiers(wired("ax ay bx by cx cy", {"a": 2, "b": 2})) == {
        "leaf": "abc",
        "spine": "xy",
        "core": "",
    }


def test_a_spine_with_a_host_is_still_a_spine():
    assert tiers(wired("ax ay bx by", {"a": 4, "b": 4, "x": 1})) == {
        "leaf": "ab",
        "spine": "xy",
        "core": "",
    }


def test_cores_join_pods_even_one_whose_hosts_are_off():
    reading = wired("ap bp cq dq er fr pz qz rz", dict.fromkeys("abcd", 2))
    assert tiers(reading) == {"leaf": "abcdef", "spine": "pqr", "core": "z"}
    assert [reading.fabric.devices_by_name[name].pod for name in ("a", "p", "nb0", "c")] == [
        "pod01"
    ] * 3 + ["pod02"]
    assert reading.fabric.detours is None


def test_a_ring_of_equals_is_all_leaves():
    reading = wired("ab bc cd da", dict.fromkeys("abcd", 2))
    assert (tiers(reading)["leaf"], reading.fabric.allows_detours) == ("abcd", True)


def test_detours_are_turned_on_when_up_and_down_cannot_work():
    reading = wired("ax bx by cy", dict.fromkeys("abc", 2))
    assert reading.fabric.detours
    assert "'detours' was turned on" in reading.warnings[0]


def test_a_director_has_line_and_spine_chips_in_one_chassis():
    lab = Lab()
    inner = lab.switch("MF0;big:MCS8500/S01/U1", system=7)
    for card, unit in ((1, 1), (1, 2), (2, 1)):
        chip = lab.switch(f"MF0;big:MCS8500/L0{card}/U{unit}", system=7)
        lab.cable(chip, inner)
        if card == 1:
            edge = lab.switch(f"MF0;edge{unit}:MQM8700/U1")
            lab.cable(edge, chip)
            lab.cable(lab.chip(f"n{unit} ib0"), edge)
    devices = lab.read().fabric.devices_by_name
    assert [devices[name].role for name in ("edge1", "big/L01/U2", "big/L02/U1", "big/S01/U1")] == [
        "leaf",
        "spine",
        "spine",
        "core",
    ]
    assert devices["big/L01/U2"].needs == {"chassis": ("big",), "line-card": ("big/L01",)}
    assert devices["edge1"].needs == {}


def test_rails_are_found_even_where_a_leaf_is_missing():
    lab = rail_lab(units=4, rails=4)
    for rail_adapter in [
        far for far, *_ in lab.ports[lab["leaf1-2"]].values() if not far.is_switch
    ]:
        lab.remove(rail_adapter)
    lab.remove(lab["leaf1-2"])
    leaves = [device for device in lab.read().fabric.devices if device.role == "leaf"]
    assert [leaf.needs["rail"] for leaf in leaves] == [(leaf.name[-1],) for leaf in leaves]
    assert len({leaf.pod for leaf in leaves}) == 4


def test_hosts_with_one_port_have_no_rails():
    assert not any(device.needs for device in rail_lab(rails=1).read().fabric.devices)
