"""All-to-all traffic, followed hop by hop through real forwarding tables."""

from functools import cached_property
from itertools import chain
from typing import Literal

import msgspec
import numpy as np
from scipy.sparse.csgraph import shortest_path

from fabricops.common.errors import InputError
from topology.core.capacity.network import by_rows
from topology.core.capacity.wiring import Floats, Ints, Mask, WiringState
from topology.core.figures import DIGITS
from topology.core.formats.infiniband.forwarding import Tables
from topology.core.verdict import WORST_FIRST, Impact
from topology.core.wording import counted

# InfiniBand allows no longer path.
MAX_HOPS = 64
SHOWN = 10
NO_ROUTE = -1

Problem = Literal["no-table", "last-lid", "failed-link", "hole", "loop"]
PROBLEMS: dict[Problem, str] = {
    "no-table": "A table is missing, so the way to {ports} is unknown: that of {switch}, for one.",
    "last-lid": "No table has {destination}. dump_fts leaves out the last LID if 64 divides it; give OpenSM's dump.",
    "failed-link": "The tables lead {ports} over what fails here, as at {switch}. They are from before that failure.",
    "hole": "The tables have holes on the way to {ports}: {switch} has no way to {destination}, for one.",
    "loop": "The tables have loops on the way to {ports}: traffic for {destination} circles through {switch}, for one.",
}


class BusyLink(msgspec.Struct, frozen=True):
    link: str
    towards: str
    # What it carries when every host sends 1.
    load: float
    # The rate of every host at which it is full.
    full_at_gbps: float | None


class DeadEnd(msgspec.Struct, frozen=True):
    """Traffic for a host's port gets no further than this switch or, in a loop, comes back to it."""

    problem: Problem
    switch: str
    destination: str


class Routes(msgspec.Struct, frozen=True):
    # 0 with a hole or a loop. None if a table or a rate is missing, or the tables use a link that has failed.
    gbps: float | None
    busiest_links: tuple[BusyLink, ...]
    # For each problem, how many host ports it keeps from some sender.
    ports_affected: dict[Problem, int]
    # The first few of each problem.
    dead_ends: tuple[DeadEnd, ...]

    @property
    def are_broken(self) -> bool:
        return "hole" in self.ports_affected or "loop" in self.ports_affected


def follow(tables: Tables, state: WiringState, hosts: Mask) -> Routes:
    walk = _Walk(tables, state, hosts)
    walk.run()
    return walk.routes()


def problems_of(routes: Routes) -> list[str]:
    first = {each.problem: each for each in reversed(routes.dead_ends)}
    return [
        PROBLEMS[problem].format(
            ports=counted(count, "host port"), **msgspec.structs.asdict(first[problem])
        )
        for problem, count in routes.ports_affected.items()
    ]


def with_routes(impact: Impact, routes: Routes) -> Impact:
    """Whatever the cables allow, tables that strand traffic are an outage, and incomplete ones prove nothing."""
    verdicts = [impact.verdict]
    if routes.ports_affected:
        verdicts.append("outage" if routes.are_broken else "unknown")
    return msgspec.structs.replace(impact, verdict=min(verdicts, key=WORST_FIRST.index))


class HostPorts:
    """The hosts' cables to switches, host by host. Lane `l` runs from a link's `a` end, and `l + links` back.

    Hosts on the same switches are of one *kind* and do alike, so a *slot* stands for the same port of them all.
    """

    def __init__(self, state: WiringState, hosts: Mask) -> None:
        self.state, wiring = state, state.wiring
        self.tail, self.head = np.r_[wiring.a, wiring.b], np.r_[wiring.b, wiring.a]
        self.lane_up = np.tile(state.link_up, 2)
        self.switches = np.flatnonzero(wiring.tier > 0)
        out = np.flatnonzero(self.lane_up & hosts[self.tail] & (wiring.tier[self.head] > 0))
        self.lane_out = out[np.lexsort((self.head[out], self.tail[out]))]
        self.lane_in = (self.lane_out + len(wiring.a)) % max(1, len(self.tail))
        self.host = self.tail[self.lane_out]
        self.switch = np.searchsorted(self.switches, self.head[self.lane_out])

        by_host = np.split(self.switch, np.flatnonzero(np.diff(self.host)) + 1)
        kinds: dict[tuple[int, ...], int] = {}
        kind_of = [kinds.setdefault(tuple(switches.tolist()), len(kinds)) for switches in by_host]
        widths = np.array([len(kind) for kind in kinds])
        self.hosts_of_kind = np.bincount(kind_of)
        self.first_slot = np.cumsum(widths) - widths
        self.kind_of_slot = np.repeat(np.arange(len(kinds)), widths)
        self.switch_of_slot = np.fromiter(chain.from_iterable(kinds), dtype=np.intp)
        self.slot = np.concatenate(
            [self.first_slot[each] + np.arange(widths[each]) for each in kind_of]
        )

    @cached_property
    def split(self) -> Floats:
        """By two slots, their share of what one host sends to another: even over the nearest pairs of their ports."""
        hops, starts, kind = self.hops, self.first_slot, self.kind_of_slot
        least = np.minimum.reduceat(np.minimum.reduceat(hops, starts, 0), starts, 1)
        nearest = (hops == least[kind][:, kind]).astype(np.float64)
        pairs = np.add.reduceat(np.add.reduceat(nearest, starts, 0), starts, 1)
        return nearest / pairs[kind][:, kind]

    @cached_property
    def hops(self) -> Floats:
        """Between the switches of each two slots."""
        is_switch, rows = self.state.wiring.tier > 0, self.switch_of_slot
        lanes = np.flatnonzero(self.lane_up & is_switch[self.tail] & is_switch[self.head])
        tails, heads = (
            np.searchsorted(self.switches, end[lanes]) for end in (self.tail, self.head)
        )
        graph = by_rows(np.ones(len(lanes)), tails, heads, len(self.switches))
        distinct, place = np.unique(rows, return_inverse=True)
        return shortest_path(graph, unweighted=True, indices=distinct)[place][:, rows]


