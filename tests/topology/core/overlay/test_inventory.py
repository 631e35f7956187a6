import pytest

from fabricops.common.errors import InputError
from tests.topology.core.formats.captures import read_text
from tests.topology.core.formats.samples import INVENTORY, PLAN, workbook
from topology.core.failures import FailureIndex
from topology.core.formats.columns import ColumnMappingError
from topology.core.overlay import apply_overlay

FABRIC = read_text(PLAN).fabric
LEAF_NEEDS = {"rack": ("r7",), "power": ("p1", "p2"), "firmware": ("3.10",)}


def with_inventory(text, **options):
    return apply_overlay(FABRIC, text.encode(), "upload", **options).fabric


@pytest.mark.parametrize(
    "text",
    [
        INVENTORY,
        INVENTORY.replace("p1,p2", "p2,p1") + "Total,2\n",
        "Inventory of hall A\n\n" + INVENTORY.replace(",", ";").replace("leaf1", " LEAF1 "),
        'Name,Cabinet,Power,FW version,Notes\nleaf1,r7,"p1, p2",3.10,N/A\n',
        "Device,Rack,PSU feed,Firmware\nleaf1,r7,p1,3.10\nleaf1,r7,p2,-\n",
    ],
)
def test_an_inventory_adds_racks_power_and_firmware(text):
    assert with_inventory(text).devices_by_name["leaf1"].needs == LEAF_NEEDS


def test_a_number_cell_keeps_the_zero_that_it_shows():
    content = workbook({"all": [["Switch", "Firmware"], ["leaf1", 3.1]]}, {"B2": "0.00"})
    assert apply_overlay(FABRIC, content, "all.xlsx").fabric.devices_by_name["leaf1"].needs == {
        "firmware": ("3.10",)
    }


def test_the_optic_at_either_end_takes_the_link_down():
    index = FailureIndex(
        with_inventory("Device,Port,Optic\nleaf1,Port 33,o1\nspine1,1,o2\nspine1,2,o2\n")
    )
    assert [len(index.down([f"optic:{name}"]).links) for name in ("o1", "o2")] == [1, 2]


def test_other_kinds_and_headings_can_be_mapped():
    text = "Gerät,Kreis,needs hall\nleaf1,c1,h1\n"
    with pytest.raises(ColumnMappingError, match="which column names the devices"):
        with_inventory(text)
    fabric = with_inventory(text, columns={"device": "Gerät", "cooling": "Kreis"})
    assert fabric.devices_by_name["leaf1"].needs == {"cooling": ("c1",), "hall": ("h1",)}


@pytest.mark.parametrize(
    ("row", "cause"), [("leaf1,r8", "two values for rack"), ("leaf9,r8", "'leaf9' matches no")]
)
def test_faults_name_their_line(row, cause):
    with pytest.raises(InputError, match=f"^upload: line 4: .*{cause}"):
        with_inventory(f"{INVENTORY}{row}\n")
