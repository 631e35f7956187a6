"""What the loss of a few cables does to ECMP's loads, found from the traffic that they carried.

A switch that loses next hops spreads their traffic over its others: add that traffic at the switch, take it away beyond
the cables, and follow the difference to the destination. A switch that loses its last next hop is lost in turn to those
that send to it. No distance that matters changes until that reaches a host.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from topology.core.capacity.paths import Paths
from topology.core.capacity.wiring import Floats, Ints

# A switch that loses all but this much of its next hops has lost them all.
NOISE = 1e-9


class CableLosses(NamedTuple):
    """Each row is a failure. An entry says how many cables it takes from one edge."""

    rows: int
    row: Ints
    edge: Ints
    cables: Floats


class Lost(NamedTuple):
    """An entry says what share of one step's cables a row loses."""

    row: Ints
    step: Ints
    share: Floats


class Rerouting:
    """`paths` must hold every destination, in order, on a network whose switches are not merged."""

    def __init__(self, paths: Paths, weights: Floats) -> None:
        self.weights = weights
        flow = paths.flow(weights)
        self.load = flow.lane_load
        # Only the cells that traffic passes are numbered.
        is_passed = flow.through_cell > 0
        number, self.cells = np.cumsum(is_passed, dtype=np.int32) - 1, int(is_passed.sum())
        self.through, self.is_source = flow.through_cell[is_passed], paths.sent[is_passed] > 0
        used = [np.flatnonzero(is_passed[level.tail]) for level in paths.levels]

        def of_used(by_level: Iterable[np.ndarray], dtype: type = np.int32) -> np.ndarray:
            return np.concatenate(
                [each[steps] for each, steps in zip(by_level, used, strict=True)], dtype=dtype
            )

        lanes, tails, heads = zip(*paths.levels, strict=True)
        self.lane, self.tail, self.head = (
            of_used(lanes),
            number[of_used(tails)],
            number[of_used(heads)],
        )
        self.split = of_used(flow.splits, np.float64)
        self.on_lane, self.into = _grouped(self.lane, len(weights)), _grouped(self.head, self.cells)
        out = _grouped(self.tail, self.cells)
        split, starts = self.split[out.indices], out.indptr
        self.onward = sparse.csr_array(
            (split, self.head[out.indices], starts), shape=(self.cells, self.cells)
        )
        self.onto_lane = sparse.csr_array(
            (split, self.lane[out.indices], starts), shape=(self.cells, len(weights))
        )

    def loads_without(self, cuts: CableLosses) -> Floats:
        """A row of lane loads for each failure. A row is NaN if some host loses all its shortest paths to another."""
        lanes = np.r_[cuts.edge, cuts.edge + len(self.weights) // 2]
        entry, steps = _members(self.on_lane, lanes)
        shares = np.tile(cuts.cables, 2) / self.weights[lanes]
        lost, stranded = self._with_dead_ends(
            Lost(np.tile(cuts.row, 2)[entry], steps, shares[entry])
        )
        loads = np.tile(self.load, (cuts.rows, 1))
        self._follow(lost, loads)
        loads[stranded] = np.nan
        return loads

    def _by_cell(self, lost: Lost) -> tuple[Ints, Ints, Floats]:
        """The distinct (row, tail) pairs as numbers, each entry's pair, and the share of its next hops that is left."""
        pairs, pair = np.unique(lost.row * self.cells + self.tail[lost.step], return_inverse=True)
        return pairs, pair, 1 - _sums(pair, self.split[lost.step] * lost.share, len(pairs))

    def _with_dead_ends(self, lost: Lost) -> tuple[Lost, Ints]:
        """The steps into cells with no way on replace the steps out of them. Also the rows where a host is one."""
        dead = np.zeros(0, dtype=np.intp)
        while True:
            pairs, pair, left = self._by_cell(lost)
            before, dead = dead, pairs[left < NOISE]
            if len(dead) == len(before):
                rows, cells = np.divmod(dead, self.cells)
                alive = left[pair] >= NOISE
                return Lost(lost.row[alive], lost.step[alive], lost.share[alive]), rows[
                    self.is_source[cells]
                ]
            rows, cells = np.divmod(np.setdiff1d(dead, before, assume_unique=True), self.cells)
            entry, steps = _members(self.into, cells)
            into_dead = Lost(rows[entry], steps, np.ones(len(entry)))
            row, step, share = (np.r_[new, old] for new, old in zip(into_dead, lost, strict=True))
            # A step that has lost some cables, and now its head, is lost whole.
            _, first = np.unique(row * len(self.lane) + step, return_index=True)
            lost = Lost(row[first], step[first], share[first])

    def _follow(self, lost: Lost, loads: Floats) -> None:
        """Adds the differences to `loads`. One may reach another lost cable, and is then rerouted in its turn."""
        pairs, pair, left = self._by_cell(lost)
        shape, factor = (len(loads), self.cells), self.split[lost.step] * lost.share / left[pair]
        is_affected = np.zeros(self.cells, dtype=bool)
        is_affected[pairs % self.cells] = True
        arrived, change = self.through[pairs % self.cells], sparse.csr_array(shape)
        while change.nnz or arrived.any():
            moved = arrived[pair] * factor
            some = np.flatnonzero(moved)
            # With 64-bit rows, SciPy would widen the large matrices for every product.
            moved, rows, steps = moved[some], lost.row[some].astype(np.int32), lost.step[some]
            np.subtract.at(loads, (rows, self.lane[steps]), moved)
            if len(some):
                change = change + sparse.csr_array((moved, (rows, self.tail[steps])), shape=shape)
            added = change @ self.onto_lane
            np.add.at(loads.ravel(), _rows(added) * loads.shape[1] + added.indices, added.data)
            change = change @ self.onward
            if len(some):
                change = change - sparse.csr_array((moved, (rows, self.head[steps])), shape=shape)
            near = np.flatnonzero(is_affected.take(change.indices))
            reached = (
                np.searchsorted(change.indptr, near, "right") - 1
            ) * self.cells + change.indices[near]
            place = np.searchsorted(pairs, reached) % len(pairs)
            arrived = _sums(place, change.data[near] * (pairs[place] == reached), len(pairs))


def _sums(group: Ints, values: Floats, count: int) -> Floats:
    return np.bincount(group, values, count).astype(np.float64)


def _rows(matrix: sparse.csr_array) -> Ints:
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def _grouped(group: np.ndarray, count: int) -> sparse.csr_array:
    """A row for each group, which lists the steps in it."""
    steps = np.arange(len(group) + 1, dtype=np.int32)
    return sparse.csc_array(
        (np.ones(len(group), dtype=bool), group, steps), shape=(count, len(group))
    ).tocsr()


def _members(groups: sparse.csr_array, chosen: Ints) -> tuple[Ints, Ints]:
    """For the steps of all the chosen groups: to which of those each belongs, and the step."""
    starts = groups.indptr[chosen]
    counts = groups.indptr[chosen + 1] - starts
    places = np.repeat(starts - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
    return np.repeat(np.arange(len(chosen)), counts), groups.indices[places].astype(np.intp)
