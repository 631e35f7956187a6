"""Which adapters are in the same machine. A capture lists adapters only."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from topology.core.formats.infiniband.subnet import CableEnd, Chip, Subnet
from topology.core.formats.reading import Notes
from topology.core.graphs import connected_groups
from topology.core.inference.host_roles import usual_port_count
from topology.core.wording import counted, some

# A pattern is trusted only if at least this many named hosts, and this share of them, keep to it.
LEAST_EXAMPLES = 3
LEAST_SHARE = 0.8

Slot = tuple[str, int]

FACTORY_NAME = re.compile(
    r"mellanox technologies|connectx|bluefield|infinihost|infinipath"
    r"|^(mt[0-9]{4,}|qlogic|nvidia|intel|hca-[0-9]+|mlx[0-9]_[0-9]+)( |$)",
    re.IGNORECASE,
)
DEFAULT_HOST_NAME = re.compile(
    r"localhost(\..*)?|ubuntu(-server)?|debian|centos|rocky|fedora|linux|\(none\)|unknown|@|",
    re.IGNORECASE,
)


# The two patterns to which hosts with many adapters are cabled. A slot is the switch ports of one
# host.


def slot_finder(hosts: list[list[CableEnd]]) -> Callable[[CableEnd], Slot | None]:
    """Learn the pattern from the switch ports of each named host."""
    hosts = [ends for ends in hosts if len(ends) > 1]
    # A run of neighbouring ports on one leaf: 1-8, 9-16 and so on.
    width = usual_port_count([len(ends) for ends in hosts])
    in_runs = sum(len({(end.guid, (end.port - 1) // width) for end in ends}) == 1 for ends in hosts)
    if _is_trusted(in_runs, len(hosts)):
        return lambda end: (end.guid, (end.port - 1) // width)
    unit_of = _rail_units(hosts)
    return lambda end: (unit_of[end.guid], end.port) if end.guid in unit_of else None


def _rail_units(hosts: list[list[CableEnd]]) -> dict[str, str]:
    """On rails, a host takes the same port number on each leaf of a set. Returns a name for each leaf's set."""
    aligned = [ends for ends in hosts if len({end.port for end in ends}) == 1]
    total = Counter(end.guid for ends in hosts for end in ends)
    keeping = Counter(end.guid for ends in aligned for end in ends)
    trusted = {leaf for leaf, count in keeping.items() if _is_trusted(count, total[leaf])}
    widest = max(map(len, aligned), default=0)
    units = connected_groups([end.guid for end in ends if end.guid in trusted] for ends in aligned)
    return {leaf: min(unit) for unit in units if len(unit) <= widest for leaf in unit}


def _is_trusted(keeping: int, total: int) -> bool:
    return keeping >= max(LEAST_EXAMPLES, LEAST_SHARE * total)


@dataclass(slots=True, eq=False)
class HostPort:
    chip: Chip
    end: CableEnd
    far: CableEnd
    # Empty while the machine is not known.
    host: str
    adapter: str

    @property
    def guid(self) -> str:
        return self.chip.port_guids.get(self.end.port, self.chip.guid)

    @property
    def name(self) -> str:
        if not self.adapter:
            return self.guid[2:]
        return self.adapter if self.end.port == 1 else f"{self.adapter}/{self.end.port}"


def group_hosts(
    subnet: Subnet, notes: Notes
) -> tuple[dict[str, list[HostPort]], list[list[HostPort]]]:
    """The machines that have a name, and those that have none."""
    ports = []
    for end, far in subnet.far_ends.items():
        chip = subnet.chips[end.guid]
        if chip.kind != "switch" and not chip.is_aggregation_node:
            ports.append(HostPort(chip, end, far, *_host_and_adapter(chip.description)))
    _distrust_shared_names(ports, notes)
    nameless = [port for port in ports if not port.host]
    named_count = len(ports) - len(nameless)
    cards = _by_system_guid(ports)
    machines = _by_place(cards, ports, notes) if cards else []
    named = _by_host(ports)
    if named:
        notes.inferences.append(
            f"{counted(named_count, 'adapter port')} were grouped into {counted(len(named), 'host')}, "
            "by the first word of their descriptions."
        )
    if machines:
        notes.inferences.append(
            f"Named by GUID: {counted(len(machines), 'host')} whose adapters have a factory or default name, such as "
            f"'{min(port.chip.description for ports in machines for port in ports)}'."
        )
    return named, machines


