"""Bounds on the all-to-all rate under the best legal routing: a routing from below, a cut from above."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from topology.core.capacity.effort import Effort
from topology.core.capacity.network import Network, both_ways
from topology.core.capacity.paths import AllToAll, Moves, Paths, uniform_demand
from topology.core.capacity.tuning import TunedRouting, Tuning, tune, untuned_gbps
from topology.core.capacity.wiring import Floats, Ints, Mask

# Over this width, the bracket is worth a try with longer paths, and with tolls.
WIDE = 0.05


class Ceiling(NamedTuple):
    """A rate that no routing can pass, and the one thing that says why: a group of nodes, a host, or a link."""

    gbps: float
    group: Mask | None = None
    node: int | None = None
    link: int | None = None


class Ideal(NamedTuple):
    low_gbps: float
    ceiling: Ceiling
    # None where ECMP is already ideal.
    tuning: Tuning | None = None


NO_RATE = Ideal(0.0, Ceiling(0.0))


def best_rate(traffic: AllToAll, found: Ideal, start: Tuning | None, effort: Effort) -> Ideal:
    """Narrows the bracket that was `found` so far."""
    if not is_wider(found, 1e-9):
        return found
    moves = traffic.moves
    steps = len(moves.lane) * len(moves.network.hosts)
    if traffic.paths:
        rounds = min(effort.tuning_rounds, max(2, effort.tuning_steps // steps))
        found = _tuned(
            found,
            traffic.paths,
            start or Tuning(np.ones(len(moves.network.lane_tail))),
            rounds,
            effort,
        )
    else:
        found = found._replace(low_gbps=max(found.low_gbps, untuned_gbps(traffic)))
    if is_wider(found, 1e-9) and steps <= effort.steps_for_program:
        # Imported late: few runs need the solver, and it takes longer to load than most of them do.
        from topology.core.capacity.programs import solve_ideal

        solved = solve_ideal(moves)
        if solved:
            gbps, link = solved
            limit = (
                Ceiling(gbps, link=link)
                if gbps < found.ceiling.gbps * (1 - 1e-7)
                else found.ceiling
            )
            return Ideal(limit.gbps, limit, found.tuning)
    return found


def is_wider(found: Ideal, share: float) -> bool:
    return found.low_gbps < found.ceiling.gbps * (1 - share)


def paths_for(tuning: Tuning, shortest: Paths) -> Paths:
    network = shortest.moves.network
    if tuning.uses_longer_paths:
        return shortest.moves.every_path(uniform_demand(network.size[network.hosts]))
    return shortest


def _tuned(found: Ideal, shortest: Paths, start: Tuning, rounds: int, effort: Effort) -> Ideal:
    def attempt(tuning: Tuning) -> TunedRouting:
        target, enough = found.ceiling.gbps, found.ceiling.gbps * (1 - effort.ideal_width)
        return tune(
            paths_for(tuning, shortest),
            tuning,
            target_gbps=target,
            enough_gbps=enough,
            rounds=rounds,
        )

    best = attempt(start)
    wide_gbps = found.ceiling.gbps * (1 - WIDE)
    has_detours = shortest.moves.network.state.wiring.fabric.allows_detours
    if (
        best.gbps < wide_gbps
        and effort.tries_longer_paths
        and not (has_detours or start.uses_longer_paths)
    ):
        best = max(
            best, attempt(Tuning(np.ones(len(start.favour)), True)), key=lambda tuned: tuned.gbps
        )
    limit = found.ceiling
    if best.gbps < wide_gbps:
        tolls = [
            -np.log(best.tuning.favour),
            (best.fill > 0.98 * best.fill.max()).astype(np.float64),
        ]
        limit = min(
            limit,
            *(_toll_ceiling(shortest.moves, toll) for toll in tolls),
            key=lambda limit: limit.gbps,
        )
    return Ideal(max(found.low_gbps, best.gbps), limit, best.tuning)


def _toll_ceiling(moves: Moves, toll: Floats) -> Ceiling:
    """Whatever toll each lane charges, traffic on its cheapest paths cannot pay more than full lanes would."""
    network = moves.network
    # The search takes a toll of 0 for no lane at all.
    toll = toll + 1e-12
    backwards = sparse.csr_array(
        (toll[moves.lane], (moves.head, moves.tail)), shape=(moves.places,) * 2
    )
    cheapest = dijkstra(backwards, indices=network.hosts + len(network.size))[:, network.hosts]
    demand = uniform_demand(network.size[network.hosts])
    takings = toll * both_ways(legal_gbps(network))
    gbps = takings.sum() / (demand[demand > 0] * cheapest[demand > 0]).sum()
    return Ceiling(float(gbps), link=int(network.slowest[takings.argmax() % len(network.a)]))


def legal_gbps(network: Network) -> Floats:
    """Each edge's capacity, or 0 if no route may use it."""
    if network.state.wiring.fabric.allows_detours:
        return network.gbps
    tier_a, tier_b = network.end_tiers
    return np.where((tier_a == tier_b) & (tier_a > 0), 0, network.gbps)


def group_limits(network: Network, group_of: Ints) -> tuple[Floats, Floats]:
    """For each group, the capacity that leaves it, and the traffic that must, if every host sends 1."""
    count, hosts = group_of.max() + 1, network.host_count
    ends = group_of[network.a], group_of[network.b]
    crossing = legal_gbps(network) * (ends[0] != ends[1])
    capacity = np.bincount(np.concatenate(ends), both_ways(crossing), count)
    inside = np.bincount(group_of[network.hosts], network.size[network.hosts], count)
    return capacity.astype(np.float64), inside * (hosts - inside) / (hosts - 1)


def ceiling(network: Network) -> Ceiling:
    """The tightest of the cuts around one host, one scalable unit and one pod."""
    ports_gbps = network.node_gbps[network.hosts] / network.size[network.hosts]
    best = Ceiling(float(ports_gbps.min()), node=int(network.hosts[ports_gbps.argmin()]))
    for group_of in network.groups:
        capacity, traffic = group_limits(network, group_of)
        rates = np.divide(capacity, traffic, out=np.full(len(traffic), np.inf), where=traffic > 0)
        if rates.min() < best.gbps * (1 - 1e-12):
            best = Ceiling(float(rates.min()), group_of == rates.argmin())
    return best
