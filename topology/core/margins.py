"""How much a fabric has to spare in one state, and the risks that its faults have brought."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import msgspec

from fabricops.common.units import format_share
from topology.core import refs
from topology.core.capacity.engine import Engine
from topology.core.drift.renames import Renames, follow
from topology.core.fabric import SWITCH_TIERS, Device, Domain, Topology
from topology.core.failures import INTACT, Down, Scenario
from topology.core.groups import grouped
from topology.core.management import surviving_instances
from topology.core.safety.reasons import explain
from topology.core.safety.rule import Outcome, SafetyRule, answer_for, worst_of
from topology.core.wording import listed

# The fabric's reserve is for one more failure of these. No fabric can lose a leaf and harm no host.
RESERVED_ROLES = ("spine", "core")
SINGLE_POINTS = {
    "upper-switch": "Only one upper switch is left to {parts}.",
    "uplink": "Only one uplink is left to {parts}.",
    "host-switch": "Only one switch is left to {parts}.",
    "supply": "Only one {of} domain is left to {parts}.",
    "instance": "The only {of} left is on {parts}.",
}

RiskCode = Literal["under-floor", "reserve-used-up", "single-point"]


# Where failures leave one of something that there were several of.


class SinglePoint(NamedTuple):
    kind: Literal["upper-switch", "uplink", "host-switch", "supply", "instance"]
    # The reference of what now depends on one thing; for an instance, of its device.
    part: str
    # The kind of supply, or the service.
    of: str = ""


def single_points(engine: Engine, before: Scenario, after: Scenario) -> list[SinglePoint]:
    """Those that `after`, which includes `before`, adds."""
    down_before, down_after = (
        engine.failures.down(before.failed),
        engine.failures.down(after.failed),
    )
    found = [
        *_in_cabling(engine.fabric, down_before, down_after),
        *_in_supply(engine.fabric, down_before, down_after),
    ]
    instances_before = surviving_instances(engine, before)
    for service, left in surviving_instances(engine, after).items():
        if len(left) == 1 < len(instances_before[service]):
            found.append(SinglePoint("instance", refs.device_ref(left[0].device), service))
    return found


def _in_cabling(fabric: Topology, before: Down, after: Down) -> Iterator[SinglePoint]:
    def tier(name: str) -> int:
        return SWITCH_TIERS.get(fabric.devices_by_name[name].role, 0)

    def uppers(device: str, down: Down) -> list[str]:
        """The far end of each uplink that works."""
        cables = fabric.graph.edges(device, keys=True)
        return [
            peer
            for _, peer, index in cables
            if index not in down.links and tier(peer) > tier(device)
        ]

    touched = {
        end
        for index in after.links - before.links
        for end in (fabric.links[index].a, fabric.links[index].b)
    }
    for name in sorted(touched - after.devices):
        had, has = uppers(name, before), uppers(name, after)
        if len(set(has)) == 1 < len(set(had)):
            yield SinglePoint(
                "upper-switch" if tier(name) else "host-switch", refs.device_ref(name)
            )
        elif tier(name) and len(has) == 1 < len(had):
            yield SinglePoint("uplink", refs.device_ref(name))


def _in_supply(fabric: Topology, before: Down, after: Down) -> Iterator[SinglePoint]:
    parts: list[Device | Domain] = [*fabric.devices, *fabric.domains]
    for part in parts if after.domains != before.domains else ():
        if part.failure_name in after.domains or (
            isinstance(part, Device) and part.name in after.devices
        ):
            continue
        for kind, names in part.needs.items():
            supplies = {refs.domain_ref(kind, name) for name in names}
            if len(supplies - after.domains) == 1 < len(supplies - before.domains):
                yield SinglePoint("supply", part.failure_name, kind)


class Margins(msgspec.Struct, frozen=True):
    """None is unknown."""

    # Of the designed capacity.
    share: float | None
    hosts_lost: int
    # What would be left over the floor after the worst loss of one more upper switch. Below 0, there is no reserve.
    reserve: float | None


class Risk(msgspec.Struct, frozen=True, omit_defaults=True):
    code: RiskCode
    text: str
    # Of a single point of failure: what it is, and the references of those that depend on it.
    kind: str = ""
    parts: tuple[str, ...] = ()


class Risks(msgspec.Struct, frozen=True):
    found: list[Risk]
    # Neither found nor ruled out.
    unknown: list[RiskCode]


def margins_of(engine: Engine, question: tuple[Scenario, float]) -> Margins:
    present, floor = question
    # As thorough as a what-if, so that the two agree.
    impact = engine.impact(present, floor, thorough=True)
    worst = _with_one_more(engine, present, floor)
    reserve = None
    if worst and worst.capacity_cause in (None, "floor") and worst.impact.share is not None:
        reserve = round(worst.impact.share - floor, 6)
    elif worst and answer_for(worst.capacity_cause) == "no-go":
        reserve = -floor
    return Margins(
        None if impact.turns_on_routing else impact.share, impact.figures.hosts_lost, reserve
    )


def risks_of(engine: Engine, question: tuple[Scenario, float]) -> Risks:
    """Only what the faults add. What the design lacks is among its findings."""
    broken, floor = question
    risks = Risks([], [])
    if broken == INTACT:
        return risks
    alone = (
        SafetyRule(engine, (), floor=floor, present=broken, table_states=1)
        .judge(INTACT)
        .about(None)
    )
    if alone.answer == "unknown":
        risks.unknown.append("under-floor")
    elif alone.answer == "no-go":
        left = format_share(alone.share_at_most)
        risks.found.append(
            Risk("under-floor", f"At most {left} of the capacity is left, under the floor.")
        )
    worst = _with_one_more(engine, broken, floor)
    if worst and worst.capacity_cause and _has_reserve_by_design(engine, floor):
        if answer_for(worst.capacity_cause) == "unknown":
            risks.unknown.append("reserve-used-up")
        else:
            why = f" {explain(worst, floor)}" if worst.reserve_failure else ""
            risks.found.append(
                Risk("reserve-used-up", f"No margin is left for one more failure.{why}")
            )
    risks.found.extend(_single_points(engine, broken))
    return risks


def standing_risks(earlier: Sequence[Risk], now: Risks) -> list[Risk]:
    """A risk does not end because it can no longer be worked out."""
    return [*(risk for risk in earlier if risk.code in now.unknown), *now.found]


def new_risks(
    earlier: Sequence[Risk], now: Sequence[Risk], renames: Sequence[Renames]
) -> list[Risk]:
    """`renames` are those since the earlier ones were found."""
    known = {
        (risk.code, risk.kind): {follow(part, renames) for part in risk.parts} for risk in earlier
    }
    return [
        risk
        for risk in now
        if (risk.code, risk.kind) not in known
        or not known[risk.code, risk.kind].issuperset(risk.parts)
    ]


def _with_one_more(engine: Engine, present: Scenario, floor: float) -> Outcome | None:
    """None where the fabric has no upper switch."""
    roles = {device.role for device in engine.fabric.devices}
    states = min(1, engine.affordable_tables)
    rules = [
        SafetyRule(engine, (), floor=floor, reserve=role, present=present, table_states=states)
        for role in RESERVED_ROLES
        if role in roles
    ]
    return worst_of(rule.judge(INTACT).about(None) for rule in rules) if rules else None


def _has_reserve_by_design(engine: Engine, floor: float) -> bool:
    worst = _with_one_more(engine, INTACT, floor)
    return worst is not None and worst.answer != "no-go"


def _single_points(engine: Engine, broken: Scenario) -> Iterator[Risk]:
    for alike in grouped(
        single_points(engine, INTACT, broken), lambda point: (point.kind, point.of)
    ):
        kind, of, parts = alike[0].kind, alike[0].of, tuple(point.part for point in alike)
        yield Risk(
            "single-point",
            SINGLE_POINTS[kind].format(parts=listed(parts), of=of),
            f"{kind} {of}".strip(),
            parts,
        )
