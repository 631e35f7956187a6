"""How a design grows with each capture. Nothing that a capture lacks ever leaves it."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from msgspec.structs import replace

from topology.core.drift.matching import End, match
from topology.core.fabric import Device, Instance, Link, Needs, Routing, Service, Topology
from topology.core.spellings import is_named_by_guid, port_key

MOST_FORMER_NAMES = 8
# Readers number these afresh for each file, so a capture that lacks a part may number them otherwise.
INFERRED_KINDS = ("rail", "plane")


class Growth(NamedTuple):
    design: Topology
    # Cables that the design cannot take, as it has another on one of their ports.
    conflicts: list[Link]


def grow(
    design: Topology, captured: Topology, *, states_roles: bool, is_current: bool = True
) -> Growth:
    """`states_roles` is for a file whose roles were written and not inferred. Only a current one renames or moves."""
    return _Grower(design, captured, states_roles, is_current).grow()


def with_former_names(captured: Topology, design: Topology) -> Topology:
    """The capture as it is, but for what its devices were called before."""
    design_name = match(design, captured).identities.design_name

    def remembering(device: Device) -> Device:
        if device.name not in design_name:
            return device
        planned = design.devices_by_name[design_name[device.name]]
        return replace(device, former_names=_former_names(planned, device.name))

    return replace(captured, devices=tuple(map(remembering, captured.devices)))


def without(design: Topology, devices: Collection[str], links: Collection[int]) -> Topology:
    """Less these devices with their cables, and the links of these indexes."""
    services = (
        Service(
            service.name, tuple(each for each in service.instances if each.device not in devices)
        )
        for service in design.services
    )
    return replace(
        design,
        devices=tuple(device for device in design.devices if device.name not in devices),
        links=tuple(
            link
            for index, link in enumerate(design.links)
            if index not in links and link.a not in devices and link.b not in devices
        ),
        services=tuple(service for service in services if service.instances),
    )


class _Grower:
    def __init__(
        self, design: Topology, captured: Topology, states_roles: bool, is_current: bool
    ) -> None:
        self.design, self.captured = design, captured
        self.states_roles, self.is_current = states_roles, is_current
        matched = match(design, captured)
        self.identities = identities = matched.identities
        self.cables = matched.cables
        self.pairs = [
            (planned, self._turned(found, planned))
            for planned, found in self.cables.same + self.cables.moved
        ]
        self.seen_as = {
            planned: captured.devices_by_name[name]
            for name, planned in identities.design_name.items()
        }
        # Each captured device's name in the design as it was. Its cables place an adapter that was grouped otherwise.
        self.owner = identities.design_name | {
            chip: whole for chip, (whole, _) in identities.inside.items()
        }
        for planned, found in self.pairs:
            self.owner.setdefault(found.a, planned.a)
            self.owner.setdefault(found.b, planned.b)
        self.new_devices = [device for device in captured.devices if device.name not in self.owner]
        self.guids_seen = self._guids_seen()
        self.renamed, self.name_now = self._choose_names()
        self.conflicts = [found for _, found in self.cables.miscabled]

    def grow(self) -> Growth:
        links = self._known_links()
        added = self._new_links(links)
        cabled = {end for link in added for end in (link.a, link.b)}
        incomplete = {
            end
            for link, _ in self.cables.missing + self.cables.miscabled
            for end in (link.a, link.b)
        }
        moved_guids = {guid for device in self.captured.devices for guid in device.guids}
        devices = [
            self._known_device(
                each, self.renamed[each.name] in cabled and each.name not in incomplete, moved_guids
            )
            for each in self.design.devices
        ]
        # A device whose every cable is in conflict would be cut off even in the intact design.
        stranded = {end for link in self.conflicts for end in (link.a, link.b)}
        devices += [
            replace(device, name=self.name_now[device.name])
            for device in self.new_devices
            if self.name_now[device.name] in cabled or device.name not in stranded
        ]
        domains = {
            domain.failure_name: domain for domain in (*self.design.domains, *self.captured.domains)
        }
        grown = replace(
            self.design,
            devices=tuple(devices),
            links=(*links, *added),
            domains=tuple(domains.values()),
            services=self._services({device.name for device in devices}),
        )
        if self.states_roles or (added and not incomplete):
            grown = replace(grown, detours=self.captured.detours)
        engine = self.captured.routing_engine if self.states_roles else self.design.routing_engine
        return Growth(
            replace(grown, routing=self._routing(), routing_engine=engine), self.conflicts
        )

    def _routing(self) -> Routing:
        """A capture that does not say keeps what is known, and nothing makes an InfiniBand fabric ECMP again."""
        known, seen = self.design.routing, self.captured.routing
        if seen == "not-stated":
            return seen if known == "ecmp" else known
        if seen == "ecmp":
            return seen if self.states_roles and known != "not-stated" else known
        return seen

    def _turned(self, found: Link, planned: Link) -> Link:
        """With its ends in the order of the design's link."""
        found_a, found_b = self.identities.actual_ends(found)
        planned_a, _ = self.identities.design_ends(planned)
        if found_a == planned_a or (found_a[0] == planned.a and found_b != planned_a):
            return found
        ends = {"a": found.b, "a_port": found.b_port, "b": found.a, "b_port": found.a_port}
        return replace(found, **ends, a_guid=found.b_guid, b_guid=found.a_guid)

    def _guids_seen(self) -> dict[str, set[str]]:
        """By the design's names. How nameless adapters are grouped is a guess, so each stays in its host."""
        holder = {guid: device.name for device in self.design.devices for guid in device.guids}
        seen = defaultdict(set)
        for device in self.captured.devices:
            if device.name in self.owner and device.name not in self.identities.inside:
                owner, is_guess = self.owner[device.name], _is_nameless_host(device)
                for guid in device.guids:
                    seen[holder.get(guid, owner) if is_guess else owner].add(guid)
        return seen

    def _choose_names(self) -> tuple[dict[str, str], dict[str, str]]:
        """The new name of each device of the design, and of each of the capture. What is there chooses first."""
        taken: set[str] = set()

        def claim(name: str) -> str:
            while name in taken:
                name += "-former"
            taken.add(name)
            return name

        renamed = {
            name: claim(found.name)
            for name, found in self.seen_as.items()
            if self._takes_name(name, found)
        }
        keeping = [name for name in self.design.devices_by_name if name not in renamed]
        if not self.is_current:
            renamed |= {name: claim(name) for name in keeping}
        name_now = {device.name: claim(device.name) for device in self.new_devices}
        renamed |= {name: claim(name) for name in keeping if name not in renamed}
        return renamed, name_now | {name: renamed[owner] for name, owner in self.owner.items()}

    def _takes_name(self, name: str, found: Device) -> bool:
        if found.name.casefold() == name.casefold() or not self.is_current:
            return found.name == name
        # A host that has just booted has its adapters' factory names for a while.
        if _is_nameless_host(found):
            return False
        planned = self.design.devices_by_name[name]
        return is_named_by_guid(name, planned.guids) or not is_named_by_guid(
            found.name, found.guids
        )

    def _known_device(self, planned: Device, shows_more: bool, captured_guids: set[str]) -> Device:
        """Roles that were inferred from less than the design has are not taken: a leaf with no hosts is still one."""
        name = self.renamed[planned.name]
        device = replace(planned, name=name, former_names=_former_names(planned, name))
        found = self.seen_as.get(planned.name)
        if found is None:
            return device
        if self.is_current and found.guids:
            # A dead adapter keeps its GUID here, unless that has turned up in another device.
            kept = (
                ()
                if self.identities.is_replaced(found.name)
                else set(planned.guids) - captured_guids
            )
            guids = {*kept, *self.guids_seen[planned.name]}
            device = replace(
                device, guids=planned.guids if guids == set(planned.guids) else tuple(sorted(guids))
            )
        is_trusted = self.states_roles or shows_more
        return replace(
            device,
            role=found.role if is_trusted else planned.role,
            pod=(found.pod or planned.pod) if is_trusted else planned.pod,
            gpus=(found.gpus or planned.gpus) if is_trusted else planned.gpus or found.gpus,
            owner=found.owner or planned.owner,
            needs=_merged(planned.needs, found.needs, is_trusted),
            aliases=tuple(dict.fromkeys([*planned.aliases, *found.aliases])),
            former_names=tuple(dict.fromkeys([*found.former_names, *device.former_names]))[
                -MOST_FORMER_NAMES:
            ],
            port_aliases=planned.port_aliases | found.port_aliases,
            independent_of=found.independent_of or planned.independent_of,
        )

    def _known_links(self) -> list[Link]:
        found_for = {planned.failure_name: found for planned, found in self.pairs}
        ports_for = self._moves() if self.is_current else {}
        links = []
        for planned in self.design.links:
            link = replace(planned, a=self.renamed[planned.a], b=self.renamed[planned.b])
            found = found_for.get(planned.failure_name)
            if found:
                link = self._as_seen(link, found)
            ports = ports_for.get(planned.failure_name)
            if ports:
                link = replace(link, a_port=ports[0], b_port=ports[1])
            links.append(link)
        return links

    def _as_seen(self, link: Link, found: Link) -> Link:
        """A design has each cable at the best rate that it was ever seen to have."""
        if (found.gbps or 0) > (link.gbps or 0):
            link = replace(link, gbps=found.gbps, lanes=found.lanes)
        if self.is_current:
            link = replace(
                link, a_guid=found.a_guid or link.a_guid, b_guid=found.b_guid or link.b_guid
            )
        return replace(link, needs=_merged(link.needs, found.needs, self.states_roles))

    def _moves(self) -> dict[str, tuple[str, str]]:
        """The new ports of each cable that moved, so that no driver is sent to a port which it has left."""
        if not self.cables.moved:
            return {}
        designed = {end for link in self.design.links for end in self.identities.design_ends(link)}
        seen = {end for link in self.captured.links for end in self.identities.actual_ends(link)}
        # Where no port name is common to both, the two sources only call a device's ports differently.
        comparable = {device for device, _ in designed & seen}
        moved = self.pairs[len(self.cables.same) :]
        moves: dict[str, tuple[str, str]] = {}
        for planned, found in moved:
            a_port = (
                self._port(found.a, found.a_port) if planned.a in comparable else planned.a_port
            )
            b_port = (
                self._port(found.b, found.b_port) if planned.b in comparable else planned.b_port
            )
            moves[planned.failure_name] = a_port, b_port
        while blocked := self._blocked(moves, moved):
            for planned, found in blocked:
                del moves[planned.failure_name]
                self.conflicts.append(found)
        return moves

    def _blocked(
        self, moves: dict[str, tuple[str, str]], moved: list[tuple[Link, Link]]
    ) -> list[tuple[Link, Link]]:
        """The moves onto a port that another cable of the design keeps."""
        staying = (link for link in self.design.links if link.failure_name not in moves)
        taken = {end for link in staying for end in self.identities.design_ends(link)}
        return [
            (planned, found)
            for planned, found in moved
            if planned.failure_name in moves
            and taken.intersection(
                zip((planned.a, planned.b), map(port_key, moves[planned.failure_name]), strict=True)
            )
        ]

    def _new_links(self, known: list[Link]) -> list[Link]:
        if not self.cables.added:
            return []
        taken = {end for link in known for end in _ends(link)}
        added = []
        for found, _ in self.cables.added:
            link = replace(
                found, a=self.name_now[found.a], a_port=self._port(found.a, found.a_port)
            )
            link = replace(link, b=self.name_now[found.b], b_port=self._port(found.b, found.b_port))
            if taken.intersection(_ends(link)):
                self.conflicts.append(found)
            else:
                taken.update(_ends(link))
                added.append(link)
        return added

    def _port(self, device: str, port: str) -> str:
        inside = self.identities.inside
        return f"{inside[device][1]}/{port}" if device in inside else port

    def _services(self, devices: set[str]) -> tuple[Service, ...]:
        """A file that lists a service's instances replaces them. Those that were only inferred are added."""
        instances: dict[str, dict[str, Instance]] = defaultdict(dict)
        for source, names in ((self.design, self.renamed), (self.captured, self.name_now)):
            for service in source.services:
                if self.states_roles:
                    instances[service.name].clear()
                for each in service.instances:
                    if names[each.device] in devices:
                        instances[service.name].setdefault(
                            names[each.device], replace(each, device=names[each.device])
                        )
        return tuple(
            Service(name, tuple(each.values())) for name, each in instances.items() if each
        )


def _is_nameless_host(device: Device) -> bool:
    return not device.is_switch and is_named_by_guid(device.name, device.guids)


def _ends(link: Link) -> tuple[End, End]:
    return (link.a, port_key(link.a_port)), (link.b, port_key(link.b_port))


def _former_names(planned: Device, name: str) -> tuple[str, ...]:
    names = [
        each for each in (*planned.former_names, planned.name) if each.casefold() != name.casefold()
    ]
    return tuple(dict.fromkeys(names))[-MOST_FORMER_NAMES:]


def _merged(planned: Needs, found: Needs, is_trusted: bool) -> Needs:
    return planned | {
        kind: names for kind, names in found.items() if is_trusted or kind not in INFERRED_KINDS
    }
