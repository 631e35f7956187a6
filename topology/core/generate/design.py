"""What is asked of a new fabric, and how many switches and ports that takes."""

import math
from typing import Literal, get_args

import msgspec

from fabricops.common.errors import InputError
from topology.core.fabric import Routing

Kind = Literal["leaf-spine", "fat-tree", "rail-optimised"]
KINDS: tuple[Kind, ...] = get_args(Kind)

MAX_CABLES = 1_000_000
# By field of a design, the least and the most that it may be.
RANGES = {
    "nodes": (2, 262_144),
    "radix": (4, 1024),
    "oversubscription": (1, 64),
    "core_oversubscription": (1, 64),
    "gpus_per_node": (1, 128),
    "gbps": (1, 100_000),
    "nodes_per_rack": (1, 1024),
    "nodes_per_pod": (1, 262_144),
}


class Design(msgspec.Struct, frozen=True):
    """Each GPU has one port, or with `dual_tor` two, on different leaves."""

    kind: Kind
    nodes: int
    radix: int = 64
    # Ports down for each port up: at the leaves, and at the spines where there are cores.
    oversubscription: float = 1
    core_oversubscription: float = 1
    gpus_per_node: int = 8
    gbps: float = 400
    dual_tor: bool = False
    nodes_per_rack: int = 4
    # By default a pod is as large as the radix allows.
    nodes_per_pod: int | None = None
    routing: Routing = "ecmp"

    @property
    def rails(self) -> int:
        return self.gpus_per_node if self.kind == "rail-optimised" else 1

    @property
    def planes(self) -> int:
        return 2 if self.dual_tor else 1

    @property
    def leaves_per_unit(self) -> int:
        """A unit is a group of nodes that share their leaves."""
        return self.rails * self.planes

    @property
    def ports_per_leaf(self) -> int:
        """How many of a node's ports go to each of its leaves."""
        return self.gpus_per_node // self.rails


class ClosLayout(msgspec.Struct, frozen=True):
    """Every leaf reaches every spine of its pod; the nth spines of all pods share a group of cores."""

    nodes_per_unit: int
    units: int
    units_per_pod: int
    leaf_uplinks: int
    spines_per_pod: int
    spine_uplinks: int = 0
    cores_per_group: int = 0

    @property
    def pods(self) -> int:
        return math.ceil(self.units / self.units_per_pod)


def parse_ratio(text: str) -> float:
    """Read "2:1", "1:2" or "2" as 2: operators write oversubscription both ways round."""
    try:
        sides = [float(side) for side in text.replace(",", ".").split(":")]
    except ValueError:
        sides = []
    if len(sides) not in (1, 2) or not all(0 < side < math.inf for side in sides):
        raise InputError(f"'{text}' is not an oversubscription ratio; write it as 2:1")
    return sides[0] if len(sides) == 1 else max(sides) / min(sides)


def lay_out(design: Design) -> ClosLayout:
    _check_ranges(design)
    nodes_per_unit = _ports_down(design.radix, design.oversubscription) // design.ports_per_leaf
    if not nodes_per_unit:
        raise InputError(
            f"A leaf of {design.radix} ports has no room for a node of {design.ports_per_leaf} ports."
        )
    units = math.ceil(design.nodes / nodes_per_unit)
    uplinks = _ports_up(nodes_per_unit * design.ports_per_leaf, design.oversubscription)
    leaves = units * design.leaves_per_unit
    if _fits_two_tiers(design, leaves):
        layout = ClosLayout(
            nodes_per_unit, units, units, uplinks, _fewest_switches(uplinks, leaves, design.radix)
        )
    else:
        layout = _three_tiers(design, nodes_per_unit, units, uplinks)
    cables = count_cables(design, layout)
    if cables > MAX_CABLES:
        raise InputError(f"This design has {cables:,} cables; the limit is {MAX_CABLES:,}.")
    return layout


def count_cables(design: Design, layout: ClosLayout) -> int:
    from_hosts = design.nodes * design.gpus_per_node * design.planes
    from_leaves = layout.units * design.leaves_per_unit * layout.leaf_uplinks
    return from_hosts + from_leaves + layout.pods * layout.spines_per_pod * layout.spine_uplinks


def _check_ranges(design: Design) -> None:
    if design.kind not in KINDS:
        raise InputError(f"'{design.kind}' is not a kind of fabric; choose {', '.join(KINDS)}.")
    for field, (least, most) in RANGES.items():
        value = getattr(design, field)
        if value is not None and not least <= value <= most:
            raise InputError(
                f"{field.replace('_', ' ').capitalize()} must be from {least} to {most:,}, not {value}."
            )


def _fits_two_tiers(design: Design, leaves: int) -> bool:
    if design.kind == "leaf-spine":
        if design.nodes_per_pod is not None:
            raise InputError("A leaf-spine fabric has no pods. Choose fat-tree or rail-optimised.")
        if leaves > design.radix:
            raise InputError(
                f"{design.nodes:,} nodes need {leaves:,} leaves, and a spine of {design.radix} ports cannot reach "
                "them all. Choose fat-tree or rail-optimised, or a larger radix."
            )
        return True
    if design.nodes_per_pod is not None and design.nodes > design.nodes_per_pod:
        return False
    if design.kind == "fat-tree":
        return leaves <= _ports_down(design.radix, design.core_oversubscription)
    return leaves <= design.radix


def _three_tiers(design: Design, nodes_per_unit: int, units: int, uplinks: int) -> ClosLayout:
    units_per_pod = (
        _ports_down(design.radix, design.core_oversubscription) // design.leaves_per_unit
    )
    if not units_per_pod:
        raise InputError(
            f"A spine of {design.radix} ports cannot reach {design.leaves_per_unit} leaves and the cores."
        )
    if design.nodes_per_pod is not None:
        most = units_per_pod * nodes_per_unit
        units_per_pod, rest = divmod(design.nodes_per_pod, nodes_per_unit)
        if rest or design.nodes_per_pod > most:
            raise InputError(
                f"Nodes per pod must be a multiple of {nodes_per_unit}, and at most {most:,}."
            )
    pods = math.ceil(units / units_per_pod)
    if pods > design.radix:
        raise InputError(
            f"Three tiers of {design.radix}-port switches hold at most "
            f"{design.radix * units_per_pod * nodes_per_unit:,} such nodes. Choose a larger radix."
        )
    spine_uplinks = _ports_up(units_per_pod * design.leaves_per_unit, design.core_oversubscription)
    cores = _fewest_switches(spine_uplinks, pods, design.radix)
    return ClosLayout(nodes_per_unit, units, units_per_pod, uplinks, uplinks, spine_uplinks, cores)


def _ports_down(radix: int, ratio: float) -> int:
    return math.floor(round(radix * ratio / (ratio + 1), 9))


def _ports_up(ports_down: int, ratio: float) -> int:
    return math.ceil(round(ports_down / ratio, 9))


def _fewest_switches(uplinks: int, below: int, radix: int) -> int:
    """The fewest switches that take equal parts of the uplinks of `below` switches."""
    return next(
        count
        for count in range(1, uplinks + 1)
        if not uplinks % count and uplinks // count * below <= radix
    )
