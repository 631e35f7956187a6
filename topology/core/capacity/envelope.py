"""An ECMP rate that holds in every state in which any of some switches and cables are out, without trying them.

While every host keeps one of its shortest paths, traffic only ever takes steps that are shortest with nothing out. A
step takes at most its cables' part of those that are certain to be usable whenever it is. Carrying these parts forward
bounds every cable's load. Where paths meet again the parts add up to too much, so they are capped by what was sent.
"""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from topology.core.capacity.network import Network, components, merge
from topology.core.capacity.paths import Moves, PathLevel, Paths, uniform_demand
from topology.core.capacity.symmetry import Hashes, mix
from topology.core.capacity.wiring import Floats, Ints, Mask, WiringState


class Lanes(NamedTuple):
    """For each lane, given that the switch at its tail is up."""

    cables: Floats
    # The cables that are up in every state.
    firm: Floats
    # The fewest that are up if any is.
    fewest: Floats
    # Equal for lanes that are up in the same states.
    condition: Hashes


class TrafficStage(NamedTuple):
    """The steps of a level that traffic takes, and which of them lead down from a core or from another switch."""

    steps: PathLevel
    from_cores: Ints
    from_others: Ints
    # The cells that send to cores.
    feeders: Ints
    # For each destination, all the traffic that passes this level.
    passing: Floats


def each_switch(state: WiringState) -> dict[int, int]:
    """Labels that keep twins apart, since they need not be out together."""
    switches = np.flatnonzero(state.wiring.tier > 0).tolist()
    return dict(zip(switches, switches, strict=True))


def alltoall_envelope(state: WiringState) -> "Envelope":
    network = merge(state, each_switch(state))
    demand = uniform_demand(network.size[network.hosts]) if network.host_count >= 2 else None
    return Envelope(network, demand)


