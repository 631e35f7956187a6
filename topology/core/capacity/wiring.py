"""A fabric as arrays, and what a scenario leaves of it."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from fabricops.common.errors import InputError
from topology.core.fabric import SWITCH_TIERS
from topology.core.failures import FailureIndex, Scenario
from topology.core.formats.fields import MAX_GBPS, MIN_GBPS
from topology.core.inference.wiring import natural_key

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]


def comparable(gbps: Floats) -> Floats:
    """A missing rate becomes -1, which equals itself and sorts as the slowest."""
    return np.fmax(gbps, -1)


class Wiring:
    """Devices are numbered in the order of their names, and links as in the fabric."""

    def __init__(self, failures: FailureIndex) -> None:
        self.failures = failures
        self.fabric = fabric = failures.fabric
        self.names = sorted(fabric.devices_by_name)
        self.numbers = {name: number for number, name in enumerate(self.names)}
        roles = [fabric.devices_by_name[name].role for name in self.names]
        self.tier = np.array([SWITCH_TIERS.get(role, 0) for role in roles], dtype=np.intp)
        self.is_compute = np.array([role == "compute" for role in roles], dtype=bool)
        self.is_storage = np.array([role == "storage" for role in roles], dtype=bool)
        self.a = np.array([self.numbers[link.a] for link in fabric.links], dtype=np.intp)
        self.b = np.array([self.numbers[link.b] for link in fabric.links], dtype=np.intp)
        # NaN where a link has no rate.
        self.gbps = np.array([link.gbps for link in fabric.links], dtype=np.float64)
        self.is_cable = self.a != self.b

    @cached_property
    def twin_of(self) -> Ints:
        """For each device, the first that has the same role and the same cables to the same neighbours."""
        cables = np.flatnonzero(self.is_cable)
        near = np.concatenate([self.a[cables], self.b[cables]])
        far = np.concatenate([self.b[cables], self.a[cables]])
        rates = np.tile(comparable(self.gbps[cables]), 2)
        order = np.lexsort((rates, far, near))
        ports = np.column_stack([far[order], rates[order]])
        starts = np.searchsorted(near[order], np.arange(len(self.names) + 1))
        # The cost of a cut is linear in a class of hosts only if all its neighbours are switches.
        cabled_to_host = np.zeros(len(self.names), dtype=bool)
        cabled_to_host[near[(self.tier[near] == 0) & (self.tier[far] == 0)]] = True
        roles = (self.tier * 4 + self.is_compute * 2 + self.is_storage).tolist()
        first: dict[Hashable, int] = {}
        twin_of = np.arange(len(self.names))
        for device in np.flatnonzero(~cabled_to_host).tolist():
            key = roles[device], ports[starts[device] : starts[device + 1]].tobytes()
            twin_of[device] = first.setdefault(key, device)
        return twin_of

    @cached_property
    def by_ends(self) -> tuple[Ints, Ints, Ints]:
        """The lower-numbered end, the other end and the index of every link, sorted in that order."""
        low, high = np.minimum(self.a, self.b), np.maximum(self.a, self.b)
        links = np.lexsort((high, low))
        return low[links], high[links], links

    @cached_property
    def links_between(self) -> dict[tuple[int, int], list[int]]:
        """By the numbers of their devices, the lower first."""
        between: dict[tuple[int, int], list[int]] = {}
        ends = np.minimum(self.a, self.b).tolist(), np.maximum(self.a, self.b).tolist()
        for link, pair in enumerate(zip(*ends, strict=True)):
            between.setdefault(pair, []).append(link)
        return between

    @cached_property
    def lanes_by_port(self) -> Ints:
        """By the device that they leave, then by port. Lane `l` leaves a link's `a` end, and `l + links` its `b`."""
        ports = [link.a_port for link in self.fabric.links] + [
            link.b_port for link in self.fabric.links
        ]
        rank = {port: place for place, port in enumerate(sorted(set(ports), key=natural_key))}
        return np.lexsort(([rank[port] for port in ports], np.r_[self.a, self.b]))

    @cached_property
    def host_ports(self) -> tuple[Ints, Ints, Ints]:
        """The switch, the host and the link of each cable to a host, by switch and then by port."""
        lanes = self.lanes_by_port
        tail, head = np.r_[self.a, self.b][lanes], np.r_[self.b, self.a][lanes]
        to_host = (self.tier[tail] > 0) & (self.tier[head] == 0)
        return tail[to_host], head[to_host], lanes[to_host] % max(1, len(self.a))

    @cached_property
    def interleaving_tiers(self) -> frozenset[int]:
        """The tiers in which some switch has uplinks to one switch on either side of an uplink to another."""
        return frozenset(
            tier for tier in (1, 2) if any(map(self._interleaves, self.named(self.tier == tier)))
        )

    def _interleaves(self, switch: str) -> bool:
        ports, tier = self.fabric.ports_of(switch), self.tier[self.numbers[switch]]
        peers = (
            self.fabric.links[ports[port]].peer_of(switch)
            for port in sorted(ports, key=natural_key)
        )
        runs = [
            peer
            for peer, _ in groupby(peer for peer in peers if self.tier[self.numbers[peer]] > tier)
        ]
        return len(set(runs)) < len(runs)

    def mask(self, names: Iterable[str]) -> Mask:
        mask = np.zeros(len(self.names), dtype=bool)
        mask[[self.number(name) for name in names]] = True
        return mask

    def number(self, name: str) -> int:
        if name not in self.numbers:
            raise InputError(f"{self.fabric.name} has no device '{name}'")
        return self.numbers[name]

    def named(self, mask: Mask) -> list[str]:
        return [self.names[device] for device in np.flatnonzero(mask).tolist()]

    def link_name(self, link: int) -> str:
        return self.failures.link_names[link]

    def state(self, scenario: Scenario) -> "WiringState":
        down = self.failures.down(scenario.failed)
        link_up = self.is_cable.copy()
        link_up[list(down.links)] = False
        gbps = self.gbps.copy() if scenario.slow_gbps else self.gbps
        for link, rate in self._slow_links(scenario):
            gbps[link] = rate
        slow = {link for link, rate in self._slow_links(scenario) if rate != self.gbps[link]}
        changed = np.array(sorted(down.links | slow), dtype=np.intp)
        counted = self.is_compute & ~self.mask(scenario.emptied)
        return WiringState(
            self, ~self.mask(down.devices), counted, link_up, gbps, changed[self.is_cable[changed]]
        )

    def _slow_links(self, scenario: Scenario) -> list[tuple[int, float]]:
        """Fastest first and unknown last, so that a link named by both its ends keeps the worse rate."""
        slow = []
        for name, rate in scenario.slow_gbps.items():
            if self.failures.canonical(name) not in self.failures.link_indexes:
                raise InputError(f"Only a link can be slow, and '{name}' is not one")
            if rate is not None and not MIN_GBPS <= rate <= MAX_GBPS:
                raise InputError(
                    f"The rate of '{name}' must be from {MIN_GBPS} to {MAX_GBPS:,} Gb/s; for 0, fail it"
                )
            slow.append((self.failures.link_indexes[name], np.nan if rate is None else rate))
        return sorted(slow, key=lambda pair: 0 if np.isnan(pair[1]) else -pair[1])


