"""From devices' reports to a fabric."""

import re
from collections import defaultdict
from collections.abc import Callable

from topology.core.fabric import Link, Topology
from topology.core.formats import management
from topology.core.formats.lldp.cables import Cable, Cabling, Heard, labels
from topology.core.formats.lldp.devices import UNNAMED, LldpNames
from topology.core.formats.lldp.report import PortState, Report, as_mac
from topology.core.formats.reading import Notes
from topology.core.inference import infer_fabric, names
from topology.core.inference.tiers import SWITCH_PORT
from topology.core.inference.wiring import DraftFabric
from topology.core.wording import counted, some

SWITCH_SYSTEM = re.compile(
    r"cumulus linux|sonic software|arista networks|nx-os|junos|srlinux|onyx", re.IGNORECASE
)
UNKNOWN = PortState()


def assemble(
    reports: dict[str, Report],
    known: LldpNames,
    name: str,
    notes: Notes,
    is_outside: Callable[[str], bool] = lambda _: False,
) -> Topology:
    """`is_outside` names the neighbours that are no part of the fabric, such as the site's routers."""
    heard = []
    for device, report in sorted(reports.items()):
        for neighbour in report.neighbours or ():
            if not neighbour.local_port:
                continue
            peer = known.of_neighbour(neighbour)
            if peer and not is_outside(peer):
                heard.append(Heard(device, peer, neighbour))
    switches = _plain_switches(heard, reports)
    data = _one_on_each_port(_without_management(heard, switches, notes), reports, notes)
    cabling = Cabling(data, reports, notes)
    wiring = DraftFabric(name)
    down, unconfirmed = [], []
    hearing = {each.device for each in data}
    for cable, witnesses in sorted(cabling.witnesses.items()):
        states = [
            reports[device].ports.get(port, UNKNOWN) if device in reports else UNKNOWN
            for device, port in cable
        ]
        if any(state.is_up is False for state in states):
            down.append(cable)
            continue
        if len(witnesses) == 1 and all(device in hearing for device, _ in cable):
            unconfirmed += [] if any(state.is_up for state in states) else [cable]
        gbps = min((state.gbps for state in states if state.gbps), default=None)
        wiring.connect(Link(*cable[0], *cable[1], gbps))
    _describe_devices(wiring, reports, cabling, switches)
    _note_cables(down, unconfirmed, notes)
    _note_unheard_ports(reports, notes)
    unnamed = [node.name for node in wiring.nodes.values() if not node.named]
    if unnamed:
        notes.inferences.append(
            f"Named by their MAC addresses, as they send no name of their own: {some(unnamed)}."
        )
    fabric = infer_fabric(wiring, notes)
    unread = [
        device.name for device in fabric.devices if device.is_switch and device.name not in hearing
    ]
    if unread:
        notes.warn_partial(
            f"the neighbours of {counted(len(unread), 'switch')} are not listed: {some(unread)}"
        )
    return fabric


def _plain_switches(heard: list[Heard], reports: dict[str, Report]) -> set[str]:
    """Those that show what they are. Inference settles the rest."""
    switches = {device for device, report in reports.items() if report.is_switch}
    switches |= {each.peer for each in heard if SWITCH_SYSTEM.search(each.neighbour.description)}
    ends = {end for each in heard for end in (each.end, (each.peer, each.far_port))}
    return switches | {
        device
        for device, port in ends
        if SWITCH_PORT.match(port) and names.is_switch(device) is not False
    }


def _without_management(heard: list[Heard], switches: set[str], notes: Notes) -> list[Heard]:
    def is_management(device: str, port: str) -> bool:
        return management.is_management_end(device, port, device in switches or None)

    def is_switch(device: str) -> bool:
        return device in switches or bool(names.is_switch(device))

    data = [
        each
        for each in heard
        if not is_management(*each.end) and not is_management(each.peer, each.far_port)
    ]
    # Whatever its name, a switch that others reach only by their management ports is a management switch.
    managed = [each for each in heard if is_management(*each.end) and is_switch(each.device)]
    managing = {
        each.peer
        for each in managed
        if each.peer != each.device and not is_management(each.peer, each.far_port)
    }
    managing -= {
        name
        for each in data
        for name in each[:2]
        if is_switch(each.device) and is_switch(each.peer)
    }
    data = [
        each for each in data if not any(name in managing and is_switch(name) for name in each[:2])
    ]
    left_out = {
        frozenset((each.end, (each.peer, each.far_port))) for each in set(heard).difference(data)
    }
    management.note_management_links(len(left_out), notes)
    return data


def _one_on_each_port(heard: list[Heard], reports: dict[str, Report], notes: Notes) -> list[Heard]:
    """An adapter's firmware, or a virtual machine, may speak beside its host."""
    on_port: dict[tuple[str, str], dict[str, Heard]] = defaultdict(dict)
    for each in sorted(heard):
        on_port[each.end][each.peer] = each
    chosen, crowded = [], []
    for (device, port), by_peer in on_port.items():
        named = [peer for peer in by_peer if not peer.startswith(UNNAMED)]
        peers = [peer for peer in by_peer if peer in reports] or named or list(by_peer)
        if len(peers) == 1:
            chosen.append(by_peer[peers[0]])
        else:
            crowded.append(f"{device}:{port}")
    if crowded:
        notes.warnings.append(
            f"Left out, as several devices are heard on the one port: {some(crowded)}."
        )
    return chosen


def _describe_devices(
    wiring: DraftFabric, reports: dict[str, Report], cabling: Cabling, switches: set[str]
) -> None:
    for node in wiring.nodes.values():
        node.named = not node.name.startswith(UNNAMED)
        node.is_switch = node.name in switches or None
    for link in wiring.links:
        for device, port in ((link.a, link.a_port), (link.b, link.b_port)):
            ports = reports[device].ports if device in reports else {}
            for alias in (
                *ports.get(port, UNKNOWN).aliases,
                cabling.heard_as.get((device, port), ""),
            ):
                is_free = alias not in ports and not wiring.cable_at(device, alias)
                if alias and is_free and not as_mac(alias):
                    wiring.nodes[device].port_aliases[alias] = port


def _note_cables(down: list[Cable], unconfirmed: list[Cable], notes: Notes) -> None:
    if down:
        notes.warnings.append(
            f"Left out, as a port is down though its neighbour is remembered: {counted(len(down), 'cable')} "
            f"({some(labels(down), 2)})."
        )
    if unconfirmed:
        notes.warn_partial(
            f"only one end lists {counted(len(unconfirmed), 'cable')}, and no link state says that it is up "
            f"({some(labels(unconfirmed), 2)})"
        )


def _note_unheard_ports(reports: dict[str, Report], notes: Notes) -> None:
    unheard, deaf = [], []
    for device, report in reports.items():
        busy = {each.local_port for each in report.neighbours or ()}
        up = [
            port for port, state in report.ports.items() if state.is_up and SWITCH_PORT.match(port)
        ]
        unheard += [f"{device}:{port}" for port in up if port not in busy and "." not in port]
        if report.neighbours is None or (up and not busy):
            deaf.append(device)
    if deaf:
        notes.warn_partial(f"no neighbour at all is listed for {some(deaf)}")
    if unheard:
        notes.warnings.append(
            f"Up, with no neighbour: {counted(len(unheard), 'port')} ({some(unheard)}). A host that sends no LLDP "
            "is not in the fabric."
        )