class Envelope:
    """The network's switches must not be merged. `demand` is as in `Moves.batches`, and None for no traffic."""

    def __init__(self, network: Network, demand: Floats | None) -> None:
        self.network, self.demand = network, demand
        self.moves = Moves(network)
        at_core = np.maximum(network.tier[network.a], network.tier[network.b]) == 3
        self.plane = components(len(network.size), network.a[at_core], network.b[at_core])
        self.is_usable = demand is not None and network.is_rated
        fits_in_memory = self.is_usable and len(network.hosts) <= self.moves.batch
        self._kept = list(self._batches()) if fits_in_memory else None

    def least_gbps(self, devices: Mask, links: Collection[int]) -> float | None:
        """`links` may fail in themselves. None if a host might lose a port or all its shortest paths to another."""
        if not self.is_usable or (lanes := self._lanes(devices, links)) is None:
            return None
        load = np.zeros(len(lanes.cables))
        for paths, stages in self._kept or self._batches():
            beside = _cables_beside(paths, stages, lanes)
            if beside is None:
                return None
            load += self._most_on_a_cable(paths, stages, lanes, beside)
        return float(1 / (load / np.tile(self.network.state.gbps[self.network.slowest], 2)).max())

    def _lanes(self, devices: Mask, links: Collection[int]) -> Lanes | None:
        network, state, wiring = self.network, self.network.state, self.network.state.wiring
        cut = np.array(list(links), dtype=np.intp)
        a, b = network.node_of[wiring.a[cut]], network.node_of[wiring.b[cut]]
        matters = state.link_up[cut] & (a >= 0) & (b >= 0)
        edges = network.lanes_between(a[matters], b[matters]) % len(network.a)
        may_fail, head = devices[network.device], network.lane_head
        touches_host = (network.tier[a[matters]] == 0) | (network.tier[b[matters]] == 0)
        if (devices & (network.node_of >= 0) & (wiring.tier == 0)).any() or touches_host.any():
            return None
        if may_fail[head[network.tier[network.lane_tail] == 0]].any():
            return None
        sound = np.tile(network.cables - np.bincount(edges, minlength=len(network.a)), 2)
        firm = sound * ~may_fail[head]
        depends_on = np.where(sound > 0, 1 + head, 1 + len(network.size) + np.arange(len(head))) * (
            firm == 0
        )
        return Lanes(
            np.tile(network.cables, 2),
            firm,
            np.maximum(sound, 1),
            mix(depends_on.astype(np.uint64)),
        )

    def _batches(self) -> Iterator[tuple[Paths, list[TrafficStage]]]:
        assert self.demand is not None
        for paths in self.moves.batches(self.demand):
            yield (
                Paths(paths.moves, [], paths.is_reached, paths.is_end, paths.sent),
                list(self._stages(paths)),
            )

    def _stages(self, paths: Paths) -> Iterator[TrafficStage]:
        """From the sources on."""
        width, nodes = len(paths.sent) // self.moves.places, len(self.network.size)
        tier, is_down = (
            np.repeat(np.tile(self.network.tier, 2), width),
            np.arange(len(paths.sent)) >= nodes * width,
        )
        is_passed, is_counted = paths.sent > 0, np.zeros(len(paths.sent), dtype=bool)
        # With detours, traffic may pass several cores.
        is_core = (tier == 3) & (not self.network.state.wiring.fabric.allows_detours)
        for level in reversed(paths.levels):
            taken = is_passed[level.tail]
            _, tail, head = steps = PathLevel(*(column[taken] for column in level))
            is_passed[head] = is_counted[tail] = True
            descends, from_core = (is_down & (tier > 0))[head], is_core[tail]
            passing = (paths.sent * is_counted).reshape(-1, width).sum(axis=0)
            feeders = np.flatnonzero(np.bincount(tail[is_core[head]]))
            from_cores, from_others = (
                np.flatnonzero(descends & from_core),
                np.flatnonzero(descends & ~from_core),
            )
            yield TrafficStage(steps, from_cores, from_others, feeders, passing)

    def _most_on_a_cable(
        self, paths: Paths, stages: list[TrafficStage], lanes: Lanes, beside: Iterable[Floats]
    ) -> Floats:
        width, nodes = len(paths.sent) // self.moves.places, len(self.network.size)
        through, load, in_plane = (
            paths.sent.copy(),
            np.zeros(len(lanes.cables)),
            np.zeros(nodes * width),
        )

        def plane_of(cells: Ints) -> Ints:
            return self.plane[cells // width % nodes] * width + cells % width

        for stage, others in zip(stages, beside, strict=True):
            lane, tail, head = stage.steps
            np.add.at(in_plane, plane_of(stage.feeders), through[stage.feeders])
            offered, cables = through.take(tail), lanes.cables.take(lane)
            np.add.at(load, lane, offered / (others + lanes.fewest.take(lane)))
            part = cables / (others + cables)
            np.add.at(through, head, offered * part)
            for steps in (stage.from_cores, stage.from_others):
                cells, cell = np.unique(head[steps], return_inverse=True)
                at_most = (
                    in_plane[plane_of(cells)]
                    if steps is stage.from_cores
                    else stage.passing[cells % width]
                )
                through[cells] -= _counted_twice(cell, offered[steps], part[steps], at_most)
        return load


def _cables_beside(paths: Paths, stages: list[TrafficStage], lanes: Lanes) -> list[Floats] | None:
    """For each step, the other cables that share its switch's traffic whenever it has some.

    A cell is *sure* if it leads on in every state in which its own switch is up. The others get a fingerprint of what
    they depend on. Next hops with one fingerprint, such as the cores above a far spine, are usable all or none.
    """
    is_sure, depends_on = paths.is_end.copy(), np.zeros(len(paths.sent), dtype=np.uint64)
    beside = []
    for stage in reversed(stages):
        lane, tail, head = stage.steps
        certain = lanes.firm.take(lane) * is_sure.take(head)
        total = np.bincount(tail, certain, len(is_sure))
        is_sure |= total > 0
        unsure = np.flatnonzero(~is_sure.take(tail))
        lane, cell, onward = lane[unsure], tail[unsure], depends_on[head[unsure]]
        np.add.at(depends_on, cell, mix(lanes.condition[lane] + onward))
        one, is_mixed = np.zeros_like(depends_on), np.zeros_like(is_sure)
        one[cell] = onward
        is_mixed[cell[one[cell] != onward]] = True
        certain[unsure] = lanes.firm[lane] * ~is_mixed[cell]
        np.add.at(total, cell, certain[unsure])
        beside.append(total.take(tail) - certain)
    return beside[::-1] if is_sure[paths.sent > 0].all() else None


def _counted_twice(cell: Ints, offered: Floats, part: Floats, at_most: Floats) -> Floats:
    """For each cell, by how much its steps' parts overstate what arrives, as their tails have only `at_most` in all."""
    count = len(at_most)
    least, most = np.ones(count), np.zeros(count)
    np.minimum.at(least, cell, part)
    np.maximum.at(most, cell, part)
    excess = np.maximum(np.bincount(cell, offered, count) - at_most, 0)
    return np.maximum(least * excess, np.bincount(cell, offered * part, count) - most * at_most)
