"""A link that works at a rate which nobody knows."""

import pytest

from topology.core.capacity.engine import Engine
from topology.core.failures import Scenario
from topology.core.generate import Design, generate
from topology.core.safety import assess


@pytest.mark.parametrize("routing", ["ecmp", "adaptive"])
def test_it_makes_the_answer_unknown_until_it_is_out(routing):
    engine = Engine(
        generate(Design("leaf-spine", nodes=64, radix=16, gpus_per_node=1, routing=routing))
    )
    present = Scenario(slow_gbps={"link:spine01:1": None})
    assert engine.impact(present).verdict == "unknown"
    assert engine.explain(present).worst_leaf is None
    assert assess(engine, ["device:spine02"], floor=0.4).answer == "go"
    assert (
        assess(engine, ["device:spine02"], present=present, floor=0.4, reserve="spine").answer
        == "unknown"
    )
    assert engine.impact(present.failing(["device:spine01"]), 0.4).verdict == "degraded"
    swept = dict(engine.sweep(base=present))
    assert swept["device:spine02"].bisection_gbps is None
    assert swept["device:spine01"].bisection_gbps is not None
