"""The search within topologies: devices, links, pods and domains, in every fabric."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from drills.overview.services.layouts import pods_by_digest
from fabricops.common.errors import InputError
from fabricops.common.hostlists import expand_hosts
from topology.core import refs
from topology.core.globs import WILDCARD
from topology.core.names import Resolver
from topology.core.wording import some
from topology.services.engines import engine_by_digest

MOST_TERMS = 1000


class Part(NamedTuple):
    kind: str
    # A device's or a pod's name, or a reference.
    name: str
    detail: str


class Searchable(NamedTuple):
    names: Resolver
    pods: list[str]


# By digest. A search reads every fabric, and only a few engines are kept.
_searchable: dict[str, Searchable] = {}


def searchable(digest: str) -> Searchable:
    found = _searchable.get(digest)
    if found is None:
        # A copy shares the devices and links, and lets the graphs go with the engine.
        fabric = replace(engine_by_digest(digest).fabric)
        found = _searchable[digest] = Searchable(Resolver(fabric), list(pods_by_digest(digest)))
    return found


def forget_all_but(digests: Iterable[str]) -> None:
    """Each capture can bring a new topology, and the ones that it replaces must not pile up."""
    for digest in set(_searchable).difference(digests):
        _searchable.pop(digest, None)


def parts_named(topology: Searchable, text: str) -> Iterator[Part]:
    """All that the text could be the name or the GUID of."""
    names = topology.names
    found = [] if WILDCARD.search(text) else names.find(text)
    # An adapter's first port often has the adapter's own GUID.
    index = names.link_with_guid(text)
    if index is not None:
        found = [*found, names.fabric.links[index].failure_name]
    yield from (_part(names, ref) for ref in dict.fromkeys(found))
    yield from (
        Part("pod", pod, "pod") for pod in topology.pods if pod.casefold() == text.casefold()
    )


def parts_like(topology: Searchable, text: str) -> Iterator[Part]:
    """All that has the text within a name or a GUID, or that it covers as a glob or a host list."""
    names = topology.names
    covered = [ref for term in _terms(text) for ref in names.find(term)]
    yield from (
        Part("pod", pod, "pod") for pod in topology.pods if text.casefold() in pod.casefold()
    )
    yield from (_part(names, ref) for ref in dict.fromkeys([*covered, *names.containing(text)]))


def _terms(text: str) -> list[str]:
    """A glob may read every port of every fabric, so it is not multiplied by a host list."""
    if WILDCARD.search(text):
        return [text]
    try:
        return expand_hosts(text, MOST_TERMS)
    except InputError:
        return []


def _part(names: Resolver, ref: str) -> Part:
    if refs.is_device(ref):
        device = names.fabric.devices_by_name[refs.name_of(ref)]
        facts: list[str] = [device.role]
        for label, others in (
            ("also", device.aliases),
            ("formerly", device.former_names),
            ("GUID", device.guids),
        ):
            if others:
                facts.append(f"{label} {some(others, 2)}")
        return Part(refs.DEVICE, device.name, ", ".join(facts))
    link = names.link_at(*refs.port_of(ref)) if refs.is_link(ref) else None
    if link is None:
        return Part("domain", ref, "failure domain")
    guids = [f"port GUID {guid}" for guid in (link.a_guid, link.b_guid) if guid]
    return Part(refs.LINK, ref, ", ".join([link.label, *guids]))
