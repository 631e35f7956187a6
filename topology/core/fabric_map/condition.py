"""The state in which a scenario leaves each device and cable."""

from collections.abc import Collection, Iterable
from typing import Literal

import msgspec

from topology.core.capacity.engine import Engine, Explanation
from topology.core.failures import Scenario
from topology.core.refs import device_ref

# `fault` is down now, and `failed` only in the question. `unknown` has lost nothing, but lacks a rate.
State = Literal["fault", "failed", "cut-off", "emptied", "reduced", "unknown", "intact"]


class Cell(msgspec.Struct, frozen=True, omit_defaults=True):
    """A device, or the cables between two."""

    name: str
    state: State
    # The failure names that take it out.
    failures: list[str]
    links: int
    links_down: int = 0
    links_slow: int = 0
    # It is, or has, a link of the smallest cut found.
    in_cut: bool = False
    # It is, or has, the link that limits all-to-all traffic.
    limiting: bool = False
    # Of cables that all have a rate.
    designed_gbps: float | None = None


class MapCondition:
    def __init__(
        self, engine: Engine, scenario: Scenario, present: Scenario, why: Explanation
    ) -> None:
        """`scenario` includes `present`."""
        failures, self.fabric = engine.failures, engine.fabric
        indexes, links = failures.link_indexes, self.fabric.links
        self.links_of, self.emptied = failures.links_of, scenario.emptied
        self.down, self.down_now = failures.down(scenario.failed), failures.down(present.failed)
        self.hosts = engine.affected_hosts(scenario)
        self.gbps = [link.gbps for link in links]
        for name, gbps in scenario.slow_gbps.items():
            self.gbps[indexes[name]] = gbps
        changed = {indexes[name] for name in scenario.slow_gbps} - self.down.links
        self.slow = {
            index
            for index in changed
            if 0 < (self.gbps[index] or 0) < (links[index].gbps or float("inf"))
        }
        self.unrated = {index for index, gbps in enumerate(self.gbps) if gbps is None}
        self.cut = {indexes[name] for name in why.cut.links} if why.cut else set()
        self.beyond_cut = frozenset(why.cut.hosts if why.cut else ())
        self.limiting = {indexes[name] for name in limiting_links(why, self.fabric.routing)}

    def device(self, name: str) -> Cell:
        links = self.links_of[name]
        state: State
        if name in self.down.devices:
            state = "fault" if name in self.down_now.devices else "failed"
        elif name in self.emptied:
            state = "emptied"
        elif (
            name in self.hosts.lost
            or name in self.hosts.storage_lost
            or self.down.links.issuperset(links)
        ):
            state = "cut-off"
        else:
            state = self._working(links)
        return self._cell(name, state, [device_ref(name)], set(links))

    def cables(self, indexes: Collection[int]) -> Cell:
        """Cables between the same two devices."""
        links = [self.fabric.links[index] for index in indexes]
        state: State
        if self.down.links.issuperset(indexes):
            state = "fault" if self.down_now.links.issuperset(indexes) else "failed"
        else:
            state = self._working(indexes)
        name = links[0].label if len(links) == 1 else f"{links[0].a} ↔ {links[0].b}"
        cell = self._cell(name, state, [link.failure_name for link in links], set(indexes))
        rates = [link.gbps for link in links if link.gbps]
        return (
            msgspec.structs.replace(cell, designed_gbps=sum(rates))
            if len(rates) == len(links)
            else cell
        )

    def share_left(self, indexes: Iterable[int]) -> float | None:
        """Of these links' designed capacity. None if there are none, or a rate is missing."""
        left = whole = 0.0
        for index in indexes:
            designed, now = (
                self.fabric.links[index].gbps,
                0 if index in self.down.links else self.gbps[index],
            )
            if designed is None or now is None:
                return None
            left, whole = left + now, whole + designed
        return min(1.0, left / whole) if whole else None

    def _working(self, links: Collection[int]) -> State:
        if not (self.down.links.isdisjoint(links) and self.slow.isdisjoint(links)):
            return "reduced"
        return "intact" if self.unrated.isdisjoint(links) else "unknown"

    def _cell(self, name: str, state: State, failures: list[str], links: set[int]) -> Cell:
        down, slow = len(links & self.down.links), len(links & self.slow)
        return Cell(
            name,
            state,
            failures,
            len(links),
            down,
            slow,
            bool(links & self.cut),
            bool(links & self.limiting),
        )


def limiting_links(why: Explanation, routing: str) -> list[str]:
    """What limits the all-to-all rate that the floor applies to."""
    if routing == "adaptive":
        return list(why.ideal_limit.links) if why.ideal_limit else []
    link = why.static_limiting_link or why.ecmp_limiting_link
    return [link] if link else []
