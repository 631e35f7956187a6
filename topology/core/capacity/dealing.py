"""What the busiest cable of each edge may carry, in whatever order a subnet manager deals the ports.

`static` names the effects that are allowed for.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from topology.core.capacity.idle import idle_ports
from topology.core.capacity.network import Network, components
from topology.core.capacity.port_weights import PortWeights
from topology.core.capacity.uplinks import Tier, Ways, ratio, totals
from topology.core.capacity.wiring import Floats, Ints

# A count this little over a whole number is that number.
NOISE = 1e-6


class CableState(NamedTuple):
    """A state that differs from the network's by a cable at most."""

    # ECMP's, on each lane.
    load: Floats
    cables: Floats
    # For each leaf's edge; see `Ways`.
    behind: Floats
    missed: Floats


class Dealing:
    """The ports that are dealt, and the ways that they are dealt to. The arrays have an entry for each node."""

    def __init__(self, network: Network) -> None:
        self.network, nodes, tier = network, len(network.size), network.tier
        tail, head = network.lane_tail, network.lane_head
        to_hosts = np.tile(network.cables, 2) * ((tier[tail] > 0) & (tier[head] == 0))
        self.ports = ports = np.bincount(tail, to_hosts, nodes).astype(np.float64)
        between_switches = (tier[network.a] > 0) & (tier[network.b] > 0)
        self.subnet = components(nodes, network.a[between_switches], network.b[between_switches])
        self.leaves = Tier(network, 1, np.arange(nodes), ports)
        self.pods = Tier(network, 2, network.groups[1], ports)
        idle = idle_ports(network.state)
        every, early, between = (each[network.device] * network.size for each in idle)
        self.idle, self.has_idle_between = float(idle.every.sum()), bool(between.any())
        # From a switch's first compute port to its last.
        self.span, self.weights = ports + between, PortWeights(network)
        dealt = ports + every
        in_subnet = totals(self.subnet, dealt)[self.subnet]
        self.ways = Ways(network, self.leaves, self.pods, dealt, ports + early, in_subnet)


