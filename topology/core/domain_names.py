"""One name for a domain that people spell in several ways. Two spellings of a feed would be each other's backup."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from typing import TypeVar

from msgspec.structs import replace

from topology.core.fabric import Device, Domain, Link, Needs, Topology
from topology.core.wording import some

Part = TypeVar("Part", Device, Link, Domain)

# In other kinds, such as firmware, only letter case is free: 3.01 is not 3.1.
LABELLED_BY_HAND = ("power", "ups", "cooling", "rack", "rail")
SEPARATORS = re.compile(r"[\s_.\u2010-\u2015\u2212-]+")


class DomainNames:
    """The fabric's own spelling is kept, or else the first that is seen."""

    def __init__(self, fabric: Topology) -> None:
        self.kinds = {kind: kind for kind in LABELLED_BY_HAND}
        self.names: dict[tuple[str, str], str] = {}
        self.respelt: set[tuple[str, str]] = set()
        self._key = cache(_key)
        parts = parts_of(fabric)
        self.own = {
            (kind, name) for part in parts for kind, names in part.needs.items() for name in names
        }
        self.own.update((domain.kind, domain.name) for domain in fabric.domains)
        self.own_kinds = {kind for kind, _ in self.own}
        for kind, name in sorted(self.own):
            self.kind(kind)
            self.prefer(kind, [name])

    def prefer(self, kind: str, names: Iterable[str]) -> None:
        for name in names:
            self.names.setdefault(self._key(kind, name), name)

    def knows(self, kind: str, name: str) -> bool:
        return self._key(kind, name) in self.names

    def kind(self, kind: str) -> str:
        first = self.kinds.setdefault(kind.casefold(), kind)
        return kind if kind in self.own_kinds else first

    def name(self, kind: str, name: str) -> str:
        if (kind, name) in self.own:
            return name
        usual = self.names.setdefault(self._key(kind, name), name)
        if usual != name:
            self.respelt.add((name, usual))
        return usual

    def needs(self, needs: Needs) -> Needs:
        spelt = {}
        for stated, names in needs.items():
            kind = self.kind(stated)
            spelt[kind] = tuple(dict.fromkeys(self.name(kind, name) for name in names))
        return spelt


def with_one_spelling(fabric: Topology, warnings: list[str]) -> Topology:
    """For a whole fabric that somebody wrote: domains whose names differ only in letter case are one."""
    named = [
        (kind, name)
        for part in parts_of(fabric)
        for kind, names in part.needs.items()
        for name in names
    ]
    named += [(domain.kind, domain.name) for domain in fabric.domains]
    first: dict[tuple[str, str], str] = {}
    usual = {
        (kind, name): first.setdefault((kind, name.casefold()), name)
        for kind, name in dict.fromkeys(named)
    }
    if len(first) == len(usual):
        return fabric

    def respelt(part: Part) -> Part:
        needs = {
            kind: tuple(dict.fromkeys(usual[kind, name] for name in names))
            for kind, names in part.needs.items()
        }
        return replace(part, needs=needs)

    domains: dict[tuple[str, str], Domain] = {}
    for domain in map(respelt, fabric.domains):
        name = usual[domain.kind, domain.name]
        earlier = domains.get((domain.kind, name), domain)
        domains[domain.kind, name] = Domain(domain.kind, name, earlier.needs | domain.needs)
    merged = (f"{name} as {spelling}" for (_, name), spelling in usual.items() if name != spelling)
    warnings.append(
        f"Names that differ only in letter case were read as one domain: {some(merged)}."
    )
    devices, links = tuple(map(respelt, fabric.devices)), tuple(map(respelt, fabric.links))
    return replace(fabric, devices=devices, links=links, domains=tuple(domains.values()))


def parts_of(fabric: Topology) -> list[Device | Link | Domain]:
    """All that can have needs."""
    return [*fabric.devices, *fabric.links, *fabric.domains]


def _key(kind: str, name: str) -> tuple[str, str]:
    """Equal for `Feed 01` and `feed-1`, but not for `p1-1` and `p11`."""
    key = unicodedata.normalize("NFKC", name).casefold()
    if kind in LABELLED_BY_HAND:
        key = SEPARATORS.sub("-", key)
        key = re.sub(r"(?<![0-9])0+(?=[0-9])", "", key)
        key = re.sub(r"(?<![0-9])-|-(?![0-9])", "", key)
    return kind, key
