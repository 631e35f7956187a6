"""A fabric as Slurm's topology.conf: a true tree, in which switches that serve the same hosts are one."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

import networkx as nx
from ClusterShell.RangeSet import RangeSet

from fabricops.common.errors import InputError
from topology.core.fabric import Topology
from topology.core.graphs import connected_groups, graph_among
from topology.core.inference.wiring import natural_key
from topology.core.wording import some

UNFIT = re.compile(r"[^A-Za-z0-9_.-]+")
NUMBERED = re.compile(r"(.*[^0-9])([0-9]{1,9})")


def write(fabric: Topology) -> str:
    devices = fabric.devices_by_name
    homes: dict[str, set[str]] = {}
    for host in fabric.hosts:
        switches = {peer for peer in fabric.graph.neighbors(host) if devices[peer].is_switch}
        if switches:
            homes[host] = switches
    if not homes:
        raise InputError(
            f"{fabric.name} has no compute host on a switch, so Slurm has no topology to be told"
        )
    nodes = _slurm_names(homes)
    lines = [f"# {UNFIT.sub('-', fabric.name)}, written by FabricOps."]
    renamed = [nodes[host] for host in homes if nodes[host] != host]
    if renamed:
        lines.append(f"# Renamed, as Slurm cannot hold their names: {some(renamed)}")
    only_blocks = sum(device.is_switch for device in fabric.devices) == 1 and all(
        "block" in devices[host].needs for host in homes
    )
    return (
        "\n".join(lines + (_blocks(fabric, nodes) if only_blocks else _tree(fabric, homes, nodes)))
        + "\n"
    )


def _blocks(fabric: Topology, nodes: dict[str, str]) -> list[str]:
    blocks = defaultdict(list)
    for host, node in nodes.items():
        blocks[fabric.devices_by_name[host].needs["block"][0]].append(node)
    names = _slurm_names(blocks)
    return [f"BlockName={names[block]} Nodes={_host_list(blocks[block])}" for block in names]


def _tree(fabric: Topology, homes: dict[str, set[str]], nodes: dict[str, str]) -> list[str]:
    tops = _leaf_units(homes)
    names = _slurm_names([*tops, *(device.name for device in fabric.devices if device.is_switch)])
    lines = [
        f"SwitchName={names[leaf]} Nodes={_host_list(nodes[host] for host in hosts)}"
        for leaf, hosts in tops.items()
    ]
    # For each switch that has no parent yet, a real switch under it.
    anchors = {names[leaf]: leaf for leaf in tops}
    taken = set(names.values())
    for level, roles in (("spines", {"leaf", "spine"}), ("cores", {"leaf", "spine", "core"})):
        for number, children in enumerate(_joined(fabric, anchors, roles), 1):
            parent = f"{level}{number}"
            while parent in taken:
                parent += "_"
            lines.append(f"SwitchName={parent} Switches={_host_list(children)}")
            anchors[parent] = min([anchors.pop(child) for child in children])
    return lines


def _leaf_units(homes: dict[str, set[str]]) -> dict[str, list[str]]:
    """The hosts of each set of leaves, under its first leaf's name. One miscabled host does not join two sets."""
    counts = Counter(map(frozenset, homes.values()))
    units = connected_groups(home for home, hosts in counts.items() if hosts > 1)
    unit_of = {
        leaf: first for unit in units for first in [min(unit, key=natural_key)] for leaf in unit
    }
    hosts = defaultdict(list)
    for host, home in homes.items():
        [(unit, _)] = Counter(unit_of.get(leaf, leaf) for leaf in sorted(home)).most_common(1)
        hosts[unit].append(host)
    return {unit: hosts[unit] for unit in sorted(hosts, key=natural_key)}


def _joined(fabric: Topology, anchors: dict[str, str], roles: set[str]) -> list[list[str]]:
    """The groups of two or more that switches of these roles connect."""
    switches = [device.name for device in fabric.devices if device.role in roles]
    parts = nx.connected_components(graph_among(fabric.graph, switches))
    part_of = {name: number for number, part in enumerate(parts) for name in part}
    groups = defaultdict(list)
    for top, anchor in anchors.items():
        if anchor in part_of:
            groups[part_of[anchor]].append(top)
    return [group for group in groups.values() if len(group) > 1]


def _slurm_names(names: Iterable[str]) -> dict[str, str]:
    ordered = sorted(set(names), key=natural_key)
    taken = set(ordered)
    fitted = {}
    for number, name in enumerate(ordered):
        fitted[name] = UNFIT.sub("-", name)
        while fitted[name] != name and fitted[name] in taken:
            fitted[name] += f"_{number}"
        taken.add(fitted[name])
    return fitted


def _host_list(names: Iterable[str]) -> str:
    """Only a name's last number is folded: Slurm 22.05 refuses text after a closing bracket."""
    numbers = defaultdict(list)
    terms = []
    for name in names:
        match = NUMBERED.fullmatch(name)
        if match:
            numbers[match[1]].append(match[2])
        else:
            terms.append(name)
    for prefix, found in numbers.items():
        terms.append(
            f"{prefix}[{RangeSet.fromlist(found)}]" if len(found) > 1 else prefix + found[0]
        )
    return ",".join(sorted(terms, key=natural_key))