class Traffic:
    """What the hosts hand to the switches in all-to-all. A row is a switch, and a column a host port."""

    def __init__(self, state: WiringState, hosts: Mask) -> None:
        self.state, self.wiring = state, state.wiring
        self.ports = ports = HostPorts(state, hosts)
        self.tail, self.head = ports.tail, ports.head
        self.lane_up, self.switches = ports.lane_up, ports.switches
        self.load = np.zeros(len(self.tail))
        self.sent = self._send()

    def _send(self) -> Floats:
        """Loads the hosts' own links, and gives what each switch takes from them for each port."""
        ports = self.ports
        hosts, kind = ports.hosts_of_kind, ports.kind_of_slot
        if hosts.sum() < 2:
            return np.zeros((len(self.switches), len(ports.host)))
        senders = hosts[kind][:, None] - (kind[:, None] == kind)
        to_one_port = ports.split * senders / (hosts.sum() - 1)
        # The pattern is symmetric, so a port sends what it receives.
        self.load[ports.lane_out] = to_one_port.sum(axis=0)[ports.slot]
        by_switch = np.zeros((len(self.switches), len(kind)))
        np.add.at(by_switch, ports.switch_of_slot, to_one_port)
        return by_switch[:, ports.slot]


class OneWay(Traffic):
    """Each sender spreads its share over the receivers that it reaches. The shares are by device."""

    def __init__(self, state: WiringState, senders: Floats, receivers: Floats) -> None:
        self.senders, self.receivers = senders, receivers
        super().__init__(state, senders + receivers > 0)

    def _send(self) -> Floats:
        ports = self.ports
        split = ports.split * np.isfinite(ports.hops)
        sends, receives = self.senders[ports.host], self.receivers[ports.host]
        self.load[ports.lane_out] = sends * (split @ np.bincount(ports.slot, receives))[ports.slot]
        by_switch = np.zeros((len(self.switches), len(split)))
        np.add.at(by_switch, ports.switch_of_slot, split * np.bincount(ports.slot, sends)[:, None])
        sent = by_switch[:, ports.slot] * receives
        self.load[ports.lane_in] = sent.sum(axis=0)
        return sent