def _by_host(ports: list[HostPort]) -> dict[str, list[HostPort]]:
    hosts = defaultdict(list)
    for port in ports:
        if port.host:
            hosts[port.host].append(port)
    return hosts


def _host_and_adapter(description: str) -> tuple[str, str]:
    host, _, adapter = description.partition(" ")
    if FACTORY_NAME.search(host) or DEFAULT_HOST_NAME.fullmatch(host):
        return "", ""
    return host, adapter.replace(" ", "-").replace(":", "-")


def _distrust_shared_names(ports: list[HostPort], notes: Notes) -> None:
    """No machine has two adapters of one name; cloned machines do."""
    uses = Counter((port.host, port.name) for port in ports if port.host)
    shared = {host for (host, _), count in uses.items() if count > 1}
    for port in ports:
        if port.host in shared:
            port.host = port.adapter = ""
    if shared:
        notes.warnings.append(
            f"More than one machine has the name {some(shared)}; they are told apart by GUID."
        )


def _by_system_guid(ports: list[HostPort]) -> list[list[HostPort]]:
    """Gives nameless ports the host of a named one on the same card or system. Returns the rest, card by card."""
    systems: dict[str, list[HostPort]] = defaultdict(list)
    for port in ports:
        systems[port.chip.system_guid or port.chip.guid].append(port)
    cards = []
    for members in systems.values():
        hosts = {port.host for port in members} - {""}
        nameless = [port for port in members if not port.host]
        # Some vendors give a whole batch of cards one system GUID.
        if len(hosts) > 1 or len(members) > 16:
            cards += [[port] for port in nameless]
        elif hosts:
            for port in nameless:
                port.host = min(hosts)
        else:
            cards.append(nameless)
    return cards


def _by_place(
    cards: list[list[HostPort]], ports: list[HostPort], notes: Notes
) -> list[list[HostPort]]:
    """Where the named hosts are cabled to a pattern, a nameless adapter's place tells whose it is."""
    hosts = _by_host(ports)
    slot_of = slot_finder([[port.far for port in members] for members in hosts.values()])
    owners, swapped = _owners(hosts, slot_of)
    machines: list[list[HostPort]] = []
    slots: dict[Slot, list[HostPort]] = defaultdict(list)
    for card in cards:
        slot, *others = {
            swapped.get((slot_of(port.far), port.far.guid)) or slot_of(port.far) for port in card
        }
        if others or slot is None or len(owners[slot]) > 1:
            machines.append(card)
        else:
            slots[slot] += card
    for slot, members in slots.items():
        for port in members:
            port.host = min(owners[slot], default="")
    placed = sum(
        len(members) for slot, members in slots.items() if owners[slot] or len(members) > 1
    )
    if placed:
        notes.inferences.append(
            f"Adapters with no host name ({placed:,}) were grouped by the switch ports that they are on, following "
            "the pattern to which the named hosts are cabled."
        )
    return machines + [members for slot, members in slots.items() if not owners[slot]]


def _owners(
    hosts: dict[str, list[HostPort]], slot_of: Callable[[CableEnd], Slot | None]
) -> tuple[dict[Slot | None, set[str]], dict[tuple[Slot | None, str], Slot | None]]:
    """The named hosts that have most of their ports in each slot; and, by slot and switch, where such a host strays to.

    A host's stray cable is taken to be swapped with the nameless one that sits in its proper place.
    """
    owners: dict[Slot | None, set[str]] = defaultdict(set)
    swapped: dict[tuple[Slot | None, str], Slot | None] = {}
    for host, members in hosts.items():
        ends = sorted(port.far for port in members)
        [(home, _)] = Counter(map(slot_of, ends)).most_common(1)
        owners[home].add(host)
        swapped.update(
            {(home, end.guid): slot_of(end) for end in ends if home and slot_of(end) != home}
        )
    return owners, swapped
