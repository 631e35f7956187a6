"""The ways out of each leaf and pod, among which a subnet manager deals the destination ports."""

from functools import cached_property

import numpy as np
from scipy import sparse

from topology.core.capacity.network import Network
from topology.core.capacity.wiring import Floats, Ints, Mask

# OpenSM takes a switch for a root only if no more than this share of the hosts is further from it than the rest.
ROOT_MAY_MISS = 0.05


class Tier:
    """The edges that rise out of each group of nodes: a leaf, or a pod."""

    def __init__(self, network: Network, tier: int, group_of: Ints, ports: Floats) -> None:
        a, b = network.a, network.b
        is_rising = network.tier[a] < network.tier[b]
        lower, upper = np.where(is_rising, a, b), np.where(is_rising, b, a)
        self.edges = edges = np.flatnonzero(
            (network.tier[lower] == tier) & (network.tier[upper] > tier)
        )
        self.lower, self.upper = lower[edges], upper[edges]
        self.up, self.down = edges + len(a) * ~is_rising[edges], edges + len(a) * is_rising[edges]
        self.pairs = network.size[self.lower] * network.size[self.upper]
        self.group = group_of[self.lower]
        self.nodes = len(group_of)
        # For each edge, the host ports in its group.
        self.ports = totals(group_of, ports)[self.group]

    def sums(self, values: Floats, ends: Ints | None = None) -> Floats:
        """Of the edges' values: for each group, or else for each node among `ends`."""
        sums = np.bincount(self.group if ends is None else ends, values, self.nodes)
        return sums.astype(np.float64, copy=False)

    def total(self, values: Floats) -> Floats:
        """For each edge, the sum over its group's edges."""
        return self.sums(values).take(self.group)

    def served(self, load: Floats, cables: Floats) -> Floats:
        """For each edge, the ports that one of its cables serves, by ECMP's loads."""
        down = load.take(self.down)
        return ratio(down * self.ports, self.total(down) * cables)