class ToLeaves:
    """The cables between leaves and spines. Counts are for one switch, however many a node stands for."""

    def __init__(self, dealing: Dealing) -> None:
        network, tier, subnet = dealing.network, dealing.leaves, dealing.subnet
        self.dealing, self.tier, self.size, unit = dealing, tier, network.size, network.groups[0]
        self.leaf_ports = each = dealing.ports / self.size
        self.leaf_beyond = totals(subnet, dealing.ports)[subnet] - each
        # A leaf sends nothing to the other rails of its own hosts.
        in_unit = totals(unit, dealing.ports)[unit]
        self.leaf_has_rails = in_unit > each
        # The rest is for each edge.
        self.ports, self.beyond = each[tier.lower], self.leaf_beyond[tier.lower]
        self.has_rails = self.leaf_has_rails[tier.lower]
        self.in_unit = in_unit[tier.lower]
        # Shared by the edges from one unit to one spine.
        self.bundle = np.unique(unit[tier.lower] * tier.nodes + tier.upper, return_inverse=True)[1]
        self.stretch = ratio(dealing.span, dealing.ports)[tier.lower]
        # The most parallel cables that any leaf has to its spine, and of those, as many as this leaf has to any.
        self.widest = self._widest(tier.upper)
        self.designed = np.minimum(self.widest, self._widest(tier.lower))
        self.has_parallel = self.widest.max(initial=1) > 1
        self.may_crowd = 1 in network.state.wiring.interleaving_tiers or dealing.has_idle_between
        # Where they do not, an uplink carries no more than the cable that comes down beside it.
        self.leaves_differ = (
            dealing.has_idle_between or len(np.unique(each[each > 0])) > 1 or dealing.weights.differ
        )

    def busiest(self, state: CableState) -> tuple[Floats, Floats]:
        """The load on the busiest cable of each edge: at best, and at worst."""
        tier, leaf = self.tier, self.tier.lower
        cables = state.cables.take(tier.edges)
        # A port receives what it sends. ECMP's own arrivals differ, as it may turn to another port of the host.
        sent, uplinks = (tier.sums(each) / self.size for each in (state.load.take(tier.up), cables))
        grain = ratio(sent, self.leaf_ports)
        rising = ratio(whole(ratio(self.leaf_beyond, uplinks)) * sent, self.leaf_beyond)
        least = np.maximum(whole(ratio(self.leaf_ports, uplinks)) * grain, rising)
        ports = self._coming_down(state, cables, uplinks)
        most = self.dealing.weights.of_heaviest(ports, leaf) * grain.take(leaf)
        if self.leaves_differ or (self.has_rails.any() and state.behind.any()):
            most = np.maximum(most, self._going_up(state, cables, uplinks) * sent.take(leaf))
        return least.take(leaf), most

    def _coming_down(self, state: CableState, cables: Floats, of_leaf: Floats) -> Floats:
        """The most ports that one cable may serve."""
        tier, ways, behind = self.tier, self.dealing.ways, state.behind
        uplinks, parallel = of_leaf.take(tier.lower), cables / tier.pairs
        served = self._served(state.load, cables, uplinks, parallel)
        most = self._on_one_cable(served * self.stretch, uplinks, parallel)
        evenly = ratio(self.dealing.span / self.size, of_leaf).take(tier.lower)
        caught_up = (evenly + behind * (1 - ratio(1.0, of_leaf)).take(tier.lower)) * (behind > 0)
        # The leaves that an uplink does not lead to send nothing by it. Its own other rails never did.
        cabled = np.bincount(self.bundle, tier.ports * (cables > 0)).take(self.bundle)
        silent = self.dealing.idle + self.in_unit - cabled
        senders = 1 - ratio(np.maximum(state.missed - silent, 0), self.beyond)
        most = np.maximum(most, self._on_one_cable(caught_up, uplinks, parallel) * senders)
        if ways.is_rooted.all():
            return most
        rooted = self._rooted_uplinks(cables).take(tier.lower)
        served = self._by_senders(rooted, parallel) * self.stretch
        most = np.maximum(most, self._on_one_cable(served, rooted, parallel) * ways.is_rooted)
        # A spine that is no root then ranks with the other leaves, and serves them or not by their GUIDs.
        return (
            np.maximum(most, self.ports * ~ways.is_rooted) if ways.some_leaves_are_roots else most
        )

    def _served(self, load: Floats, cables: Floats, uplinks: Floats, parallel: Floats) -> Floats:
        """The ports on each cable, before rounding."""
        tier, served = self.tier, self.tier.served(load, cables)
        if not self.has_parallel:
            return served
        served = np.maximum(
            served, self._by_senders(uplinks, parallel) * (parallel < self.designed)
        )
        # ECMP turns to a host's other rails where a spine has fewer cables to this one. Static routes cannot.
        up = load.take(tier.up)
        heard = tier.sums(up, tier.upper).take(tier.upper) - up / self.size.take(tier.lower)
        as_sent = ratio(heard * tier.ports, tier.total(heard) * cables)
        return np.maximum(served, as_sent * (self.has_rails & (parallel < self.widest)))

    def _by_senders(self, uplinks: Floats, parallel: Floats) -> Floats:
        """The ports on each cable, if the senders still have the parallel cables that this leaf has lost."""
        return ratio(self.ports * self.designed, (uplinks + self.designed - parallel) * parallel)

    def _on_one_cable(self, served: Floats, uplinks: Floats, parallel: Floats) -> Floats:
        """Each of a sender's parallel cables to the spine gets whole ports, and the spine deals them all again."""
        if not self.has_parallel:
            return np.minimum(whole(served), self.ports)
        widest = self.widest
        rounds, part = np.divmod(served * parallel / widest + NOISE / 1000, 1)
        last_round = np.minimum(widest, whole(part * (uplinks + widest - parallel)))
        by_spine = np.minimum(rounds * widest + last_round, self.ports)
        in_step = whole(ratio(by_spine * widest if self.may_crowd else by_spine, parallel))
        # With fewer cables than its senders, the same one can get the odd port of every round.
        by_rounds = rounds * whole(ratio(widest, parallel)) + whole(ratio(last_round, parallel))
        return np.minimum(np.maximum(in_step, by_rounds), by_spine)

    def _going_up(self, state: CableState, cables: Floats, uplinks: Floats) -> Floats:
        """The share of what a leaf sends that one uplink may get.

        It can get the odd port of each of the other leaves: `ftree` starts every leaf at the first. Where it is passed
        over for ports that the leaf sends nothing to, it makes up for them with ports that do get traffic.
        """
        leaf, is_rooted = self.tier.lower, self.dealing.ways.is_rooted
        shares, of_one_port = self._most_from_other_leaves

        def share_among(count: Floats) -> Floats:
            return shares[np.maximum(_count(count), 1) - 1, np.arange(len(count))].take(leaf)

        share = share_among(uplinks)
        if not is_rooted.all():
            rooted = self._rooted_uplinks(cables)
            share = np.where(is_rooted, share_among(np.where(rooted > 0, rooted, uplinks)), share)
        return np.minimum(1, share + whole(state.behind) * of_one_port)

    @cached_property
    def _most_from_other_leaves(self) -> tuple[Floats, Floats]:
        """That share, for each count of uplinks from 1 on and each leaf; and for each edge, what one port adds."""
        dealing, size, ports = self.dealing, self.size, self.leaf_ports
        uplinks = self.tier.sums(dealing.network.cables[self.tier.edges]) / size
        counts = np.arange(1, _count(uplinks).max() + 1)[:, None]
        dealt = np.minimum(whole(dealing.span / size / counts), ports)
        # The last row is for all of a leaf's ports.
        each = dealing.weights.of_heaviest(np.vstack([dealt, ports])) * dealing.weights.mean
        in_subnet, in_unit = (
            np.array([totals(group, row)[group] for row in each * size])
            for group in (dealing.subnet, dealing.network.groups[0])
        )
        beyond_leaf, beyond_unit = in_subnet - each, in_subnet - in_unit
        shares = np.maximum(*(ratio(rows[:-1], rows[-1]) for rows in (beyond_leaf, beyond_unit)))
        one_port = ratio(dealing.weights.mean.max() * self.leaf_has_rails, beyond_unit[-1])
        return shares, one_port[self.tier.lower]

    def _rooted_uplinks(self, cables: Floats) -> Floats:
        return self.tier.sums(cables * self.dealing.ways.is_rooted) / self.size

    def _widest(self, ends: Ints) -> Floats:
        """For each edge, the most cables that join the switch at this end of it to one other."""
        widest = np.ones(len(self.size))
        np.maximum.at(widest, ends, self.dealing.network.cables[self.tier.edges] / self.tier.pairs)
        return widest[ends]


