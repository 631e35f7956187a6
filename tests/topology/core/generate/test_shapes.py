from collections import Counter

import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from fabricops.common.errors import InputError
from topology.core.generate import KINDS, Design, generate, parse_ratio, wear

SUPERPOD = [
    (512, 16, 8, 0),
    (1024, 32, 16, 0),
    (2048, 64, 32, 0),
    (4096, 128, 128, 64),
    (8192, 256, 256, 128),
    (16384, 512, 512, 256),
]


def roles(fabric):
    counts = Counter(device.role for device in fabric.devices)
    return counts["leaf"], counts["spine"], counts["core"]


@pytest.mark.parametrize(("gpus", "leaves", "spines", "cores"), SUPERPOD)
def test_counts_match_the_superpod_reference_architecture(gpus, leaves, spines, cores):
    fabric = generate(Design("rail-optimised", nodes=gpus // 8))
    assert roles(fabric) == (leaves, spines, cores)
    cables_by_tier = Counter(fabric.devices_by_name[link.b].role for link in fabric.links)
    assert list(cables_by_tier.values()) == [gpus] * (3 if cores else 2)


def test_the_classic_fat_tree():
    fabric = generate(Design("fat-tree", nodes=54, radix=6, gpus_per_node=1))
    assert roles(fabric) == (18, 18, 9)
    assert len({device.pod for device in fabric.devices if device.role == "leaf"}) == 6


def test_each_port_of_a_node_is_on_its_own_rail():
    fabric = generate(Design("rail-optimised", nodes=40))
    for link in fabric.links:
        if link.a.startswith("gpu"):
            assert fabric.devices_by_name[link.b].needs["rail"] == (link.a_port,)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.builds(
        Design,
        kind=st.sampled_from(KINDS),
        nodes=st.integers(2, 90),
        radix=st.integers(4, 24),
        oversubscription=st.sampled_from([1, 1.5, 2, 3]),
        core_oversubscription=st.sampled_from([1, 2, 7]),
        gpus_per_node=st.integers(1, 4),
        dual_tor=st.booleans(),
    )
)
def test_a_design_keeps_to_its_radix_and_oversubscription(design):
    try:
        fabric = generate(design)
    except InputError:
        reject()
    up, down = Counter(link.a for link in fabric.links), Counter(link.b for link in fabric.links)
    ends = [end for link in fabric.links for end in ((link.a, link.a_port), (link.b, link.b_port))]
    assert len(set(ends)) == len(ends)
    assert len(fabric.devices_by_name) == len(fabric.devices)
    assert [up[host] for host in fabric.hosts] == [
        design.gpus_per_node * design.planes
    ] * design.nodes
    for name, device in fabric.devices_by_name.items():
        assert not device.is_switch or up[name] + down[name] <= design.radix
        assert device.role != "leaf" or down[name] <= up[name] * design.oversubscription


@pytest.mark.parametrize(
    ("design", "cause"),
    [
        (Design("leaf-spine", nodes=400), "need 100 leaves"),
        (Design("rail-optimised", nodes=16384), "at most 8,192"),
        (Design("rail-optimised", nodes=200_000, radix=512), "the limit is 1,000,000"),
        (Design("fat-tree", nodes=8, radix=8), "no room"),
        (Design("fat-tree", nodes=0), "Nodes must be from 2"),
        (Design("fat-tree", nodes=8, gbps=float("nan")), "Gbps must be"),
        (Design("rail-optimised", nodes=400, nodes_per_pod=50), "multiple of 32"),
    ],
)
def test_an_impossible_design_names_its_cause(design, cause):
    with pytest.raises(InputError, match=cause):
        generate(design)


@pytest.mark.parametrize("text", ["2:1", "1:2", "2", " 4 : 2 ", "2,0:1"])
def test_a_ratio_is_read_either_way_round(text):
    assert parse_ratio(text) == 2


@pytest.mark.parametrize("text", ["", "1:0", "two", "1:2:3", "nan"])
def test_what_is_not_a_ratio_is_refused(text):
    with pytest.raises(InputError, match="2:1"):
        parse_ratio(text)


def test_wear_touches_only_switch_links_and_repeats():
    fabric = generate(Design("rail-optimised", nodes=128))
    worn = wear(fabric, seed=1)
    changed = {link.label for link in fabric.links} - {
        link.label for link in worn.links if link.gbps == 400
    }
    assert len(fabric.links) - len(worn.links) == 6
    assert [link.gbps for link in worn.links if link.gbps != 400] == [200, 200]
    assert not any(label.startswith("gpu") for label in changed)
    assert worn == wear(fabric, seed=1) != wear(fabric, seed=2)
