"""From chips and cables to a fabric."""

from topology.core.fabric import Instance, Link, Service, Topology
from topology.core.formats.infiniband.hosts import HostPort, group_hosts
from topology.core.formats.infiniband.subnet import CableEnd, Subnet
from topology.core.formats.infiniband.switches import add_switches, x800_box
from topology.core.formats.reading import Notes
from topology.core.inference import infer_fabric
from topology.core.inference.host_roles import SUBNET_MANAGER
from topology.core.inference.wiring import DraftFabric
from topology.core.wording import counted


def assemble(subnet: Subnet, name: str, notes: Notes) -> Topology:
    wiring = DraftFabric(name)
    _leave_out_inner_parts(subnet, notes)
    chips = sorted(subnet.chips.values(), key=lambda chip: chip.guid)
    devices = add_switches([chip for chip in chips if chip.kind == "switch"], wiring, notes)
    named, nameless = group_hosts(subnet, notes)
    host_ports: dict[CableEnd, HostPort] = {}
    for host, ports in [*named.items(), *(("", ports) for ports in nameless)]:
        device = _add_host(host, ports, wiring)
        devices.update((port.chip.guid, device) for port in ports)
        host_ports.update((port.end, port) for port in ports)
    for near, far, rate in subnet.cables():
        if near.guid in devices and far.guid in devices:
            a, b = host_ports.get(near), host_ports.get(far)
            firmware = next((port.chip.firmware for port in (a, b) if port), None)
            best = subnet.could_be.get(min(near, far))
            link = Link(
                a=devices[near.guid],
                a_port=a.name if a else str(near.port),
                b=devices[far.guid],
                b_port=b.name if b else str(far.port),
                gbps=float(rate.gbps) if rate else None,
                # On the link, since the adapters of one host may differ.
                needs={"adapter-firmware": (firmware,)} if firmware else {},
                lanes=rate.lanes if rate else None,
                a_guid=_real_guid(a),
                b_guid=_real_guid(b),
                could_be_gbps=float(best.gbps) if best else None,
                could_be_lanes=best.lanes if best else None,
            )
            wiring.connect(link)
    sharp = sum(chip.is_aggregation_node for chip in chips)
    if sharp:
        notes.inferences.append(
            f"Left out, as parts of switches and not hosts: {counted(sharp, 'SHARP aggregation node')}."
        )
    managers = {
        devices[guid]: priority for guid, priority in subnet.managers.items() if guid in devices
    }
    if managers:
        wiring.services.append(
            Service(SUBNET_MANAGER, tuple(Instance(*item) for item in sorted(managers.items())))
        )
    return infer_fabric(wiring, notes, infiniband=True)


def _leave_out_inner_parts(subnet: Subnet, notes: Notes) -> None:
    """Inside a Quantum-X800, links join the chips to each other and to routers. No host's data crosses them."""
    boxes = {guid: box for guid, chip in subnet.chips.items() if (box := x800_box(chip))}
    inner = [
        near
        for near, far in subnet.far_ends.items()
        if boxes.get(near.guid, "") == boxes.get(far.guid)
    ]
    for end in inner:
        del subnet.far_ends[end]
    if inner:
        notes.inferences.append(
            f"Left out, as inside Quantum-X800 switches: {counted(len(inner) // 2, 'link')}."
        )


def _add_host(host: str, ports: list[HostPort], wiring: DraftFabric) -> str:
    own = host and host not in wiring.nodes
    node = wiring.node(host if own else f"{host or 'host'}-{min(port.guid for port in ports)[2:]}")
    node.is_switch, node.named = False, bool(host)
    node.guids = tuple(
        {guid for port in ports for guid in (port.guid, port.chip.guid) if guid.startswith("0x")}
    )
    if any(port.chip.kind == "router" for port in ports):
        node.role = "management"
    return node.name


def _real_guid(port: HostPort | None) -> str | None:
    """`iblinkinfo --switches-only` gives adapters no GUID; they are keyed by their place."""
    return port.guid if port and port.guid.startswith("0x") else None
