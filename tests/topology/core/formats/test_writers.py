import csv
import io

import pytest
from msgspec.structs import replace

from tests.topology.core.formats.captures import FORMS, cables, rail_lab, read_text, roles
from tests.topology.core.formats.samples import FABRIC, SLURM
from topology.core.capacity.engine import Engine
from topology.core.formats.writers import WRITERS

AWKWARD = FABRIC.replace("gpu2", """'=HYPERLINK("x\\"), é'""").replace(
    "name: hall", 'name: "a/b\\"c"'
)


def rewritten(fabric, target):
    writer = WRITERS[target]
    return read_text(writer.write(fabric), writer.filename(fabric))


@pytest.mark.parametrize("target", ["fabric", "yaml"])
def test_the_fabric_file_loses_nothing_and_has_a_line_for_each_cable(target):
    fabric = read_text(AWKWARD).fabric
    assert rewritten(fabric, target).fabric == fabric
    assert sum("a_port" in line for line in WRITERS[target].write(fabric).splitlines()) == 2


@pytest.mark.parametrize("target", ["dot", "cables"])
def test_awkward_names_survive(target):
    reading = read_text(AWKWARD.replace("010", "10"))
    assert cables(rewritten(reading.fabric, target).fabric) == cables(reading.fabric)
    assert roles(rewritten(reading.fabric, target)) == roles(reading)


def test_one_fabric_in_every_format_gives_the_same_figures():
    lab = rail_lab(units=3)
    lab.unplug(lab["leaf1-1"], 5)
    lab.cable(lab["leaf1-1"], lab["spine1"], width=2)
    fabric = lab.read().fabric
    others = [lab.read(form) for form in FORMS] + [
        rewritten(fabric, to) for to in ("fabric", "yaml", "dot", "cables")
    ]

    def figures(each):
        # Not every format says how a fabric is routed, or has the GUIDs that a subnet manager's order turns on.
        return Engine(replace(each, routing="static")).evaluate(thorough=True, any_order=True)

    expected = figures(fabric)
    assert expected.bisection_gbps.low > 0
    assert [figures(other.fabric) for other in others] == [expected] * len(others)


def test_the_cable_map_has_labels_and_no_formulas():
    rows = list(csv.reader(io.StringIO(WRITERS["cables"].write(read_text(AWKWARD).fabric))))
    assert rows[1][0] == "gpu1-port01 ↔ leaf1-port010"
    assert not any(cell.startswith("=") for row in rows for cell in row)


def test_slurm_gets_each_host_once_under_its_set_of_leaves():
    assert WRITERS["slurm"].write(rail_lab().read().fabric).splitlines()[1:] == [
        "SwitchName=leaf1-1 Nodes=gpu[01-04]",
        "SwitchName=leaf2-1 Nodes=gpu[05-08]",
        "SwitchName=spines1 Switches=leaf1-1,leaf2-1",
    ]


@pytest.mark.parametrize(
    "text", [SLURM.replace("top", "spines1"), "BlockName=b1 Nodes=n[1-2]\nBlockName=b2 Nodes=n3"]
)
def test_slurm_files_survive_a_round_trip(text):
    fabric = read_text(text, "topology.conf").fabric
    assert len(rewritten(fabric, "slurm").fabric.links) == len(fabric.links)
    assert rewritten(fabric, "slurm").fabric.devices[:3] == fabric.devices[:3]


def test_a_download_name_is_plain():
    assert WRITERS["fabric"].filename(read_text(AWKWARD).fabric) == "a-b-c.json"