class _Walk(Traffic):
    def __init__(self, tables: Tables, state: WiringState, hosts: Mask) -> None:
        super().__init__(state, hosts)
        self.tables = self._match(tables)
        lids = self._lids(tables)
        self.next_lane = self._next_lanes(lids)
        self.left_out = (
            lids.index(NO_ROUTE) if tables.lacks_last_lid and lids.count(NO_ROUTE) == 1 else None
        )
        self.stuck: dict[Problem, set[tuple[int, int]]] = {}

    def _match(self, tables: Tables) -> list[dict[int, int] | None]:
        devices = (
            self.wiring.fabric.devices_by_name[self.wiring.names[switch]]
            for switch in self.switches
        )
        found = [
            next((tables.ports[guid] for guid in each.guids if guid in tables.ports), None)
            for each in devices
        ]
        if all(table is None for table in found):
            raise InputError(
                f"The tables are of no switch of {self.wiring.fabric.name}: none has one of their GUIDs."
            )
        return found

    def _lids(self, tables: Tables) -> list[int]:
        """Each port's lowest LID. Where the file does not say, it is one that the port's own switch sends to it."""
        delivered: list[dict[str, int]] = [
            {str(port): lid for lid, port in sorted((table or {}).items(), reverse=True)}
            for table in self.tables
        ]
        links, lids = self.wiring.fabric.links, []
        for switch, lane in zip(
            self.ports.switch.tolist(), self.ports.lane_out.tolist(), strict=True
        ):
            link = links[lane % len(links)]
            guid, port = (
                (link.a_guid, link.b_port) if lane < len(links) else (link.b_guid, link.a_port)
            )
            lids.append(
                min(tables.lids[guid])
                if guid in tables.lids
                else delivered[switch].get(port, NO_ROUTE)
            )
        return lids

    def _next_lanes(self, lids: list[int]) -> Ints:
        """A row for each switch, and a column for each host port."""
        fabric = self.wiring.fabric
        lanes = np.full((len(self.switches), len(lids)), NO_ROUTE)
        for row, table in enumerate(self.tables):
            name = self.wiring.names[self.switches[row]]
            lane_at = {
                int(port): index + len(fabric.links) * (fabric.links[index].a != name)
                for port, index in fabric.ports_of(name).items()
                if port.isdecimal()
            }
            if table:
                lanes[row] = [lane_at.get(table.get(lid, NO_ROUTE), NO_ROUTE) for lid in lids]
        return lanes

    def run(self) -> None:
        width = len(self.ports.host)
        cells = np.flatnonzero(self.sent)
        traffic = self.sent.ravel()[cells]
        for _ in range(MAX_HOPS):
            rows, columns = np.divmod(cells, max(width, 1))
            lanes = self.next_lane[rows, columns]
            has_link = lanes != NO_ROUTE
            moves = has_link & self.lane_up[lanes]
            arrives = lanes == self.ports.lane_in[columns]
            goes_on = moves & (self.wiring.tier[self.head[lanes]] > 0)
            failed = has_link & ~moves & self.wiring.is_cable[lanes % len(self.wiring.a)]
            self._note("failed-link", cells[failed])
            self._note("hole", cells[~(arrives | goes_on | failed)])
            self.load += np.bincount(lanes[moves], traffic[moves], len(self.load))
            onward = (
                np.searchsorted(self.switches, self.head[lanes[goes_on]]) * width + columns[goes_on]
            )
            cells, merged = np.unique(onward, return_inverse=True)
            traffic = np.bincount(merged, traffic[goes_on]).astype(np.float64)
        self._note("loop", cells)

    def _note(self, problem: Problem, cells: Ints) -> None:
        for cell in cells.tolist():
            row, column = divmod(cell, len(self.ports.host))
            # Without the last switch's table, a file that gives no GUIDs does not show which LID a port has.
            unread = [
                each for each in (row, int(self.ports.switch[column])) if self.tables[each] is None
            ]
            if unread and problem == "hole":
                self.stuck.setdefault("no-table", set()).add((unread[0], column))
            elif column == self.left_out:
                self.stuck.setdefault("last-lid", set()).add((row, column))
            else:
                self.stuck.setdefault(problem, set()).add((row, column))

    def routes(self) -> Routes:
        used = np.flatnonzero(self.load)
        rates = np.round(np.tile(self.state.gbps, 2)[used] / self.load[used], DIGITS)
        order = np.argsort(rates, kind="stable")[:SHOWN]
        busiest = tuple(self._busy(int(used[place]), float(rates[place])) for place in order)
        affected = {
            problem: len({column for _, column in cells}) for problem, cells in self.stuck.items()
        }
        dead_ends = tuple(
            self._dead_end(problem, *cell)
            for problem, cells in self.stuck.items()
            for cell in sorted(cells)[:SHOWN]
        )
        routes = Routes(None, busiest, affected, dead_ends)
        if routes.are_broken or not len(used):
            return msgspec.structs.replace(routes, gbps=0.0)
        if self.stuck or np.isnan(rates).any():
            return routes
        return msgspec.structs.replace(routes, gbps=float(rates.min()))

    def _busy(self, lane: int, gbps: float) -> BusyLink:
        name, towards = (
            self.wiring.link_name(lane % len(self.wiring.a)),
            self.wiring.names[self.head[lane]],
        )
        return BusyLink(
            name, towards, round(float(self.load[lane]), DIGITS), None if np.isnan(gbps) else gbps
        )

    def _dead_end(self, problem: Problem, row: int, column: int) -> DeadEnd:
        host = self.wiring.names[self.ports.host[column]]
        link = self.wiring.fabric.links[self.ports.lane_out[column] % len(self.wiring.a)]
        return DeadEnd(
            problem, self.wiring.names[self.switches[row]], f"{host}:{link.port_on(host)}"
        )
