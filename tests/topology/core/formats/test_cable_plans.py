import pytest

from fabricops.common.errors import InputError
from tests.topology.core.formats.captures import cables, read_text, roles
from tests.topology.core.formats.samples import PLAN, workbook
from topology.core.failures import FailureIndex
from topology.core.formats import read_bytes
from topology.core.formats.columns import ColumnMappingError
from topology.core.formats.rates import parse_rate

HEADER, BODY = PLAN.split("\n", 1)
EXPECTED = cables(read_text(PLAN).fabric)


def test_roles_are_inferred():
    expected = {
        "gpu1": "compute",
        "gpu2": "compute",
        "leaf1": "leaf",
        "leaf2": "leaf",
        "spine1": "spine",
    }
    assert roles(read_text(PLAN)) == expected


@pytest.mark.parametrize(
    "header",
    [
        "#StartDevice,StartPort,EndDevice,EndPort,BandWidth",
        "STARTDEVICE,STARTPORT,ENDDEVICE,ENDPORT,SPEED",
        "side_a_device,side_a_name,side_b_device,side_b_name,rate",
        "Device A,Termination A,Device B,Termination B,Speed",
        "A-End Device,A-End Port,Z-End Device,Z-End Port,Speed (Gb/s)",
        "Source,Source Interface,Destination,Destination Interface,Speed",
        "Device,Port,Peer Device,Peer Port,Speed",
        "Device,Port,Device,Port,Speed",
        "Host,HCA,Switch,Switch Port,Link speed",
        "device1,port1,device2,port2,gbps",
        "本端设备,本端端口,对端设备,对端端口,速率",
    ],
)
def test_the_headings_that_people_use(header):
    assert cables(read_text(f"{header}\n{BODY}").fabric) == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        "Cable plan, hall A\n\n" + PLAN.replace(",", ";"),
        PLAN.replace(",", "\t").replace("\n", "\r\n\r\n"),
        PLAN.replace(",33,", ",Port 33,").replace("leaf1,1", "LEAF1,01"),
        PLAN + "spine1,1,leaf1,33,400G\n",
        PLAN + "gpu1,bmc,leaf1,9,1G\nleaf1,40,oob-sw1,1,1G\nTotal,4\n",
    ],
)
def test_a_plan_as_people_save_it(text):
    assert cables(read_text(text).fabric) == EXPECTED


def test_unknown_headings_ask_for_a_mapping_and_take_one():
    text = f"Von,Buchse,Nach,Anschluss,Speed\n{BODY}"
    with pytest.raises(ColumnMappingError) as refusal:
        read_text(text, "plan.csv")
    assert refusal.value.headers == ["Von", "Buchse", "Nach", "Anschluss", "Speed"]
    assert (refusal.value.required, refusal.value.guess) == (("a", "b"), {"speed": "Speed"})
    columns = {"a": "von", "a_port": "Buchse", "b": "Nach", "b_port": "4"}
    assert cables(read_text(text, columns=columns).fabric) == EXPECTED


def test_a_plan_with_no_header_keeps_its_first_row():
    columns = {"a": "1", "a_port": "2", "b": "3", "b_port": "4", "speed": "5"}
    assert cables(read_text(BODY, columns=columns).fabric) == EXPECTED


def test_a_port_with_two_cables_is_refused():
    with pytest.raises(InputError, match=r"plan\.csv: line 6: the port leaf1:1 is used twice"):
        read_text(PLAN + "gpu3,mlx5_0,leaf1,1,400G\n", "plan.csv")


def test_a_workbook_with_joined_cells_and_each_cable_twice():
    rows = [["server-1-1", "leaf-1-1"], ["server-2-1", "leaf-1-2"]]
    sheets = {
        "notes": [["Approved"]],
        "up": [["From", "To"], *rows],
        "down": [["From", "To"], *(row[::-1] for row in rows)],
    }
    reading = read_bytes(workbook(sheets), "plan.xlsx")
    assert [link.label for link in reading.fabric.links] == [
        "server-1:1 ↔ leaf-1:1",
        "server-2:1 ↔ leaf-1:2",
    ]
    assert "'notes' was left out" in reading.warnings[0]


def test_a_cable_that_is_listed_from_both_ends_keeps_what_either_row_says():
    text = f"{HEADER},Optic,needs tray\ngpu1,1,leaf1,1,,o1,\nleaf1,1,gpu1,1,400G,o2,t1\n"
    fabric = read_text(text).fabric
    assert [link.gbps for link in fabric.links] == [400]
    assert [
        FailureIndex(fabric).down([name]).links for name in ("optic:o1", "optic:o2", "tray:t1")
    ] == [{0}] * 3
    with pytest.raises(InputError, match="listed twice, with different rates"):
        read_text(text.replace(",,o1", ",200G,o1"))


def test_devices_without_ports_are_not_split():
    assert set(roles(read_text("From,To\ngpu-1,leaf-1\ngpu-2,leaf-1\n"))) == {
        "gpu-1",
        "gpu-2",
        "leaf-1",
    }


def test_a_name_that_repeats_in_each_rack_gets_its_rack():
    rows = [f"r{rack},Server 1 IB Port 1,IB Port 1,leaf1,Port {rack}" for rack in (1, 2)]
    fabric = read_text("\n".join(["rack #,StartDevice,StartPort,EndDevice,EndPort", *rows])).fabric
    assert fabric.hosts == ("r1/Server 1", "r2/Server 1")


def test_either_panel_on_a_netbox_path_takes_the_link_down():
    fabric = read_text(
        "side_a_device,side_a_type,side_a_name,side_b_device,side_b_type,side_b_name\n"
        "gpu1,dcim.interface,ib0,pp1,dcim.frontport,1\n"
        "pp1,dcim.rearport,1,pp2,dcim.rearport,7\n"
        "pp2,dcim.frontport,7,leaf1,dcim.interface,swp1\n"
        "leaf1,dcim.consoleport,con,ts1,dcim.consoleserverport,tty1\n"
    ).fabric
    assert [link.label for link in fabric.links] == ["gpu1:ib0 ↔ leaf1:swp1"]
    assert [FailureIndex(fabric).down([f"panel:{name}"]).links for name in ("pp1", "pp2")] == [
        {0},
        {0},
    ]


@pytest.mark.parametrize(
    ("text", "unit", "gbps"),
    [
        ("400G", None, 400),
        ("400 Gb/s", None, 400),
        ("100GbE", None, 100),
        ("４００G", None, 400),
        ("1.6T", None, 1600),
        ("1600", None, 1600),
        ("1,600", "g", 1600),
        ("53,125", "g", 53.125),
        ("200000", None, 200),
        ("200,000", None, 200),
        ("200.000,00", None, 200),
        ("1000", None, 1),
        ("NDR", None, 400),
        ("NDR200", None, 200),
        ("2xHDR", None, 100),
        ("2x400G", None, None),
        ("fast", None, None),
        ("0", None, None),
    ],
)
def test_rates_as_written(text, unit, gbps):
    assert parse_rate(text, unit) == gbps
