"""Jobs under static routing follow the subnet manager's tables."""

import random
from collections import Counter, defaultdict
from itertools import permutations

import networkx as nx
import pytest

from tests.topology.core.capacity.samples import failing, leaf_spine_cables, wired
from tests.topology.core.capacity.test_dealing import captured, of_role, three_tiers
from topology.core.capacity.sharing import Collective
from topology.core.failures import INTACT
from topology.core.generate import Design, generate
from topology.core.jobs import PlacedJob, job_impacts


def rails(**settings):
    design = Design("rail-optimised", 16, radix=8, gpus_per_node=2, gbps=100)
    return captured(generate(design), **settings)


def job(name, *hosts, **fields):
    return PlacedJob(name=name, hosts=hosts, communication_share=1, **fields)


def test_two_hops_of_a_ring_can_meet_on_one_cable_while_all_to_all_is_spared():
    engine = captured(wired(leaf_spine_cables(2, 4, 4)))
    ring = job("ring", *(f"h{leaf}{host}" for host in range(4) for leaf in range(2)))
    state = failing("device:s0")
    assert engine.static_share(state) == pytest.approx(0.875)
    assert job_impacts(engine, [ring], state)[0].bandwidth_share == pytest.approx(0.5)


def test_with_the_engine_stated_a_job_whose_routes_stay_apart_loses_nothing():
    fabric, pair = wired(leaf_spine_cables(8, 4, 4)), job("pair", "h01", "h11")
    unstated, stated = captured(fabric), captured(fabric, routing_engine="minhop")
    statuses = [
        job_impacts(each, [pair], failing("device:s0"))[0].status for each in (unstated, stated)
    ]
    assert statuses == ["slowed", "unaffected"]


@pytest.mark.parametrize("make", [three_tiers, rails])
def test_all_hosts_in_all_to_all_get_the_fabrics_own_rates(make):
    engine = make(routing_engine="updn")
    state = failing(of_role(engine, "spine")[0])
    [afresh], [kept] = engine.routed_rates_gbps(
        state, (Collective(engine.fabric.hosts, "alltoall"),)
    )
    figures = engine.evaluate(state)
    assert afresh == pytest.approx(figures.alltoall_static_gbps.low)
    assert kept == pytest.approx(figures.alltoall_kept_routes_gbps)


def walked_loads(engine, state, table, collective):
    """By lane, with each pair of hosts followed through the table by itself."""
    subnet, links = engine._subnet(), engine.fabric.links
    wiring, down = subnet.wiring, engine.failures.down(state.failed).links
    up = [(index, link) for index, link in enumerate(links) if index not in down]
    switches = nx.Graph((link.a, link.b) for _, link in up).subgraph(engine.fabric.switch_graph)
    hops, ports = dict(nx.all_pairs_shortest_path_length(switches)), defaultdict(list)
    for index, link in up:
        ports[link.a].append((link.b, index, index + len(links)))
        ports[link.b].append((link.a, index + len(links), index))
    hosts, loads = collective.hosts, Counter()
    is_ring = collective.pattern == "ring"
    for a, b in (
        zip(hosts, hosts[1:] + hosts[:1], strict=True) if is_ring else permutations(hosts, 2)
    ):
        ways = [(hops[x[0]][y[0]], x, y) for x in ports[a] for y in ports[b]]
        nearest = [way for way in ways if way[0] == min(ways)[0]]
        for _, (first, out, _), (last, _, into) in nearest:
            lanes, row = [out, into], subnet.row_of[wiring.number(first)]
            while row != subnet.row_of[wiring.number(last)]:
                lanes.append(subnet.exits[row, table[subnet.column_of[into], row]])
                row = subnet.head[lanes[-1]]
            for lane in lanes:
                loads[lane] += 1 / len(nearest) / (1 if is_ring else len(hosts) - 1)
    return loads


def filled(loads):
    rates, rising = [0.0] * len(loads), set(range(len(loads)))
    while rising:
        full_at = {
            lane: (100 - sum(rate * each[lane] for rate, each in zip(rates, loads, strict=True)))
            / sum(loads[number][lane] for number in rising)
            for lane in set().union(*(loads[number] for number in rising))
        }
        lane = min(full_at, key=full_at.get)
        for number in [number for number in rising if loads[number][lane]]:
            rates[number] = full_at[lane]
            rising.remove(number)
    return rates


@pytest.mark.parametrize("make", [three_tiers, rails])
def test_the_rates_are_those_of_following_each_pair_by_itself(make):
    engine, rng = make(routing_engine="minhop"), random.Random(1)
    for _ in range(8):
        state = rng.choice([INTACT, failing(rng.choice(engine.fabric.links).failure_name)])
        hosts = sorted(set(engine.fabric.hosts) - engine.affected_hosts(state).lost)
        collectives = tuple(
            Collective(
                tuple(rng.sample(hosts, rng.randint(2, 9))), rng.choice(["ring", "alltoall"])
            )
            for _ in range(3)
        )
        subnet = engine._subnet()
        tables = subnet.possible_tables(subnet.wiring.state(state))
        for table, rates in zip(tables, engine.routed_rates_gbps(state, collectives), strict=True):
            loads = [walked_loads(engine, state, table, each) for each in collectives]
            assert rates == pytest.approx(filled(loads))
