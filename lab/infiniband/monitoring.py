"""What stands in for throughput on a subnet that carries none: how many pairs of hosts could connect."""

import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import combinations

from lab.infiniband.subnet import CABLES, HOSTS, MASTER, Subnet
from lab.servers import http_server

SCRAPE_INTERVAL_S = 1
CONNECTABLE_PAIRS = "lab_connectable_pairs"
ROUTED_PORTS = "lab_routed_ports"
ALERTS = {
    "LinkDown": f"lab_active_links < {len(CABLES)}",
    "NoSubnetManager": "lab_subnet_masters == 0",
}


def port_guids(capture: str) -> dict[str, str]:
    """By host, from `ibnetdiscover`."""
    return {host: f"0x{guid}" for guid, host in re.findall(r'\[1\]\((\w+)\)\s+# "(\w+)"', capture)}


def trace(subnet: Subnet, source_guid: str, destination_guid: str) -> str:
    """Asks the subnet manager for a path, as a new connection does, and follows the switches' forwarding tables."""
    return subnet.tool("ibtracert", "-G", source_guid, destination_guid)


def routed_ports(subnet: Subnet) -> int:
    """The switch ports that a forwarding table sends something to."""
    tables = subnet.tool("dump_fts", "--no_dests").split("Unicast lids")
    return sum(
        len(set(re.findall(r"^0x\w+ (\d+)", table, re.MULTILINE)) - {"000", "255"})
        for table in tables
    )


def subnet_metrics(subnet: Subnet, guids: dict[str, str]) -> str:
    pairs = sum("To ca" in trace(subnet, guids[a], guids[b]) for a, b in combinations(HOSTS, 2))
    values = {
        CONNECTABLE_PAIRS: pairs,
        ROUTED_PORTS: routed_ports(subnet),
        "lab_active_links": subnet.active_links(),
        "lab_subnet_masters": subnet.manager_states().count(MASTER),
    }
    # Dated by its end, so that a reading which saw a fault never counts as one from before it.
    ended_ms = round(time.time() * 1000)
    return "".join(f"{name} {value} {ended_ms}\n" for name, value in values.items())


@contextmanager
def exporter(subnet: Subnet, guids: dict[str, str]) -> Iterator[str]:
    """Yields its URL. It serves the latest reading with its time, since on a busy machine one outlasts a scrape."""
    latest, stopping = subnet_metrics(subnet, guids), threading.Event()

    def keep_reading() -> None:
        nonlocal latest
        while not stopping.wait(SCRAPE_INTERVAL_S / 2):
            latest = subnet_metrics(subnet, guids)

    reader = threading.Thread(target=keep_reading)
    reader.start()
    try:
        with http_server(lambda _: (200, latest)) as url:
            yield url
    finally:
        stopping.set()
        reader.join()
