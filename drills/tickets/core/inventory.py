"""The hosts, and the firmware and drivers, as tables for a bundle."""

import re
from collections import Counter
from collections.abc import Iterable

from fabricops.common.spreadsheet import write_csv
from topology.core.fabric import Topology

# The kinds of need that name a version.
VERSION_KIND = re.compile(
    r"firmware|driver|kernel|ofed|software|version|bios|image|\bn?os\b|\bfw\b", re.IGNORECASE
)


def write_hosts(fabric: Topology) -> str:
    hosts = [device for device in fabric.devices if not device.is_switch]
    ports = Counter(end for link in fabric.links for end in (link.a, link.b))
    kinds = sorted({kind for host in hosts for kind in host.needs})
    rows = (
        [host.name, host.role, host.gpus, ports[host.name], host.owner, " ".join(host.guids)]
        + ["; ".join(host.needs.get(kind, ())) for kind in kinds]
        for host in hosts
    )
    return write_csv(
        ["host", "role", "gpus", "ports", "owner", "guids", *(f"needs {kind}" for kind in kinds)],
        rows,
    )


def write_firmware(fabric: Topology, reported: Iterable[tuple[str, str, str, str]]) -> str:
    """A device of which nothing is known has a row that says so. `reported` are further rows, from tools."""
    rows = []
    for device in fabric.devices:
        versions = [
            (kind, "; ".join(names))
            for kind, names in device.needs.items()
            if VERSION_KIND.search(kind)
        ]
        rows += [
            (device.name, *version, "topology.json")
            for version in versions or [("firmware", "not recorded")]
        ]
    return write_csv(["device", "kind", "version", "source"], [*rows, *reported])
