"""Changes a fabric's devices, links and domains, which it finds by the names that people give
them.
"""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache, cached_property, lru_cache
from typing import Any

import msgspec
from msgspec.structs import replace

from fabricops.common.errors import InputError
from fabricops.common.hostlists import expand_hosts
from topology.core import refs
from topology.core.domain_names import DomainNames
from topology.core.fabric import Domain, Instance, Needs, Service, Topology
from topology.core.formats.fields import suggestion
from topology.core.formats.patch_panels import in_series
from topology.core.formats.reading import Notes
from topology.core.globs import WILDCARD
from topology.core.names import Resolver
from topology.core.overlay.power_columns import PowerStage
from topology.core.wording import counted, some

# Each glob may be tried on every name, and each match is a change: this bounds the two together.
MAX_STEPS = 20_000_000
STEPS_PER_CHANGE = 10
# A name that matches nothing has been tried in every spelling.
STEPS_PER_MISS = 100
ENOUGH_TO_REFUSE = 1000


# What inventories have said of power that a fabric does not keep. A later file of the same series
# builds on it.


@dataclass
class KnownPower:
    # For each device, its supplies and the stage that they are of.
    supplies: dict[str, tuple[PowerStage, tuple[str, ...]]] = field(default_factory=dict)
    # Each PDU or feed whose source was stated, with the kind of that source.
    traced: set[tuple[str, str]] = field(default_factory=set)
    # PDUs that were said to have no feed connected.
    unfed: set[str] = field(default_factory=set)


class Tolerance(Enum):
    NONE = auto()
    # Names that match nothing are skipped.
    UNKNOWN_NAMES = auto()
    # For an overlay that is stored, and must go on applying: what is ambiguous is also read at its worst.
    STORED = auto()


class Unmatched(msgspec.Struct, frozen=True):
    name: str
    # Such as `line 4`; empty in a partial fabric file.
    place: str


class UnmatchedError(InputError):
    def __init__(self, message: str, unmatched: list[Unmatched]) -> None:
        super().__init__(message)
        self.unmatched = unmatched


