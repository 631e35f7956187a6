"""A plan's waves, as the planner or a person has arranged them."""

from collections.abc import Collection, Sequence

import msgspec

from fabricops.common.errors import InputError
from topology.core.capacity.engine import Engine
from topology.core.drift.renames import Renames, follow, follow_devices
from topology.core.failures import Scenario
from topology.core.refs import device_ref
from topology.core.wording import listed


class PlannedWave(msgspec.Struct, frozen=True, omit_defaults=True):
    targets: tuple[str, ...]
    # The hosts that it cuts off or degrades, and that the plan empties or knowingly exposes.
    hosts: tuple[str, ...] = ()
    # What a runbook that takes nothing out looks at.
    inspected: tuple[str, ...] = ()
    # The links that may share an optic with a target. No plan stores them.
    twins: tuple[str, ...] = ()

    @classmethod
    def of(cls, scenario: Scenario) -> "PlannedWave":
        return cls(tuple(sorted(scenario.failed)), tuple(sorted(scenario.emptied)))

    @property
    def subjects(self) -> tuple[str, ...]:
        return self.targets + self.inspected

    @property
    def out(self) -> tuple[str, ...]:
        """At worst."""
        return self.targets + self.twins

    @property
    def claimed(self) -> tuple[str, ...]:
        """What no other change may act on meanwhile."""
        return (*self.targets, *map(device_ref, self.hosts))

    def following(self, history: Sequence[Renames]) -> "PlannedWave":
        return (
            PlannedWave(
                targets=tuple(follow(name, history) for name in self.targets),
                hosts=tuple(follow_devices(self.hosts, history)),
                inspected=tuple(follow(name, history) for name in self.inspected),
            )
            if history
            else self
        )

    @property
    def scenario(self) -> Scenario:
        """Capacity is judged for the hosts that the plan leaves in service."""
        return Scenario(failed=frozenset(self.out), emptied=frozenset(self.hosts))


# Waves that a person has arranged. The gate judges them as it does the planner's.


def groups_of(
    engine: Engine,
    written: list[list[str]],
    targets: list[str],
    skipped: Collection[str],
    *,
    canary: bool,
) -> list[list[str]]:
    """Each target in exactly one wave. Those that need no work drop out."""
    wave_of: dict[str, int] = {}
    groups: list[list[str]] = []
    for number, patterns in enumerate(written, 1):
        names = [name for name in engine.names.expand(patterns) if name not in skipped]
        twice = [name for name in names if name in wave_of]
        if twice:
            raise InputError(f"Wave {number} has {listed(twice)}, as an earlier wave does.")
        wave_of |= dict.fromkeys(names, number)
        groups.append(sorted(names))
    strangers = wave_of.keys() - set(targets)
    if strangers:
        raise InputError(f"The waves have {listed(strangers)}, which the plan's targets lack.")
    missing = [name for name in targets if name not in wave_of]
    if missing:
        raise InputError(f"No wave has {listed(missing)}.")
    boxes = engine.failures.boxes
    for box in {boxes[name] for name in targets if name in boxes}:
        if len({wave_of[chip] for chip in box.chips if chip in wave_of}) > 1:
            raise InputError(f"{listed(box.chips)} are in one box, and must share a wave.")
    groups = [group for group in groups if group]
    if canary and len({boxes[name].domain if name in boxes else name for name in groups[0]}) > 1:
        raise InputError(
            "The plan begins with a canary, so its first wave has one target. Or turn the canary off."
        )
    return groups
