import random
from datetime import UTC, datetime

import pytest

from fabricops.common.errors import InputError
from tests.topology.core.formats.captures import (
    FACTORY_NAME,
    FORMS,
    cables,
    rail_lab,
    read_text,
    roles,
)


def untidy_lab():
    lab = rail_lab()
    lab["leaf2-1"].description = lab["leaf2-2"].description = "Quantum-2 Mellanox Technologies"
    lab["gpu03 mlx5_0"].description = lab["gpu03 mlx5_1"].description = FACTORY_NAME
    lab.cable(lab.chip("Mellanox Technologies Aggregation Node"), lab["spine1"])
    lab.cable(lab["leaf1-1"], lab["spine1"], width=2, speed="XDR")
    return lab


@pytest.mark.parametrize("form", FORMS)
def test_every_format_in_any_order_gives_the_same_names_and_cables(form):
    lab = untidy_lab()
    expected = lab.read()
    random.Random(1).shuffle(lab.chips)
    reading = lab.read(form)
    assert list(roles(reading).items()) == list(roles(expected).items())
    assert [(link.label, link.gbps) for link in reading.fabric.links] == [
        (link.label, link.gbps) for link in expected.fabric.links
    ]
    assert (len(reading.fabric.hosts), len(reading.fabric.links), reading.warnings) == (8, 25, ())


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("width", "speed", "gbps"), [(1, "SDR", 2), (4, "QDR", 32), (2, "NDR", 200), (4, "XDR", 800)]
)
def test_a_rate_is_the_lane_rate_times_the_width(form, width, speed, gbps):
    lab = rail_lab(units=1)
    lab.cable(lab["leaf1-2"], lab["spine2"], width, speed)
    link = lab.read(form).fabric.links[-1]
    assert (link.gbps, link.lanes) == (gbps, width)


def test_a_terminal_log_without_tabs_reads_the_same_and_lists_its_other_lines():
    text = rail_lab().ibnetdiscover()
    reading = read_text(
        "=~=~= PuTTY log =~=~=\r\n"
        + text.replace("\t", "").replace("\n", "\r\n")
        + "ufm [ ha ] (config) # "
    )
    assert cables(reading.fabric) == cables(read_text(text).fabric)
    assert [line.text for line in reading.skipped_lines] == [
        "=~=~= PuTTY log =~=~=",
        "ufm [ ha ] (config) #",
    ]
    assert reading.captured_at == datetime(2026, 3, 3, 9, 15, tzinfo=UTC)
    assert not reading.partial


def test_cage_labels_are_not_guids():
    text = rail_lab().ibnetdiscover()
    labelled = text.replace("\n[1](", "\n[1](B9D0F0/0/0/1)(").replace("\n[2]\t", "\n[2](1/1/2) ")
    assert read_text(labelled).fabric == read_text(text).fabric


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("share", [0.3, 0.55, 0.8])
def test_a_truncated_capture_is_refused(form, share):
    text = getattr(rail_lab(), form)()
    if form == "db_csv":
        text = text[: text.index("END_LINKS")]
    with pytest.raises(InputError, match=r"^cut\.txt: .*truncated"):
        read_text(text[: int(len(text) * share)], "cut.txt")


def test_a_timeout_in_the_capture_marks_it_partial():
    reading = read_text(
        "src/query_smp.c:1; umad bad status 110; Connection timed out\n"
        + rail_lab().ibnetdiscover()
    )
    assert reading.partial


def test_two_different_captures_in_one_file_are_refused():
    with pytest.raises(InputError, match="two different cables"):
        read_text(rail_lab().ibnetdiscover() + rail_lab(hosts=3).ibnetdiscover())


def test_repeated_lids_do_not_confuse_iblinkinfo():
    lab = rail_lab()
    for chip in lab.chips:
        chip.lid = 65535
    assert cables(lab.read("iblinkinfo").fabric) == cables(lab.read().fabric)


def test_a_link_that_is_not_active_is_left_out():
    reading = read_text(rail_lab().iblinkinfo().replace("Active", "Initialize", 1))
    assert len(reading.fabric.links) == 23
    assert "not active" in reading.warnings[0]


def test_iblinkinfo_of_switches_only_still_has_its_hosts():
    lab = rail_lab()
    lines = [
        line for line in lab.iblinkinfo().splitlines() if not line.startswith(("CA:", "   0x"))
    ]
    assert cables(read_text("\n".join(lines)).fabric) == cables(lab.read().fabric)


def test_db_csv_gives_firmware_and_subnet_managers():
    lab = rail_lab()
    lab.managers[lab["spine2"]] = 12
    fabric = lab.read("db_csv").fabric
    assert fabric.devices_by_name["spine1"].needs == {"firmware": ("31.10.1024",)}
    assert fabric.links[0].needs == {"adapter-firmware": ("31.10.1024",)}
    assert [(instance.device, instance.priority) for instance in fabric.services[0].instances] == [
        ("spine2", 12)
    ]


def test_an_error_in_db_csv_does_not_show_the_management_key():
    with pytest.raises(InputError, match="PortState is not a number") as refusal:
        read_text(rail_lab().db_csv().replace(",1028,4", ",1028,0x5ec2e7z"))
    assert "5ec2e7" not in str(refusal.value)
