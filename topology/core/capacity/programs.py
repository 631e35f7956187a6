"""Bisection as an integer program and the ideal rate as a linear one, for networks small enough."""

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, linprog, milp

from topology.core.capacity.cuts import BisectionCut, measure
from topology.core.capacity.network import Network
from topology.core.capacity.paths import Moves, uniform_demand

# Branches times edges: the larger the program, the fewer branches it is given.
MAX_BRANCH_WORK = 200_000
MAX_ITERATIONS = 20_000


def solve_bisection(network: Network) -> tuple[float, BisectionCut | None]:
    """A proven lower bound, and the best cut found."""
    nodes, edges = len(network.size), len(network.a)
    is_host = network.tier == 0
    steps = np.where(is_host, network.size, 1)
    # Whole coefficients keep the solver from having to repair solutions, which it reports on standard output.
    pairs = steps[network.a] * steps[network.b]
    rows = np.tile(np.arange(edges), 2)
    signs = np.repeat([1.0, -1.0], edges) * steps[network.lane_head]
    difference = sparse.csr_array((signs, (rows, network.lane_tail)), shape=(edges, nodes))
    crossing = sparse.eye_array(edges)
    constraints = [
        LinearConstraint(
            sparse.block_array([[difference, crossing], [-difference, crossing]]), 0, np.inf
        ),
        LinearConstraint(
            np.r_[is_host, np.zeros(edges)], network.host_count // 2, (network.host_count + 1) // 2
        ),
    ]
    upper = np.r_[steps, pairs]
    # A cut and its mirror image are the same, so the best connected switch can stay on the near side.
    if not is_host.all():
        upper[np.argmax(network.node_gbps * ~is_host)] = 0
    unit_gbps = network.state.gbps[network.slowest].min()
    result = milp(
        np.r_[np.zeros(nodes), network.gbps / pairs / unit_gbps],
        constraints=constraints,
        integrality=np.r_[np.ones(nodes), np.zeros(edges)],
        bounds=Bounds(0, upper),
        options={"node_limit": MAX_BRANCH_WORK // edges, "mip_rel_gap": 0},
    )
    if result.x is None:
        return 0.0, None
    cut = measure(network, np.rint(result.x[:nodes]) / steps)
    return (cut.gbps if result.success else result.mip_dual_bound * unit_gbps * (1 - 1e-6)), cut


def solve_ideal(moves: Moves) -> tuple[float, int] | None:
    """The maximum concurrent flow, and the link whose capacity is worth most to it."""
    network = moves.network
    hosts, count = network.hosts, len(moves.lane)
    numbers, ones = np.arange(count), np.ones(count)
    leaving = sparse.csr_array((ones, (moves.tail, numbers)), shape=(moves.places, count))
    arriving = sparse.csr_array((ones, (moves.head, numbers)), shape=(moves.places, count))
    sent = np.zeros((len(hosts), moves.places))
    sent[:, hosts] = uniform_demand(network.size[hosts])
    sent[np.arange(len(hosts)), hosts + len(network.size)] = -network.size[hosts]
    conservation = sparse.hstack(
        [sparse.kron(sparse.eye_array(len(hosts)), leaving - arriving), -sent.reshape(-1, 1)]
    )
    on_lane = sparse.csr_array((ones, (moves.lane, numbers)), shape=(len(network.lane_tail), count))
    loads = sparse.hstack([*[on_lane] * len(hosts), sparse.csr_array((on_lane.shape[0], 1))])
    unit_gbps = np.nanmin(network.state.gbps[network.slowest])
    result = linprog(
        np.r_[np.zeros(count * len(hosts)), -1],
        A_ub=loads,
        b_ub=np.nan_to_num(network.lane_gbps) / unit_gbps,
        A_eq=conservation,
        b_eq=np.zeros(sent.size),
        method="highs-ipm",
        options={"maxiter": MAX_ITERATIONS},
    )
    if not result.success:
        return None
    lane = result.ineqlin.marginals.argmin()
    return float(-result.fun * unit_gbps), int(network.slowest[lane % len(network.a)])
