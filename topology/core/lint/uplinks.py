"""Switches whose ways up are few, uneven or shared."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from topology.core.fabric import SWITCH_TIERS, Device, Fabric
from topology.core.groups import connected_groups
from topology.core.lint.finding import LintFinding
from topology.core.lint.links import usual
from topology.core.wording import counted, some

# A pod with fewer switches of a tier has no usual number of uplinks of its own.
LEAST_PEERS = 3


def uneven_uplinks(fabric: Fabric) -> Iterator[LintFinding]:
    uplinks = _uplinks(fabric)
    counts = defaultdict(list)
    for switch in _switches(fabric):
        for group in {(switch.role, None), (switch.role, switch.pod)}:
            counts[group].append(uplinks[switch.name].total())
    norms = {group: usual(found) for group, found in counts.items() if len(found) >= LEAST_PEERS or group[1] is None}
    for switch in _switches(fabric):
        own, norm = uplinks[switch.name], norms.get((switch.role, switch.pod), norms[switch.role, None])
        if own.total() < norm:
            message = f"{switch.name} has {counted(own.total(), 'uplink')}, where its peers have {norm:g}."
            yield LintFinding("uneven-uplinks", switch.failure_name, message)
        elif own and max(own.values()) - min(own.values()) > 1:
            (most, many), *_, (least, few) = own.most_common()
            message = f"{switch.name} has {many} uplinks to {most}, but {few} to {least}."
            yield LintFinding("uneven-uplinks", switch.failure_name, message)


def single_homed(fabric: Fabric) -> Iterator[LintFinding]:
    uplinks = _uplinks(fabric)
    for switch in _switches(fabric):
        above = [fabric.devices_by_name[name] for name in uplinks[switch.name]]
        chassis = {device.needs.get("chassis") for device in above}
        if len(above) == 1:
            yield LintFinding(
                "single-homed-switch", switch.failure_name, f"Every uplink of {switch.name} goes to {above[0].name}."
            )
        elif len(chassis) == 1 and (only := chassis.pop()) and only != switch.needs.get("chassis"):
            yield LintFinding(
                "single-homed-switch",
                switch.failure_name,
                f"Every uplink of {switch.name} goes to the chassis {only[0]}.",
            )


def storage_sharing(fabric: Fabric) -> Iterator[LintFinding]:
    devices = fabric.devices_by_name
    attached: dict[str, dict[str, set[str]]] = {"storage": defaultdict(set), "compute": defaultdict(set)}
    for link in fabric.links:
        for host, switch in ((link.a, link.b), (link.b, link.a)):
            if devices[host].role in attached and devices[switch].is_switch:
                attached[devices[host].role][switch].add(host)
    networks = connected_groups(
        (link.a, link.b) for link in fabric.links if devices[link.a].is_switch and devices[link.b].is_switch
    )
    shared = {name for network in networks if not network.isdisjoint(attached["compute"]) for name in network}
    for switch, hosts in attached["storage"].items():
        if switch in shared:
            how = (
                "shares that switch's uplinks with its compute hosts"
                if switch in attached["compute"]
                else "is reached over the compute leaves' uplinks"
            )
            yield LintFinding(
                "storage-shares-uplinks", f"device:{switch}", f"Storage on {switch} ({some(hosts)}) {how}."
            )


def _switches(fabric: Fabric) -> list[Device]:
    return [device for device in fabric.devices if device.is_switch]


def _uplinks(fabric: Fabric) -> dict[str, Counter[str]]:
    """Cables to a higher tier; in a fabric of one tier, to any other switch."""
    tiers = {switch.name: SWITCH_TIERS[switch.role] for switch in _switches(fabric)}
    flat = len(set(tiers.values())) == 1
    uplinks: dict[str, Counter[str]] = {name: Counter() for name in tiers}
    for link in fabric.links:
        if link.a != link.b and link.a in tiers and link.b in tiers:
            for lower, upper in ((link.a, link.b), (link.b, link.a)):
                if flat or tiers[lower] < tiers[upper]:
                    uplinks[lower][upper] += 1
    return uplinks