class Ways:
    """Which of a leaf's uplinks lead to each other leaf by a shortest path.

    A spine is *near* a leaf that it is cabled to, and *far* from one that it reaches over a core. Far ones count only
    between leaves that have no spine in common.
    """

    def __init__(
        self,
        network: Network,
        tier: Tier,
        pods: Tier,
        ports: Floats,
        early: Floats,
        in_subnet: Floats,
    ) -> None:
        """For each node: its host ports of every role, those that are not dealt last, and its subnet's ports."""
        self.network, self.tier, self.pods = network, tier, pods
        leaves, self.leaf = np.unique(tier.lower, return_inverse=True)
        spines, spine = np.unique(np.r_[tier.upper, pods.lower], return_inverse=True)
        self.spine, self.pod_spine = spine[: len(tier.edges)], spine[len(tier.edges) :]
        cores, self.core = np.unique(pods.upper, return_inverse=True)
        self.ports, self.early = ports[leaves], early[leaves]
        self.uplinks = network.cables[tier.edges] / network.size[tier.lower]
        self.cables = sparse.csr_array(
            (self.uplinks, (self.leaf, self.spine)), shape=(len(leaves), len(spines))
        )
        cells = self.pod_spine, self.core
        to_core = sparse.csr_array(
            (np.ones(len(self.core)), cells), shape=(len(spines), len(cores))
        )
        self.common_cores = (to_core @ to_core.T).toarray()
        self.near, self.far = self.cables.toarray() > 0, self.cables @ self.common_cores > 0

        # For each uplink: by how many ports it can fall behind the leaf's others, and how many it does not lead to.
        self.behind, self.missed = np.zeros((2, len(tier.edges)))
        # Few leaves lack a spine of their pod, or a way from some other spine.
        pod = network.groups[1]
        in_pod = np.bincount(pod[spines], minlength=len(pod))[pod[leaves]]
        ends = np.flatnonzero(self.near.sum(axis=1) < in_pod)
        self._pass_over(ends, self.near[ends], self.cables @ self.near[ends].T)
        ends = np.flatnonzero(~self.far.all(axis=1))
        is_apart = self.cables @ self.near[ends].T == 0
        self._pass_over(ends, self.far[ends], self.cables @ self.far[ends].T * is_apart)
        self.most_missed = ROOT_MAY_MISS * in_subnet[tier.lower]
        self.is_rooted = self.missed <= self.most_missed
        # On two tiers, all other hosts are equally far from a leaf. So one with few of its own passes for a root.
        is_small = ports[tier.lower] / network.size[tier.lower] <= self.most_missed
        self.some_leaves_are_roots = bool(
            not len(pods.edges) and is_small.any() and not is_small.all()
        )
        # On three, so does one whose pod has few others. If its spines do not, the way to it goes down and then up.
        in_pod = totals(network.groups[1], ports)[network.groups[1]][tier.lower]
        beside = in_pod - ports[tier.lower] / network.size[tier.lower]
        is_root = is_small & (beside <= self.most_missed) & (tier.ports > 0)
        self.has_root_under_spines = bool((is_root & (in_pod > self.most_missed)).any())

    @cached_property
    def strands_leaves(self) -> bool:
        """Whether two leaves that some spines join have no root in common."""
        if self.has_root_under_spines or self.is_rooted.all():
            return self.has_root_under_spines
        rooted = sparse.csr_array(
            (self.is_rooted.astype(np.float64), (self.leaf, self.spine)), shape=self.near.shape
        )
        reached = (rooted.toarray() > 0) | (rooted @ self.common_cores > 0)
        is_joined = self.cables @ (self.near | self.far).T > 0
        # A leaf under no root hangs on the others, and shares their roots.
        counts = (rooted.sum(axis=1) > 0) & (self.ports > 0)
        return bool((is_joined & (rooted @ reached.T == 0))[np.ix_(counts, counts)].any())

    @cached_property
    def _has_few_roots(self) -> Mask:
        """For each uplink, whether its loss could leave its leaf with no root in common with another."""
        roots = np.bincount(self.leaf, self.is_rooted)
        fewest = roots[roots > 0].min(initial=np.inf)
        is_few = (roots - 1 + fewest <= roots.max(initial=0))[self.leaf]
        return is_few & self.is_rooted & (not self.is_rooted.all())

    def _pass_over(self, ends: Ints, leads: Mask, ways: Floats) -> None:
        """For these destination leaves: which spines lead to each, and how many of each leaf's cables do."""
        is_missed = (~leads).astype(np.float64)
        self.behind += (ratio(self.early[ends], ways) @ is_missed)[self.leaf, self.spine]
        self.missed += ((self.ports[ends] * (ways > 0)) @ is_missed)[self.leaf, self.spine]

    def without(self, edge: int) -> tuple[Floats, Floats] | None:
        """`behind` and `missed` with one cable less on this edge. None if more than those may change."""
        place = _place(self.tier.edges, edge)
        if place is None:
            return None if self._parts_spines(edge) else (self.behind, self.missed)
        behind, missed = self.behind.copy(), self.missed.copy()
        self._lose_uplink(place, behind, missed)
        if self._has_few_roots[place] or ((missed <= self.most_missed) != self.is_rooted).any():
            return None
        return _without_noise(behind), missed

    def _parts_spines(self, edge: int) -> bool:
        """Whether its one cable leads to the only core that two spines have in common."""
        place = _place(self.pods.edges, edge)
        if place is None or self.network.cables[edge] != 1:
            return False
        others = self.pod_spine[self.core == self.core[place]]
        return bool((self.common_cores[self.pod_spine[place], others] == 1).any())

    def _lose_uplink(self, place: int, behind: Floats, missed: Floats) -> None:
        """Only the ways to its leaf change, and those from it."""
        leaf, uplinks = self.leaf[place], self.uplinks.copy()
        uplinks[place] -= 1
        own = np.flatnonzero((self.leaf == leaf) & (uplinks > 0))
        spines = self.spine[own]
        if not uplinks[place]:
            near = np.isin(np.arange(self.near.shape[1]), spines)
            before, after = (
                (self.near[leaf], self.far[leaf]),
                (near, self.common_cores[spines].any(axis=0)),
            )
            for sign, leads in ((-1, before), (1, after)):
                passed_over, ways = self._towards(*leads)
                behind[passed_over] += sign * self.early[leaf] / ways
                missed[passed_over] += sign * self.ports[leaf]
            behind[place], missed[place] = self.behind[place], self.missed[place]
        is_direct = self.near[:, spines].any(axis=1, keepdims=True)
        leading = np.where(is_direct, self.near[:, spines], self.far[:, spines])
        ways = (leading * uplinks[own]).sum(axis=1)
        behind[own] = (ratio(self.early, ways)[:, None] * ~leading).sum(axis=0)
        missed[own] = ((self.ports * (ways > 0))[:, None] * ~leading).sum(axis=0)

    def _towards(self, near: Mask, far: Mask) -> tuple[Ints, Floats]:
        """The uplinks that are passed over for one destination, and how many of their leaves' cables lead to it."""
        direct = self.cables @ near
        indirect = self.cables @ far * (direct == 0)
        is_missed = (direct > 0).take(self.leaf) & ~near.take(self.spine)
        is_missed |= (indirect > 0).take(self.leaf) & ~far.take(self.spine)
        passed_over = np.flatnonzero(is_missed)
        return passed_over, (direct + indirect)[self.leaf[passed_over]]


def _place(ordered: Ints, value: int) -> int | None:
    place = int(np.searchsorted(ordered, value))
    return place if place < len(ordered) and ordered[place] == value else None


def _without_noise(counts: Floats) -> Floats:
    return counts * (counts > 1e-9)


def totals(group_of: Ints, values: Floats) -> Floats:
    """For each group of nodes, by its number."""
    return np.bincount(group_of, values, len(group_of)).astype(np.float64)


def ratio(part: Floats | float, whole: Floats) -> Floats:
    """0 where the whole is."""
    return part / np.where(whole > 0, whole, np.inf)
