"""Which hosts a probe runs between, and how each pair of racks meets the specification."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, combinations_with_replacement, cycle, zip_longest
from typing import NamedTuple

from msgspec import Struct

from topology.core.fabric import Topology

# Worst first. One cell that was not measured keeps the whole from passing.
VERDICTS = ("failed", "unknown", "passed")


class HostPair(NamedTuple):
    host: str
    peer: str
    # The name of the port that both use; empty if the benchmark chooses.
    rail: str = ""


def racks_of(fabric: Topology, hosts: Sequence[str]) -> dict[str, list[str]]:
    """Hosts with no rack are under the empty name."""
    racks: dict[str, list[str]] = {}
    for host in hosts:
        racks.setdefault(
            next(iter(fabric.devices_by_name[host].needs.get("rack", ())), ""), []
        ).append(host)
    return dict(sorted(racks.items()))


def ring(fabric: Topology, hosts: Sequence[str], count: int, start: int) -> list[HostPair]:
    """`count` hosts, from `start` on. Each meets two others, on other switches where there are any."""
    by_switch: dict[str, list[str]] = {}
    for host in hosts:
        ports = fabric.ports_of(host)
        switch = fabric.links[ports[min(ports)]].peer_of(host) if ports else ""
        by_switch.setdefault(switch, []).append(host)
    mixed = [host for host in chain.from_iterable(zip_longest(*by_switch.values())) if host]
    chosen = [mixed[(start + step) % len(mixed)] for step in range(min(count, len(mixed)))]
    pairs = [
        HostPair(host, peer) for host, peer in zip(chosen, chosen[1:] + chosen[:1], strict=True)
    ]
    return pairs if len(chosen) > 2 else pairs[: max(0, len(chosen) - 1)]


def rack_matrix(fabric: Topology, hosts: Sequence[str]) -> list[HostPair]:
    """A pair for every two racks and within each, taking each rack's hosts in turn."""
    turns = {rack: cycle(members) for rack, members in racks_of(fabric, hosts).items() if rack}
    pairs = [
        HostPair(next(turns[one]), next(turns[other]))
        for one, other in combinations_with_replacement(turns, 2)
    ]
    return [pair for pair in pairs if pair.host != pair.peer]


def on_each_rail(fabric: Topology, pairs: list[HostPair]) -> list[HostPair]:
    return [
        pair._replace(rail=rail)
        for pair in pairs
        for rail in sorted(fabric.ports_of(pair.host).keys() & fabric.ports_of(pair.peer).keys())
    ]


# Acceptance: every pair of racks against the specification.


class Measured(NamedTuple):
    host: str
    peer: str
    verdict: str
    gbps: float | None


class RackPair(Struct, frozen=True):
    rack: str
    other_rack: str
    verdict: str
    # Over its rails.
    lowest_gbps: float | None


def worst(verdicts: Iterable[str]) -> str:
    return min(verdicts, key=VERDICTS.index, default="unknown")


def rack_pairs(racks: Mapping[str, Sequence[str]], results: Iterable[Measured]) -> list[RackPair]:
    rack_of = {host: rack for rack, hosts in racks.items() for host in hosts}
    cells: dict[frozenset[str], list[Measured]] = {}
    for result in results:
        cells.setdefault(
            frozenset(rack_of.get(host, "") for host in (result.host, result.peer)), []
        ).append(result)
    pairs = []
    for rack, other in combinations_with_replacement(racks, 2):
        if rack != other or len(racks[rack]) > 1:
            found = cells.get(frozenset((rack, other)), [])
            lowest = min((result.gbps for result in found if result.gbps is not None), default=None)
            pairs.append(RackPair(rack, other, worst(result.verdict for result in found), lowest))
    return pairs
