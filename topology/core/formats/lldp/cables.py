"""One cable from what its two ends say, though each may name the other's port in its own way."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from topology.core.formats.lldp.report import LldpNeighbour, Report, as_mac
from topology.core.formats.reading import Notes
from topology.core.inference.wiring import natural_key
from topology.core.wording import counted, some

PORT_NAME = re.compile(r"[A-Za-z][A-Za-z_-]*[0-9][\w/.-]*")

End = tuple[str, str]
Cable = tuple[End, End]


class Heard(NamedTuple):
    """One end's word of a cable."""

    device: str
    peer: str
    neighbour: LldpNeighbour

    @property
    def end(self) -> End:
        return self.device, self.neighbour.local_port

    @property
    def far_port(self) -> str:
        """As the peer sent it. lldpd sends a MAC address, and the name as the description unless the port has one."""
        port_id, description = self.neighbour.port_id, self.neighbour.port_description
        if (as_mac(port_id) or not port_id or port_id.isdecimal()) and PORT_NAME.fullmatch(
            description
        ):
            return description
        return as_mac(port_id) or port_id


class Cabling:
    def __init__(self, heard: list[Heard], reports: dict[str, Report], notes: Notes) -> None:
        self._notes = notes
        self._peer_at = {each.end: each.peer for each in heard}
        self._ports = {device: _ports_by_any_name(report) for device, report in reports.items()}
        # For each cable, the ends that told of it.
        self.witnesses: dict[Cable, set[End]] = defaultdict(set)
        # For each end, what its peer heard it called.
        self.heard_as: dict[End, str] = {}
        between = defaultdict(list)
        for each in sorted(heard, key=lambda each: natural_key(each.neighbour.local_port)):
            between[frozenset((each.device, each.peer))].append(each)
        for group in between.values():
            self._join(group)
        self._drop_conflicts()

    def _join(self, group: list[Heard]) -> None:
        """The cables between two devices."""
        far_ends = {each.end: far for each in group if (far := self._far_end(each))}
        far_ends = {far: near for near, far in far_ends.items()} | far_ends
        first = min(each.device for each in group)
        ours = [each.end for each in group if each.end not in far_ends and each.device == first]
        theirs = [each.end for each in group if each.end not in far_ends and each.device != first]
        for one, other in zip(ours, theirs, strict=False):
            far_ends[one], far_ends[other] = other, one
        if min(len(ours), len(theirs)) and max(len(ours), len(theirs)) > 1:
            self._notes.warnings.append(
                f"The cables between {ours[0][0]} and {theirs[0][0]} were paired in the order of their ports, as "
                "neither sends a port name that the other lists. Add the output that has their ports' state."
            )
        for each in group:
            far = far_ends.get(each.end) or (
                each.peer,
                each.far_port or f"to-{each.device}-{each.end[1]}"[:255].strip(),
            )
            if far != each.end:
                self.witnesses[min(each.end, far), max(each.end, far)].add(each.end)
                self.heard_as[far] = each.neighbour.port_id

    def _far_end(self, heard: Heard) -> End | None:
        """A port that the peer itself lists, and on which it hears no other device."""
        ports = self._ports.get(heard.peer, {})
        port_id, description = heard.neighbour.port_id, heard.neighbour.port_description
        for name in (as_mac(port_id) or port_id, description):
            if (
                name in ports
                and self._peer_at.get((heard.peer, ports[name]), heard.device) == heard.device
            ):
                return heard.peer, ports[name]
        return None

    def _drop_conflicts(self) -> None:
        """A neighbour is remembered for two minutes after its cable has moved. What both ends say is believed."""
        is_mutual = {cable: len(ends) == 2 for cable, ends in self.witnesses.items()}
        settled = {end for cable in self.witnesses if is_mutual[cable] for end in cable}
        uses = Counter(end for cable in self.witnesses for end in cable)
        doubtful = [
            cable
            for cable in self.witnesses
            if not is_mutual[cable] and any(uses[end] > 1 for end in cable)
        ]
        for cable in doubtful:
            del self.witnesses[cable]
        outdated = [cable for cable in doubtful if not settled.isdisjoint(cable)]
        if outdated:
            self._notes.warnings.append(
                f"Left out, as both ends of another cable claim the port: {counted(len(outdated), 'cable')} "
                f"({some(labels(outdated), 2)})."
            )
        open_ends = {
            end for cable in doubtful if settled.isdisjoint(cable) for end in cable if uses[end] > 1
        }
        if open_ends:
            ports = some(f"{device}:{port}" for device, port in open_ends)
            self._notes.warn_partial(
                f"several cables are said to end at {ports}; two devices may have one name"
            )


def labels(cables: list[Cable]) -> Iterator[str]:
    return (f"{a}:{a_port} ↔ {b}:{b_port}" for (a, a_port), (b, b_port) in cables)


def _ports_by_any_name(report: Report) -> dict[str, str]:
    """SONiC sends a port's alias, which may be the name of another port. So the alias wins."""
    macs = Counter(port.mac for port in report.ports.values())
    local_ports = [each.local_port for each in report.neighbours or ()]
    named = {name: port for name, port in report.ports.items() if name}
    by_name = {name: name for name in (*report.ports, *local_ports) if name}
    by_mac = {port.mac: name for name, port in named.items() if port.mac and macs[port.mac] == 1}
    by_alias = {alias: name for name, port in named.items() for alias in port.aliases}
    return by_name | by_mac | by_alias
