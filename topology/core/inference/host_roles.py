"""Compute, storage or management. A login node with one port must not set the all-to-all figure for everyone."""

import re
from collections import Counter, defaultdict

from topology.core.fabric import Instance, Role, Service
from topology.core.formats.reading import Notes
from topology.core.inference import names
from topology.core.inference.wiring import DraftDevice, DraftFabric, natural_key
from topology.core.wording import counted, some

SUBNET_MANAGER = "subnet-manager"
# A word that nearly every host has is the cluster's name, not a role.
MOST_SHARE_NAMED_ALIKE = 0.8
# Hosts with few ports are a partition of their own, not helpers, once they hold this share of all host ports.
MOST_SHARE_OF_SMALL_HOSTS = 0.15
MOST_SUBNET_MANAGERS = 4


def infer_host_roles(wiring: DraftFabric, notes: Notes) -> None:
    open_hosts = [node for node in wiring.end_nodes() if node.role is None]
    if open_hosts:
        _by_name(open_hosts, len(wiring.end_nodes()), notes)
        _by_ports(wiring, notes)


def usual_port_count(port_counts: list[int]) -> int:
    """The number of ports of the hosts that hold the most ports between them."""
    hosts = Counter(port_counts)
    return max(hosts, key=lambda ports: (ports * hosts[ports], ports), default=0)


def infer_subnet_managers(wiring: DraftFabric, notes: Notes) -> None:
    """Only for InfiniBand sources that do not list their subnet managers."""
    hosts = [
        node.name
        for node in wiring.end_nodes()
        if node.role == "management" and "ufm" in node.name.casefold()
    ]
    # `ufm-telemetry` beside `ufm01` is no standby, and counting it as one would let the only manager go.
    are_alike = len({re.sub(r"\d+", "", name.casefold()) for name in hosts}) == 1
    if not wiring.services and are_alike and len(hosts) <= MOST_SUBNET_MANAGERS:
        wiring.services.append(
            Service(SUBNET_MANAGER, tuple(map(Instance, sorted(hosts, key=natural_key))))
        )
        notes.inferences.append(
            f"The subnet manager was inferred to run on {some(hosts)}, from 'ufm' in the name alone. "
            "Check with sminfo, and correct it under Inventory → Racks and power, or as 'services' in an added file."
        )


def _by_name(hosts: list[DraftDevice], host_count: int, notes: Notes) -> None:
    named: dict[Role, list[DraftDevice]] = defaultdict(list)
    for node in hosts:
        role = names.host_role(node.name)
        if role and role != "compute":
            named[role].append(node)
    for role, nodes in sorted(named.items()):
        if len(nodes) > MOST_SHARE_NAMED_ALIKE * host_count or host_count - len(nodes) < 2:
            continue
        for node in nodes:
            node.role = role
        notes.inferences.append(
            f"Taken as {role} from their names, and so left out of the figures: {some(node.name for node in nodes)}."
        )


def _by_ports(wiring: DraftFabric, notes: Notes) -> None:
    hosts = [node for node in wiring.end_nodes() if node.role in (None, "compute")]
    ports = dict(wiring.graph.degree(node.name for node in hosts))
    usual = usual_port_count(list(ports.values()))
    families = {
        names.family(node.name) for node in hosts if node.named and ports[node.name] == usual
    }
    small = [node for node in hosts if node.role is None and ports[node.name] <= min(2, usual / 2)]
    helpers = [
        node
        for node in small
        if not ports[node.name]
        or (names.family(node.name) not in families and names.host_role(node.name) != "compute")
    ]
    if sum(ports[node.name] for node in helpers) > MOST_SHARE_OF_SMALL_HOSTS * sum(ports.values()):
        helpers = []
    for node in helpers:
        node.role = "management"
    for node in hosts:
        node.role = node.role or "compute"
    _explain(helpers, [node.name for node in small if node.role == "compute"], usual, notes)


def _explain(
    helpers: list[DraftDevice], small_compute: list[str], usual: int, notes: Notes
) -> None:
    named = [node.name for node in helpers if node.named]
    if named:
        notes.inferences.append(
            f"Taken as management, and so left out of the figures, because they are named unlike the compute hosts and "
            f"have fewer than their {counted(usual, 'port')}: {some(named)}."
        )
    unnamed = [node.name for node in helpers if not node.named]
    if unnamed:
        notes.warnings.append(
            f"Left out of the figures, as management: {counted(len(unnamed), 'host')} with no name and few ports "
            f"({some(unnamed, 2)}). If such adapters belong to compute hosts, losing them is not counted; set their "
            "node descriptions and capture again, or give them the role compute in an added file."
        )
    if small_compute:
        notes.warnings.append(
            f"Compute hosts with far fewer than the usual {usual} ports set the all-to-all figure for everyone: "
            f"{some(small_compute)}. If they run no jobs, give them another role in an added file."
        )
