"""Real forwarding tables: each tool's layout, and what is found in them."""

import json

import pytest
from click.testing import CliRunner

from fabricops.cli import file_commands
from fabricops.common.errors import InputError
from tests.topology.core.capacity.samples import failing
from tests.topology.core.formats.captures import Lab
from topology.core.capacity.engine import Engine
from topology.core.capacity.tables import problems_of
from topology.core.formats.infiniband.forwarding import read_tables
from topology.core.formats.reading import InputFile


class Routed:
    """Three leaves, with hosts on ports 1 and 2 and spines on 3 and 4. A host's port picks its spine."""

    def __init__(self):
        self.lab = lab = Lab()
        self.leaves = [lab.switch(f"leaf{number}") for number in range(3)]
        self.spines = [lab.switch(f"spine{number}") for number in range(2)]
        self.hosts = [lab.chip(f"gpu{number} mlx5_0") for number in range(6)]
        self.ports = {switch: {} for switch in self.leaves + self.spines}
        for number, host in enumerate(self.hosts):
            home, place = divmod(number, 2)
            lab.cable(host, self.leaves[home])
            for leaf in self.leaves:
                self.ports[leaf][host] = place + (1 if leaf is self.leaves[home] else 3)
            for spine in self.spines:
                self.ports[spine][host] = home + 1
        for leaf in self.leaves:
            for spine in self.spines:
                lab.cable(leaf, spine)

    def dump(self, layout="dump_fts"):
        last = max(host.lid for host in self.hosts)
        header, row, footer = {
            "dump_fts": (
                "Unicast lids [0x0-{last:#x}] of switch DR path slid 0; dlid 0; 0,1 guid {guid:#018x} (a name):\n"
                "  Lid  Out   Destination\n       Port     Info ",
                "{lid:#06x} {port:03} : (Channel Adapter portguid {guid:#018x}: 'a name')",
                "6 valid lids dumped ",
            ),
            "opensm": (
                "Unicast lids [0-{last}] of switch Lid 1 guid {guid:#018x} ('a name'):",
                "{lid:#06x} {port:03} # Channel Adapter portguid {guid:#018x}: 'a name'",
                "6 lids dumped",
            ),
            "fdbs": (
                "osm_ucast_mgr_dump_ucast_routes: Switch {guid:#018x}\nLID    : Port : Hops : Optimal",
                "{lid:#06x} : {port:03}  : 02   : yes",
                "0x00F0 : UNREACHABLE",
            ),
        }[layout]
        lines = []
        for switch, ports in self.ports.items():
            lines.append(header.format(last=last, guid=switch.guid))
            lines += [
                row.format(lid=host.lid, port=port, guid=host.port_guid(1))
                for host, port in ports.items()
            ]
            lines.append(footer)
        return "\n".join(lines)

    def follow(self, layout="dump_fts", *failed):
        tables = read_tables([InputFile(self.dump(layout).encode(), "tables")])
        return Engine(self.lab.read().fabric).follow(tables, failing(*failed))


@pytest.mark.parametrize("layout", ["dump_fts", "opensm", "fdbs"])
def test_each_layout_gives_the_exact_rate_and_the_busiest_link(layout):
    routed = Routed()
    assert routed.follow(layout).gbps == 200
    routed.ports[routed.leaves[1]][routed.hosts[1]] = routed.ports[routed.leaves[2]][
        routed.hosts[1]
    ] = 3
    routes = routed.follow(layout)
    assert (routes.gbps, routes.ports_affected) == (125, {})
    assert (routes.busiest_links[0].link, routes.busiest_links[0].towards) == (
        "link:leaf0:3",
        "leaf0",
    )


@pytest.mark.parametrize(
    ("port", "problem"), [(255, "hole"), (0, "hole"), (30, "hole"), (2, "loop")]
)
def test_a_hole_or_a_loop_leaves_nothing(port, problem):
    routed = Routed()
    routed.ports[routed.spines[0]][routed.hosts[0]] = port
    routes = routed.follow()
    assert (routes.gbps, routes.ports_affected) == (0, {problem: 1})
    assert "gpu0:mlx5_0" in problems_of(routes)[0]


def test_delivery_to_another_host_is_a_hole():
    routed = Routed()
    routed.ports[routed.leaves[0]][routed.hosts[0]] = 2
    assert routed.follow().ports_affected == {"hole": 1}


@pytest.mark.parametrize("layout", ["dump_fts", "fdbs"])
def test_a_missing_table_is_unknown_and_no_hole(layout):
    routed = Routed()
    del routed.ports[routed.leaves[0]]
    routes = routed.follow(layout)
    assert (routes.gbps, list(routes.ports_affected)) == (None, ["no-table"])


def test_the_lid_that_dump_fts_leaves_out_is_no_hole():
    routed = Routed()
    routed.hosts[-1].lid = 64
    for ports in routed.ports.values():
        del ports[routed.hosts[-1]]
    routes = routed.follow()
    assert (routes.gbps, routes.ports_affected) == (None, {"last-lid": 1})


def test_tables_from_before_a_failure_say_nothing_of_it():
    routes = Routed().follow("dump_fts", "device:spine0")
    assert (routes.gbps, list(routes.ports_affected)) == (None, ["failed-link"])


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:-60], "cut off"),
        (lambda text: text.split("\n", 1)[1], "start is missing"),
        (lambda text: f"{text}\n{text}", "second table"),
        (lambda text: "hello", "no forwarding table"),
        (lambda text: text.replace("guid 0xaa", "guid 0xbb"), "of no switch"),
    ],
)
def test_a_bad_file_is_refused(damage, cause):
    routed = Routed()
    with pytest.raises(InputError, match=cause):
        Engine(routed.lab.read().fabric).follow(
            read_tables([InputFile(damage(routed.dump()).encode(), "tables")])
        )


def test_a_what_if_with_a_hole_is_an_outage(tmp_path):
    routed = Routed()
    (tmp_path / "capture").write_text(routed.lab.ibnetdiscover())

    def run(*options):
        (tmp_path / "tables").write_text(routed.dump())
        arguments = [
            "whatif",
            str(tmp_path / "capture"),
            "--tables",
            str(tmp_path / "tables"),
            *options,
        ]
        return CliRunner().invoke(file_commands, arguments).stdout

    assert "All-to-all by the tables, Gb/s a host: 200" in run()
    del routed.ports[routed.spines[0]][routed.hosts[0]]
    answer = json.loads(run("--json", "--routing", "static"))
    assert (answer["verdict"], answer["alltoall_tables_gbps"]) == ("outage", 0)
    assert answer["tables"]["dead_ends"] == [
        {"problem": "hole", "switch": "spine0", "destination": "gpu0:mlx5_0"}
    ]
