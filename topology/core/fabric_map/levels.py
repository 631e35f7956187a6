"""What each of the map's three levels shows."""

from statistics import mode

import msgspec

from fabricops.common.errors import InputError
from topology.core.fabric import SWITCH_TIERS, Needs, Role
from topology.core.fabric_map.condition import Cell, MapCondition
from topology.core.fabric_map.layout import MapLayout, blocks_of, in_order
from topology.core.inference.wiring import natural_key
from topology.core.refs import need_refs

# Past these, a picture is no longer read. What is left out is counted, and what has been harmed comes first.
MAX_MATRIX_CELLS = 8192
MAX_HOSTS = 512


class CellRow(msgspec.Struct, frozen=True):
    label: str
    cells: list[Cell]


class SharedTier(msgspec.Struct, frozen=True):
    role: str
    planes: list[list[Cell]]


class PodCard(msgspec.Struct, frozen=True):
    name: str
    tiers: list[CellRow]
    # The lesser of the shares left of its leaves' links to switches, and of the links out of its upper tiers.
    uplink_share: float | None
    hosts: int
    hosts_lost: int
    hosts_degraded: int
    # Those on the smaller side of the smallest cut found.
    hosts_beyond_cut: int


class FabricLevel(msgspec.Struct, frozen=True):
    shared: list[SharedTier]
    pods: list[PodCard]


class MatrixRow(msgspec.Struct, frozen=True):
    leaf: Cell
    # One for each column; None where there is no cable.
    cables: list[Cell | None]
    uplink_share: float | None


class Matrix(msgspec.Struct, frozen=True):
    columns: list[Cell]
    rows: list[MatrixRow]
    # What most of its cells have by design.
    usual_gbps: float | None


class PodLevel(msgspec.Struct, frozen=True):
    card: PodCard
    matrices: list[Matrix]
    leaves_left_out: int
    hosts: list[Cell]
    hosts_left_out: int
    is_only_pod: bool


class DomainNeeded(msgspec.Struct, frozen=True):
    name: str
    down: bool


class PortShown(msgspec.Struct, frozen=True):
    port: str
    cable: Cell
    gbps: float | None
    neighbour: str
    neighbour_port: str
    # Such as its optics.
    needs: list[DomainNeeded]


class Neighbour(msgspec.Struct, frozen=True):
    device: Cell
    cables: Cell


class DeviceLevel(msgspec.Struct, frozen=True):
    device: Cell
    role: Role
    pod: str | None
    guids: tuple[str, ...]
    needs: list[DomainNeeded]
    # Neighbours in a higher tier, in the same, and in a lower.
    above: list[Neighbour]
    beside: list[Neighbour]
    below: list[Neighbour]
    ports: list[PortShown]


def fabric_level(layout: MapLayout, condition: MapCondition) -> FabricLevel:
    shared = [
        SharedTier(role, [list(map(condition.device, plane)) for plane in planes])
        for role, planes in layout.shared.items()
    ]
    return FabricLevel(shared, [_card(layout, condition, name) for name in layout.pods])


def pod_level(layout: MapLayout, condition: MapCondition, name: str) -> PodLevel:
    if name not in layout.pods:
        raise InputError(f"{condition.fabric.name} has no pod '{name}'.")
    graph = condition.fabric.graph
    matrices, room, left_out = [], MAX_MATRIX_CELLS, 0
    for block in blocks_of(condition.fabric, layout, name):
        leaves = _harmed_first(condition, block.rows, room // len(block.columns))
        room, left_out = (
            room - len(leaves) * len(block.columns),
            left_out + len(block.rows) - len(leaves),
        )
        rows = []
        for leaf in leaves:
            cables = [
                list(graph.get_edge_data(leaf.name, column, default=())) for column in block.columns
            ]
            share = condition.share_left(index for between in cables for index in between)
            rows.append(
                MatrixRow(
                    leaf, [condition.cables(each) if each else None for each in cables], share
                )
            )
        if rows:
            usual = mode(
                [cell.designed_gbps for row in rows for cell in row.cables if cell] or [None]
            )
            matrices.append(Matrix(list(map(condition.device, block.columns)), rows, usual))
    hosts = _harmed_first(condition, layout.pods[name].hosts, MAX_HOSTS)
    card = _card(layout, condition, name)
    hosts_left_out = len(layout.pods[name].hosts) - len(hosts)
    return PodLevel(card, matrices, left_out, hosts, hosts_left_out, len(layout.pods) == 1)


def device_level(layout: MapLayout, condition: MapCondition, name: str) -> DeviceLevel:
    devices = condition.fabric.devices_by_name
    if name not in devices:
        raise InputError(f"{condition.fabric.name} has no device '{name}'.")
    device = devices[name]
    above, beside, below, ports = list[Neighbour](), list[Neighbour](), list[Neighbour](), []
    peers = condition.fabric.graph[name]
    for peer in in_order(peers):
        cables = list(peers[peer])
        rise = SWITCH_TIERS.get(devices[peer].role, 0) - SWITCH_TIERS.get(device.role, 0)
        if rise > 0:
            side = above
        elif rise < 0:
            side = below
        else:
            side = beside
        side.append(Neighbour(condition.device(peer), condition.cables(cables)))
        for index in cables:
            link = condition.fabric.links[index]
            near, far = (link.a_port, link.b_port) if link.a == name else (link.b_port, link.a_port)
            gbps = 0 if index in condition.down.links else condition.gbps[index]
            needs = _needed(condition, link.needs)
            ports.append(PortShown(near, condition.cables([index]), gbps, peer, far, needs))
    return DeviceLevel(
        device=condition.device(name),
        role=device.role,
        pod=layout.pod_of.get(name),
        guids=device.guids,
        needs=_needed(condition, device.needs),
        above=above,
        beside=beside,
        below=below,
        ports=sorted(ports, key=lambda port: natural_key(port.port)),
    )


def _card(layout: MapLayout, condition: MapCondition, name: str) -> PodCard:
    pod, devices = layout.pods[name], condition.fabric.devices_by_name
    tiers, shares = [], []
    for role, tier in reversed(SWITCH_TIERS.items()):
        switches = [switch for switch in pod.switches if devices[switch].role == role]
        if not switches:
            continue
        tiers.append(CellRow(role, list(map(condition.device, switches))))
        uplinks = {
            index
            for switch in switches
            for peer, cables in condition.fabric.graph[switch].items()
            if SWITCH_TIERS.get(devices[peer].role, 0) >= tier
            and (role == "leaf" or layout.pod_of.get(peer) != name)
            for index in cables
        }
        if uplinks:
            shares.append(condition.share_left(uplinks))
    known = [share for share in shares if share is not None]
    return PodCard(
        name=name,
        tiers=tiers,
        uplink_share=min(known, default=None) if known == shares else None,
        hosts=len(pod.hosts),
        hosts_lost=len(condition.hosts.lost.intersection(pod.hosts)),
        hosts_degraded=len(condition.hosts.degraded.intersection(pod.hosts)),
        hosts_beyond_cut=len(condition.beyond_cut.intersection(pod.hosts)),
    )


def _harmed_first(condition: MapCondition, names: list[str], most: int) -> list[Cell]:
    """At most so many of the devices, in their own order."""
    cells = list(map(condition.device, names))
    kept = {
        cell.name
        for cell in sorted(cells, key=lambda cell: cell.state in ("intact", "unknown"))[:most]
    }
    return [cell for cell in cells if cell.name in kept]


def _needed(condition: MapCondition, needs: Needs) -> list[DomainNeeded]:
    return [DomainNeeded(name, name in condition.down.domains) for name in need_refs(needs)]