@dataclass(frozen=True, eq=False)
class WiringState:
    wiring: Wiring
    device_up: Mask
    # The hosts that the figures are about: compute devices that were not emptied.
    counted: Mask
    link_up: Mask
    gbps: Floats
    # The links that are down, or run at another rate than the fabric's.
    changed: Ints

    def twins(self, labels: Mapping[int, Hashable] | None = None) -> Ints:
        """The fabric's twins stay twins if the same has happened to them, and they have the same label."""
        wiring, changed = self.wiring, self.changed
        events: dict[int, list[tuple[int, float, float]]] = defaultdict(list)
        before = comparable(wiring.gbps[changed]).tolist()
        after = (comparable(self.gbps[changed]) * self.link_up[changed]).tolist()
        for a, b, old, new in zip(
            wiring.a[changed].tolist(), wiring.b[changed].tolist(), before, after, strict=True
        ):
            events[a].append((b, old, new))
            events[b].append((a, old, new))
        labels = labels or {}
        kind = wiring.twin_of * 4 + self.device_up * 2 + self.counted
        fresh: dict[Hashable, int] = {}
        count, touched = len(kind), list(events.keys() | labels.keys())
        keys = (
            (was, labels.get(device), *sorted(events.get(device, ())))
            for device, was in zip(touched, kind[touched].tolist(), strict=True)
        )
        kind[touched] = [fresh.setdefault(key, 4 * count + len(fresh)) for key in keys]
        first = np.full(5 * count, count)
        np.minimum.at(first, kind, np.arange(count))
        return first[kind]

    def without(self, devices: Iterable[int], links: Iterable[int]) -> "WiringState":
        wiring, dead = self.wiring, list(devices)
        cut = [
            *links,
            *(link for device in dead for link in wiring.failures.links_of[wiring.names[device]]),
        ]
        device_up, link_up = self.device_up.copy(), self.link_up.copy()
        device_up[dead] = link_up[cut] = False
        changed = np.array(sorted({*self.changed.tolist(), *cut}), dtype=np.intp)
        return replace(
            self, device_up=device_up, link_up=link_up, changed=changed[wiring.is_cable[changed]]
        )

    def lost_a_port(self, since: "WiringState | None" = None) -> Mask:
        down = self.changed[~self.link_up[self.changed]]
        if since:
            down = down[since.link_up[down]]
        mask = np.zeros(len(self.counted), dtype=bool)
        mask[self.wiring.a[down]] = mask[self.wiring.b[down]] = True
        return mask
