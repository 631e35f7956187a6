"""The static model, and the reading of tables, against a real OpenSM."""

import pytest

from lab.infiniband.routing import LINK_GBPS, simulated
from tests.programs import require
from topology.core.failures import Scenario
from topology.core.generate import Design, generate


@pytest.mark.parametrize(
    ("design", "role", "emptied"),
    [
        (
            Design("leaf-spine", 32, radix=8, gpus_per_node=1, gbps=LINK_GBPS),
            "spine",
            slice(1, None, 3),
        ),
        (Design("fat-tree", 48, radix=8, gpus_per_node=1, gbps=LINK_GBPS), "core", slice(0)),
    ],
)
def test_low_is_what_the_worst_engine_leaves(design, role, emptied):
    fabric = generate(design)
    failed = [device.failure_name for device in fabric.devices if device.role == role][:1]
    for program in ("ibsim", "opensm", "ibnetdiscover", "smpquery"):
        require(program)
    with simulated(fabric) as lab:
        found = lab.compare(Scenario(frozenset(failed), emptied=frozenset(fabric.hosts[emptied])))
    assert found.low == pytest.approx(min(found.afresh.values()), abs=0.02)
    assert found.kept_routes == pytest.approx(
        min(found.running["minhop"], found.running["updn"]), abs=0.02
    )
    assert found.low_in_any_order <= found.low < 0.8
