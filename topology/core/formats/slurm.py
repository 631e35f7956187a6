"""Slurm's topology.conf (tree and block) and `scontrol show topology`. They give neither cable counts nor rates."""

import re
from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter

from fabricops.common.errors import InputError
from fabricops.common.hostlists import expand_hosts
from topology.core.fabric import Link, Topology
from topology.core.formats.reading import InputFile, Notes
from topology.core.inference import infer_fabric
from topology.core.inference.wiring import DraftFabric

MAX_ENTRIES = 500_000
STAND_IN = "unknown-network"
SETTING = re.compile(r'(?<!\S)([A-Za-z]++) *+= *(?:"([^"]*+)"|([^\s=]*+)(?!=))')
IGNORED_KEYS = {"blocksizes", "aggregatedblock"}


# Where a switch or a block is defined, and its settings by their lower-case names.
Entry = tuple[str, dict[str, str]]


def read(source: InputFile, notes: Notes) -> Topology:
    return build(_entries(source, notes), source.fabric_name, notes)


def build(entries: Iterable[Entry], name: str, notes: Notes) -> Topology:
    wiring = DraftFabric(name)
    children: dict[str, list[str]] = {}
    size = 0
    for place, settings in entries:
        try:
            size += (
                _add_switch(wiring, settings, children)
                if "switchname" in settings
                else _add_block(wiring, settings)
            )
            check_size(size)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
    if children:
        _join_switches(wiring, children)
        notes.inferences.append(
            "Slurm lists no cables: each link stands for all of them between a switch and a child."
        )
    elif wiring.nodes:
        for host in list(wiring.nodes):
            join(wiring, host, STAND_IN)
        wiring.node(STAND_IN).set_role("leaf")
        notes.inferences.append(
            f"Blocks became domains. The file names no switch, so '{STAND_IN}' stands for the network."
        )
    return infer_fabric(wiring, notes)


def join(wiring: DraftFabric, child: str, parent: str) -> None:
    """Once only, with each port named after its far end."""
    if child != parent and not wiring.cable_at(child, parent):
        wiring.connect(Link(child, parent, parent, child))


def check_size(names: int) -> None:
    if names > MAX_ENTRIES:
        raise InputError(f"the host lists name more than {MAX_ENTRIES:,} nodes and switches in all")


def _entries(source: InputFile, notes: Notes) -> Iterator[Entry]:
    for number, line in _logical_lines(source):
        settings = {key.lower(): quoted or bare for key, quoted, bare in SETTING.findall(line)}
        settings = {key: value for key, value in settings.items() if value != "(null)"}
        if settings.keys() & {"switchname", "blockname"}:
            yield f"line {number}", settings
        elif not settings.keys() & IGNORED_KEYS:
            notes.skip(number, line)


def _logical_lines(source: InputFile) -> Iterator[tuple[int, str]]:
    pending: list[str] = []
    number = 0
    for number, line in source.lines():
        text = line.partition("#")[0].rstrip()
        pending.append(text.removesuffix("\\"))
        if not text.endswith("\\"):
            whole = "".join(re.sub(r"^(?=[A-Za-z]++=)", " ", part) for part in pending).strip()
            if whole:
                yield number, whole
            pending = []
    if pending:
        raise InputError(f"line {number}: the last line ends in a backslash; the file is truncated")


def _add_switch(
    wiring: DraftFabric, settings: dict[str, str], children: dict[str, list[str]]
) -> int:
    name = settings["switchname"]
    if name in children:
        raise InputError(f"the switch {name} is defined twice")
    if wiring.node(name).is_switch is False:
        raise InputError(f"{name} is both a node and a switch")
    wiring.node(name).is_switch = True
    children[name] = expand_hosts(settings.get("switches", ""))
    # scontrol repeats, on an upper switch, every node below it.
    hosts = [] if children[name] else expand_hosts(settings.get("nodes", ""))
    if not hosts and not children[name] and "level" not in settings:
        raise InputError(
            f"the switch {name} has neither Nodes nor Switches; the file may be truncated"
        )
    for host in hosts:
        _add_host(wiring, host)
        join(wiring, host, name)
    return len(hosts) + len(children[name])


def _add_block(wiring: DraftFabric, settings: dict[str, str]) -> int:
    hosts = expand_hosts(settings.get("nodes", ""))
    for host in hosts:
        _add_host(wiring, host)
        if "block" in wiring.nodes[host].needs:
            raise InputError(f"the node {host} is in two blocks")
        wiring.nodes[host].need("block", [settings["blockname"]])
    return len(hosts)


def _add_host(wiring: DraftFabric, name: str) -> None:
    if wiring.node(name).is_switch:
        raise InputError(f"{name} is both a node and a switch")
    wiring.node(name).is_switch = False


def _join_switches(wiring: DraftFabric, children: dict[str, list[str]]) -> None:
    for parent, below in children.items():
        for child in below:
            if child not in children:
                raise InputError(
                    f"{parent} lists the switch {child}, which has no line of its own; the file may be truncated"
                )
            join(wiring, child, parent)
    try:
        upwards = list(TopologicalSorter(children).static_order())
    except CycleError:
        # Generated files may list switches under each other; the cabling then tells the tiers.
        return
    heights: dict[str, int] = {}
    for name in upwards:
        heights[name] = max((heights[child] + 1 for child in children[name]), default=0)
        if heights[name] > 1:
            wiring.nodes[name].set_role("core")
        else:
            wiring.nodes[name].set_role("spine" if heights[name] else "leaf")