class ToPods:
    """The cables between spines and cores."""

    def __init__(self, dealing: Dealing) -> None:
        self.dealing, self.tier, self.network = dealing, dealing.pods, dealing.network
        is_regular = dealing.ways.is_rooted.all() and not dealing.has_idle_between
        self.has_pattern = is_regular and not self.network.state.wiring.interleaving_tiers
        self.has_parallel = (self.network.cables[self.tier.edges] > self.tier.pairs).any()

    def busiest(self, state: CableState) -> tuple[Floats, Floats]:
        """The load on the busiest cable of each edge: at best, and at worst."""
        tier, leaves, is_rooted = self.tier, self.dealing.leaves, self.dealing.ways.is_rooted
        cables, up = state.cables.take(tier.edges), state.load.take(tier.up)
        grain = ratio(tier.total(up), tier.ports)
        least = whole(ratio(tier.ports, tier.total(cables))) * grain
        rounding, rounding_of_others = self._leaf_rounding(state, up)
        in_step = self._in_step(state.load, cables)
        most = np.maximum(
            whole(self._crowded(tier.served(state.load, cables), in_step, cables) * rounding)
            * grain,
            self._crowded(ratio(up, cables), in_step, cables) * rounding_of_others,
        )
        if not is_rooted.all():
            is_used = leaves.sums(is_rooted.astype(np.float64), leaves.upper).take(tier.lower) > 0
            rooted = ratio(tier.ports, tier.total(cables * is_used)) * is_used * rounding
            most = np.maximum(most, whole(rooted * in_step) * grain)
        return least, most

    def _leaf_rounding(self, state: CableState, up: Floats) -> tuple[Floats, Floats]:
        """For each edge, how many times its even share of compute ports its spine may get.

        First of the pod's own ports, then of the other pods'.
        """
        dealing, leaves, tier = self.dealing, self.dealing.leaves, self.tier
        size, pod, weights = self.network.size, self.network.groups[1], dealing.weights
        cables = state.cables.take(leaves.edges)

        def rounded(uplinks: Floats) -> Floats:
            on_one = np.minimum(whole(ratio(dealing.span, uplinks)), dealing.ports / size)
            return np.maximum(dealing.ports, weights.of_heaviest(on_one) * uplinks)

        uplinks, one_more = leaves.sums(cables), 0.0
        most = rounded(uplinks)
        leads_out = (tier.sums(up, tier.lower) > NOISE).take(leaves.upper)
        if not leads_out.all():
            # A spine that has lost its cores takes none of the ports of other pods.
            most = np.maximum(most, rounded(leaves.sums(cables * leads_out)))
            # An uplink that is behind can then take one more port, whichever pod that is in.
            if state.behind[leads_out].any():
                one_more = (uplinks * weights.mean / size).max()
        of_pod, in_pod = (totals(pod, each * weights.mean) for each in (most, dealing.ports))
        of_others, in_others = of_pod.sum() - of_pod, in_pod.sum() - in_pod
        others = np.maximum(1, ratio(of_others + one_more, in_others * (in_others > NOISE)))
        return ratio(of_pod + one_more, in_pod).take(tier.group), others.take(tier.group)

    def _crowded(self, on_cable: Floats, in_step: Floats, cables: Floats) -> Floats:
        """No cable carries more than all that its spine does."""
        on_spine = self.tier.sums(on_cable * cables, self.tier.lower) / self.network.size
        return np.minimum(on_cable * in_step, on_spine.take(self.tier.lower))

    def _in_step(self, load: Floats, cables: Floats) -> Floats:
        """For each edge, how many times the average its busiest cable may carry."""
        tier, leaves = self.tier, self.dealing.leaves
        uplinks = _count(tier.sums(cables, tier.lower) / self.network.size)
        if not self.has_pattern:
            # The turns follow no pattern, so all that a spine hears of may take one cable.
            return uplinks.take(tier.lower).astype(np.float64)
        before, crowding = self._crowding_before
        changed = np.flatnonzero((uplinks != before).take(leaves.upper))
        if len(changed):
            crowding = crowding.copy()
            crowding[changed] = self._crowding(uplinks, changed)
        up = load.take(leaves.up)
        crowded, heard = (leaves.sums(each, leaves.upper) for each in (up * crowding, up))
        in_step = np.maximum(1, ratio(crowded, heard)).take(tier.lower)
        if not self.has_parallel:
            return in_step
        # What another spine crowds onto its parallel cables to a core may come down fewer.
        of_core = np.zeros(tier.nodes)
        np.maximum.at(of_core, tier.upper, in_step)
        return of_core.take(tier.upper)

    @cached_property
    def _crowding_before(self) -> tuple[Ints, Floats]:
        """Each spine's uplinks, and `_crowding` for all the leaves' edges."""
        network, tier = self.network, self.tier
        uplinks = _count(tier.sums(network.cables[tier.edges], tier.lower) / network.size)
        return uplinks, self._crowding(uplinks, np.arange(len(self.dealing.leaves.edges)))

    def _crowding(self, of_spine: Ints, edges: Ints) -> Floats:
        """For these of the leaves' edges, how far what they bring their spine may crowd one of its uplinks.

        A lost cable only disturbs a leaf's step, so the leaves are taken as they were.
        """
        leaves = self.dealing.leaves
        cables, size = self.network.cables[leaves.edges], self.network.size[leaves.lower[edges]]
        step = np.maximum(_count(leaves.total(cables)[edges] / size), 1)
        parallel, uplinks = _count(cables / leaves.pairs)[edges], of_spine[leaves.upper[edges]]
        common = np.gcd(step, uplinks)
        crowding = -(-parallel // common) * common / parallel
        # Leaves of different pods may come in any order, so every leaf's odd port may take the same cable.
        evenly = leaves.ports[edges] / size * parallel / step
        heard = np.maximum(1, [np.floor(evenly + NOISE), whole(evenly)])
        return (whole(heard * crowding / np.maximum(uplinks, 1)) * uplinks / heard).max(axis=0)


def whole(count: Floats) -> Floats:
    return np.ceil(count - NOISE)


def _count(values: Floats) -> Ints:
    return np.rint(values).astype(np.intp)
