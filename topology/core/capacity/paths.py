"""Shortest legal paths to every destination at once, and the flow that a routing sends over them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from topology.core.capacity.network import Network
from topology.core.capacity.wiring import Floats, Ints, Mask

# Destinations are taken in batches of about this many (move, destination) pairs, which bounds memory.
BATCH_STEPS = 32_000_000


class Moves:
    """The legal moves of a packet, between places.

    Place `v` is node `v` on the way up, and place `v + nodes` is that node on the way down. A host's two
    places are the start and the end of a path, so it never forwards. With detours, a switch has one place.
    """

    def __init__(self, network: Network) -> None:
        self.network = network
        nodes = len(network.size)
        self.places = 2 * nodes
        tail, head = network.lane_tail, network.lane_head
        lanes = np.arange(len(tail))
        if network.state.wiring.fabric.allows_detours:
            tails, heads = tail, head + nodes * (network.tier[head] == 0)
        else:
            up = lanes[network.tier[tail] < network.tier[head]]
            turn = lanes[(network.tier[tail] > network.tier[head]) | (network.tier[head] == 0)]
            has_uplink = np.bincount(tail[up], minlength=nodes) > 0
            down = turn[(has_uplink & (network.tier > 0))[tail[turn]]]
            lanes = np.concatenate([up, turn, down])
            tails = np.concatenate([tail[up], tail[turn], tail[down] + nodes])
            heads = np.concatenate([head[up], head[turn] + nodes, head[down] + nodes])
        self.lane, self.tail, self.head = lanes, tails, heads

    @property
    def batch(self) -> int:
        return max(1, BATCH_STEPS // (len(self.lane) + self.places + 1))

    def batches(self, demand: Floats | sparse.csr_array) -> Iterator["Paths"]:
        """`demand[d, s]` is what all hosts of class `s` send to all hosts of class `d`."""
        wanted = np.flatnonzero(demand.sum(axis=1))
        for start in range(0, len(wanted), self.batch):
            destinations = wanted[start : start + self.batch]
            rows = demand[destinations]
            yield self.paths_to(
                destinations, rows if isinstance(rows, np.ndarray) else rows.toarray()
            )

    def paths_to(self, destinations: Ints, demand: Floats) -> "Paths":
        """Search backwards from all destinations."""
        is_end = self._ends(destinations)
        frontier, is_unseen, levels = is_end, ~is_end, []
        while len(moves := np.flatnonzero(frontier.any(axis=1).take(self.head))):
            level = self._level(
                moves, frontier.take(self.head[moves], 0) & is_unseen.take(self.tail[moves], 0)
            )
            levels.append(level)
            frontier = np.zeros_like(is_end)
            frontier.ravel()[level.tail] = True
            is_unseen ^= frontier
        return Paths(self, levels, ~is_unseen.ravel(), is_end.ravel(), self._sent(demand))

    def every_path(self, demand: Floats) -> "Paths":
        """The longer legal paths too. Without detours there are no loops: a place's tier and direction order it."""
        is_end = self._ends(np.arange(len(demand)))
        is_reached, levels = is_end.copy(), []
        height = np.r_[6 - self.network.tier, self.network.tier][self.tail]
        for moves in (np.flatnonzero(height == level) for level in np.unique(height)):
            levels.append(self._level(moves, is_reached[self.head[moves]]))
            is_reached.ravel()[levels[-1].tail] = True
        return Paths(self, levels, is_reached.ravel(), is_end.ravel(), self._sent(demand))

    def _ends(self, destinations: Ints) -> Mask:
        is_end = np.zeros((self.places, len(destinations)), dtype=bool)
        is_end[
            self.network.hosts[destinations] + len(self.network.size), np.arange(len(destinations))
        ] = True
        return is_end

    def _level(self, moves: Ints, is_step: Mask) -> "PathLevel":
        """`is_step` has a row for each move, and a column for each destination."""
        width, steps = is_step.shape[1], np.flatnonzero(is_step)
        rows, numbers = steps // width, np.arange(len(moves))
        tails, heads = (
            ((place[moves] - numbers) * width).take(rows) for place in (self.tail, self.head)
        )
        tails += steps
        heads += steps
        return PathLevel(self.lane[moves].take(rows), tails, heads)

    def _sent(self, demand: Floats) -> Floats:
        sent = np.zeros((self.places, len(demand)))
        sent[self.network.hosts] = demand.T
        return sent.ravel()


class PathLevel(NamedTuple):
    """Steps that lead only to cells of earlier levels.

    A cell is a place for one destination, and its number is `place * destinations + destination`.
    """

    lane: Ints
    tail: Ints
    head: Ints


class RoutedFlow(NamedTuple):
    # For each level, the share of its tail's traffic that a step takes.
    splits: list[Floats]
    through_cell: Floats
    lane_load: Floats


@dataclass(frozen=True, eq=False)
class Paths:
    moves: Moves
    levels: list[PathLevel]
    is_reached: Mask
    is_end: Mask
    sent: Floats

    def stranded(self) -> tuple[int, int] | None:
        """The nodes of a source and a destination that have no legal path, if there are any."""
        cells = np.flatnonzero((self.sent > 0) & ~self.is_reached)
        if not len(cells):
            return None
        ends = self.is_end.reshape(self.moves.places, -1)
        source, column = divmod(int(cells[0]), ends.shape[1])
        return source, int(ends[:, column].argmax()) - len(self.moves.network.size)

    def steps(self) -> PathLevel:
        return PathLevel(*map(np.concatenate, zip(*self.levels, strict=True)))

    def flow(self, weights: Floats, *, whole_paths: bool = False) -> RoutedFlow:
        """Split each cell's traffic by the weights of its lanes or, with `whole_paths`, by their product to the end."""
        total = self.is_end.astype(np.float64)
        splits = []
        for level in self.levels:
            weight = weights.take(level.lane)
            if whole_paths:
                weight *= total.take(level.head)
                # A product of many small weights must not round to nothing.
                weight += 1e-300
            np.add.at(total, level.tail, weight)
            weight /= total.take(level.tail)
            splits.append(weight)
        through, load = self.sent.copy(), np.zeros(len(weights))
        for level, split in zip(reversed(self.levels), reversed(splits), strict=True):
            carried = through.take(level.tail)
            carried *= split
            np.add.at(through, level.head, carried)
            np.add.at(load, level.lane, carried)
        return RoutedFlow(splits, through, load)


class AllToAll:
    """The shortest paths between all the hosts of a network, found when they are first needed."""

    def __init__(self, network: Network) -> None:
        self.network = network

    @cached_property
    def moves(self) -> Moves:
        return Moves(self.network)

    @cached_property
    def paths(self) -> Paths | None:
        """None if they do not fit in memory at once."""
        return next(self._batches()) if len(self.network.hosts) <= self.moves.batch else None

    def batches(self) -> Iterator[Paths]:
        return iter([self.paths]) if self.paths else self._batches()

    def _batches(self) -> Iterator[Paths]:
        return self.moves.batches(uniform_demand(self.network.size[self.network.hosts]))


def uniform_demand(senders: Ints) -> Floats:
    """Each of the hosts, counted by class, sends 1 in all, evenly to the others."""
    return (np.outer(senders, senders) - np.diag(senders)) / (senders.sum() - 1)
