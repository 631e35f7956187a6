import pytest

from fabricops.common.errors import InputError
from topology.core.capacity.engine import Engine
from topology.core.capacity.sharing import Collective
from topology.core.failures import INTACT
from topology.core.generate import Design, generate
from topology.core.generate.compare import compare_designs


def test_llama_3_has_full_bisection_inside_a_pod_and_a_seventh_between_pods():
    design = Design(
        "fat-tree", nodes=8 * 384, radix=128, core_oversubscription=7, nodes_per_pod=384
    )
    engine = Engine(generate(design))
    hosts = engine.fabric.hosts
    assert len({engine.fabric.devices_by_name[host].pod for host in hosts}) == 8
    assert sum(engine.fabric.devices_by_name[host].gpus for host in hosts) == 8 * 3072
    pairs = tuple(
        Collective(pair, "ring") for pair in zip(hosts[:192], hosts[192:384], strict=True)
    )
    assert engine.fair_rates_gbps(INTACT, pairs) == pytest.approx([3200] * 192)
    # A spine's 48 ports down take 7 whole ports up: 1:6.86.
    assert engine.healthy.bisection_gbps.low == pytest.approx(4 * 3072 * 400 / 7, rel=0.03)


def test_two_to_one_saves_switches_and_cables_and_costs_bandwidth():
    full, half = compare_designs(
        [Design("rail-optimised", 128, radix=48, oversubscription=ratio) for ratio in (1, 2)]
    )
    assert (full.switches, full.cables, half.switches, half.cables) == (
        48 + 24,
        1024 + 48 * 24,
        32 + 16,
        1024 + 512,
    )
    assert half.healthy.bisection_gbps.high == pytest.approx(full.healthy.bisection_gbps.high / 2)
    assert half.one_failure["spine"].share == pytest.approx(15 / 16)
    assert [limit.most_out for limit in half.limits] == [0, 4]


def test_a_comparison_that_is_too_large_is_refused_before_it_is_built():
    with pytest.raises(InputError, match="limit for a comparison"):
        compare_designs([Design("rail-optimised", 16384, radix=128)])
