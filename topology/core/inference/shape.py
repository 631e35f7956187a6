"""Signs, in the cabling alone, that a source holds only part of a fabric or cannot give every figure."""

from topology.core.fabric import Fabric
from topology.core.formats.reading import Notes
from topology.core.groups import connected_groups
from topology.core.wording import counted


def check_shape(fabric: Fabric, notes: Notes) -> None:
    hosts = set(fabric.hosts)
    if not hosts:
        notes.warn_partial("it has no compute hosts, so it gives no figures")
    parts = connected_groups([*((link.a, link.b) for link in fabric.links), *((host,) for host in hosts)])
    sizes = [size for part in parts if (size := len(part & hosts))]
    if len(sizes) > 1:
        apart = counted(len(hosts) - max(sizes), "host")
        notes.warn_partial(
            f"it falls into {len(sizes):,} unconnected parts, and {apart} outside the largest count as lost"
        )
    if unrated := sum(link.gbps is None for link in fabric.links):
        notes.warnings.append(
            f"No rate is given for {unrated:,} of {counted(len(fabric.links), 'link')}. The blast radius is known, but "
            "bisection and all-to-all are unknown until an overlay states 'gbps'."
        )
