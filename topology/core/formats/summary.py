"""A reading in a few counts, for a preview."""

from collections import Counter, defaultdict
from typing import TypedDict

from fabricops.common.hostlists import fold_hosts
from topology.core.fabric import Routing, Topology
from topology.core.formats.reading import Reading, SkippedLine
from topology.core.inference.wiring import natural_key


class RateCount(TypedDict):
    gbps: float | None
    links: int


class Summary(TypedDict):
    """The JSON of `fabricops inspect`. Here `hosts` are end nodes of every role."""

    name: str
    format: str
    captured_at: str | None
    hosts: int
    switches: int
    links: int
    switch_links: int
    roles: dict[str, int]
    rates: list[RateCount]
    rails: list[str]
    pods: list[str]
    domains: dict[str, int]
    routing: Routing
    detours: bool
    partial: bool
    warnings: list[str]
    inferences: list[str]
    skipped_lines: list[SkippedLine]


class RoleGroup(TypedDict):
    role: str
    count: int
    # A host list.
    names: str


def role_groups(fabric: Topology) -> list[RoleGroup]:
    names_by_role = defaultdict(list)
    for device in fabric.devices:
        names_by_role[device.role].append(device.name)
    return [
        RoleGroup(role=role, count=len(names), names=fold_hosts(names))
        for role, names in sorted(names_by_role.items())
    ]


def summarise(reading: Reading) -> Summary:
    fabric = reading.fabric
    switches = {device.name for device in fabric.devices if device.is_switch}
    domains = _domains(fabric)
    rates = Counter(link.gbps for link in fabric.links)
    return {
        "name": fabric.name,
        "format": reading.format,
        "captured_at": reading.captured_at.isoformat() if reading.captured_at else None,
        "hosts": len(fabric.devices) - len(switches),
        "switches": len(switches),
        "links": len(fabric.links),
        "switch_links": sum(link.a in switches and link.b in switches for link in fabric.links),
        "roles": dict(sorted(Counter(device.role for device in fabric.devices).items())),
        "rates": [{"gbps": gbps, "links": count} for gbps, count in rates.most_common()],
        "rails": sorted((name for kind, name in domains if kind == "rail"), key=natural_key),
        "pods": sorted({device.pod for device in fabric.devices if device.pod}, key=natural_key),
        "domains": dict(sorted(Counter(kind for kind, _ in domains).items())),
        "routing": fabric.routing,
        "detours": fabric.allows_detours,
        "partial": reading.partial,
        "warnings": list(reading.warnings),
        "inferences": list(reading.inferences),
        "skipped_lines": list(reading.skipped_lines),
    }


def _domains(fabric: Topology) -> set[tuple[str, str]]:
    needs = [
        part.needs for parts in (fabric.devices, fabric.links, fabric.domains) for part in parts
    ]
    needed = {(kind, name) for need in needs for kind, names in need.items() for name in names}
    return needed | {(domain.kind, domain.name) for domain in fabric.domains}
