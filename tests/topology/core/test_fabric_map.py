from itertools import product

import pytest
from msgspec.structs import replace

from tests.topology.core.capacity.samples import failing, leaf_spine_cables, random_case, wired
from topology.core.capacity.engine import Engine
from topology.core.fabric_map import levels
from topology.core.fabric_map.condition import MapCondition
from topology.core.fabric_map.layout import NO_POD, Block, blocks_of, lay_out
from topology.core.failures import INTACT, Scenario

# Two pods of two leaves and two spines. The nth spine of each pod is cabled to the nth plane of two cores.
THREE_TIERS = [
    *((f"h{pod}{leaf}", f"l{pod}{leaf}", 100) for pod, leaf in product("ab", "12")),
    *((f"l{pod}{leaf}", f"s{pod}{spine}", 100) for pod, leaf, spine in product("ab", "12", "12")),
    *((f"s{pod}{spine}", f"c{spine}{core}", 100) for pod, spine, core in product("ab", "12", "xy")),
]


def drawn(fabric, scenario=INTACT, present=INTACT):
    engine = Engine(fabric)
    return lay_out(fabric), MapCondition(engine, scenario, present, engine.explain(scenario))


def switches(level):
    shared = [cell for tier in level.shared for plane in tier.planes for cell in plane]
    return shared + [cell for card in level.pods for tier in card.tiers for cell in tier.cells]


def test_pods_and_planes_come_from_the_cabling_where_none_are_named():
    layout = lay_out(wired(THREE_TIERS))
    assert layout.pods == {
        "pod01": (["la1", "la2", "sa1", "sa2"], ["ha1", "ha2"]),
        "pod02": (["lb1", "lb2", "sb1", "sb2"], ["hb1", "hb2"]),
    }
    assert layout.shared == {"core": [["c1x", "c1y"], ["c2x", "c2y"]]}
    assert "the map's own" in layout.notes[0]


def test_named_pods_are_kept_and_other_leaves_come_last():
    fabric, pods = wired(leaf_spine_cables(leaves=3)), {"l0": "hall10", "l1": "hall9"}
    layout = lay_out(
        replace(
            fabric, devices=tuple(replace(each, pod=pods.get(each.name)) for each in fabric.devices)
        )
    )
    assert list(layout.pods) == ["hall9", "hall10", NO_POD]
    assert (layout.shared, layout.notes, layout.pod_of["h20"]) == (
        {"spine": [["s0", "s1"]]},
        [],
        NO_POD,
    )


def test_a_fabric_without_tiers_is_one_matrix_of_leaves_and_says_so():
    fabric = wired([("h1", "l1", 100), ("h2", "l2", 100), ("l1", "l2", 100), ("l2", "l3", 100)])
    layout = lay_out(fabric)
    assert blocks_of(fabric, layout, NO_POD) == [Block(["l1", "l2", "l3"], ["l1", "l2", "l3"])]
    assert "no tiers" in layout.notes[-1]


def test_rails_with_spines_of_their_own_are_blocks():
    fabric = wired(
        [("h1", "l1", 100), ("h1", "l2", 100), *((f"l{n}", f"s{n % 2}", 100) for n in range(1, 5))]
    )
    assert blocks_of(fabric, lay_out(fabric), NO_POD) == [
        Block(["l1", "l3"], ["s1"]),
        Block(["l2", "l4"], ["s0"]),
    ]


def test_a_failure_colours_its_neighbours_and_a_present_fault_differs_from_it():
    level = levels.fabric_level(
        *drawn(wired(THREE_TIERS), failing("device:sa1", "device:c2x"), failing("device:c2x"))
    )
    states = {cell.name: cell.state for cell in switches(level) if cell.state != "intact"}
    reduced = dict.fromkeys(["c1x", "c1y", "la1", "la2", "sa2", "sb2"], "reduced")
    assert states == {"sa1": "failed", "c2x": "fault", **reduced}
    assert [card.uplink_share for card in level.pods] == [0.25, 0.75]


def test_the_matrix_marks_the_slow_link_that_limits_traffic_and_is_in_the_cut():
    fabric = wired(leaf_spine_cables(leaves=2, hosts_per_leaf=4))
    (matrix,) = levels.pod_level(
        *drawn(fabric, Scenario(slow_gbps={"link:l1:5": 10})), NO_POD
    ).matrices
    marked = [
        (cell.name, cell.state, cell.in_cut)
        for row in matrix.rows
        for cell in row.cables
        if cell.limiting
    ]
    assert marked == [("l1:5 ↔ s0:2", "reduced", True)]
    assert [row.uplink_share for row in matrix.rows] == [1, 0.55]


def test_a_missing_rate_is_never_drawn_as_intact():
    level = levels.fabric_level(*drawn(wired(leaf_spine_cables(gbps=None))))
    assert {cell.state for cell in switches(level)} == {"unknown"}
    assert level.pods[0].uplink_share is None


def test_what_does_not_fit_is_counted_and_the_harmed_are_kept(monkeypatch):
    monkeypatch.setattr(levels, "MAX_MATRIX_CELLS", 4)
    monkeypatch.setattr(levels, "MAX_HOSTS", 3)
    level = levels.pod_level(*drawn(wired(leaf_spine_cables()), failing("device:l3")), NO_POD)
    assert ([row.leaf.name for row in level.matrices[0].rows], level.leaves_left_out) == (
        ["l0", "l3"],
        2,
    )
    assert [(cell.name, cell.state) for cell in level.hosts] == [
        ("h00", "intact"),
        ("h30", "cut-off"),
        ("h31", "cut-off"),
    ]
    assert (level.hosts_left_out, level.card.hosts_lost) == (5, 2)


def test_a_host_has_its_ports_and_their_optics():
    fabric = wired(
        [("h1", "l1", 100), ("h1", "l1", 100), ("h2", "l1", 100)], {1: {"optic": ("x",)}}
    )
    level = levels.device_level(*drawn(fabric, failing("optic:x")), "h1")
    assert [(port.port, port.gbps, port.cable.state) for port in level.ports] == [
        ("1", 100, "intact"),
        ("2", 0, "failed"),
    ]
    assert level.ports[1].needs == [levels.DomainNeeded("optic:x", down=True)]
    assert [(each.device.name, each.cables.links_down) for each in level.above] == [("l1", 1)]


@pytest.mark.parametrize("seed", range(25))
def test_any_fabric_shows_each_switch_once_and_every_lost_host(seed):
    fabric, scenario = random_case(seed)
    layout, condition = drawn(fabric, scenario)
    level = levels.fabric_level(layout, condition)
    assert sorted(cell.name for cell in switches(level)) == sorted(
        d.name for d in fabric.devices if d.is_switch
    )
    assert (
        sum(card.hosts_lost for card in level.pods) == Engine(fabric).evaluate(scenario).hosts_lost
    )
    hosts = [
        cell.name for pod in layout.pods for cell in levels.pod_level(layout, condition, pod).hosts
    ]
    assert sorted(hosts) == sorted(d.name for d in fabric.devices if not d.is_switch)
