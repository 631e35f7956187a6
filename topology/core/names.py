"""The one resolver: from a name, as a person or a tool gives it, to the part of the fabric that it means."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from functools import cached_property

from fabricops.common.errors import InputError
from fabricops.common.hostlists import expand_hosts
from topology.core import refs
from topology.core.fabric import Link, Topology
from topology.core.globs import (
    MAX_GLOB_LENGTH,
    MAX_TERMS,
    WILDCARD,
    GlobIndex,
    check_globs,
    compile_glob,
    matcher,
    terms_in,
)
from topology.core.refs import Ref
from topology.core.spellings import as_typed_guid, port_key, same_adapter, shorter_names

# Shorter than this, digits are far more likely a number than a part of a GUID.
GUID_PART = re.compile(r"(?:0x)?([0-9a-f]{6,16})")
TCP_PORT = re.compile(r":([0-9]{1,5})\Z")
# No switch has this many ports. `leaf01:33` is a slip of the hand, and must never mean all of leaf01.
LOWEST_EXPORTER_PORT = 1024


class Resolver:
    """`former_names` maps names to today's, for a text that was written before a rename. They come first."""

    def __init__(self, fabric: Topology, former_names: Mapping[str, str] = {}) -> None:
        self.fabric = fabric
        self.former_names = {
            old: new for old, new in former_names.items() if new in fabric.devices_by_name
        }

    def devices(self, text: str) -> list[str]:
        """Every device that one name could mean."""
        text = text.strip()
        return self._named(text) or self._named(TCP_PORT.sub("", text))

    def device(self, text: str) -> str | None:
        """None where it would be a guess."""
        found = self.devices(text)
        return found[0] if len(found) == 1 else None

    def hosts(self, term: str) -> list[str]:
        """The compute host that a name means, or all that a glob does. None where it would be a guess."""
        names: Sequence[str | None] = (
            self._device_names(term) if WILDCARD.search(term) else [self.reported(term)]
        )
        # The adapters of a host that the capture could not group are devices of their own, with one alias.
        alike = (
            [set(self.fabric.devices_by_name[name].aliases) for name in self.devices(term)]
            if None in names
            else []
        )
        if alike and set.intersection(*alike):
            names = list(self.devices(term))
        return [
            name for name in names if name and self.fabric.devices_by_name[name].role == "compute"
        ]

    def reported(self, text: str) -> str | None:
        """The device that monitoring or a tool means. A host has a domain in each of its networks, so any will do."""
        found = self.devices(text)
        shorter = shorter_names(TCP_PORT.sub("", text.strip()))
        if shorter and not found:
            found = [
                name
                for name in self._named(shorter[-1])
                if not self.fabric.devices_by_name[name].is_switch
            ]
        return found[0] if len(found) == 1 else None

    def known_as(self, device: str) -> set[str]:
        """The names that monitoring may have for a device, in lower case. A domain or a port may follow each."""
        known = self.fabric.devices_by_name.get(device)
        names = {
            name.lower() for name in (*self._history(device), *(known.aliases if known else ()))
        }
        return names | {
            short for name in names for short in shorter_names(name) if self.device(short) == device
        }

    def ports(self, device: str) -> Mapping[str, int]:
        return self.fabric.ports_of(device)

    def link_at(self, device: str, port: str) -> Link | None:
        """None where it would be a guess."""
        if WILDCARD.search(port) and port not in self.ports(device):
            return None
        found = self.links_at(device, port)
        return self.fabric.links[found[0]] if len(found) == 1 else None

    def links_at(self, device: str, port: str) -> list[int]:
        """The links that a port's name, or a glob of them, could mean."""
        ports = self.ports(device)
        if port in ports:
            return [ports[port]]
        aliases = self.fabric.devices_by_name[device].port_aliases
        spellings = dict(ports) | {
            alias: ports[name] for alias, name in aliases.items() if name in ports
        }
        if WILDCARD.search(port):
            wanted = compile_glob(port.casefold())
            names = [name for name in spellings if wanted.match(name.casefold())]
        else:
            key = port_key(port)
            names = [name for name in spellings if port_key(name) == key] or same_adapter(
                port, ports
            )
        return sorted({spellings[name] for name in names})

    def link_with_guid(self, text: str) -> int | None:
        return self._port_guids.get(as_typed_guid(text) or "")

    def device_with_guid(self, guid: str) -> str | None:
        """A node's GUID, or that of one of its ports."""
        index = self.link_with_guid(guid)
        if index is None:
            return self.device(guid)
        link = self.fabric.links[index]
        return link.a if link.a_guid == as_typed_guid(guid) else link.b

    def find(self, term: str) -> list[Ref]:
        """What one name or glob could mean: devices before links, and links before domains."""
        term = term.strip()
        if len(term) > MAX_GLOB_LENGTH:
            return []
        kind, rest = refs.kind_of(term).casefold(), refs.name_of(term)
        index = self.link_with_guid(term)
        if index is not None and not self._is_whole_device(term):
            return [self._link(index)]
        found = self._devices(term)
        if found:
            return found
        if kind == refs.DEVICE:
            return self._devices(rest)
        if kind == refs.LINK:
            return self._links(rest)
        return self._domains(term) or self._links(term) or self._exporter(term)

    def containing(self, text: str) -> list[Ref]:
        """For a search: the devices and domains with this text in a name, and the parts with it in a GUID."""
        folded, devices = text.casefold(), self.fabric.devices
        found = [
            device.failure_name
            for device in devices
            if any(
                folded in name.casefold()
                for name in (device.name, *device.aliases, *device.former_names)
            )
        ]
        found += sorted(Ref(ref) for ref in self._domain_refs if folded in ref.casefold())
        part = GUID_PART.fullmatch(folded.replace(":", ""))
        if part:
            digits = part[1]
            found += [
                device.failure_name
                for device in devices
                if any(digits in guid for guid in device.guids)
            ]
            found += [
                self._link(index) for guid, index in self._port_guids.items() if digits in guid
            ]
        return list(dict.fromkeys(found))

    def current(self, ref: str) -> Ref:
        """A stored reference, as its part is named today. It stays as it is if the part is gone."""
        found = self.find(ref)
        return found[0] if len(found) == 1 else Ref(ref)

    def one(self, text: str) -> Ref:
        """The one part that a name means, or an error that says why there is none."""
        found = self.find(text)
        if len(found) != 1:
            raise self._refusal(text.strip(), found)
        return found[0]

    def expand(self, patterns: Sequence[str]) -> list[Ref]:
        """Each part once, in the order asked for.

        A pattern is a host list (`spine[01-04],leaf07`) whose terms are names, with `*` and `?`.
        Every term must match: a slip of the hand must not shrink a change unnoticed.
        """
        terms = self.terms(patterns)
        if not terms:
            raise InputError("No target is named. Write, for example, spine* or spine[01-04].")
        parts: dict[Ref, None] = {}
        for term in terms:
            found = self.find(term)
            if not found or (len(found) > 1 and not WILDCARD.search(term)):
                raise self._refusal(term, found)
            parts.update(dict.fromkeys(found))
        return list(parts)

    def terms(self, patterns: Sequence[str]) -> list[str]:
        """The names and globs in these host lists."""
        terms: dict[str, None] = {}
        check_globs(patterns)
        count = 0
        for pattern in map(str.strip, patterns):
            # A name may hold what otherwise parts or expands a list, as `line card:*` does.
            listed = [pattern] if self.find(pattern) else expand_hosts(pattern, MAX_TERMS)
            terms.update(dict.fromkeys(listed))
            # Repeats count, or one long list sent many times would be expanded without end.
            count += len(listed)
            if count > MAX_TERMS:
                raise InputError(f"The targets name more than {MAX_TERMS:,} things.")
        check_globs(terms)
        return list(terms)

    def covered(self, patterns: Sequence[str], parts: Iterable[str]) -> set[str]:
        """Those of the parts that the patterns name, as they are called now or once were. Nothing is refused."""
        is_named = matcher(patterns)
        named = {ref for term in terms_in(patterns) for ref in self.find(term)}
        return {
            part
            for part in parts
            if any(
                ref in named or is_named(ref) or is_named(refs.label_of(ref))
                for ref in self.spellings(part)
            )
        }

    def slow_rates(self, texts: Iterable[str]) -> dict[str, float | None]:
        """Read each `link:DEVICE:PORT=GBPS`. A link that is named twice keeps the lower rate."""
        rates: dict[str, float] = {}
        for text in texts:
            name, _, rate = text.rpartition("=")
            try:
                gbps = float(rate if name else "")
            except ValueError:
                raise InputError(
                    f"'{text}' is not a slow link; write it as link:DEVICE:PORT=GBPS"
                ) from None
            link = self.one(name)
            rates[link] = min(gbps, rates.get(link, gbps))
        return dict(rates)

    def spellings(self, ref: str) -> list[Ref]:
        """The references under which a part may have been stored: from either end, and before any rename."""
        if refs.is_device(ref):
            return [refs.device_ref(name) for name in self._history(refs.name_of(ref))]
        if not refs.is_link(ref):
            return [Ref(ref)]
        device, port = refs.port_of(ref)
        if device not in self.fabric.devices_by_name or port not in self.ports(device):
            return [Ref(ref)]
        link = self.fabric.links[self.ports(device)[port]]
        ends = ((link.a, link.a_port), (link.b, link.b_port))
        return [
            refs.link_ref(name, port) for device, port in ends for name in self._history(device)
        ]

    def _history(self, name: str) -> list[str]:
        """A former name that another device has now is that one's."""
        devices = self.fabric.devices_by_name
        former = devices[name].former_names if name in devices else ()
        return [name, *(each for each in former if each not in devices)]

    def _named(self, name: str) -> list[str]:
        if name in self.former_names:
            return [self.former_names[name]]
        if name in self.fabric.devices_by_name:
            return [name]
        folded = name.casefold().rstrip(".")
        keys = [folded, as_typed_guid(name) or "", *shorter_names(folded)]
        for names, without_domains in self._by_name:
            found = next((names[key] for key in keys if key in names), None) or without_domains.get(
                folded
            )
            if found:
                return sorted(found)
        return []

    def _is_whole_device(self, guid: str) -> bool:
        """An adapter's first port often has the adapter's own GUID. A host's only cable stands for the host."""
        device = self.device(guid)
        return device is not None and len(self.ports(device)) == 1

    def _devices(self, term: str) -> list[Ref]:
        return [refs.device_ref(name) for name in self._device_names(term)]

    def _device_names(self, term: str) -> list[str]:
        found = self._named(term)
        if found or not WILDCARD.search(term):
            return found
        return self._device_globs.matching(term) or self._former_globs.matching(term)

    def _links(self, term: str) -> list[Ref]:
        index = self.link_with_guid(term)
        if index is not None:
            return [self._link(index)]
        device, _, port = term.rpartition(":")
        if not device and port.endswith("*"):
            device, port = port, "*"
        indexes = (
            index for name in self._device_names(device) for index in self.links_at(name, port)
        )
        return [self._link(index) for index in dict.fromkeys(indexes)]

    def _domains(self, term: str) -> list[Ref]:
        if term in self._domain_refs:
            return [Ref(term)]
        if ":" in term:
            return [Ref(name) for name in self._domain_globs.matching(term)]
        return self._bare_domains.get(term.casefold(), [])

    def _exporter(self, term: str) -> list[Ref]:
        port = TCP_PORT.search(term)
        if port is None or int(port[1]) < LOWEST_EXPORTER_PORT:
            return []
        return [refs.device_ref(name) for name in self.devices(term)]

    def _link(self, index: int) -> Ref:
        return Ref(self.fabric.links[index].failure_name)

    def _refusal(self, term: str, found: list[Ref]) -> InputError:
        if found:
            alike = found[0].casefold() == found[1].casefold()
            remedy = "Mind the letter case." if alike else "Name one of them in full."
            return InputError(f"'{term}' could be {found[0]} or {found[1]}. {remedy}")
        return InputError(
            f"'{term[:200]}' matches nothing in {self.fabric.name}. {self._hint(term)}"
            "Name devices (spine*, spine[01-04]), links (DEVICE:PORT) or domains (KIND:NAME)."
        )

    def _hint(self, term: str) -> str:
        """The commonest slips: a port with no cable, a word from the middle of the names, and a wrong letter."""
        owner, _, port = (refs.name_of(term) if refs.is_link(term) else term).rpartition(":")
        if owner and (device := self.device(owner)):
            return f"{device} has no cable on port {port[:40]}. "
        within = f"*{term.strip('*')}*"
        if ":" not in term and (found := self.find(within)):
            return f"Did you mean {within}, which matches {refs.label_of(found[0])}? "
        known = [*self.fabric.devices_by_name, *self._domain_refs]
        close = get_close_matches(refs.label_of(term)[:100], known, n=1, cutoff=0.8)
        return f"Did you mean {close[0]}? " if close else ""

    @cached_property
    def _by_name(self) -> list[tuple[dict[str, set[str]], dict[str, set[str]]]]:
        """Tables of folded names, the most telling first. Each has a second, of the same names less their domains."""
        devices = self.fabric.devices
        tables = []
        for pairs in (
            self.former_names.items(),
            [(name, each.name) for each in devices for name in (each.name, *each.guids)],
            [(name, each.name) for each in devices for name in each.aliases],
            [(name, each.name) for each in devices for name in each.former_names],
        ):
            names, without_domains = defaultdict(set), defaultdict(set)
            for name, device in pairs:
                names[name.casefold()].add(device)
                for shorter in shorter_names(name.casefold()):
                    without_domains[shorter].add(device)
            if names:
                tables.append((dict(names), dict(without_domains)))
        return tables

    @cached_property
    def _port_guids(self) -> dict[str, int]:
        links = enumerate(self.fabric.links)
        return {guid: index for index, link in links for guid in (link.a_guid, link.b_guid) if guid}

    @cached_property
    def _device_globs(self) -> GlobIndex:
        devices = self.fabric.devices
        # A name that another device had when the text was written is not this one's.
        names = [(each.name, each.name) for each in devices if each.name not in self.former_names]
        aliases = [(alias, each.name) for each in devices for alias in each.aliases]
        return GlobIndex([*names, *aliases, *self.former_names.items()])

    @cached_property
    def _former_globs(self) -> GlobIndex:
        return GlobIndex(
            (name, each.name) for each in self.fabric.devices for name in each.former_names
        )

    @cached_property
    def _domain_refs(self) -> frozenset[str]:
        fabric = self.fabric
        needs = (
            part.needs for parts in (fabric.devices, fabric.links, fabric.domains) for part in parts
        )
        needed = {ref for each in needs for ref in refs.need_refs(each)}
        return frozenset({*needed, *(domain.failure_name for domain in fabric.domains)})

    @cached_property
    def _domain_globs(self) -> GlobIndex:
        return GlobIndex((ref, ref) for ref in self._domain_refs)

    @cached_property
    def _bare_domains(self) -> dict[str, list[Ref]]:
        """A stray number in a list of targets must not be taken for a rail."""
        found = defaultdict(list)
        for ref in sorted(self._domain_refs):
            if refs.name_of(ref)[:1].isalpha():
                found[refs.name_of(ref).casefold()].append(Ref(ref))
        return dict(found)
