"""References to the parts of a fabric. This is the only module that knows how one is spelt.

A reference is `device:NAME`, `link:DEVICE:PORT` or `KIND:NAME`. It is text, as files, the API and stored plans have it.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, NewType

Ref = NewType("Ref", str)

DEVICE, LINK = "device", "link"


class PortRef(NamedTuple):
    device: str
    name: str


def device_ref(name: str) -> Ref:
    return Ref(f"{DEVICE}:{name}")


def link_ref(device: str, port: str) -> Ref:
    return Ref(f"{LINK}:{device}:{port}")


def domain_ref(kind: str, name: str) -> Ref:
    return Ref(f"{kind}:{name}")


def need_refs(needs: Mapping[str, Iterable[str]]) -> list[Ref]:
    """Every domain that these needs list."""
    return [domain_ref(kind, name) for kind, names in needs.items() for name in names]


def kind_of(ref: str) -> str:
    """`device`, `link`, or a domain's kind."""
    return ref.partition(":")[0]


def name_of(ref: str) -> str:
    """All after the kind: a device's or a domain's name, or a link's `DEVICE:PORT`."""
    return ref.partition(":")[2]


def is_device(ref: str) -> bool:
    return ref.startswith(f"{DEVICE}:")


def is_link(ref: str) -> bool:
    return ref.startswith(f"{LINK}:")


def port_of(link: str) -> PortRef:
    """The end that a link's reference names."""
    device, _, port = name_of(link).rpartition(":")
    return PortRef(device, port)


def devices_in(refs: Iterable[str]) -> list[str]:
    """The names of those that are devices."""
    return [name_of(ref) for ref in refs if is_device(ref)]


def label_of(ref: str) -> str:
    """As people say it: a device by its name alone."""
    return name_of(ref) if is_device(ref) else ref
