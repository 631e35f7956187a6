"""Lower bounds on what must cross a cut to reach the hubs, however the hosts are halved.

`held[t, k]` is what the `sizes[k]` hosts of class `k` send to hub `t`.
"""

from typing import NamedTuple

import numpy as np

from topology.core.capacity.wiring import Floats, Ints, Mask

UNSPLIT = -1
SPECTRAL_RANK = 8
SPECTRAL_ROUNDS = 15


class Branches(NamedTuple):
    """A row is one way to fix the first classes, each near or far, except that one may be left to be split."""

    far_hosts: Ints
    far_shortfall: Floats
    split: Ints

    def where(self, rows: Mask) -> "Branches":
        return Branches(self.far_hosts[rows], self.far_shortfall[rows], self.split[rows])


def separate_halves(sizes: Ints, held: Floats) -> float:
    """The quick bound: each hub has its own worst half."""
    return float(least_sums(held / sizes, sizes, sizes.sum() // 2).sum())


def spectral_halves(sizes: Ints, held: Floats) -> float:
    """All hubs face the same halves, and those cannot be the worst for every hub at once.

    With signs s for the hosts and r for the hubs, the loss is half of r·D·s, where D is `held` less each hub's mean.
    For any positive weights w and u, that is at most the norm of D / sqrt(w u) times sqrt(sum(w) sum(u)).
    """
    mean = held.sum(axis=1) / sizes.sum()
    deviation = held - np.outer(mean, sizes)
    # Good weights are the lengths that come out when signs are relaxed to unit vectors, and set in turn.
    vectors = np.random.default_rng(0).standard_normal((len(sizes), SPECTRAL_RANK))
    tiny = held.max() * 1e-12
    for _ in range(SPECTRAL_ROUNDS):
        vectors = deviation @ vectors
        hub_weights = _lengths(vectors) + tiny
        vectors = deviation.T @ (vectors / hub_weights[:, None])
        class_weights = _lengths(vectors) + tiny
        vectors /= class_weights[:, None]
    norm = np.linalg.norm(deviation / np.sqrt(np.outer(hub_weights, class_weights)), 2)
    return float(
        mean.sum() * (sizes.sum() // 2)
        - norm * np.sqrt(hub_weights.sum() * class_weights.sum()) / 2
    )


def _lengths(vectors: Floats) -> Floats:
    return np.sqrt(np.vecdot(vectors, vectors))


def branched_halves(sizes: Ints, held: Floats, enough_gbps: float, max_branches: int) -> float:
    """A branch and bound, for few classes. A branch that is proven to reach `enough_gbps` is not followed.

    Against its median, a hub loses the greater of the two halves' shortfalls. That is convex in how hosts are
    placed, so the worst placing splits at most one class, and the loss lies under a chord. The worst placing for
    a sum of chords is found by sorting, and fixing one class after another shortens the chords.
    """
    level, half = medians(sizes, held), sizes.sum() // 2
    shortfall = (np.outer(level, sizes) - held).T
    order = np.argsort(-np.abs(shortfall).sum(axis=1), kind="stable")
    shortfall, sizes = shortfall[order], sizes[order]
    # Where every count is a multiple of a class's size, no corner splits that class.
    grain = np.gcd.reduce([*sizes, half, sizes.sum() - half])
    branches = Branches(np.zeros(1, dtype=np.intp), np.zeros((1, len(level))), np.full(1, UNSPLIT))
    settled = proven = np.inf
    for fixed in range(len(sizes)):
        branches = _fix(
            branches, fixed, sizes[fixed], shortfall[fixed], may_split=sizes[fixed] > grain
        )
        bounds = level.sum() * half - _worst_loss(branches, fixed + 1, sizes, shortfall)
        proven = min(settled, bounds.min())
        settled = min(settled, bounds.min(where=bounds >= enough_gbps, initial=np.inf))
        branches = branches.where(bounds < enough_gbps)
        max_branches -= len(bounds)
        if not 0 < 2 * len(branches.split) <= max_branches:
            break
    return float(proven)


def _fix(
    branches: Branches, number: int, size: int, shortfall: Floats, *, may_split: bool
) -> Branches:
    options = [branches]
    # A cut and its mirror image are the same, so the first class need not be tried on the far side.
    if number:
        options.append(
            Branches(branches.far_hosts + size, branches.far_shortfall + shortfall, branches.split)
        )
    if may_split:
        unsplit = branches.where(branches.split == UNSPLIT)
        options.append(unsplit._replace(split=np.full(len(unsplit.split), number)))
    return Branches(*map(np.concatenate, zip(*options, strict=True)))


def _worst_loss(branches: Branches, fixed: int, sizes: Ints, shortfall: Floats) -> Floats:
    """For each branch, at least what the hubs can lose; minus infinity if it cannot halve the hosts."""
    columns = np.arange(len(sizes))
    is_free = (columns >= fixed) | (columns == branches.split[:, None])
    least = branches.far_shortfall + is_free @ np.minimum(shortfall, 0)
    most = branches.far_shortfall + is_free @ np.maximum(shortfall, 0)
    total = shortfall.sum(axis=0)
    at_least, at_most = np.maximum(least, total - least), np.maximum(most, total - most)
    slope = np.clip((at_most - at_least) / np.maximum(most - least, 1e-300), -1, 1)
    gain, free_sizes = slope @ shortfall.T / sizes, sizes * is_free
    needed, room = (
        sizes.sum() // 2 - branches.far_hosts,
        (sizes.sum() + 1) // 2 - branches.far_hosts,
    )
    taken = np.clip(((gain > 0) * free_sizes).sum(axis=1), needed, room)
    loss = (at_least + slope * (branches.far_shortfall - least)).sum(axis=1)
    loss -= least_sums(-gain, free_sizes, taken[:, None])
    return np.where((room >= 0) & (needed <= free_sizes.sum(axis=1)), loss, -np.inf)


def medians(sizes: Ints, held: Floats) -> Floats:
    """For each hub, what the middle host sends to it."""
    per_host = held / sizes
    order = per_host.argsort(axis=1)
    rows, middle = (
        np.arange(len(held)),
        (np.cumsum(sizes[order], axis=1) < sizes.sum() // 2).sum(axis=1),
    )
    return per_host[rows, order[rows, middle]]


def least_sums(per_host: Floats, sizes: Ints, count: int | Ints) -> Floats:
    """For each row, the sum over the `count` hosts with the least values, where a column is `sizes` hosts."""
    rows, order = np.arange(len(per_host))[:, None], per_host.argsort(axis=1)
    ordered = sizes[order] if sizes.ndim == 1 else sizes[rows, order]
    return (per_host[rows, order] * first_hosts(ordered, count)).sum(axis=1)


def first_hosts(sizes: Ints, count: int | Ints) -> Ints:
    """How many of each class are among the first `count` hosts."""
    return np.minimum(np.maximum(count - sizes.cumsum(axis=-1) + sizes, 0), sizes)
