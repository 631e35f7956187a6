import pytest

from fabricops.common.errors import InputError
from tests.topology.core.planner.fabrics import clos
from topology.core.capacity.engine import Engine
from topology.core.overlay import apply_overlay
from topology.core.planner import plan_waves

RACK = {"gpu11", "gpu12", "gpu21"}
BLOCKS_YAML = """# racks
---
- topology: racks
  cluster_default: true
  block:
    blocks:
      - block: a
        nodes: gpu[11-12],gpu21
"""


def with_overlay(text, filename="racks.csv"):
    return Engine(apply_overlay(clos().fabric, text.encode(), filename).fabric)


def inventory(heading):
    return f"Host,{heading}\n" + "".join(f"{host},a\n" for host in sorted(RACK))


@pytest.mark.parametrize(
    "heading", ["NVLink domain", "nvlink", "NVL72", "nvlink_domain_id", "Clique ID", "needs nvlink"]
)
def test_an_inventory_column_gives_domains(heading):
    assert with_overlay(inventory(heading)).failures.down(["nvlink:a"]).devices == RACK


@pytest.mark.parametrize(
    ("text", "filename"),
    [
        ("BlockName=a Nodes=GPU[11-12],gpu21\nBlockSizes=3\n", "topology.conf"),
        (BLOCKS_YAML, "topology.yaml"),
    ],
)
def test_slurm_blocks_are_an_overlay(text, filename):
    engine = with_overlay(text, filename)
    assert engine.failures.nvlink.hosts_of == {"block:a": RACK}
    assert engine.fabric.links == clos().fabric.links


@pytest.mark.parametrize(
    ("text", "cause"),
    [("BlockName=a Nodes=gpu11,gpu99", "gpu99"), ("SwitchName=s Nodes=gpu11", "names no block")],
)
def test_blocks_that_do_not_fit_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        with_overlay(text, "topology.conf")


def test_a_plan_empties_a_domain_whole_and_once():
    engine, targets = (
        with_overlay(inventory("NVLink")),
        ["device:gpu11", "device:gpu31", "link:gpu21:1"],
    )
    first, second = plan_waves(engine, targets, floor=0.5, empty_hosts=True, canary=True).waves
    assert (first.targets, set(first.hosts_to_empty)) == (("device:gpu11", "link:gpu21:1"), RACK)
    assert second.hosts_to_empty == ("gpu31",)
    [exposed] = plan_waves(
        engine, targets[:1], floor=0.5, empty_hosts=True, whole_domains=False
    ).waves
    assert exposed.hosts_to_empty == ("gpu11",)
