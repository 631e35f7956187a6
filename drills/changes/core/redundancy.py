"""Where an outage leaves one of something that there were several of."""

from collections import defaultdict
from collections.abc import Collection

import msgspec

from drills.changes.core.waves import PlannedWave
from topology.core.capacity.engine import Engine
from topology.core.fabric import SWITCH_TIERS, Device, Domain
from topology.core.failures import Down, Scenario
from topology.core.management import surviving_instances
from topology.core.wording import listed


class RedundancyFacts(msgspec.Struct, frozen=True):
    present: Scenario
    waves: tuple[PlannedWave, ...]


def removed_by_any_wave(engine: Engine, facts: RedundancyFacts) -> list[str]:
    known = ([name for name in wave.targets if name in engine.failures] for wave in facts.waves)
    return list(dict.fromkeys(line for targets in known for line in redundancy_removed(engine, facts.present, targets)))


def redundancy_removed(engine: Engine, present: Scenario, targets: Collection[str]) -> list[str]:
    """Plain sentences; none if all that was redundant stays so."""
    after = present.failing(targets)
    down_before, down_after = engine.failures.down(present.failed), engine.failures.down(after.failed)
    found = []
    if switches := _on_last_uplink(engine, down_before, down_after):
        found.append(f"{listed(switches)} would hang on one upper switch.")
    for kind, names in _on_last_supply(engine, down_before, down_after).items():
        found.append(f"{listed(names)} would be on their last {kind}.")
    instances_before = surviving_instances(engine, present)
    for service, left in surviving_instances(engine, after).items():
        if len(left) == 1 < len(instances_before[service]):
            found.append(f"{left[0].device} would be the only {service}.")
    return found


def _on_last_uplink(engine: Engine, before: Down, after: Down) -> list[str]:
    fabric = engine.fabric

    def tier(name: str) -> int:
        return SWITCH_TIERS.get(fabric.devices_by_name[name].role, 0)

    def uppers(switch: str, down: Down) -> set[str]:
        links = (fabric.links[index] for index in engine.failures.links_of[switch] if index not in down.links)
        return {end for link in links for end in (link.a, link.b) if tier(end) > tier(switch)}

    touched = {end for index in after.links - before.links for end in (fabric.links[index].a, fabric.links[index].b)}
    switches = (name for name in touched - after.devices if tier(name))
    return [name for name in switches if len(uppers(name, after)) == 1 < len(uppers(name, before))]


def _on_last_supply(engine: Engine, before: Down, after: Down) -> dict[str, list[str]]:
    names_by_kind = defaultdict(list)
    parts: list[Device | Domain] = [*engine.fabric.devices, *engine.fabric.domains]
    for part in parts if after.domains != before.domains else ():
        if part.failure_name in after.domains or (isinstance(part, Device) and part.name in after.devices):
            continue
        for kind, names in part.needs.items():
            supplies = {f"{kind}:{name}" for name in names}
            if len(supplies - after.domains) == 1 < len(supplies - before.domains):
                names_by_kind[kind].append(part.name)
    return names_by_kind
