"""The demo's fabric: 1,024 GPUs on InfiniBand rails, and six spines whose two feeds hang on one UPS."""

import msgspec

from topology.core.fabric import Device, Domain, Instance, Link, Service, Topology
from topology.core.generate import Design, generate

NAME = "demo-hall"
MISWIRED_SPINES = 6
UPS_BY_FEED = {"pdu-a1": "ups-a", "pdu-a2": "ups-a", "pdu-b1": "ups-b", "pdu-c1": "ups-c"}


def demo_fabric(nodes: int = 128) -> Topology:
    fabric = generate(Design("rail-optimised", nodes=nodes))
    spines = [device.name for device in fabric.devices if device.role == "spine"]
    leaves = [device.name for device in fabric.devices if device.role == "leaf"]

    def powered(device: Device) -> Device:
        if not device.is_switch:
            return msgspec.structs.replace(device, independent_of=("power",))
        feeds = (
            ("pdu-a1", "pdu-a2")
            if device.name in spines[:MISWIRED_SPINES]
            else ("pdu-b1", "pdu-c1")
        )
        needs = {**device.needs, "power": feeds}
        if device.name in spines:
            needs["rack"] = (f"spines-{spines.index(device.name) % 4 + 1}",)
        return msgspec.structs.replace(device, needs=needs)

    managers = {"sm1": leaves[0], "sm2": leaves[-1]}
    # They stand in another room.
    servers = [Device(name, "management", independent_of=("power", "rack")) for name in managers]
    return msgspec.structs.replace(
        fabric,
        name=NAME,
        devices=(*map(powered, fabric.devices), *servers),
        links=(
            *fabric.links,
            *(Link(name, "1", leaf, "65", 400) for name, leaf in managers.items()),
        ),
        domains=tuple(Domain("power", feed, {"ups": (ups,)}) for feed, ups in UPS_BY_FEED.items()),
        services=(Service("subnet-manager", (Instance("sm1", 15), Instance("sm2", 14))),),
    )
