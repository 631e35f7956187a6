import json

import pytest

from fabricops.common.errors import InputError
from tests.topology.core.formats.captures import read_text, roles
from tests.topology.core.formats.samples import AWS, CONTAINERLAB, DOT, SLURM, SLURM_YAML


def test_slurm_gives_a_tree_and_invents_no_speed():
    reading = read_text(SLURM)
    assert reading.fabric.hosts == ("gpu01", "gpu02", "gpu03", "gpu04", "gpu05", "gpu09")
    assert [roles(reading)[name] for name in ("s1", "s2", "top")] == ["leaf", "leaf", "spine"]
    assert {link.gbps for link in reading.fabric.links} == {None}
    assert "bisection and all-to-all are unknown" in reading.warnings[0]


def test_scontrol_repeats_nodes_on_upper_switches():
    text = (
        "SwitchName=top Level=1 LinkSpeed=1 Nodes=gpu[01-05,09] Switches=s[1-2]\n"
        "SwitchName=s1 Level=0 LinkSpeed=1 Switches= Nodes=gpu[01-03]\n"
        "SwitchName=s2 Level=0 LinkSpeed=1 Nodes=gpu[04-05,09] Switches=(null)\n"
    )
    assert read_text(text).fabric == read_text(SLURM).fabric


def test_switches_that_list_each_other_have_one_link():
    fabric = read_text(
        SLURM.replace("s[1-2]", "s[1-2],odd") + "SwitchName=odd Switches=top\n"
    ).fabric
    assert sum("odd" in (link.a, link.b) for link in fabric.links) == 1


def test_blocks_are_domains():
    fabric = read_text("BlockName=b1 Nodes=n[1-2]\nBlockName=b2 Nodes=n3\nBlockSizes=2\n").fabric
    assert [fabric.devices_by_name[host].needs["block"] for host in fabric.hosts] == [
        ("b1",),
        ("b1",),
        ("b2",),
    ]


def test_dot_leaves_out_management_and_placeholder_links():
    reading = read_text(DOT)
    assert roles(reading) == {"h1": "compute", "h2": "compute", "l1": "leaf", "s1": "spine"}
    assert [link.gbps for link in reading.fabric.links] == [None, None, 100]


def test_containerlab_keeps_the_links_inside_the_lab():
    reading = read_text(CONTAINERLAB)
    assert roles(reading) == {"c1": "compute", "c2": "compute", "edge1": "leaf", "top1": "spine"}
    assert len(reading.fabric.links) == 3


def test_aws_nodes_run_from_the_top_down():
    reading = read_text(AWS)
    assert [roles(reading)[name] for name in ("nn-top", "nn-mid", "nn-0")] == [
        "core",
        "spine",
        "leaf",
    ]
    assert not reading.partial
    assert read_text(json.dumps(json.loads(AWS) | {"NextToken": "more"})).partial


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SLURM.replace("s[1-2]", "s[1-3]"), "s3, which has no line of its own"),
        (SLURM + "SwitchName=s1 Nodes=x\n", "line 5: the switch s1 is defined twice"),
        (SLURM.replace("gpu[01-03]", "gpu[01-03"), "line 1: the brackets"),
        (DOT[:-3], "never closed"),
        (CONTAINERLAB.replace('"c1:eth1"', '"c9:eth1"'), "entry 1: 'c9' is not among the nodes"),
        (AWS[:200], "truncated"),
        ("", "is empty"),
        (" \r\n", "is empty"),
        ("Dear colleague\nthe fabric is fine\n", "format is not recognised"),
        ('{"status": "ok"}', "no 'devices'"),
        ("\x89PNG\0\0\0", "not a text file"),
    ],
)
def test_a_wrong_file_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=f"^input.*{cause}"):
        read_text(text)


def test_topology_yaml_gives_its_tree_with_the_blocks_of_the_same_nodes():
    reading = read_text(SLURM_YAML)
    assert (reading.format, reading.partial, len(reading.fabric.links)) == ("slurm-yaml", False, 6)
    assert reading.fabric.devices_by_name["gpu03"].needs == {"block": ("b2",)}
    assert "and not debug" in reading.warnings[0]


def test_topology_yaml_keeps_to_its_default_where_the_tree_is_of_other_nodes():
    reading = read_text(SLURM_YAML.replace("nodes: gpu04", "nodes: cpu04"))
    assert set(roles(reading)) == {"gpu01", "gpu02", "gpu03", "gpu04", "unknown-network"}


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ("flat: true", "none of its topologies"),
        ("  block:", "lists no 'blocks'"),
        ('"gpu[01-03]"}', "top lists the switch s2"),
    ],
)
def test_topology_yaml_that_stops_short_is_refused(last, message):
    text = SLURM_YAML.replace("gpu[03-04]", "gpu03")
    with pytest.raises(InputError, match=message):
        read_text(text[: text.index(last) + len(last)])


def test_containerlab_nodes_inherit_from_their_group_and_kind():
    text = """
topology:
  defaults: {kind: arista_ceos}
  kinds: {linux: {labels: {role: compute}}}
  groups:
    blue: {kind: linux}
    red: {kind: linux, labels: {role: storage}}
  nodes:
    a:
    b: {group: blue}
    c: {group: blue, labels: {rack: 1}}
    d: {group: red}
    e: {group: blue, labels: {role: management}}
  links:
""" + "".join(
        f"    - endpoints: ['a:eth{number}', '{name}:eth1']\n"
        for number, name in enumerate("bcde", 1)
    )
    assert roles(read_text(text)) == {
        "a": "leaf",
        "b": "compute",
        "c": "compute",
        "d": "storage",
        "e": "management",
    }
