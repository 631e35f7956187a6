"""Why the figures are what they are."""

import msgspec
import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import maximum_flow

from topology.core.capacity.analysis import CapacityAnalysis
from topology.core.capacity.cuts import devices_beyond
from topology.core.capacity.ideal import Ceiling
from topology.core.capacity.network import Network, components
from topology.core.capacity.wiring import Floats, Mask, WiringState

PROOFS = {
    "trivial": "There are no two hosts to part.",
    "hubs": "Flows from every host up to the switches fit at once, and at least this much of them crosses any cut.",
    "trees": "Trees that share the cables fit at once, and their own bisections add up to this.",
    "traffic": "All-to-all traffic fits at the ideal rate, and this much of it crosses any cut.",
    "removal": "No cut of the healthy fabric has lost more than the capacity that was removed.",
    "enumeration": "Every way to place the switches was tried.",
    "program": "An integer program ruled out every smaller cut.",
}


class CutShown(msgspec.Struct, frozen=True):
    """The hosts on the smaller side, and the failure names of the links that cross."""

    gbps: float
    hosts: tuple[str, ...]
    links: tuple[str, ...]


class IdealLimit(msgspec.Struct, frozen=True):
    """What caps the ideal rate: the links that leave a group of devices or, with no devices, one link."""

    devices: tuple[str, ...]
    links: tuple[str, ...]
    summary: str


class ShareLeft(msgspec.Struct, frozen=True):
    name: str
    share: float


class Explanation(msgspec.Struct, frozen=True):
    """A field is None where it does not apply, or a rate that it needs is missing."""

    cut: CutShown | None
    # How the bisection's `low` was proven, as a sentence.
    proof: str | None
    ecmp_limiting_link: str | None
    ideal_limit: IdealLimit | None
    # The lesser of the shares left of the leaf's host links and of its uplinks; for a rail, over all its leaves.
    worst_leaf: ShareLeft | None
    worst_rail: ShareLeft | None
    # Host capacity over uplink capacity, at the leaf or pod where it is highest.
    oversubscription: float | None
    # The fewest cables between switches whose loss would cut off a host.
    disjoint_paths: int | None
    # Two surviving hosts that have no legal path.
    unroutable_pair: tuple[str, ...] | None = None
    static_limiting_link: str | None = None


def explain(analysis: CapacityAnalysis) -> Explanation:
    network, wiring = analysis.network, analysis.network.state.wiring
    link, stranded = analysis.ecmp.limiting_link, analysis.ecmp.stranded
    leaves = np.flatnonzero(wiring.tier == 1).tolist()
    rails: dict[str, list[int]] = {}
    for leaf in leaves:
        for rail in wiring.fabric.devices_by_name[wiring.names[leaf]].needs.get("rail", ()):
            rails.setdefault(rail, []).append(leaf)
    return Explanation(
        cut=_cut_shown(analysis),
        proof=PROOFS[analysis.bisection.low.proof] if analysis.bisection else None,
        ecmp_limiting_link=None if link is None else wiring.link_name(link),
        ideal_limit=_limit(network, analysis.ideal.ceiling) if analysis.ideal else None,
        worst_leaf=_worst(network.state, {wiring.names[leaf]: [leaf] for leaf in leaves}),
        worst_rail=_worst(network.state, rails),
        oversubscription=_oversubscription(network),
        disjoint_paths=_disjoint_paths(network),
        unroutable_pair=stranded and tuple(wiring.names[network.device[node]] for node in stranded),
        static_limiting_link=analysis.figures.limiting_link if analysis.static else None,
    )


def _links_leaving(network: Network, inside: Mask) -> tuple[str, ...]:
    wiring, kept = network.state.wiring, network.node_of >= 0
    crossing = (
        network.state.link_up
        & kept[wiring.a]
        & kept[wiring.b]
        & (inside[wiring.a] != inside[wiring.b])
    )
    return tuple(map(wiring.link_name, np.flatnonzero(crossing).tolist()))


def _cut_shown(analysis: CapacityAnalysis) -> CutShown | None:
    if analysis.bisection is None:
        return None
    network, cut = analysis.network, analysis.bisection.cut
    beyond = devices_beyond(network, cut.far)
    smaller = min(network.surviving & beyond, network.surviving & ~beyond, key=np.count_nonzero)
    return CutShown(
        round(cut.gbps, 6),
        tuple(network.state.wiring.named(smaller)),
        _links_leaving(network, beyond),
    )


