"""Placement rules: the groups of hosts in which a job of N nodes keeps its bandwidth under a failure."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Literal

import msgspec

from fabricops.common.errors import InputError
from fabricops.common.units import format_share
from topology.core import refs
from topology.core.capacity.engine import Engine
from topology.core.capacity.sharing import Collective, Pattern
from topology.core.failures import INTACT, Scenario
from topology.core.groups import grouped, interleaved
from topology.core.jobs import collective_rates
from topology.core.safety.equivalence import Equivalence
from topology.core.safety.reserve import evaluation_budget, reserve_names
from topology.core.verdict import is_under
from topology.core.wording import counted, listed

Level = Literal["leaf-group", "pod", "fabric"]

MOST_FAILURES_TRIED = 16


class HostGroup(msgspec.Struct, frozen=True):
    hosts: tuple[str, ...]
    keeps: bool
    # The least share of its bandwidth that the job kept: 0 where it dies, None where a rate is missing.
    bandwidth_share: float | None
    worst_failure: str | None
    # True of any choice of hosts and every such failure; otherwise, of those that were tried.
    proven: bool


class PlacementRule(msgspec.Struct, frozen=True):
    level: Level
    text: str
    # Only the groups with room for the job.
    groups: tuple[HostGroup, ...]


def placement_rules(
    engine: Engine,
    nodes: int,
    *,
    against: str = "spine",
    pattern: Pattern = "alltoall",
    keep: float = 1.0,
    present: Scenario = INTACT,
) -> list[PlacementRule]:
    """A rule for each level that has room for the job, the tightest first.

    `against` is one failure's name, whose victims are then left out of the groups, or a role or kind, for any one
    failure of it. `keep` is a share of the job's bandwidth under the present faults.
    """
    if nodes < 2 or not 0 <= keep <= 1:
        raise InputError(
            "A placement is for at least 2 nodes, and keeps a share between 0% and 100%."
        )
    placer = _Placer(engine, nodes, against, pattern, keep, present)
    what = listed(placer.names) if placer.is_named else f"any one {against}"
    rules = []
    for level, groups in placer.levels():
        judged = tuple(placer.judge(hosts, around, len(groups)) for hosts, around in groups)
        rules.append(PlacementRule(level, _text(level, judged, nodes, what, keep), judged))
    return rules


class _Placer:
    def __init__(
        self,
        engine: Engine,
        nodes: int,
        against: str,
        pattern: Pattern,
        keep: float,
        present: Scenario,
    ) -> None:
        self.engine, self.nodes, self.pattern, self.keep, self.present = (
            engine,
            nodes,
            pattern,
            keep,
            present,
        )
        failures, links = engine.failures, engine.fabric.links
        # One failure by its reference, and not a role or a kind.
        self.is_named = bool(refs.name_of(against))
        self.names = (
            [failures.canonical(against)] if self.is_named else reserve_names(failures, against)
        )
        self.likeness = Equivalence(failures, present)
        unusable = engine.affected_hosts(present.failing(self.names) if self.is_named else present)
        self.usable = set(engine.fabric.hosts) - unusable.lost - unusable.degraded - present.emptied
        # For each device, the failures that take cables from it, once for each cable.
        self.hit_by: dict[str, list[str]] = {device.name: [] for device in engine.fabric.devices}
        for name in self.names:
            for index in failures.down([*present.failed, name]).links - self.likeness.down.links:
                self.hit_by[links[index].a].append(name)
                self.hit_by[links[index].b].append(name)
        self.leaves_of = {
            host: frozenset(far for _, far, _ in self.likeness.cables(host)) for host in self.usable
        }

    def levels(self) -> Iterator[tuple[Level, list[tuple[list[str], set[str]]]]]:
        """Each group's hosts, with the devices that its own traffic crosses."""
        units = grouped(sorted(self.usable), self.leaves_of.get)
        parts: dict[Level, list[set[str]]] = {
            "leaf-group": [{*hosts, *self.leaves_of[hosts[0]]} for hosts in units],
            "pod": self.likeness.parts(top_tier=2),
            "fabric": [set(self.hit_by)],
        }
        for level in parts:
            groups = [(sorted(part & self.usable), part) for part in parts[level]]
            groups = [(hosts, part) for hosts, part in groups if len(hosts) >= self.nodes]
            if groups and (level != "pod" or len(parts["pod"]) > 1):
                yield level, groups

    def judge(self, hosts: list[str], around: set[str], groups: int) -> HostGroup:
        killer = next((name for host in hosts for name in self.hit_by[host]), None)
        if killer:
            return HostGroup(tuple(hosts), False, 0.0, killer, proven=True)
        units = grouped(hosts, self.leaves_of.get)
        if len(units) == 1:
            # Their traffic crosses only their own cables, and no such failure touches those.
            return HostGroup(tuple(hosts), True, 1.0, None, proven=True)
        hits = Counter(chain.from_iterable(self.hit_by[device] for device in sorted(around)))
        ranked = [name for name, _ in hits.most_common()] or self.names
        affordable = max(
            1, min(MOST_FAILURES_TRIED, evaluation_budget(self.engine) // (16 * groups))
        )
        tried = [twins[0] for twins in grouped(ranked, self.likeness.twin)[:affordable]]
        # Spread over all the leaves, and packed under few: which of them loads the uplinks more depends on the pattern.
        placements = dict.fromkeys(
            tuple(order[: self.nodes]) for order in (interleaved(units), [*chain(*units)])
        )
        shares = [
            (share, name) for placed in placements for name, share in self._shares(placed, tried)
        ]
        share, name = min(shares, key=lambda entry: -1 if entry[0] is None else entry[0])
        return HostGroup(
            tuple(hosts),
            share is not None and not is_under(share, self.keep),
            share,
            name,
            proven=False,
        )

    def _shares(
        self, hosts: tuple[str, ...], names: list[str]
    ) -> Iterator[tuple[str, float | None]]:
        job = (Collective(hosts, self.pattern),)
        for name in names:
            [rates] = collective_rates(self.engine, job, self.present, self.present.failing([name]))
            yield name, rates.share


def _text(level: Level, groups: tuple[HostGroup, ...], nodes: int, what: str, keep: float) -> str:
    keeping = [group for group in groups if group.keeps]
    noun = level.replace("-", " ")
    where = "spread over the fabric" if level == "fabric" else f"inside one {noun}"
    job = f"If {what} fails, a job of {nodes:,} nodes {where}"
    if keeping:
        amount = "its bandwidth" if keep == 1 else f"at least {format_share(keep)} of its bandwidth"
        which = "" if level == "fabric" else f" in {len(keeping):,} of {counted(len(groups), noun)}"
        basis = (
            "proven"
            if all(group.proven for group in keeping)
            else "for the placements and failures tried"
        )
        return f"{job} keeps {amount}{which} ({basis})."
    shares = [group.bandwidth_share for group in groups if group.bandwidth_share is not None]
    if not shares:
        return f"{job} keeps an unknown share of its bandwidth: a link has no rate, or its hosts have no legal path."
    return (
        f"{job} can fall to {format_share(min(shares))} of its bandwidth."
        if min(shares)
        else f"{job} can be killed."
    )
