"""The figures straight from their definitions, sharing nothing with the engine but the rule for what goes down."""

from collections import Counter, defaultdict
from functools import cached_property
from itertools import combinations, permutations, product

import networkx as nx
import numpy as np
import pytest
from scipy.optimize import linprog

from topology.core.fabric import MAY_BE_ADAPTIVE, SWITCH_TIERS
from topology.core.failures import INTACT, FailureIndex


class BruteForce:
    def __init__(self, fabric, scenario):
        self.fabric, self.index = fabric, FailureIndex(fabric)
        down = self.index.down(scenario.failed)
        self.tier = {device.name: SWITCH_TIERS.get(device.role, 0) for device in fabric.devices}
        self.gbps = [link.gbps for link in fabric.links]
        for name, gbps in scenario.slow_gbps.items():
            self.gbps[self.index.link_indexes[name]] = gbps
        graph = nx.MultiGraph()
        graph.add_nodes_from(set(self.tier) - down.devices)
        cables = [
            (link.a, link.b, number) for number, link in enumerate(fabric.links) if link.a != link.b
        ]
        graph.add_edges_from(
            (a, b, number, {}) for a, b, number in cables if number not in down.links
        )
        counted = set(fabric.hosts) - scenario.emptied
        parts = [part for part in nx.connected_components(graph) if part & counted]
        part = min(
            parts, key=lambda part: (-len(part & counted), min(part & counted)), default=set()
        )
        self.hosts = sorted(part & counted)
        self.lost = counted - part
        self.degraded = {
            end for *ends, number in cables if number in down.links for end in ends
        } & set(self.hosts)
        self.whole, self.counted = graph, counted
        self.storage = [device.name for device in fabric.devices if device.role == "storage"]
        self.graph = graph.subgraph(
            name for name in part if name in counted or self.tier[name]
        ).copy()
        self.is_rated = all(self.gbps[number] is not None for _, _, number in self.graph.edges)
        self.pairs = list(permutations(self.hosts, 2))

    def is_legal(self, path):
        tiers = [self.tier[name] for name in path]
        if 0 in tiers[1:-1]:
            return False
        if self.fabric.allows_detours or len(path) == 2:
            return True
        peak = tiers.index(max(tiers))
        return all(np.diff(tiers[: peak + 1]) > 0) and all(np.diff(tiers[peak:]) < 0)

    @cached_property
    def paths(self):
        found = defaultdict(list)

        def extend(path):
            for name in self.whole[path[-1]]:
                if not self.tier[name] and name != path[0] and self.is_legal([*path, name]):
                    found[path[0], name].append([*path, name])
                elif self.tier[name] and name not in path:
                    extend([*path, name])

        for host in self.counted & set(self.whole):
            extend([host])
        return found

    @property
    def routable(self):
        return all(self.paths[pair] for pair in self.pairs)

    @cached_property
    def bisection_gbps(self):
        if len(self.hosts) < 2:
            return 0
        switches = [name for name in self.graph if self.tier[name]]
        sides = np.array(list(product([False, True], repeat=len(switches))))
        best = np.inf
        for half in combinations(self.hosts, len(self.hosts) // 2):
            side = dict(zip(switches, sides.T, strict=True)) | {
                host: host in half for host in self.hosts
            }
            best = min(
                best,
                np.min(
                    sum(
                        self.gbps[number] * (side[a] != side[b])
                        for a, b, number in self.graph.edges
                    )
                ),
            )
        return best

    def cable_loads(self, pairs):
        """For each cable and direction, when each pair sends 1."""
        load = Counter()

        def send(paths, hop, amount):
            here = paths[0][hop]
            onward = {path[hop + 1] for path in paths if len(path) > hop + 1}
            cables = [(name, number) for name in onward for number in self.whole[here][name]]
            for name, number in cables:
                load[number, here] += amount / len(cables)
                send(
                    [path for path in paths if path[hop + 1] == name], hop + 1, amount / len(cables)
                )

        for pair in pairs:
            shortest = min(map(len, self.paths[pair]))
            send([path for path in self.paths[pair] if len(path) == shortest], 0, 1)
        return load

    def cable_rates(self, pairs):
        """For each loaded cable and direction, the rate for each pair at which it fills."""
        return {
            key: self.gbps[key[0]] and self.gbps[key[0]] / load
            for key, load in self.cable_loads(pairs).items()
        }

    def fair_gbps(self, jobs):
        """Raise all jobs together, stop those on the first cable that fills, and go on with the others."""
        loads = {}
        for number, (pairs, share) in enumerate(map(demand_of, jobs)):
            if all(self.paths[pair] and pair[1] in self.counted for pair in pairs):
                loads[number] = {key: load * share for key, load in self.cable_loads(pairs).items()}
        room = {
            key: self.gbps[key[0]] for load in loads.values() for key in load if self.gbps[key[0]]
        }
        rates, rising = [0] * len(jobs), set(loads)
        while used := {
            key: total for key in room if (total := sum(loads[job].get(key, 0) for job in rising))
        }:
            full = min(used, key=lambda key: room[key] / used[key])
            rise = room[full] / used[full]
            room |= {key: room[key] - rise * load for key, load in used.items()}
            rates = [rate + rise * (job in rising) for job, rate in enumerate(rates)]
            rising = {job for job in rising if full not in loads[job]}
        return [
            rate if loads.get(job, {}).keys() <= room.keys() else None
            for job, rate in enumerate(rates)
        ]

    def best_common_gbps(self, jobs):
        """The most that all jobs can send at once, under any legal routing."""
        wanted = [(pair, share) for pairs, share in map(demand_of, jobs) for pair in pairs]
        paths = [(row, path) for row, (pair, _) in enumerate(wanted) for path in self.paths[pair]]
        lanes = {lane: row for row, lane in enumerate(nx.DiGraph(self.whole).edges)}
        sent, load = np.zeros((len(wanted), len(paths) + 1)), np.zeros((len(lanes), len(paths) + 1))
        for column, (row, path) in enumerate(paths):
            sent[row, column] = 1
            load[[lanes[lane] for lane in nx.utils.pairwise(path)], column] = 1
        sent[:, -1] = [-share for _, share in wanted]
        capacity = [sum(self.gbps[number] or 1e6 for number in self.whole[a][b]) for a, b in lanes]
        return -linprog([0] * len(paths) + [-1], load, capacity, sent, np.zeros(len(sent))).fun

    def pair_gbps(self, pairs):
        if not pairs or not all(self.paths[pair] and pair[1] in self.counted for pair in pairs):
            return 0
        rates = list(self.cable_rates(pairs).values())
        return None if None in rates else min(rates)

    @cached_property
    def ecmp_gbps(self):
        rate = self.pair_gbps(self.pairs)
        return rate and rate * (len(self.hosts) - 1)

    @cached_property
    def ideal_gbps(self):
        if not self.pairs or not self.routable:
            return 0
        paths = [(row, path) for row, pair in enumerate(self.pairs) for path in self.paths[pair]]
        lanes = {lane: row for row, lane in enumerate(nx.DiGraph(self.graph).edges)}
        sent, load = (
            np.zeros((len(self.pairs), len(paths) + 1)),
            np.zeros((len(lanes), len(paths) + 1)),
        )
        for column, (row, path) in enumerate(paths):
            sent[row, column] = 1
            load[[lanes[lane] for lane in nx.utils.pairwise(path)], column] = 1
        sent[:, -1] = -1 / (len(self.hosts) - 1)
        capacity = [sum(self.gbps[number] for number in self.graph[a][b]) for a, b in lanes]
        return -linprog([0] * len(paths) + [-1], load, capacity, sent, np.zeros(len(sent))).fun

    @cached_property
    def designed(self):
        return BruteForce(self.fabric, INTACT)

    def storage_lost_since(self, before):
        pairs = product(self.hosts, self.storage)
        return {
            store
            for host, store in pairs
            if before.paths[host, store] and not self.paths[host, store]
        }

    @cached_property
    def storage_gbps(self):
        """By a linear program over every legal path. It counts on every link having a rate."""
        paths = [path for pair in product(self.hosts, self.storage) for path in self.paths[pair]]
        senders = sorted({path[0] for path in paths})
        if not senders:
            return 0
        lanes = sorted({lane for path in paths for lane in nx.utils.pairwise(path)})
        sent = [[path[0] == host for path in paths] + [-1] for host in senders]
        load = [[lane in set(nx.utils.pairwise(path)) for path in paths] + [0] for lane in lanes]
        capacity = [sum(self.gbps[number] for number in self.whole[a][b]) for a, b in lanes]
        return -linprog(
            [0] * len(paths) + [-1], load, capacity, sent, np.zeros(len(sent))
        ).fun * len(senders)

    def instances(self, service):
        """Those that are up, and joined by switches alone to over half of the surviving hosts."""
        switches = [name for name in self.whole if self.tier[name]]

        def reaches_most(device):
            joined = nx.node_connected_component(self.whole.subgraph([device, *switches]), device)
            reached = [
                host
                for host in self.hosts
                if any(self.tier[peer] and peer in joined for peer in self.whole[host])
            ]
            return 2 * len(reached) > len(self.hosts)

        return [
            each.device
            for each in service.instances
            if each.device in self.whole and reaches_most(each.device)
        ]

    def check_storage(self, figures):
        pairs = product(self.fabric.hosts, self.storage)
        reached = {store for host, store in pairs if self.designed.paths[host, store]}
        assert figures.storage_hosts == len(reached)
        assert figures.storage_lost == len(self.storage_lost_since(self.designed))
        if not reached:
            assert figures.storage_gbps is None
        elif figures.storage_gbps is not None or None not in self.gbps:
            if self.fabric.routing in MAY_BE_ADAPTIVE:
                assert figures.storage_gbps == pytest.approx(self.storage_gbps, rel=1e-5)
            else:
                assert figures.storage_gbps <= self.storage_gbps * (1 + 1e-5)
                assert bool(figures.storage_gbps) == bool(self.storage_gbps)

    def check(self, figures):
        self.check_storage(figures)
        counts = figures.hosts_surviving, figures.hosts_lost, figures.hosts_degraded
        assert counts == (len(self.hosts), len(self.lost), len(self.degraded))
        assert figures.routable == self.routable
        assert figures.alltoall_ecmp_gbps == pytest.approx(self.ecmp_gbps, abs=1e-5)
        if self.ecmp_gbps:
            rates, limit = (
                self.cable_rates(self.pairs),
                self.index.link_indexes[figures.limiting_link],
            )
            assert min(rate for key, rate in rates.items() if key[0] == limit) == pytest.approx(
                min(rates.values())
            )
        if self.is_rated or len(self.hosts) < 2:
            assert_holds(figures.bisection_gbps, self.bisection_gbps)
        else:
            assert figures.bisection_gbps is None
        if self.is_rated or self.ecmp_gbps == 0:
            assert_holds(figures.alltoall_ideal_gbps, self.ideal_gbps)
        else:
            assert figures.alltoall_ideal_gbps is None


def demand_of(job):
    """The pairs that talk, and the share of a host's rate that each gets."""
    if job.pattern == "ring":
        return list(zip(job.hosts, job.hosts[1:] + job.hosts[:1], strict=True)), 1
    return list(permutations(job.hosts, 2)), 1 / (len(job.hosts) - 1)


def assert_holds(bracket, truth):
    assert bracket.low - 1e-5 <= truth <= bracket.high + 1e-5
