"""The sets of links that load cannot get around: a switch's uplinks, and those of all that share its work."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Literal, NamedTuple

import networkx as nx
import numpy as np
from scipy import sparse

from topology.core.capacity.engine import Engine
from topology.core.capacity.wiring import Floats, Mask
from topology.core.fabric import SWITCH_TIERS, Topology
from topology.core.failures import Scenario
from topology.core.figures import DIGITS
from topology.core.wording import listed

# Links are of the tier of their lower end.
Tier = Literal["host", "leaf", "spine"]
TIERS: tuple[Tier, ...] = ("host", "leaf", "spine")
UP, DOWN = 0, 1


class Cut(NamedTuple):
    tier: Tier
    scope: Literal["switch", "group", "tier"]
    # The lower ends; for hosts' links, the switch that they are cabled to.
    switches: tuple[str, ...]
    # Those whose load it carries.
    hosts: frozenset[str] = frozenset()
    # If it loses every link, the others of its group take its load.
    is_in_group: bool = False

    @property
    def key(self) -> str:
        return f"{self.tier} {self.scope} {'' if self.scope == 'tier' else self.switches[0]}"


class Cuts:
    """Arrays have a row for each of `all`. Links between switches of one tier are in no cut."""

    def __init__(self, engine: Engine) -> None:
        self.engine, self.fabric, self.failures = engine, engine.fabric, engine.failures
        self.gbps = np.array([link.gbps for link in self.fabric.links], dtype=np.float64)
        # A bundle is the links of one tier at one switch. No link is in two.
        bundles: dict[tuple[Tier, str], int] = {}
        self.lower_ends: dict[int, str] = {}
        numbers = []
        for index, link in enumerate(self.fabric.links):
            lower, upper = sorted((link.a, link.b), key=self._level)
            if self._level(lower) < self._level(upper):
                tier = TIERS[self._level(lower)]
                self.lower_ends[index] = lower
                numbers.append(
                    bundles.setdefault((tier, upper if tier == "host" else lower), len(bundles))
                )
        self._links, self._bundle_of = (
            np.array(list(self.lower_ends), dtype=np.intp),
            np.array(numbers, dtype=np.intp),
        )
        self.all = list(_cuts(self.fabric, bundles))
        pairs = [
            (row, bundles[cut.tier, name])
            for row, cut in enumerate(self.all)
            for name in cut.switches
        ]
        self._bundles_in = _incidence(pairs, (len(self.all), len(bundles)))
        in_bundle = _incidence(
            zip(numbers, self.lower_ends, strict=True), (len(bundles), len(self.gbps))
        )
        self.links_in = self._bundles_in @ in_bundle
        self._switches = [switch for _, switch in bundles]
        is_adaptive = self.fabric.routing == "adaptive"
        self._shares_equally = np.array(
            [tier != "host" and not is_adaptive for tier, _ in bundles], dtype=bool
        )

    def link_gbps(self, scenario: Scenario) -> Floats:
        """For each link: 0 if it is down, and NaN if its rate is not known."""
        gbps = self.gbps.copy()
        for name, rate in scenario.slow_gbps.items():
            index = self.failures.link_indexes[name]
            gbps[index] = np.nan if rate is None else np.fmin(rate, gbps[index])
        gbps[list(self.failures.down(scenario.failed).links)] = 0
        return gbps

    def left_gbps(self, scenario: Scenario, *, is_static: bool = False) -> Floats:
        """In each direction. Unless routing is adaptive, a switch's uplinks are full when the slowest is.

        With `is_static`, they are full when the one that gets the most routes is.
        """
        gbps, count = self.link_gbps(scenario)[self._links], len(self._shares_equally)
        bundles, rates = self._bundle_of[gbps != 0], gbps[gbps != 0]
        total, cables = np.bincount(bundles, rates, count), np.bincount(bundles, minlength=count)
        slowest = total.copy()
        np.fmin.at(slowest, bundles, rates)
        evenly = (cables * slowest).astype(np.float64)
        if is_static:
            usable = self.engine.usable_uplink_shares(scenario, self._switches)
            evenly = np.round(evenly * usable, DIGITS)
        return self._bundles_in @ np.where(self._shares_equally & ~np.isnan(total), evenly, total)

    def relieved(self, scenario: Scenario, left_gbps: Floats, among: Mask) -> Mask:
        """Those whose load ends or goes elsewhere."""
        down = self.failures.down(scenario.failed).devices
        found = np.zeros(len(self.all), dtype=bool)
        for row in np.flatnonzero(among).tolist():
            cut = self.all[row]
            is_emptied = bool(cut.hosts) and cut.hosts <= scenario.emptied
            is_gone = left_gbps[row] == 0 and (cut.is_in_group or down.issuperset(cut.switches))
            found[row] = cut.scope != "tier" and (is_emptied or is_gone)
        return found

    def describe(self, cut: Cut) -> str:
        if cut.scope == "tier":
            return "all host links" if cut.tier == "host" else f"all {cut.tier} uplinks"
        pods = {self.fabric.devices_by_name[name].pod for name in cut.switches}
        is_pod = (
            cut.tier == "spine" and cut.scope == "group" and len(pods) == 1 and None not in pods
        )
        names = f"{listed(cut.switches)} (pod {pods.pop()})" if is_pod else listed(cut.switches)
        return f"the host links of {names}" if cut.tier == "host" else f"the uplinks of {names}"

    def _level(self, device: str) -> int:
        return SWITCH_TIERS.get(self.fabric.devices_by_name[device].role, 0)


cuts_of = lru_cache(6)(Cuts)


def _incidence(pairs: Iterable[tuple[int, int]], shape: tuple[int, int]) -> sparse.csr_array:
    rows, columns = np.array(list(pairs), dtype=np.intp).reshape(-1, 2).T
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=shape)


def _cuts(fabric: Topology, bundles: Mapping[tuple[Tier, str], int]) -> Iterator[Cut]:
    roles = {device.name: device.role for device in fabric.devices}
    hosts_on = defaultdict(set)
    for link in fabric.links:
        for host, switch in ((link.a, link.b), (link.b, link.a)):
            if roles[host] in ("compute", "storage") and roles[switch] in SWITCH_TIERS:
                hosts_on[switch].add(host)
    # Leaves share their work through their compute hosts, and spines through their leaves.
    shared = {
        "leaf": [
            (leaf, host)
            for leaf, hosts in hosts_on.items()
            for host in hosts
            if roles[host] == "compute"
        ],
        "spine": [
            (a, b)
            for a, b in fabric.switch_graph.edges
            if {roles[a], roles[b]} == {"leaf", "spine"}
        ],
    }
    for tier in TIERS:
        switches = {name for each, name in bundles if each == tier}
        if switches:
            yield Cut(tier, "tier", tuple(sorted(switches)))
        graph = nx.Graph(shared.get(tier, []))
        graph.add_nodes_from(switches)
        for part in sorted(nx.connected_components(graph), key=min):
            group = tuple(sorted(part & switches))
            hosts = frozenset(host for name in part for host in hosts_on.get(name, ()))
            if len(group) > 1:
                yield Cut(tier, "group", group, hosts)
            # Adaptive routing steers around a spine that is short of uplinks. Nothing steers around a host's leaf.
            if tier != "spine" or len(group) == 1 or fabric.routing != "adaptive":
                for name in group:
                    own = hosts if tier == "spine" else frozenset(hosts_on.get(name, ()))
                    yield Cut(tier, "switch", (name,), own, is_in_group=len(group) > 1)
