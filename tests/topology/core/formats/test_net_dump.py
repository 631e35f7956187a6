import pytest

from fabricops.common.errors import InputError
from tests.topology.core.formats.captures import cables, rail_lab, read_text, roles


def test_it_gives_what_ibnetdiscover_gives_though_ports_have_labels():
    lab = rail_lab()
    lab.cable(lab["leaf1-1"], lab["spine2"], width=2, speed="NDR")
    lab.cable(lab.chip("Mellanox Technologies Aggregation Node"), lab["spine1"])
    reading = lab.read("net_dump")
    assert cables(reading.fabric) == cables(lab.read().fabric)
    assert roles(reading) == roles(lab.read())
    assert (reading.format, reading.partial, reading.warnings) == ("ibdiagnet-net-dump", False, ())
    assert reading.captured_at.isoformat() == "2026-03-01T09:30:00+00:00"


def test_a_cable_that_is_not_active_at_one_end_is_left_out():
    lab = rail_lab()
    reading = read_text(lab.net_dump().replace("ACT", "INI", 1))
    assert len(reading.fabric.links) == len(lab.read().fabric.links) - 1
    assert "up but not active" in reading.warnings[0]


@pytest.mark.parametrize("last", ["\n\n", "\n", " : "])
def test_a_truncated_file_is_refused(last):
    text = rail_lab().net_dump().rstrip()
    with pytest.raises(InputError, match="truncated"):
        read_text(text[: text.rindex(last)])