class Editor:
    def __init__(
        self,
        fabric: Topology,
        tolerance: Tolerance,
        known_power: KnownPower,
        former_names: Mapping[str, str] = {},
    ) -> None:
        self.original, self.tolerance, self.known_power = fabric, tolerance, known_power
        self.resolver = Resolver(fabric, former_names)
        self._devices_called = lru_cache(1024)(self.resolver.devices)
        self._ports = cache(self.resolver.ports)
        self.notes = Notes()
        self.devices = dict(fabric.devices_by_name)
        self.links = list(fabric.links)
        self.domains = {domain.failure_name: domain for domain in fabric.domains}
        self.services = {service.name: service for service in fabric.services}
        self.settings: dict[str, Any] = {}
        # Where in the file the reader is, for messages.
        self.place = ""
        self.unmatched: dict[Unmatched, str] = {}
        self.ambiguities: list[str] = []
        self.steps = 0

    @cached_property
    def names(self) -> DomainNames:
        return DomainNames(self.original)

    def named(self, term: str) -> list[str]:
        """The devices that one name or glob could mean."""
        if WILDCARD.search(term):
            self.spend(len(self.devices) + 1000)
        elif ":" not in term:
            return self._devices_called(term)
        return refs.devices_in(
            self.resolver.find(refs.device_ref(term)) or self.resolver.find(term)
        )

    def find_devices(self, pattern: str) -> list[str]:
        is_list = ("[" in pattern or "," in pattern) and not self.resolver.devices(pattern)
        names: dict[str, None] = {}
        for term in self._terms(pattern) if is_list else [pattern]:
            matched = self.named(term)
            if not matched:
                self._no_match(term, "device")
            elif len(matched) > 1 and not WILDCARD.search(term):
                self.ambiguous(
                    f"'{term}' could be {matched[0]} or {matched[1]}; name one of them in full"
                )
            names.update(dict.fromkeys(matched))
            if self.tolerance == Tolerance.NONE and len(self.unmatched) > ENOUGH_TO_REFUSE:
                break
        return list(names)

    def find_links(
        self, a: str, a_port: str | None, b: str | None, b_port: str | None
    ) -> list[int]:
        """Either end of a cable may be `a`. What is left out matches anything."""
        near, far = self.find_devices(a), set(self.find_devices(b)) if b else None
        at_far_port: dict[str, set[int]] = {}
        found: set[int] = set()
        for device in near:
            for index in self._links_at(device, a_port):
                link = self.links[index]
                peer = link.b if link.a == device else link.a
                if far is not None and peer not in far:
                    continue
                if b_port and peer not in at_far_port:
                    at_far_port[peer] = self._links_at(peer, b_port)
                if not b_port or index in at_far_port[peer]:
                    found.add(index)
        if near and far != set() and not found:
            self._no_match(f"{a}:{a_port or '*'} ↔ {b or '*'}:{b_port or '*'}", "link")
        return sorted(found)

    def change_device(self, name: str, needs: Needs, **values: Any) -> None:
        self.spend(STEPS_PER_CHANGE)
        device = self.devices[name]
        self.devices[name] = replace(
            device, needs=self._merged(device.needs, needs), **_stated(values)
        )

    def add_aliases(
        self, name: str, aliases: Collection[str], port_aliases: dict[str, str]
    ) -> None:
        device = self.devices[name]
        aliases = tuple(dict.fromkeys((*device.aliases, *aliases)))
        self.change_device(
            name, {}, aliases=aliases, port_aliases=device.port_aliases | port_aliases
        )

    def change_link(self, index: int, needs: Needs, **values: Any) -> None:
        self.spend(STEPS_PER_CHANGE)
        link = self.links[index]
        self.links[index] = replace(link, needs=self._merged(link.needs, needs), **_stated(values))

    def add_domain(self, domain: Domain) -> None:
        kind = self.names.kind(domain.kind)
        spelt = Domain(kind, self.names.name(kind, domain.name))
        earlier = self.domains.get(spelt.failure_name, spelt)
        self.domains[spelt.failure_name] = replace(
            spelt, needs=self._merged(earlier.needs, domain.needs)
        )

    def in_series(self, kind: str, names: Collection[str]) -> Needs:
        """Needs under which the loss of any one of the names is fatal."""
        needs, domains = in_series(kind, names)
        for domain in domains:
            self.add_domain(domain)
        return needs

    def set_source(
        self, name: str, kind: str, sources: Collection[str], *, needs_all: bool
    ) -> None:
        """Replaces what is behind a PDU or a feed."""
        earlier = self.domains.get(refs.domain_ref("power", name), Domain("power", name))
        cleared: Needs = {
            each: () for each in earlier.needs if re.fullmatch(rf"{kind}-[0-9]+", each)
        }
        needs = self.in_series(kind, sources) if needs_all else {kind: tuple(sorted(sources))}
        self.add_domain(Domain("power", name, cleared | needs))

    def source_of(self, name: str, kind: str) -> tuple[str, ...]:
        domain = self.domains.get(refs.domain_ref("power", name))
        return domain.needs.get(kind, ()) if domain else ()

    def chain_of(self, name: str) -> set[str]:
        """A PDU, and every feed behind it."""
        chain, pending = set(), {name}
        while pending:
            self.spend(len(pending))
            chain |= pending
            pending = {feed for each in pending for feed in self.source_of(each, "power")} - chain
        return chain

    def sources_behind(self, name: str, kind: str) -> set[str]:
        return {source for each in self.chain_of(name) for source in self.source_of(each, kind)}

    def set_service(self, service: Service) -> None:
        """Replaces the service of that name; with no instances, removes it."""
        instances = {
            name: Instance(name, instance.priority)
            for instance in service.instances
            for name in self.find_devices(instance.device)
        }
        self.services[service.name] = Service(service.name, tuple(instances.values()))

    def ambiguous(self, cause: str | InputError) -> None:
        """Refuses a new overlay. For a stored one it returns, and the caller takes the worst reading."""
        if self.tolerance != Tolerance.STORED:
            raise cause if isinstance(cause, InputError) else InputError(cause)
        self.ambiguities.append(self.placed(getattr(cause, "cause", cause)))

    def placed(self, message: object) -> str:
        return f"{self.place}: {message}" if self.place else str(message)

    def refuse_unmatched(self) -> None:
        if not self.unmatched or self.tolerance != Tolerance.NONE:
            return
        (first, noun), *others = self.unmatched.items()
        hint = suggestion(first.name, self.devices) if noun == "device" else ""
        message = f"'{first.name}' matches no {noun} of {self.original.name}.{hint}"
        if others:
            message += f" Nor do: {some({each.name for each, _ in others}, 10)}."
        raise UnmatchedError(
            f"{first.place}: {message}" if first.place else message, list(self.unmatched)
        )

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise InputError(
                "its patterns take too much matching; name devices outright or by host list"
            )

    def fabric(self) -> Topology:
        return replace(
            self.original,
            devices=tuple(self.devices.values()),
            links=tuple(self.links),
            domains=tuple(self.domains.values()),
            services=tuple(service for service in self.services.values() if service.instances),
            **_stated(self.settings),
        )

    def report(self, filename: str) -> None:
        warn = self.notes.warnings.append
        if self.unmatched:
            names = {each.name for each in self.unmatched}
            warn(f"{filename} names what this fabric does not have: {some(names, 10)}.")
        if self.ambiguities:
            places = counted(len(set(self.ambiguities)), "place")
            warn(
                f"{filename} is ambiguous in {places}, and was read at its worst. The first: {self.ambiguities[0]}."
            )
        if self.names.respelt:
            pairs = some((f"{name} as {usual}" for name, usual in self.names.respelt), 10)
            warn(
                f"Names that differ only in spelling are one domain. {filename} was read with {pairs}."
            )
        devices = sum(
            old != new
            for old, new in zip(self.original.devices, self.devices.values(), strict=True)
        )
        links = sum(old != new for old, new in zip(self.original.links, self.links, strict=True))
        changes = [counted(devices, "device"), counted(links, "link")]
        before = {domain.failure_name: domain for domain in self.original.domains}
        domains = sum(domain != before.get(ref) for ref, domain in self.domains.items())
        if domains:
            changes = [", ".join(changes), counted(domains, "domain")]
        self.notes.inferences.append(f"{filename} changed {' and '.join(changes)}.")

    def _no_match(self, name: str, noun: str) -> None:
        self.spend(STEPS_PER_MISS)
        self.unmatched[Unmatched(name, self.place)] = noun

    def _terms(self, pattern: str) -> list[str]:
        terms = expand_hosts(pattern)
        self.spend(len(terms) * STEPS_PER_CHANGE)
        return terms

    def _links_at(self, device: str, pattern: str | None) -> set[int]:
        ports = self._ports(device)
        if pattern is None:
            self.spend(len(ports))
            return set(ports.values())
        is_list = ("[" in pattern or "," in pattern) and pattern not in ports
        found: set[int] = set()
        for term in self._terms(pattern) if is_list else [pattern]:
            self.spend(1 if term in ports else len(ports))
            found.update([ports[term]] if term in ports else self.resolver.links_at(device, term))
        return found

    def _merged(self, old: Needs, new: Needs) -> Needs:
        """A kind that is stated replaces the old one; stated with no names, it is removed."""
        return {kind: names for kind, names in (old | self.names.needs(new)).items() if names}


def _stated(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}
