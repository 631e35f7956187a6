import pytest

from tests.topology.core.formats.captures import rail_lab, read_text
from topology.core.formats.fabric_file import from_document, to_document
from topology.core.lint import lint
from topology.core.overlay import apply_overlay

MANAGERS = "services: [{name: subnet-manager, instances: [{device: %s, priority: 15}, {device: %s, priority: %d}]}]\n"


@pytest.fixture
def lab():
    return rail_lab(hosts=6)


def findings(lab, overlay="routing: ecmp"):
    fabric = apply_overlay(lab.read().fabric, overlay.encode(), "overlay.yaml").fabric
    return [(finding.rule, finding.name) for finding in lint(fabric)]


def test_a_sound_fabric_has_no_findings(lab):
    assert findings(lab, MANAGERS % ("spine1", "spine2", 14)) == []


@pytest.mark.parametrize(
    ("width", "speed", "rule"), [(4, "EDR", "slow-link"), (2, "HDR", "narrow-link")]
)
def test_a_link_below_its_peers(lab, width, speed, rule):
    lab.cable(lab["leaf1-1"], lab["spine1"], width, speed, a_port=7, b_port=1)
    assert findings(lab) == [(rule, "link:leaf1-1:7")]


def test_a_slower_login_node_has_no_peers_to_fall_below(lab):
    lab.cable(lab.chip("login1 ib0"), lab["leaf1-1"], speed="EDR")
    assert findings(lab) == []


def test_a_leaf_left_with_one_spine(lab):
    lab.unplug(lab["leaf1-1"], 7)
    assert findings(lab) == [
        ("single-homed-switch", "device:leaf1-1"),
        ("uneven-uplinks", "device:leaf1-1"),
    ]


def test_uplinks_heaped_on_one_spine(lab):
    for _ in range(2):
        lab.cable(lab["leaf1-1"], lab["spine1"])
    assert findings(lab) == [("uneven-uplinks", "device:leaf1-1")]


def test_a_host_on_the_wrong_rails(lab):
    lab.cable(lab["gpu01 mlx5_0"], lab["leaf1-2"], a_port=1, b_port=1)
    lab.cable(lab["gpu01 mlx5_1"], lab["leaf1-1"], a_port=1, b_port=1)
    assert findings(lab) == [
        ("wrong-rail", "link:gpu01:mlx5_0"),
        ("wrong-rail", "link:gpu01:mlx5_1"),
    ]


def test_storage_on_the_compute_fabric(lab):
    lab.cable(lab.chip("oss1 ib0"), lab["leaf2-1"])
    assert findings(lab) == [("storage-shares-uplinks", "device:leaf2-1")]


def test_subnet_managers_on_two_feeds_of_one_ups(lab):
    overlay = MANAGERS % ("spine1", "spine2", 14) + (
        "devices: [{name: spine1, needs: {power: a}}, {name: spine2, needs: {power: b}}]\n"
        "domains: [{kind: power, name: a, needs: {ups: u}}, {kind: power, name: b, needs: {ups: u}}]"
    )
    assert findings(lab, overlay) == [("managers-share-domain", "ups:u")]


def test_subnet_managers_behind_one_leaf_or_alone(lab):
    lab.cable(lab.chip("ufm1 ib0"), lab["leaf1-1"])
    assert findings(lab) == [("single-manager", "device:ufm1")]
    lab.cable(lab.chip("ufm2 ib0"), lab["leaf1-1"])
    assert findings(lab) == [
        ("managers-share-domain", "device:leaf1-1"),
        ("managers-share-domain", "rail:1"),
    ]


def test_subnet_managers_on_a_compute_host_and_of_equal_priority(lab):
    expected = [("manager-on-compute", "device:gpu01"), ("managers-equal-priority", "device:gpu01")]
    assert findings(lab, MANAGERS % ("gpu01", "spine2", 15)) == expected


@pytest.mark.parametrize(
    ("width", "remark", "rule"),
    [
        (4, " Could be 106.25 Gbps", "slow-link"),
        (4, "Could be 12X Could be 106.25 Gbps", "slow-link"),
        (2, "Could be 4X ", "narrow-link"),
        (4, "Could be 12X ", None),
        (4, "Could be 2X ", None),
    ],
)
def test_iblinkinfo_shows_links_that_are_all_under_what_they_could_be(width, remark, rule):
    text = rail_lab().iblinkinfo().replace("( )", f"({remark})").replace("( 4X", f"( {width}X")
    fabric = from_document(to_document(read_text(text).fabric))
    assert [finding.rule for finding in lint(fabric)] == (
        [rule] * len(fabric.links) if rule else []
    )
