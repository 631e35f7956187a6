"""The fields of NetBox's objects that are asked for and read."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import msgspec

from topology.core import refs
from topology.core.formats.reading import Notes
from topology.core.wording import some

WORKING = ("active", "enabled")
NOT_IN_SERVICE_YET = ("planned", "staged", "inventory")


class Ref(msgspec.Struct):
    id: int
    name: str | None = None


class Component(Ref):
    device: Ref | None = None


class Choice(msgspec.Struct):
    value: str


class DeviceStatus(Ref):
    status: Choice | None = None


class NetBoxDevice(DeviceStatus):
    role: Ref | None = None
    rack: Ref | None = None
    tenant: Ref | None = None
    platform: Ref | None = None
    custom_fields: dict[str, Any] = {}


class Interface(Ref, kw_only=True):
    device: Ref
    type: Choice | None = None
    # In kbit/s.
    speed: int | None = None
    enabled: bool = True
    mgmt_only: bool = False
    link_peers_type: str | None = None
    connected_endpoints: list[Component] | None = None
    connected_endpoints_type: str | None = None
    connected_endpoints_reachable: bool | None = None


class PowerPort(Ref, kw_only=True):
    device: Ref
    link_peers: list[Component] = []
    link_peers_type: str | None = None
    # False where the cable is planned or being removed.
    connected_endpoints_reachable: bool | None = None


class PowerOutlet(Ref, kw_only=True):
    device: Ref
    power_port: Ref | None = None
    # Older versions of NetBox give an outlet none.
    status: Choice | None = None


class PowerFeed(Ref, kw_only=True):
    power_panel: Ref
    status: Choice | None = None


# Segments of near ends, a cable and far ends.
Trace = list[tuple[list[Component], Any, list[Component]]]


def label(ref: Ref) -> str:
    """NetBox allows a device with no name."""
    return " ".join((ref.name or "").split()) or f"netbox-{ref.id}"


def unique_labels(refs: Iterable[Ref]) -> dict[int, str]:
    """Names may repeat between sites, tenants and rooms."""
    labels = {ref.id: label(ref) for ref in refs}
    uses = Counter(labels.values())
    return {key: text if uses[text] == 1 else f"{text}-{key}" for key, text in labels.items()}


# What NetBox's statuses mean here. A site can add its own, so any that is not known is down.


class Statuses:
    """Gathers what is left out and what is down, to tell of each status once."""

    def __init__(self, devices: Iterable[DeviceStatus]) -> None:
        self.of_devices = {device.id: device.status for device in devices}
        self.left_out: dict[str, set[str]] = defaultdict(set)
        self.down: dict[str, set[str]] = defaultdict(set)

    def leaves_out(self, name: str, status: Choice | None) -> bool:
        if status is None or status.value not in NOT_IN_SERVICE_YET:
            return False
        self.left_out[status.value].add(name)
        return True

    def leaves_out_device(self, device: Ref) -> bool:
        return self.leaves_out(label(device), self.of_devices.get(device.id))

    def check(self, ref: str, status: Choice | None) -> bool:
        """Whether a part of the fabric works. One that does not is recorded as down."""
        if status and status.value in WORKING:
            return True
        self.down[status.value if status else "of no known status"].add(ref)
        return False

    def report(self, notes: Notes) -> None:
        for status, names in self.left_out.items():
            notes.warnings.append(f"Left out, as NetBox has them as {status}: {some(names, 10)}.")
        for status, parts in self.down.items():
            notes.down += parts
            notes.warnings.append(
                f"Down, as NetBox has them as {status}: {some(map(refs.label_of, parts), 10)}."
            )
