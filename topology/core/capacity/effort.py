"""How much work a figure may take. Limits are counts, never times, so no result depends on the machine's load."""

from typing import NamedTuple

# Sizes are those of the network once its twins are merged.
SMALL_EDGES = 120


class Effort(NamedTuple):
    # Bisection. Up to this size the bounds should meet; above it, coming within 1% is enough.
    edges_to_close: int
    switches_to_enumerate: int
    # The search for a cut tries at most this many halves, and visits about this many edges.
    halves: int
    search_edges: int
    branches: int
    tree_edges: int
    # The integer program runs up to the first size if the bracket is over 1%, and up to the second if it is open.
    edges_for_program: int
    edges_to_solve: int

    # The ideal rate. A step is one legal move towards one destination.
    tuning_rounds: int
    tuning_steps: int
    ideal_width: float
    # A sweep does not tune where the paths that a failure spares come this near to the ceiling.
    spared_width: float
    tries_longer_paths: bool
    steps_for_program: int


QUICK = Effort(
    edges_to_close=SMALL_EDGES,
    switches_to_enumerate=15,
    halves=4,
    search_edges=10_000,
    branches=10_000,
    tree_edges=400_000,
    edges_for_program=64,
    edges_to_solve=0,
    tuning_rounds=20,
    tuning_steps=1_000_000,
    ideal_width=2e-3,
    spared_width=2e-3,
    tries_longer_paths=True,
    steps_for_program=2_500,
)
# Under ECMP or static routing the ideal rate is shown, but decides no verdict.
QUICK_FOR_ECMP = QUICK._replace(
    tuning_rounds=10,
    tuning_steps=300_000,
    ideal_width=0.02,
    spared_width=0.04,
    tries_longer_paths=False,
    steps_for_program=0,
)
THOROUGH = QUICK._replace(
    edges_to_close=10**9,
    switches_to_enumerate=18,
    halves=40,
    search_edges=200_000,
    branches=15_000,
    tree_edges=4_000_000,
    edges_for_program=240,
    edges_to_solve=SMALL_EDGES,
    tuning_rounds=200,
    tuning_steps=15_000_000,
    ideal_width=1e-4,
    steps_for_program=40_000,
)
