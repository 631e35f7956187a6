"""Switch or host, for sources that give only names and ports."""

import re
from collections import defaultdict

from topology.core.formats.reading import Notes
from topology.core.inference import names
from topology.core.inference.wiring import Node, Wiring
from topology.core.wording import counted, some

MOST_HOST_PORTS = 18
HOST_PORT = re.compile(r"(mlx|hca|nic|ib[0-9ps]|ib port|en[ops][0-9]|rdma|bond|cx[0-9]|gpu)", re.IGNORECASE)
SWITCH_PORT = re.compile(
    r"(swp|blade|sw[0-9]+p|ethernet ?[0-9]|(et|xe|ge)-[0-9]|eth?[0-9]+/|e[0-9]+-[0-9])", re.IGNORECASE
)


def infer_kinds(wiring: Wiring, notes: Notes) -> None:
    unknown = [node for node in wiring.nodes.values() if node.is_switch is None]
    if not unknown:
        return
    ports: dict[str, list[str]] = defaultdict(list)
    for link in wiring.links:
        ports[link.a].append(link.a_port)
        ports[link.b].append(link.b_port)
    for node in unknown:
        node.is_switch = _by_own_signs(node.name, ports[node.name])
    guessed = [node for node in unknown if node.is_switch is None]
    hosts = {node.name for node in wiring.nodes.values() if node.is_switch is False}
    _by_neighbours(wiring, guessed)
    switches = sum(bool(node.is_switch) for node in unknown)
    notes.inferences.append(
        f"Where the file does not say what a device is, its name, port names and number of ports did: "
        f"{counted(switches, 'switch')} and {counted(len(unknown) - switches, 'host')}."
    )
    peers = wiring.peers
    if doubtful := [node.name for node in guessed if len(peers[node.name]) > 1 and hosts.isdisjoint(peers[node.name])]:
        notes.warnings.append(
            f"Only their place in the cabling tells switch from host for {some(doubtful)}; check them."
        )


def _by_own_signs(name: str, ports: list[str]) -> bool | None:
    if any(map(HOST_PORT.match, ports)) and len(ports) <= 4 * MOST_HOST_PORTS:
        return False
    if len(ports) > MOST_HOST_PORTS:
        return True
    if (by_name := names.is_switch(name)) is not None:
        return by_name
    return True if len(ports) > 1 and any(map(SWITCH_PORT.match, ports)) else None


def _by_neighbours(wiring: Wiring, unknown: list[Node]) -> None:
    """Hosts have the fewest neighbours, and are never cabled to each other."""
    peers, nodes = wiring.peers, wiring.nodes
    has_own_host = {next(iter(near)) for name, near in peers.items() if len(near) == 1 and not nodes[name].is_switch}
    for node in sorted(unknown, key=lambda node: (len(peers[node.name]), node.name)):
        near = peers[node.name]
        beside_host = any(nodes[peer].is_switch is False for peer in near)
        node.is_switch = beside_host or (len(near) > 1 and has_own_host.issuperset(near))
