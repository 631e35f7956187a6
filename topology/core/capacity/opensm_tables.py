"""The forwarding tables that OpenSM's `minhop` and `updn` build with their default settings, and their rates.

Every switch takes the host ports in one order: the switch with the most of them first, then by GUID, then by port
number. It gives each to the shortest way out that has had the fewest so far; on a tie, to the lowest port. So the
result turns on GUIDs and port numbers, and must not be shared between failures that merely look alike.

An OpenSM that is running when something fails keeps each route that is still a shortest one, and deals only the rest.
That can be worse than routing afresh.

Without GUIDs the order is unknown, and the bound stays in force. The file's own order is a possible one,
so its tables still show what the bound leaves out: kept routes, and storage traffic that falls in step.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from topology.core import refs
from topology.core.capacity.network import by_rows, components
from topology.core.capacity.tables import MAX_HOPS, NO_ROUTE, OneWay, Traffic
from topology.core.capacity.uplinks import ROOT_MAY_MISS
from topology.core.capacity.wiring import Ints, Mask, Wiring, WiringState
from topology.core.fabric import MAY_BE_STATIC, RoutingEngine
from topology.core.failures import INTACT
from topology.core.figures import DIGITS, Bracket, Figures
from topology.core.groups import grouped

# Beyond this many entries in all the switches' tables, about 8,000 host ports, they take too long to build.
MAX_ENTRIES = 6_000_000
# Work is counted in entries. A state costs this many more, whatever its size.
OVERHEAD_ENTRIES = 40_000
# What one question may spend, which is some seconds; and what the ranking of all single failures may.
QUESTION_ENTRIES = 12_000_000
RANKING_ENTRIES = 48_000_000
# `updn` takes a switch for a root only if more than this share of the hosts is equally far from it.
ROOT_MUST_SEE = 0.9
# Added to the count of a way that does not lead there.
BARRED = 2**30

# For each host port and switch, which of the switch's exits leads on.
Table = NDArray[np.int16]


class RoutedRate(NamedTuple):
    gbps: float
    # The fabric's index of the link that fills first.
    limiting_link: int | None


class Dealt(NamedTuple):
    """The rates of one state, over the engines that the fabric may run."""

    least_gbps: float
    most_gbps: float
    kept_routes_gbps: float
    limiting_link: str | None
    may_be_ftree: bool
    storage_gbps: float | None
    knows_order: bool

    def refine(self, figures: Figures) -> Figures:
        """The figures with these rates. They replace the bound only where the real order is known."""
        figures = replace(
            figures,
            alltoall_kept_routes_gbps=self.kept_routes_gbps,
            storage_tables_gbps=figures.storage_gbps and self.storage_gbps,
        )
        if not self.knows_order:
            return figures
        assert figures.alltoall_static_gbps
        rates = [self.least_gbps, self.most_gbps]
        if self.may_be_ftree:
            # Its tables are not built. At best it reaches the bound's `high`.
            rates.append(figures.alltoall_static_gbps.high)
        return replace(
            figures,
            alltoall_static_gbps=Bracket(min(rates), max(rates)),
            static_method="tables",
            limiting_link=self.limiting_link or figures.limiting_link,
        )


class RoutedSubnet:
    """What does not change with failures. Switches are numbered as in `Traffic`, and so are lanes."""

    def __init__(self, wiring: Wiring, guids: list[int], *, knows_order: bool) -> None:
        self.knows_order = knows_order
        self.wiring, self.switches = wiring, np.flatnonzero(wiring.tier > 0)
        self.guid_rank = np.array(guids, dtype=np.uint64).argsort().argsort()
        # OpenSM sorts GUIDs as they come off the wire, which on x86 and Arm is by their last byte first.
        self.wire_rank = np.array(guids, dtype=np.uint64).byteswap().argsort().argsort()
        self.row_of = np.where(wiring.tier > 0, np.cumsum(wiring.tier > 0) - 1, -1)
        self.tail, self.head = (
            self.row_of[np.r_[wiring.a, wiring.b]],
            self.row_of[np.r_[wiring.b, wiring.a]],
        )
        lanes = wiring.lanes_by_port[self.tail[wiring.lanes_by_port] >= 0]
        self.to_hosts = lanes[self.head[lanes] < 0]
        self.column_of = np.full(len(self.tail), -1)
        self.column_of[self.to_hosts] = np.arange(len(self.to_hosts))
        onward = lanes[self.head[lanes] >= 0]
        place = np.arange(len(onward)) - np.searchsorted(self.tail[onward], self.tail[onward])
        # For each switch its lanes to switches, by port. The last place is always empty, for NO_ROUTE to find.
        self.exits = np.full((len(guids), place.max(initial=0) + 2), NO_ROUTE)
        self.exits[self.tail[onward], place] = onward

    @property
    def entries(self) -> int:
        return len(self.switches) * len(self.to_hosts)

    @cached_property
    def designed(self) -> dict[RoutingEngine, Table]:
        return Deal(self, self.wiring.state(INTACT)).tables()

    @property
    def affordable_states(self) -> int:
        return QUESTION_ENTRIES // (self.entries + OVERHEAD_ENTRIES)

    @cached_property
    def ranked_by_tables(self) -> frozenset[str]:
        """The single failures whose tables a sweep builds.

        Each sort is taken whole or not at all, so that its rows compare. Those whose verdict turns on the rate
        come first.
        """
        if not self.knows_order:
            return frozenset()
        wiring, failures = self.wiring, self.wiring.failures
        joins_switches = (wiring.tier[wiring.a] > 0) & (wiring.tier[wiring.b] > 0)

        def sort_of(name: str) -> str:
            if name in failures.link_indexes:
                return "uplink" if joins_switches[failures.link_indexes[name]] else "host link"
            if not refs.is_device(name):
                return "domain"
            return "leaf" if failures.kind_of(name) == "leaf" else "upper switch"

        by_sort = {sort_of(names[0]): names for names in grouped(failures.names(), sort_of)}
        chosen: set[str] = set()
        for sort in ("upper switch", "uplink", "leaf", "domain", "host link"):
            names = by_sort.get(sort, ())
            if (len(chosen) + len(names)) * (self.entries + OVERHEAD_ENTRIES) <= RANKING_ENTRIES:
                chosen.update(names)
        return frozenset(chosen)

    def dealt(self, state: WiringState, hosts: Mask) -> Dealt:
        traffic, (tables, with_kept) = Traffic(state, hosts), self._afresh_and_kept(state)
        afresh = self._rates(traffic, tables)
        kept = afresh if with_kept is tables else self._rates(traffic, with_kept)
        may_be_ftree = self.wiring.fabric.routing_engine is None
        least_gbps, link = min(
            afresh + (self._in_turn(traffic) if may_be_ftree else []), key=lambda rate: rate.gbps
        )
        return Dealt(
            least_gbps=round(least_gbps, DIGITS),
            most_gbps=round(max(rate.gbps for rate in afresh), DIGITS),
            kept_routes_gbps=round(min(rate.gbps for rate in kept), DIGITS),
            limiting_link=None if link is None else self.wiring.link_name(link),
            may_be_ftree=may_be_ftree,
            storage_gbps=self._storage_gbps(state, hosts, tables),
            knows_order=self.knows_order,
        )

    def _storage_gbps(
        self, state: WiringState, hosts: Mask, tables: dict[RoutingEngine, Table]
    ) -> float | None:
        """The lower of writing and reading, for the traffic of `storage`, under the worse engine."""
        _, host, link = self.wiring.host_ports
        is_used = state.link_up[link] & self.wiring.is_storage[host]
        stores = np.bincount(host[is_used], np.nan_to_num(state.gbps[link[is_used]]), len(hosts))
        if not stores.any():
            return None
        ends = hosts / hosts.sum(), stores / stores.sum()
        both_ways = OneWay(state, *ends), OneWay(state, *ends[::-1])
        gbps = min(rate.gbps for traffic in both_ways for rate in self._rates(traffic, tables))
        return None if np.isnan(gbps) else round(gbps, DIGITS)

    def possible_tables(self, state: WiringState) -> list[Table]:
        """Of each engine that the fabric may run: routed afresh, and with the routes kept."""
        both, stated = self._afresh_and_kept(state), self.wiring.fabric.routing_engine
        return [
            table for each in both for engine, table in each.items() if stated in (None, engine)
        ]

    def _afresh_and_kept(self, state: WiringState) -> tuple[dict[RoutingEngine, Table], ...]:
        if not len(state.changed):
            return self.designed, self.designed
        deal = Deal(self, state)
        return deal.tables(), deal.tables(self.designed)

    def _in_turn(self, traffic: Traffic) -> list[RoutedRate]:
        """Each leaf's rate under `ftree`, where a leaf's ports take the uplinks in turn, always from the first."""
        ports, state, tier = traffic.ports, traffic.state, self.wiring.tier[self.switches]
        lane_up, lane_gbps = np.tile(state.link_up, 2), np.tile(state.gbps, 2)
        live = self.to_hosts[lane_up[self.to_hosts]]
        place = np.zeros(len(lane_up), dtype=np.intp)
        place[live] = np.arange(len(live)) - np.searchsorted(self.tail[live], self.tail[live])
        turn, arriving = place[ports.lane_in], traffic.sent.sum(axis=0)
        is_exit, beyond = (self.exits != NO_ROUTE) & lane_up[self.exits], self.head[self.exits]
        # A spine that is left with one leaf leads nowhere.
        leads_on = (is_exit & (beyond < (beyond * is_exit).max(axis=1, keepdims=True))).any(axis=1)
        leads_on[ports.switch] = True
        rises = is_exit & (tier[beyond] > tier[:, None]) & leads_on[beyond]
        leaves = np.unique(ports.switch[rises.any(axis=1)[ports.switch]])
        # Only where all leaves have as many uplinks does the same turn mean the same uplink.
        is_regular, rates = len(set(rises[leaves].sum(axis=1).tolist())) == 1, []
        for leaf in leaves.tolist():
            uplinks, sent, is_own = (
                self.exits[leaf][rises[leaf]],
                traffic.sent[leaf],
                ports.switch == leaf,
            )
            down, up = (
                np.bincount(turn % len(uplinks), each)
                for each in ((arriving - sent) * is_own, sent * ~is_own)
            )
            busiest, slowest = (
                max(down.max(), up.max() * is_regular),
                uplinks[lane_gbps[uplinks].argmin()],
            )
            if busiest > 0:
                rates.append(
                    RoutedRate(float(lane_gbps[slowest] / busiest), int(slowest) % len(state.gbps))
                )
        return rates

    def _rates(self, traffic: Traffic, tables: dict[RoutingEngine, Table]) -> list[RoutedRate]:
        stated = self.wiring.fabric.routing_engine
        distinct = {
            id(table): table for engine, table in tables.items() if stated in (None, engine)
        }
        return [self._rate(traffic, table) for table in distinct.values()]

    def _rate(self, traffic: Traffic, table: Table) -> RoutedRate:
        load, ports, count = traffic.load.copy(), traffic.ports, len(self.switches)
        columns, rows = np.nonzero(traffic.sent.T)
        amounts, in_table = traffic.sent[rows, columns], self.column_of[ports.lane_in]
        for _ in range(MAX_HOPS):
            is_under_way = rows != ports.switch[columns]
            rows, columns, amounts = (
                rows[is_under_way],
                columns[is_under_way],
                amounts[is_under_way],
            )
            lanes = self.exits[rows, table[in_table[columns], rows]]
            if not len(lanes) or (lanes == NO_ROUTE).any():
                break
            load += np.bincount(lanes, amounts, len(load))
            arrived = np.bincount(columns * count + self.head[lanes], amounts)
            cells = np.flatnonzero(arrived)
            (columns, rows), amounts = np.divmod(cells, count), arrived[cells].astype(np.float64)
        if len(rows) or not load.any():
            return RoutedRate(0.0, None)
        fill = np.where(load > 0, load / np.tile(traffic.state.gbps, 2), 0)
        return RoutedRate(float(1 / fill.max()), int(fill.argmax()) % len(self.wiring.a))


def subnet_of(wiring: Wiring) -> RoutedSubnet | None:
    """None if the routing is not static, or the tables are too large."""
    fabric = wiring.fabric
    if fabric.routing not in MAY_BE_STATIC or not (wiring.tier > 0).any():
        return None
    switches = [fabric.devices_by_name[name] for name in wiring.named(wiring.tier > 0)]
    has_guids = all(len(each.guids) == 1 and each.guids[0].startswith("0x") for each in switches)
    knows_order = has_guids and all(
        port.isdecimal() for each in switches for port in fabric.ports_of(each.name)
    )
    in_file = {device.name: place for place, device in enumerate(fabric.devices)}
    guids = [int(each.guids[0], 16) if has_guids else in_file[each.name] for each in switches]
    subnet = RoutedSubnet(wiring, guids, knows_order=knows_order)
    return subnet if subnet.entries <= MAX_ENTRIES else None


class Deal:
    """One state's routing. A *target* is a switch that has host ports, of whatever role."""

    def __init__(self, subnet: RoutedSubnet, state: WiringState) -> None:
        self.subnet, count = subnet, len(subnet.switches)
        lane_up = np.tile(state.link_up, 2)
        self.is_exit = (subnet.exits != NO_ROUTE) & lane_up[subnet.exits]
        self.beyond = subnet.head[subnet.exits]
        lanes = subnet.exits[self.is_exit]
        self.tail, self.head = np.divmod(
            np.unique(subnet.tail[lanes] * count + subnet.head[lanes]), count
        )
        live = np.flatnonzero(lane_up[subnet.to_hosts])
        self.ports = np.bincount(subnet.tail[subnet.to_hosts[live]], minlength=count)
        self.columns = np.split(live, np.cumsum(self.ports)[:-1])
        self.targets = np.lexsort((subnet.wire_rank, -self.ports))[: np.count_nonzero(self.ports)]
        self.hops = self._search(np.zeros(len(self.tail), dtype=bool))[0]

    def tables(
        self, before: dict[RoutingEngine, Table] | None = None
    ) -> dict[RoutingEngine, Table]:
        """Engines that do alike share one table."""
        minhop = self._table(self._shortest, before["minhop"] if before else None)
        if self._up_down is self._shortest and (
            before is None or before["updn"] is before["minhop"]
        ):
            return {"minhop": minhop, "updn": minhop}
        return {
            "minhop": minhop,
            "updn": self._table(self._up_down, before["updn"] if before else None),
        }

    @cached_property
    def _shortest(self) -> Mask:
        """For each target, switch and exit, whether it is on a shortest way."""
        return self._leads(self.hops)

    @cached_property
    def _up_down(self) -> Mask:
        """As `_shortest`, where no way may go down and then up. The roots are up; between equals, the lower GUID."""
        subnet, rank = self.subnet, self._ranks()
        order = rank * len(rank) + subnet.guid_rank
        between_roots = (rank[self.tail] == 0) & (rank[self.head] == 0)
        hops, is_above = self._search((order[self.head] < order[self.tail]) | between_roots)
        descends = (order[self.beyond] > order[:, None]) | (
            (rank[self.beyond] == 0) & (rank == 0)[:, None]
        )
        leads = self._leads(hops) & (~descends | is_above[:, self.beyond])
        return self._shortest if np.array_equal(leads, self._shortest) else leads

    def _ranks(self) -> Ints:
        """Each switch's distance from a root. Where there is none, OpenSM runs `minhop`: as if all were roots."""
        ports, hops, count = self.ports[self.targets], self.hops, len(self.ports)
        by_distance = np.array([ports @ (hops == each) for each in range(hops.max(initial=0) + 1)])
        in_subnet = by_distance.sum(axis=0)
        is_root = (by_distance > ROOT_MUST_SEE * in_subnet).any(axis=0)
        is_root &= (by_distance > ROOT_MAY_MISS * in_subnet).sum(axis=0) == 1
        part = components(count, self.tail, self.head)
        is_root |= ~np.isin(part, part[is_root])
        graph = self._graph(np.ones(len(self.tail), dtype=bool))
        return dijkstra(graph, indices=np.flatnonzero(is_root), min_only=True).astype(np.intp)

    def _search(self, rises: Mask) -> tuple[Table, Mask]:
        """Outwards from each target: every switch's hops, or -1; and whether it is reached by rising alone."""
        upwards, downwards = self._graph(rises), self._graph(~rises)
        start = np.arange(len(self.ports))[:, None] == self.targets
        is_above, frontier = start.copy(), start
        while (frontier := (upwards @ frontier.astype(np.float32) > 0) & ~is_above).any():
            is_above |= frontier
        hops, frontier = np.full(start.shape, -1, dtype=np.int16), start
        for distance in range(MAX_HOPS):
            if not frontier.any():
                break
            hops[frontier] = distance
            reached = upwards @ (frontier & is_above).astype(
                np.float32
            ) + downwards @ frontier.astype(np.float32)
            frontier = (reached > 0) & (hops < 0)
        return np.ascontiguousarray(hops.T), np.ascontiguousarray(is_above.T)

    def _graph(self, steps: Mask) -> sparse.csr_array:
        """A row for each step's head."""
        return by_rows(
            np.ones(steps.sum()), self.head[steps], self.tail[steps], len(self.ports)
        ).astype(np.float32)

    def _leads(self, hops: Table) -> Mask:
        return (
            (hops.take(self.beyond, 1) == hops[:, :, None] - 1)
            & (hops > 0)[:, :, None]
            & self.is_exit
        )

    def _table(self, leads: Mask, before: Table | None) -> Table:
        count, width = self.is_exit.shape
        table = np.full((len(self.subnet.to_hosts), count), NO_ROUTE, dtype=np.int16)
        dealt = np.zeros((count, width), dtype=np.int32)
        for target, ways in zip(self.targets.tolist(), leads, strict=True):
            rows, columns = np.flatnonzero(ways.any(axis=1)), self.columns[target]
            ways, starts = ways[rows], np.arange(len(rows)) * width
            counts = np.where(ways, dealt[rows], BARRED)
            chosen = np.zeros((len(columns), len(rows)), dtype=np.int16)
            is_kept = np.zeros(chosen.shape, dtype=bool)
            if before is not None:
                chosen = before[columns][:, rows]
                is_kept = ways[np.arange(len(rows)), chosen]
            for exits, keeps in zip(chosen, is_kept, strict=True):
                np.copyto(exits, counts.argmin(axis=1), casting="unsafe", where=~keeps)
                counts.ravel()[starts + exits] += 1
            table[np.ix_(columns, rows)] = chosen
            dealt[rows] = np.where(ways, counts, dealt[rows])
        return table
