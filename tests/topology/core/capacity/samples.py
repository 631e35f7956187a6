"""Small fabrics: regular ones to reason about, and random ones with every oddity that a real one has."""

import random
from collections import Counter
from itertools import combinations, product

from msgspec.structs import replace

from topology.core.fabric import Device, Instance, Link, Service, Topology
from topology.core.failures import FailureIndex, Scenario

ROLES = {"h": "compute", "d": "storage", "m": "management", "l": "leaf", "s": "spine", "c": "core"}


def wired(cables, needs=None, **settings):
    """From (a, b, gbps); a name's first letter gives its role. `needs` is by device name or cable number."""
    needs, ports, links = needs or {}, Counter(), []

    def next_port(name):
        ports[name] += 1
        return str(ports[name])

    for number, (a, b, gbps) in enumerate(cables):
        links.append(Link(a, next_port(a), b, next_port(b), gbps, needs.get(number, {})))
    devices = tuple(Device(name, ROLES[name[0]], needs.get(name, {})) for name in ports)
    return Topology("sample", devices, tuple(links), **settings)


def leaf_spine_cables(leaves=4, spines=2, hosts_per_leaf=2, gbps=100):
    hosts = [
        (f"h{leaf}{host}", f"l{leaf}", gbps)
        for leaf, host in product(range(leaves), range(hosts_per_leaf))
    ]
    return hosts + [
        (f"l{leaf}", f"s{spine}", gbps) for leaf, spine in product(range(leaves), range(spines))
    ]


def failing(*names):
    return Scenario(failed=frozenset(names))


def _clos(rng):
    pods, units, rails, planes = rng.choice(
        [(1, 3, 1, 2), (1, 2, 2, 2), (2, 1, 1, 2), (2, 1, 2, 1), (3, 1, 1, 1)]
    )
    hosts, parallel, uplink_gbps = rng.randint(1, 2), rng.randint(1, 2), rng.choice([25, 100, 400])
    cables = []
    for pod, unit, rail in product(range(pods), range(units), range(rails)):
        leaf = f"l{pod}{unit}{rail}"
        cables += [(f"h{pod}{unit}{host}", leaf, 100) for host in range(hosts)]
        cables += [(leaf, f"s{pod}{plane}", uplink_gbps) for plane in range(planes)] * parallel
    if pods > 1:
        cores = range(rng.randint(1, 2))
        cables += [
            (f"s{pod}{plane}", f"c{plane}{c}", 50)
            for pod, plane, c in product(range(pods), range(planes), cores)
        ]
    return cables


def _dragonfly(rng):
    groups = rng.randint(2, 3)
    cables = [(f"l{group}0", f"l{group}1", 200) for group in range(groups)]
    cables += [(f"l{one}1", f"l{other}0", 100) for one, other in combinations(range(groups), 2)]
    return cables + [
        (f"h{group}{side}", f"l{group}{side}", 100)
        for group, side in product(range(groups), range(2))
    ]


def _irregular(rng):
    leaves = [f"l{leaf}" for leaf in range(rng.randint(1, 4))]
    switches = (
        leaves + [f"s{spine}" for spine in range(rng.randint(0, 3))] + ["c0"] * rng.randint(0, 1)
    )
    pairs = [
        (f"h{host}", rng.choice(leaves))
        for host in range(rng.randint(1, 7))
        for _ in range(rng.randint(1, 2))
    ]
    pairs += [(rng.choice(switches), rng.choice(switches)) for _ in range(3 * len(switches))]
    return [(a, b, rng.choice([13.64, 100, 100, 100 / 3, 400])) for a, b in pairs]


def random_fabric(rng):
    cables = rng.choice([_clos, _clos, _dragonfly, _irregular, _irregular])(rng)
    names = sorted({name for cable in cables for name in cable[:2]})
    if rng.random() < 0.5:
        # Loopbacks, same-role links, host-to-host cables, hosts on spines, storage with two ports.
        cables += [
            (rng.choice([*names, "d0", "d0", "h9"]), rng.choice(names), 100)
            for _ in range(rng.randint(1, 3))
        ]
    if rng.random() < 0.3:
        a, b, _ = cables.pop(rng.randrange(len(cables)))
        cables.append((a, b, rng.choice([None, 50])))
    needs = {
        name: {"rack": (name[:2],), "power": tuple(rng.sample("wxyz", rng.randint(1, 2)))}
        for name in names
    }
    needs |= {number: {"optic": (str(number // 2),)} for number in range(len(cables))}
    return wired(
        cables,
        needs,
        detours=rng.choice([None, None, True, False]),
        routing=rng.choice(["ecmp", "adaptive"]),
    )


def with_storage_and_managers(fabric, rng):
    """They hang on any switches, so that switches which were twins differ only in that."""
    switches = [device.name for device in fabric.devices if device.is_switch]
    names = ["m0", "m1", "d1", "d2", "d3"][: rng.randint(3, 5)]
    links = [
        Link(name, str(port), rng.choice(switches), f"{name}-{port}", rng.choice([50, 100, 400]))
        for name in names
        for port in range(rng.randint(1, 2))
    ]
    devices = tuple(Device(name, ROLES[name[0]]) for name in names)
    service = Service(
        "subnet-manager", tuple(map(Instance, rng.sample(["m0", "m1", *switches], 2)))
    )
    return replace(
        fabric,
        devices=fabric.devices + devices,
        links=fabric.links + tuple(links),
        services=(service,),
    )


def random_case(seed):
    rng = random.Random(seed)
    fabric = random_fabric(rng)
    if seed % 3 == 0:
        fabric = with_storage_and_managers(fabric, rng)
    names = [*FailureIndex(fabric).names(), *(f"device:{host}" for host in fabric.hosts)]
    scenario = Scenario(
        failed=frozenset(rng.sample(names, rng.choice([0, 0, 1, 1, 2, 3]))),
        slow_gbps={rng.choice(fabric.links).failure_name: rng.choice([10, 50, 800])}
        if rng.random() < 0.25
        else {},
        emptied=frozenset(host for host in fabric.hosts if rng.random() < 0.3 and seed % 4 == 0),
    )
    return fabric, scenario
