"""A Quantum-X800 is one box of four chips."""

from itertools import product

import pytest

from tests.topology.core.formats.captures import Lab
from topology.core.capacity.engine import Engine
from topology.core.formats import read_bytes
from topology.core.planner import plan_waves
from topology.core.safety import assess
from topology.core.safety.reserve import reserve_names

PLANES = range(4)


@pytest.fixture(scope="module")
def engine():
    lab, boxes = Lab(), {}
    for name in ("leaf1", "leaf2", "spine1", "spine2", "spine3", "spine4"):
        first = lab.switch(f"MF0;{name}:Q3400_RA/U1")
        boxes[name] = [
            first,
            *(lab.switch(f"MF0;{name}:Q3400_RA/U{unit}", first.guid) for unit in (2, 3, 4)),
        ]
    for leaf, number in product(("leaf1", "leaf2"), range(1, 5)):
        host = lab.chip(f"gpu{leaf[-1]}{number} mlx5_0")
        for plane in PLANES:
            lab.cable(host, boxes[leaf][plane], 1, "XDR")
            lab.cable(boxes[leaf][plane], boxes[f"spine{number}"][plane], 1, "XDR")
    for chips, plane in product(boxes.values(), PLANES):
        lab.cable(chips[plane], chips[plane - 1], 1, "HDR", 146, 147)
    router = lab.chip("MF0;spine1:Q3400_RA/U1/RT", system=boxes["spine1"][0].guid)
    lab.cable(router, boxes["spine1"][0], 1, "XDR", b_port=149)
    text = lab.ibnetdiscover().replace(f'Ca\t1 "{router.label}', f'Rt\t1 "{router.label}')
    text = text.replace(router.label, f"R{router.label[1:]}")
    return Engine(read_bytes(text.encode(), "xdr.txt").fabric)


def test_inner_links_and_routers_are_neither_cables_nor_hosts(engine):
    assert (
        len(engine.fabric.links),
        sum(not device.is_switch for device in engine.fabric.devices),
    ) == (64, 8)


def test_a_plan_takes_a_box_whole(engine):
    plan = plan_waves(engine, engine.names.expand(["spine*"]), floor=0.5)
    assert [sorted({name[7:13] for name in wave.targets}) for wave in plan.waves] == [
        ["spine1", "spine2"],
        ["spine3", "spine4"],
    ]
    assert ([len(wave.targets) for wave in plan.waves], plan.lower_bound) == ([8, 8], 2)


def test_one_chip_is_judged_as_its_box_and_no_other_is_acted_on(engine):
    [wave] = plan_waves(engine, ["device:spine1/U1"], floor=0.5).waves
    assert (wave.targets, wave.impact.bisection_share) == (("device:spine1/U1",), 0.75)
    assert assess(engine, ["device:spine1/U1"], floor=0.8).answer == "no-go"


def test_a_reserve_for_a_spine_is_for_a_whole_box(engine):
    assert reserve_names(engine.failures, "spine") == [
        f"chassis:spine{number}" for number in range(1, 5)
    ]
