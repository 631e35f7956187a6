import pytest

from fabricops.common.errors import InputError
from tests.topology.core.planner.fabrics import clos, spines
from topology.core.fabric import Device, Link, Topology
from topology.core.names import Resolver

NAMES = clos(needs={"device:spine1": {"power": "pdu-a pdu-b", "line card": "slot 1"}}).names


@pytest.mark.parametrize(
    ("patterns", "expected"),
    [
        (["spine*"], spines(1, 2, 3, 4)),
        (["SPINE?"], spines(1, 2, 3, 4)),
        (["spine[3-4], spine1", " device:spine3 ", ""], spines(3, 4, 1)),
        (["link:spine2:1"], ["link:leaf1:up2"]),
        (
            ["link:leaf[1-2]:up1", "link:spine1:*"],
            [f"link:leaf{leaf}:up1" for leaf in (1, 2, 3, 4)],
        ),
        (["power:pdu-*"], ["power:pdu-a", "power:pdu-b"]),
        (["line card:slot"], ["line card:slot"]),
        (["line card:*"], ["line card:1", "line card:slot"]),
        (
            ["*1"],
            [f"device:{name}" for name in ("gpu11", "gpu21", "gpu31", "gpu41", "leaf1", "spine1")],
        ),
    ],
)
def test_patterns_expand_to_canonical_names(patterns, expected):
    assert NAMES.expand(patterns) == expected


@pytest.mark.parametrize(
    ("patterns", "cause"),
    [
        (["core*"], r"'core\*' matches nothing"),
        (["pine*"], r"Did you mean \*pine\*, which matches spine1"),
        (["spine[1-5]"], "'spine5' matches nothing"),
        (["spine[1-"], "brackets"),
        ([" "], "No target"),
        (["spine[1-999999999]"], "more than"),
        (["*[1-999]"], "more than 256"),
    ],
)
def test_a_pattern_that_misses_is_refused(patterns, cause):
    with pytest.raises(InputError, match=cause):
        NAMES.expand(patterns)


def test_odd_names_are_taken_as_they_are():
    names = ["MF0;sw [a]:U1", "Core", "CORE"]
    odd = Resolver(Topology("odd", tuple(Device(name, "spine") for name in names), ()))
    assert odd.expand(names) == [f"device:{name}" for name in names]
    assert odd.expand(["Co*"]) == ["device:Core"]
    with pytest.raises(InputError, match="letter case"):
        odd.expand(["core"])


SITE = Topology(
    "site",
    (
        Device(
            "leaf01", "leaf", {"power": ("PDU-a1",), "rail": ("2",)}, port_aliases={"etp1": "3"}
        ),
        Device(
            "leaf02.pod1", "leaf", guids=("0x0002c90300000010",), former_names=("old02", "leaf01")
        ),
        Device(
            "gpu01",
            "compute",
            guids=("0x0002c90300000021", "0x0002c90300000022"),
            aliases=("dgx-a",),
        ),
        Device("cn1.east", "compute"),
        Device("cn1.west", "compute"),
    ),
    (
        Link("gpu01", "HCA-1", "leaf01", "3", a_guid="0x0002c90300000021"),
        Link("gpu01", "HCA-2", "leaf02.pod1", "3", a_guid="0x0002c90300000022"),
    ),
)


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        *[
            (text, "device:gpu01")
            for text in ("GPU01", "gpu01.site.example", "gpu01:9100", "Device:gpu01", "DGX-A")
        ],
        ("gpu01.site.example.:9400", "device:gpu01"),
        *[
            (text, "device:leaf02.pod1")
            for text in ("leaf02", "old02", "0x2c90300000010", "0002:c903:0000:0010")
        ],
        ("leaf01", "device:leaf01"),
        *[
            (text, "link:gpu01:HCA-1")
            for text in ("leaf01:3", "LEAF01:03", "link:leaf01:etp1", "gpu01:mlx5_0")
        ],
        *[
            (text, "link:gpu01:HCA-2")
            for text in ("gpu01:mlx5_1/1", "link:old02:3", "fe80::2:c903:0:22")
        ],
        *[(text, "power:PDU-a1") for text in ("power:pdu-A1", "pdu-a1")],
    ],
)
def test_every_spelling_has_one_meaning(text, meaning):
    assert Resolver(SITE).one(text) == meaning


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("leaf01:33", "leaf01 has no cable on port 33"),
        ("leaf02.pod2", "matches nothing"),
        ("cn1", "could be device:cn1.east or device:cn1.west"),
        ("2", "matches nothing"),
        ("gpu01:mlx5_2", "no cable"),
        ("laef01", "Did you mean leaf01"),
    ],
)
def test_a_name_is_never_guessed(text, cause):
    with pytest.raises(InputError, match=cause):
        Resolver(SITE).one(text)


def test_adapters_are_not_matched_by_number_where_their_order_is_not_known():
    links = tuple(Link("gpu01", f"HCA-{number}", "leaf01", str(number)) for number in range(1, 13))
    names = Resolver(Topology("wide", SITE.devices, links))
    assert names.find("gpu01:mlx5_2") == []
    assert names.find("gpu01:hca-3") == ["link:gpu01:HCA-3"]


def test_an_older_text_means_the_devices_that_had_its_names():
    then = Resolver(SITE, {"leaf01": "leaf02.pod1", "leaf09": "leaf01"})
    assert then.expand(["leaf01", "LEAF09"]) == ["device:leaf02.pod1", "device:leaf01"]
    assert then.expand(["leaf?1"]) == ["device:leaf02.pod1"]


def test_a_link_may_be_stored_under_either_end_and_any_former_name():
    spellings = Resolver(SITE).spellings("link:gpu01:HCA-2")
    assert spellings == ["link:gpu01:HCA-2", "link:leaf02.pod1:3", "link:old02:3"]


def test_a_link_that_is_slow_from_both_ends_keeps_the_lower_rate():
    assert Resolver(SITE).slow_rates(["link:leaf01:3=10", "gpu01:HCA-1 = 50"]) == {
        "link:gpu01:HCA-1": 10
    }