def _limit(network: Network, ceiling: Ceiling) -> IdealLimit | None:
    wiring = network.state.wiring
    if ceiling.link is not None:
        return IdealLimit(
            (), (wiring.link_name(ceiling.link),), wiring.fabric.links[ceiling.link].label
        )
    if ceiling.node is not None:
        host = wiring.names[network.device[ceiling.node]]
        return IdealLimit(
            (host,), _links_leaving(network, wiring.mask([host])), f"the ports of {host}"
        )
    if ceiling.group is None:
        return None
    inside = ceiling.group[network.node_of] & (network.node_of >= 0)
    links = _links_leaving(network, inside)
    first, *others = wiring.named(inside & (wiring.tier > 0)) or wiring.named(inside)
    group = f"{first} and {len(others)} more" if others else first
    return IdealLimit(
        tuple(wiring.named(inside)), links, f"the links out of {group} ({len(links)})"
    )


def _down_and_up_gbps(state: WiringState, gbps: Floats) -> Floats:
    """For each device, the capacity to counted hosts (row 0) and to switches (row 1)."""
    wiring = state.wiring
    near, far = np.r_[wiring.a, wiring.b], np.r_[wiring.b, wiring.a]
    rows = [
        np.where(wanted[far], np.tile(gbps, 2), 0) for wanted in (state.counted, wiring.tier > 0)
    ]
    return np.array([np.bincount(near, row, len(wiring.names)) for row in rows], dtype=np.float64)


def _worst(state: WiringState, groups: dict[str, list[int]]) -> ShareLeft | None:
    left = _down_and_up_gbps(state, np.where(state.link_up, state.gbps, 0))
    designed = _down_and_up_gbps(state, np.where(state.wiring.is_cable, state.wiring.gbps, 0))
    shares = []
    for name, leaves in groups.items():
        part, whole = left[:, leaves].sum(axis=1), designed[:, leaves].sum(axis=1)
        if np.isnan(part + whole).any():
            return None
        shares.append(ShareLeft(name, float((part[whole > 0] / whole[whole > 0]).min(initial=1))))
    return min(shares, key=lambda worst: worst.share, default=None)


def _oversubscription(network: Network) -> float | None:
    if not network.is_rated:
        return None
    nodes, tail, head = len(network.size), network.lane_tail, network.lane_head
    ratios = []
    for tier, group_of in ((1, np.arange(nodes)), (2, network.groups[1])):
        inside = (network.tier[tail] > 0) & (network.tier[tail] <= tier)
        leaves_group = (network.tier[head] > 0) & (group_of[tail] != group_of[head])
        down = np.bincount(
            group_of[tail], network.lane_gbps * (inside & (network.tier[head] == 0)), nodes
        )
        up = np.bincount(group_of[tail], network.lane_gbps * (inside & leaves_group), nodes)
        ratios += (down[down * up > 0] / up[down * up > 0]).tolist()
    return max(ratios, default=None)


def _disjoint_paths(network: Network) -> int | None:
    """Join each host with its switches. The least cut between any two such units is the least from the first."""
    nodes = len(network.size)
    at_host = (network.tier[network.a] == 0) | (network.tier[network.b] == 0)
    unit_of = components(nodes, network.a[at_host], network.b[at_host])
    tails, heads = unit_of[network.lane_tail], unit_of[network.lane_head]
    cables = (np.tile(network.cables, 2) * (tails != heads)).astype(np.int32)
    graph = sparse.csr_array((cables, (tails, heads)), shape=(nodes, nodes))
    graph.eliminate_zeros()
    units = np.unique(unit_of[network.hosts]).tolist()
    # Units with the same cables to the same switches are equally well connected.
    distinct = {}
    for unit in units[1:]:
        row = slice(graph.indptr[unit], graph.indptr[unit + 1])
        distinct[graph.indices[row].tobytes(), graph.data[row].tobytes()] = unit
    return min(
        (int(maximum_flow(graph, units[0], unit).flow_value) for unit in distinct.values()),
        default=None,
    )
