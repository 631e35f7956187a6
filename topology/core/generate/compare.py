"""Designs side by side: what they take to build, and what they lose to one failure."""

from collections import Counter
from collections.abc import Sequence

import msgspec

from fabricops.common.errors import InputError
from topology.core.capacity.engine import Engine
from topology.core.fabric import SWITCH_TIERS
from topology.core.failures import INTACT
from topology.core.figures import Figures
from topology.core.generate.build import generate
from topology.core.generate.design import Design, count_cables, lay_out
from topology.core.limits import Limit, maintenance_limits
from topology.core.refs import Ref
from topology.core.verdict import DEFAULT_FLOOR, Impact

MAX_DESIGNS = 6
MAX_CABLES_COMPARED = 200_000


class DesignSummary(msgspec.Struct, frozen=True):
    design: Design
    leaves: int
    spines: int
    cores: int
    switches: int
    cables: int
    healthy: Figures
    # By `leaf`, `spine`, `core` and `uplink`: the worse of losing the first and the last, as the last pod may be short.
    one_failure: dict[str, Impact]
    limits: tuple[Limit, ...]


def compare_designs(designs: Sequence[Design], floor: float = DEFAULT_FLOOR) -> list[DesignSummary]:
    if len(designs) > MAX_DESIGNS:
        raise InputError(f"At most {MAX_DESIGNS} designs can be compared at once.")
    cables = sum(count_cables(design, lay_out(design)) for design in designs)
    if cables > MAX_CABLES_COMPARED:
        raise InputError(
            f"These designs have {cables:,} cables; the limit for a comparison is {MAX_CABLES_COMPARED:,}."
        )
    return [_summarise(design, floor) for design in designs]


def _summarise(design: Design, floor: float) -> DesignSummary:
    fabric = generate(design)
    engine = Engine(fabric)
    roles = Counter(device.role for device in fabric.devices)
    parts = {
        role: [each.failure_name for each in fabric.devices if each.role == role]
        for role in SWITCH_TIERS
    }
    parts["uplink"] = [
        link.failure_name for link in fabric.links if fabric.devices_by_name[link.a].role == "leaf"
    ]

    def worse_end(names: list[Ref]) -> Impact:
        impacts = [engine.impact(INTACT.failing([name]), floor) for name in (names[0], names[-1])]
        return min(impacts, key=lambda impact: impact.severity)

    return DesignSummary(
        design=design,
        leaves=roles["leaf"],
        spines=roles["spine"],
        cores=roles["core"],
        switches=len(fabric.devices) - design.nodes,
        cables=len(fabric.links),
        healthy=engine.healthy,
        one_failure={part: worse_end(names) for part, names in parts.items() if names},
        limits=tuple(maintenance_limits(engine, floor=floor)),
    )
