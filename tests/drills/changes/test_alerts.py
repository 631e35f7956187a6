import pytest

from drills.changes.core.alerts import links_in_alert
from fabricops.common.errors import InputError
from tests.journeys.captures import capture
from topology.core.formats import read_bytes
from topology.core.names import Resolver

UPLINK = {("leaf1", "33"), ("spine1", "1")}


@pytest.fixture(scope="module")
def names():
    return Resolver(read_bytes(capture().encode(), "hall.txt").fabric)


def ends_found(names, text):
    return [{(link.a, link.a_port), (link.b, link.b_port)} for link in links_in_alert(names, text)]


@pytest.mark.parametrize(
    "text",
    [
        "leaf1:33",
        "link:spine1:1",
        "LEAF1/33",
        "[FIRING:2] 03:02:11 SymbolErrors on leaf1.example.org port 33: 4 errors in 2 min",
        'ib_symbol_errors{instance="leaf1:9100",job="ib",port="33"} 3',
        "Link went down: default / Switch: leaf1 / 33",
        "0x0000000000fab000_33",
        "GUID 0xfab000 port 33: [SymbolErrorCounter == 4]",
        "leaf1 P33",
        'errors{peer="spine1",peer_port="1",port="33",switch="leaf1"}',
        "leaf1:33 ↔ spine1:1",
    ],
)
def test_the_cable_is_found_however_its_port_is_written(names, text):
    assert ends_found(names, text) == [UPLINK]


def test_a_hosts_port_counts_within_its_adapter(names):
    [ends] = ends_found(names, 'link_downed_total{device="mlx5_0",instance="gpu12:9100",port="1"}')
    assert ("leaf1", "2") in ends


@pytest.mark.parametrize(
    "text",
    [
        '{peer="spine1",port="1",switch="leaf1"}',
        "leaf1 port 33 and port 34",
        "leaf1:33 spine1:1 leaf1:34",
    ],
)
def test_where_two_cables_fit_neither_is_chosen(names, text):
    assert len(ends_found(names, text)) == 2


@pytest.mark.parametrize(
    "text",
    [
        *(
            "leaf1",
            "leaf1 3 errors",
            "leaf1:9100",
            "leaf1 port 63",
            "leaf9 port 1",
            "leaf1 / 1/17/1",
            "leaf1:*",
        ),
        'x{device="mlx5_0",instance="gpu12",port="2"}',
        "leaf1:33 " * 300,
    ],
)
def test_no_port_is_guessed(names, text):
    with pytest.raises(InputError):
        links_in_alert(names, text)
