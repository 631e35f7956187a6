"""Finds a fabric's devices and links by the names that people give them, and changes them."""

import re
from collections import defaultdict
from fnmatch import translate
from typing import Any

from msgspec.structs import replace

from fabricops.common.errors import InputError
from fabricops.common.hostlists import expand_hosts
from topology.core.fabric import Domain, Fabric, Instance, Needs, Service
from topology.core.formats.fields import as_guid, suggestion
from topology.core.formats.reading import Notes
from topology.core.wording import counted, some

# Each glob is tried on every name, and each match is a change: this bounds the two together.
MAX_STEPS = 20_000_000
STEPS_PER_CHANGE = 10


class Editor:
    def __init__(self, fabric: Fabric, notes: Notes, lenient: bool) -> None:
        self.original, self.notes, self.lenient = fabric, notes, lenient
        self.devices = dict(fabric.devices_by_name)
        self.links = list(fabric.links)
        self.domains = {domain.failure_name: domain for domain in fabric.domains}
        self.services = {service.name: service for service in fabric.services}
        self.settings: dict[str, Any] = {}
        self.unmatched: set[str] = set()
        self.steps = 0
        self.aliases: dict[str, list[str]] = defaultdict(list)
        for device in fabric.devices:
            for alias in {device.name.casefold(), *device.guids}:
                self.aliases[alias].append(device.name)
        # For each device and port: the link's index, and the far end.
        self.ports: dict[str, dict[str, tuple[int, str, str]]] = defaultdict(dict)
        for index, link in enumerate(fabric.links):
            self.ports[link.a][link.a_port] = index, link.b, link.b_port
            self.ports[link.b][link.b_port] = index, link.a, link.a_port

    def find_devices(self, pattern: str) -> list[str]:
        """By name, GUID, glob or host list; letter case matters only between names that differ in nothing else."""
        if found := self.named(pattern):
            return found
        names: dict[str, None] = {}
        for term in self._terms(pattern):
            matched = self.named(term) or self._globbed(term)
            if not matched:
                self.no_match(term, "device", "" if self.lenient else suggestion(term, self.devices))
            names.update(dict.fromkeys(matched))
        return list(names)

    def find_links(self, a: str, a_port: str | None, b: str | None, b_port: str | None) -> list[int]:
        """Either end of a cable may be `a`. What is left out matches anything."""
        near, far = self.find_devices(a), set(self.find_devices(b)) if b else None
        found: set[int] = set()
        for device in near:
            for port in self._ports(device, a_port):
                index, peer, peer_port = self.ports[device][port]
                if (far is None or peer in far) and (b_port is None or peer_port in self._ports(peer, b_port)):
                    found.add(index)
        if near and far != set() and not found:
            self.no_match(f"{a}:{a_port or '*'} ↔ {b or '*'}:{b_port or '*'}", "link")
        return sorted(found)

    def change_device(self, name: str, needs: Needs, **values: Any) -> None:
        self.spend(STEPS_PER_CHANGE)
        device = self.devices[name]
        self.devices[name] = replace(device, needs=_merged(device.needs, needs), **_stated(values))

    def change_link(self, index: int, needs: Needs, **values: Any) -> None:
        self.spend(STEPS_PER_CHANGE)
        link = self.links[index]
        self.links[index] = replace(link, needs=_merged(link.needs, needs), **_stated(values))

    def add_domain(self, domain: Domain) -> None:
        earlier = self.domains.get(domain.failure_name, domain)
        self.domains[domain.failure_name] = replace(domain, needs=_merged(earlier.needs, domain.needs))

    def set_service(self, service: Service) -> None:
        """Replaces the service of that name; with no instances, removes it."""
        instances = {
            name: Instance(name, instance.priority)
            for instance in service.instances
            for name in self.find_devices(instance.device)
        }
        self.services[service.name] = Service(service.name, tuple(instances.values()))

    def no_match(self, name: str, noun: str, hint: str = "") -> None:
        if not self.lenient:
            raise InputError(f"'{name}' matches no {noun} of {self.original.name}.{hint}")
        self.unmatched.add(name)

    def finish(self, filename: str) -> Fabric:
        fabric = replace(
            self.original,
            devices=tuple(self.devices.values()),
            links=tuple(self.links),
            domains=tuple(self.domains.values()),
            services=tuple(service for service in self.services.values() if service.instances),
            **_stated(self.settings),
        )
        if self.unmatched:
            self.notes.warnings.append(f"{filename} names what this fabric does not have: {some(self.unmatched, 10)}.")
        if idle := _idle_domains(fabric) - _idle_domains(self.original):
            self.notes.warnings.append(f"Nothing needs these domains, so their loss changes nothing: {some(idle)}.")
        devices = sum(old != new for old, new in zip(self.original.devices, fabric.devices, strict=True))
        links = sum(old != new for old, new in zip(self.original.links, fabric.links, strict=True))
        self.notes.inferences.append(f"{filename} changed {counted(devices, 'device')} and {counted(links, 'link')}.")
        return fabric

    def named(self, name: str) -> list[str]:
        if name in self.devices:
            return [name]
        return self.aliases.get(name.casefold()) or self.aliases.get(as_guid(name) or "") or []

    def _terms(self, pattern: str) -> list[str]:
        terms = expand_hosts(pattern) if "[" in pattern or "," in pattern else [pattern]
        self.spend(len(terms) * STEPS_PER_CHANGE)
        return terms

    def _globbed(self, term: str) -> list[str]:
        if "*" not in term and "?" not in term:
            return []
        self.spend(len(self.devices) + 1000)
        return list(filter(re.compile(translate(term), re.IGNORECASE).match, self.devices))

    def _ports(self, device: str, pattern: str | None) -> list[str]:
        ports = self.ports[device]
        if pattern in ports:
            return [pattern]
        self.spend(len(ports))
        if pattern is None:
            return list(ports)
        if "*" in pattern or "?" in pattern:
            return list(filter(re.compile(translate(pattern), re.IGNORECASE).match, ports))
        wanted = {term.casefold() for term in self._terms(pattern)}
        return [port for port in ports if port.casefold() in wanted]

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise InputError("its patterns take too much matching; name devices outright or by host list")


def _idle_domains(fabric: Fabric) -> set[str]:
    """A misspelt PDU under `domains` would hide the UPS that it shares."""
    needs = (part.needs for parts in (fabric.devices, fabric.links, fabric.domains) for part in parts)
    needed = {f"{kind}:{name}" for need in needs for kind, names in need.items() for name in names}
    return {domain.failure_name for domain in fabric.domains} - needed


def _merged(old: Needs, new: Needs) -> Needs:
    """A kind that is stated replaces the old one; stated with no names, it is removed."""
    return {kind: names for kind, names in (old | new).items() if names}


def _stated(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}
