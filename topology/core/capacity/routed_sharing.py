"""The max-min fair rates of collectives whose traffic follows a subnet manager's tables.

Each flow then has one path. So two hops of a ring can meet on one cable while all-to-all traffic still spreads well.
"""

import math
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy import sparse

from topology.core.capacity.opensm_tables import RoutedSubnet, Table
from topology.core.capacity.sharing import Collective, fill
from topology.core.capacity.tables import MAX_HOPS, NO_ROUTE, HostPorts
from topology.core.capacity.wiring import Floats, Ints, WiringState


def routed_rates(
    subnet: RoutedSubnet,
    state: WiringState,
    collectives: Sequence[Collective],
    spread: list[float | None],
) -> list[list[float | None]]:
    """The rates under each of the subnet's possible tables.

    `spread` has the rates under ECMP. They stand for a collective that has no legal path, or a host with no switch.
    """
    wiring = state.wiring
    _, hosts, links = wiring.host_ports
    on_switches = set(
        wiring.named(np.isin(np.arange(len(wiring.names)), hosts[state.link_up[links]]))
    )
    routed = [
        number
        for number, each in enumerate(collectives)
        if spread[number] != 0 and on_switches.issuperset(each.hosts)
    ]
    tables = subnet.possible_tables(state)
    if not routed:
        return [spread] * len(tables)
    traffic = _RoutedCollectives(subnet, state, [collectives[number] for number in routed])
    by_table = {}
    # Engines that do alike share one table.
    for key, table in {id(table): table for table in tables}.items():
        by_table[key] = rates = list(spread)
        for number, rate in zip(routed, traffic.rates(table).tolist(), strict=True):
            rates[number] = None if math.isnan(rate) else rate
    return [by_table[id(table)] for table in tables]


class _Flows(NamedTuple):
    """What a collective hands to a switch for one host port, when each of its hosts sends 1 in all."""

    collective: Ints
    switch: Ints
    port: Ints
    amount: Floats


class _RoutedCollectives:
    """Collectives on one state of a fabric. Each of their hosts must have a working cable to a switch."""

    def __init__(
        self, subnet: RoutedSubnet, state: WiringState, collectives: Sequence[Collective]
    ) -> None:
        self.subnet, self.count = subnet, len(collectives)
        names = list(chain.from_iterable(each.hosts for each in collectives))
        self.ports = ports = HostPorts(state, state.wiring.mask(names))
        self.gbps = np.tile(state.gbps, 2)
        sizes = np.array([len(each.hosts) for each in collectives])
        is_ring = np.array([each.pattern == "ring" for each in collectives])
        # A *member* is a host in a collective.
        self.collective = np.repeat(np.arange(self.count), sizes)
        self.first_port = np.searchsorted(ports.host, [state.wiring.number(name) for name in names])
        self.kind = ports.kind_of_slot[ports.slot[self.first_port]]
        self.size, self.is_ring = sizes[self.collective], is_ring[self.collective]
        self.start = (np.cumsum(sizes) - sizes)[self.collective]
        # A port sends what it would hear if the ring ran backwards.
        self.heard, self.sent = self._heard_from(-1), self._heard_from(1)

    def rates(self, table: Table) -> Floats:
        """What each host of each collective can send: 0 without a route, and NaN if a link has no rate."""
        heard, sent, ports, subnet = self.heard, self.sent, self.ports, self.subnet
        loads = self._loads(heard.collective, ports.lane_in[heard.port], heard.amount)
        loads += self._loads(sent.collective, ports.lane_out[sent.port], sent.amount)
        column, arrives = subnet.column_of[ports.lane_in], np.ones(self.count, dtype=bool)
        flows = heard
        for _ in range(MAX_HOPS):
            is_under_way = flows.switch != ports.switch[flows.port]
            if not is_under_way.any():
                break
            flows = _Flows(*(each[is_under_way] for each in flows))
            lanes = subnet.exits[flows.switch, table[column[flows.port], flows.switch]]
            has_route = lanes != NO_ROUTE
            arrives[flows.collective[~has_route]] = False
            flows, lanes = _Flows(*(each[has_route] for each in flows)), lanes[has_route]
            loads += self._loads(flows.collective, lanes, flows.amount)
            flows = flows._replace(switch=subnet.head[lanes])
        return fill(_RoutedLoads(loads.tocoo(), self.gbps), arrives)

    def _loads(self, collective: Ints, lanes: Ints, amounts: Floats) -> sparse.csr_array:
        return sparse.csr_array((amounts, (collective, lanes)), shape=(self.count, len(self.gbps)))

    def _heard_from(self, step: int) -> _Flows:
        """What reaches each port, where a ring's members hear from the one `step` ranks on."""
        ports, kinds = self.ports, len(self.ports.first_slot)
        ringed, meshed = np.flatnonzero(self.is_ring), np.flatnonzero(~self.is_ring)
        start, size = self.start[ringed], self.size[ringed]
        neighbour = start + (ringed - start + step) % size
        by_kind = _counts(self.collective[meshed], self.kind[meshed], (self.count, kinds))
        shape = len(self.kind), kinds
        everyone = _counts(meshed, self.collective[meshed], (len(self.kind), self.count)) @ by_kind
        others = everyone - _counts(meshed, self.kind[meshed], shape)
        # For each member, how many hosts of each kind send to it.
        senders = (others + _counts(ringed, self.kind[neighbour], shape)).tocoo()
        member = senders.row
        share = senders.data / np.where(self.is_ring, 1, self.size - 1)[member]

        from_slot, to_slot = np.nonzero(ports.split)
        between = ports.kind_of_slot[from_slot] * kinds + ports.kind_of_slot[to_slot]
        ways = _counts(between, np.arange(len(between)), (kinds * kinds, len(between)))
        taken = ways[senders.col * kinds + self.kind[member]].tocoo()
        member, from_slot, to_slot = member[taken.row], from_slot[taken.col], to_slot[taken.col]
        return _Flows(
            collective=self.collective[member],
            switch=ports.switch_of_slot[from_slot],
            port=self.first_port[member] + to_slot - ports.first_slot[self.kind[member]],
            amount=share[taken.row] * ports.split[from_slot, to_slot],
        )


def _counts(rows: Ints, columns: Ints, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=shape)


class _RoutedLoads:
    """A row for each collective, and a column for each lane."""

    def __init__(self, loads: sparse.coo_array, gbps: Floats) -> None:
        self.loads, self.gbps = loads, gbps

    def at(self, rates: Floats) -> Floats:
        return self.loads.T @ rates

    def least_by_collective(self, by_channel: Floats) -> Floats:
        least = np.full(self.loads.shape[0], np.inf)
        np.minimum.at(least, self.loads.row, by_channel[self.loads.col])
        return least

    def least_by_channel(self, by_collective: Floats) -> Floats:
        least = np.full(len(self.gbps), np.inf)
        np.minimum.at(least, self.loads.col, by_collective[self.loads.row])
        return least
