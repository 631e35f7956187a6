"""The bound over all orders, against the tables that are built for one order, on random fabrics."""

import random
from contextlib import suppress
from itertools import product

import pytest

from tests.topology.core.capacity.samples import failing, wired
from tests.topology.core.capacity.test_dealing import captured, low, of_role
from topology.core.failures import Scenario
from topology.core.planner import ImpossiblePlanError, plan_waves
from topology.core.safety import assess

# For each effect, seeds on which a bound that leaves it out is too hopeful.
HARD_SEEDS = {
    "a host that lost a port gets more on its others": [113, 1869, 6908],
    "a leaf sends nothing to the other rails of its hosts": [327, 909, 3609, 12622],
    "ECMP turns to another rail": [3866, 4205],
    "fewer parallel cables than the senders have": [3692, 5259, 6294, 6607],
    "a spine has lost its cores": [1508, 3731],
    "a spine hears of one port more than the fewest": [189, 2520],
    "pods differ": [6819, 7649],
    "two leaves have no root in common": [920, 6778],
}


def random_cables(rng):
    pods = rng.choice([1, 1, 2, 3])
    leaves, spines = rng.randint(2, 6 if pods > 1 else 10), rng.randint(2, 5 if pods > 1 else 8)
    most_hosts, parallel = rng.choice([2, 3, 4, 6, 8, 12]), rng.choice([1, 1, 1, 2, 3])
    cores, to_core, rails = rng.randint(1, 4), rng.choice([1, 1, 1, 2]), rng.choice([1, 1, 1, 2])
    has_idle, is_uneven, interleaves = (rng.random() < chance for chance in (0.3, 0.25, 0.2))
    uplinks, cables = list(range(spines)) * parallel, []
    for pod, leaf in product(range(pods), range(leaves)):
        if leaf % rails == 0:
            hosts = rng.randint(1, most_hosts) if is_uneven else most_hosts
        ends = [f"h{pod}.{leaf // rails}.{host}" for host in range(hosts)]
        if has_idle:
            ends += [f"m{pod}.{leaf}.{n}" for n in range(rng.choice([0, 0, 1, most_hosts]))]
            if rng.random() < 0.5:
                rng.shuffle(ends)
        cables += [(end, f"l{pod}.{leaf}", 100) for end in ends]
        order = uplinks if interleaves else sorted(uplinks)
        cables += [(f"l{pod}.{leaf}", f"s{pod}.{spine}", 100) for spine in order]
    to_cores = product(range(pods if pods > 1 else 0), range(spines), range(cores), range(to_core))
    return cables + [(f"s{pod}.{n}", f"c{n}.{core}", 100) for pod, n, core, _ in to_cores]


def random_state(seed):
    rng = random.Random(seed)
    engine = captured(wired(random_cables(rng)), rng)
    fabric = engine.fabric
    switches = [each.failure_name for each in fabric.devices if each.role in ("spine", "core")]
    cables = [link.failure_name for link in fabric.links if link.b[0] in "sc"]
    of_hosts = [link.failure_name for link in fabric.links if link.b[0] == "l"][::3]
    names = rng.choice([switches, cables, cables, switches * 3 + cables + of_hosts])
    state = failing(*rng.sample(names, min(len(names), rng.choice([0, 1, 1, 1, 2, 2, 3, 4]))))
    if rng.random() < 0.1:
        state = state.emptying([host for host in fabric.hosts if rng.random() < 0.25])
    if rng.random() < 0.1:
        state = Scenario(state.failed, {rng.choice(cables): 50}, state.emptied)
    return engine, state


def is_too_hopeful(seed):
    """By more than 2% of a link's rate."""
    engine, state = random_state(seed)
    return low(engine, state, any_order=True) > low(engine, state) + 2


@pytest.mark.parametrize("effect", HARD_SEEDS)
def test_the_bound_allows_for_it_that(effect):
    assert list(filter(is_too_hopeful, HARD_SEEDS[effect])) == []


@pytest.mark.system
def test_the_bound_is_not_above_the_tables_of_many_random_fabrics():
    assert list(filter(is_too_hopeful, range(500))) == []


@pytest.mark.system
def test_the_gate_passes_every_wave_that_the_planner_makes():
    answers = []
    for seed in range(12):
        engine, present = random_state(seed)
        spines = [name for name in of_role(engine, "spine") if name not in present.failed][:4]
        rule = {"floor": 0.4, "reserve": "spine" if seed % 3 == 0 else None, "present": present}
        with suppress(ImpossiblePlanError):
            waves = plan_waves(engine, spines, **rule).waves if spines else ()
            answers += [assess(engine, wave.targets, **rule).answer for wave in waves]
    assert set(answers) == {"go"}
