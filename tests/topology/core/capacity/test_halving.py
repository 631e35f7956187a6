from itertools import product

import numpy as np
import pytest

from topology.core.capacity.halving import branched_halves, separate_halves, spectral_halves


@pytest.mark.parametrize("seed", range(60))
def test_no_bound_passes_the_best_halving(seed):
    random = np.random.default_rng(seed)
    sizes = random.choice([[4], [1, 2, 3, 4], [2, 4]][seed % 3], size=random.integers(2, 7))
    held = sizes * np.where(
        random.random((5, len(sizes))) < 0.6, 10, random.uniform(0, 12, (5, len(sizes)))
    )
    halvings = [far for far in product(*map(range, sizes + 1)) if sum(far) == sizes.sum() // 2]
    from_far = np.array(halvings) @ (held / sizes).T
    least = np.minimum(from_far, held.sum(axis=1) - from_far).sum(axis=1).min()

    assert separate_halves(sizes, held) <= least + 1e-9
    assert spectral_halves(sizes, held) <= least + 1e-9
    for enough_gbps, branches in product([np.inf, least * 0.97], [1, 10, 1000]):
        assert branched_halves(sizes, held, enough_gbps, branches) <= least + 1e-9
    if seed % 3 == 0 and len(sizes) % 2 == 0:
        assert branched_halves(sizes, held, np.inf, 1000) == pytest.approx(least)
