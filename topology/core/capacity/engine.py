"""The one way in to the capacity model."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache, lru_cache, partial

import numpy as np
from msgspec.structs import replace

from topology.core.capacity import effort
from topology.core.capacity.analysis import CapacityAnalysis, analyse
from topology.core.capacity.envelope import Envelope, alltoall_envelope
from topology.core.capacity.explanation import Explanation, explain
from topology.core.capacity.network import merge
from topology.core.capacity.opensm_tables import Dealt, subnet_of
from topology.core.capacity.routed_sharing import routed_rates
from topology.core.capacity.sharing import Collective, fair_rates, fair_storage_rates
from topology.core.capacity.static import usable_uplink_shares
from topology.core.capacity.storage import Reach, Severed, StorageEnvelope, designed_reach
from topology.core.capacity.sweep import Sweep
from topology.core.capacity.tables import Routes, follow
from topology.core.capacity.wiring import Floats, Mask, Wiring, WiringState
from topology.core.fabric import MAY_BE_ADAPTIVE, Topology
from topology.core.failures import INTACT, FailureIndex, Scenario
from topology.core.figures import AffectedHosts, Figures
from topology.core.formats.infiniband.forwarding import Tables
from topology.core.names import Resolver
from topology.core.verdict import DEFAULT_FLOOR, Impact, apart_from, judge

__all__ = ["AffectedHosts", "Engine", "Explanation"]

# A scenario that can be hashed.
Key = tuple[frozenset[str], frozenset[tuple[str, float | None]], frozenset[str]]


class Engine:
    """Figures for any state of one fabric. Safe to share between threads."""

    def __init__(self, fabric: Topology) -> None:
        self.fabric = fabric
        self.failures = FailureIndex(fabric)
        self.names = Resolver(fabric)
        self._wiring = Wiring(self.failures)
        self._designed = cache(partial(designed_reach, self._wiring))
        self._reach = lru_cache(maxsize=4)(self._find_reach)
        self._surviving = lru_cache(maxsize=16)(self._find_surviving)
        self._healthy = cache(partial(self._analyse_intact, frozenset(), True))
        self._intact = lru_cache(maxsize=16)(self._analyse_intact)
        self._analyse = lru_cache(maxsize=16)(self._analyse_scenario)
        self._subnet = cache(partial(subnet_of, self._wiring))
        self._healthy_figures = cache(partial(self._reference_figures, INTACT, True))
        self._by_tables = lru_cache(maxsize=2048)(self._find_by_tables)
        self._static_share = lru_cache(maxsize=1024)(self._find_static_share)
        self._uplink_shares = lru_cache(maxsize=256)(self._find_uplink_shares)
        self._fair_rates = lru_cache(maxsize=32)(self._find_fair_rates)
        self._routed_rates = lru_cache(maxsize=32)(self._find_routed_rates)
        self._storage_rates = lru_cache(maxsize=8)(self._find_storage_rates)
        self._envelope = lru_cache(maxsize=2)(self._start_envelope)
        self._storage_envelope = lru_cache(maxsize=2)(self._start_storage_envelope)
        self._sweep = lru_cache(maxsize=2)(self._start_sweep)

    @property
    def healthy(self) -> Figures:
        return self._healthy_figures()

    @property
    def affordable_tables(self) -> int:
        """For how many states of one question tables may take the static bound's place."""
        subnet = self._subnet()
        return subnet.affordable_states if subnet and subnet.knows_order else 0

    @property
    def affordable_checks(self) -> int:
        """For how many states of one question tables may be built beside the bound, which needs no GUIDs."""
        subnet = self._subnet()
        return subnet.affordable_states if subnet else 0

    @property
    def has_two_plain_tiers(self) -> bool:
        """No cores, no detours, and each leaf's cables to one spine on adjacent ports."""
        return not (
            self.fabric.allows_detours
            or (self._wiring.tier > 2).any()
            or self._wiring.interleaving_tiers
        )

    def evaluate(
        self, scenario: Scenario = INTACT, *, thorough: bool = False, any_order: bool = False
    ) -> Figures:
        """`thorough` may spend a few seconds on narrowing the brackets.

        With `any_order` the static rate is a bound that twin failures share.
        """
        figures = self._analyse(_key(scenario), thorough).figures
        return figures if any_order else self._refined(figures, scenario)

    def impact(
        self,
        scenario: Scenario,
        floor: float = DEFAULT_FLOOR,
        *,
        present: Scenario = INTACT,
        thorough: bool = False,
    ) -> Impact:
        """Shares are of the intact fabric with the same hosts emptied.

        `scenario` includes `present`. Where it adds to it, the verdict and the counts are of what it adds.
        """
        figures = self.evaluate(scenario, thorough=thorough)
        impact = judge(
            figures, self._reference_figures(scenario, thorough), self.fabric.routing, floor
        )
        if not figures.harms_hosts or present in (INTACT, scenario):
            return impact
        return apart_from(impact, self.affected_hosts(scenario, present), floor)

    def affected_hosts(self, scenario: Scenario, present: Scenario | None = None) -> AffectedHosts:
        """With `present`, which `scenario` includes, only the harm that it adds."""
        state, surviving, _ = self._surviving(_key(scenario))
        lost, degraded = state.counted & ~surviving, surviving & state.lost_a_port()
        if present is not None:
            before, survived, _ = self._surviving(_key(present))
            lost &= survived
            degraded = surviving & survived & state.lost_a_port(since=before)
        storage = self._severed(scenario, present or INTACT, surviving).storage
        return AffectedHosts(self._named(lost), self._named(degraded), self._named(storage))

    def hosts_apart(self, scenario: Scenario) -> frozenset[str]:
        """The lost hosts; or all of them where parts tie, since only their names then make one part survive."""
        state, surviving, is_tied = self._surviving(_key(scenario))
        return self._named(state.counted if is_tied else state.counted & ~surviving)

    def cut_from_storage(
        self, scenario: Scenario, present: Scenario, hosts: Collection[str]
    ) -> tuple[frozenset[str], frozenset[str]]:
        """Those of these hosts that lose a storage host which they reach at present, and those storage hosts."""
        severed = self._severed(scenario, present, self._wiring.mask(hosts))
        return self._named(severed.hosts), self._named(severed.storage)

    def sweep(
        self,
        names: Sequence[str] | None = None,
        base: Scenario = INTACT,
        *,
        by_tables: bool | None = None,
    ) -> Iterator[tuple[str, Figures]]:
        """Each name failed on top of `base`, in any order.

        Unless `by_tables` says, the static rate is by tables for as many sorts of failure as a ranking can afford.
        """
        sweep, subnet = self._sweep(_key(base)), self._subnet()
        affordable = subnet.ranked_by_tables if subnet and by_tables is None else frozenset()
        for name in self.failures.names() if names is None else names:
            figures = sweep.figures(name)
            if by_tables or name in affordable:
                figures = self._refined(figures, base.failing([name]))
            yield name, figures

    def fair_rates_gbps(
        self, scenario: Scenario, collectives: tuple[Collective, ...], *, adaptive: bool = False
    ) -> list[float | None]:
        """Each one's rate when they all run at once, under ECMP unless `adaptive`. See `sharing.fair_rates`."""
        return self._fair_rates(_key(scenario), collectives, adaptive)

    def routed_rates_gbps(
        self, scenario: Scenario, collectives: tuple[Collective, ...]
    ) -> list[list[float | None]]:
        """As `fair_rates_gbps`, for each set of tables that the subnet manager may have. Empty if none can be built."""
        return self._routed_rates(_key(scenario), collectives)

    def storage_rates_gbps(self, scenario: Scenario, *, adaptive: bool = False) -> dict[str, float]:
        """Of the hosts that reach storage, when all use it at once. NaN where a link has no rate."""
        return self._storage_rates(_key(scenario), adaptive) if self._designed() else {}

    def least_ecmp_gbps(self, base: Scenario, may_fail: Collection[str]) -> float | None:
        """An ECMP rate that is proven to hold whichever of `may_fail` are out on top of `base`, if one can be."""
        down = self.failures.down_in_themselves(base.failed.union(may_fail))
        return self._envelope(_key(base)).least_gbps(self._wiring.mask(down.devices), down.links)

    def least_storage_gbps(self, base: Scenario, may_fail: Collection[str]) -> float | None:
        """As `least_ecmp_gbps`, for the bandwidth to storage."""
        down = self.failures.down_in_themselves(base.failed.union(may_fail))
        envelope = self._storage_envelope(_key(base))
        return envelope.least_gbps(self._wiring.mask(down.devices), down.links)

    def usable_uplink_shares(self, scenario: Scenario, switches: Sequence[str]) -> Floats:
        """For each switch, how full its uplinks are on average when static routes fill the busiest."""
        numbers = [self._wiring.numbers[name] for name in switches]
        return self._uplink_shares(_key(scenario))[numbers]

    def static_share(self, scenario: Scenario) -> float | None:
        """What is left of the static all-to-all rate. Ask only where the routing may be static."""
        return self._static_share(_key(scenario))

    def follow(self, tables: Tables, scenario: Scenario = INTACT) -> Routes:
        """All-to-all among the surviving hosts, by real forwarding tables."""
        state, surviving, _ = self._surviving(_key(scenario))
        return follow(tables, state, surviving)

    def explain(self, scenario: Scenario) -> Explanation:
        """Explains the figures of `evaluate(scenario, thorough=True)`."""
        explanation = explain(self._analyse(_key(scenario), True))
        if explanation.static_limiting_link is None:
            return explanation
        return replace(
            explanation, static_limiting_link=self.evaluate(scenario, thorough=True).limiting_link
        )

    def _refined(self, figures: Figures, scenario: Scenario) -> Figures:
        bound = figures.alltoall_static_gbps
        if (
            bound is None
            or not bound.high
            or figures.bisection_gbps is None
            or self._subnet() is None
        ):
            return figures
        return self._by_tables(_key(scenario)).refine(figures)

    def _find_by_tables(self, key: Key) -> Dealt:
        subnet = self._subnet()
        assert subnet
        state, surviving, _ = self._surviving(key)
        return subnet.dealt(state, surviving)

    def _reference_figures(self, scenario: Scenario, thorough: bool) -> Figures:
        return self._refined(
            self._reference(scenario, thorough).figures, Scenario(emptied=scenario.emptied)
        )

    def _analyse_scenario(self, key: Key, thorough: bool) -> CapacityAnalysis:
        scenario = _scenario(key)
        state, intact = self._wiring.state(scenario), self._reference(scenario, thorough)
        return analyse(state, intact, self._effort(thorough), self._designed())

    def _reference(self, scenario: Scenario, thorough: bool) -> CapacityAnalysis:
        """The intact fabric with the same hosts emptied. With none, it is always worth being thorough, once."""
        return (
            self._intact(frozenset(scenario.emptied), thorough)
            if scenario.emptied
            else self._healthy()
        )

    def _analyse_intact(self, emptied: frozenset[str], thorough: bool) -> CapacityAnalysis:
        return analyse(
            self._wiring.state(Scenario(emptied=emptied)),
            None,
            self._effort(thorough),
            self._designed(),
        )

    def _effort(self, thorough: bool) -> effort.Effort:
        if thorough:
            return effort.THOROUGH
        return effort.QUICK if self.fabric.routing in MAY_BE_ADAPTIVE else effort.QUICK_FOR_ECMP

    def _start_sweep(self, key: Key) -> Sweep:
        base = _scenario(key)
        designed = self._designed()
        quickly = partial(
            analyse,
            intact=self._reference(base, False),
            effort=self._effort(False),
            designed=designed,
        )
        return Sweep(self._wiring, base, quickly, designed)

    def _start_envelope(self, key: Key) -> Envelope:
        return alltoall_envelope(self._wiring.state(_scenario(key)))

    def _start_storage_envelope(self, key: Key) -> StorageEnvelope:
        return StorageEnvelope(self._wiring.state(_scenario(key)))

    def _find_uplink_shares(self, key: Key) -> Floats:
        return usable_uplink_shares(merge(self._wiring.state(_scenario(key))))

    def _find_surviving(self, key: Key) -> tuple[WiringState, Mask, bool]:
        """The state, its surviving hosts, and whether another part has as many."""
        network = merge(self._wiring.state(_scenario(key)))
        return network.state, network.surviving, network.is_tied

    def _find_static_share(self, key: Key) -> float | None:
        scenario = _scenario(key)
        return judge(
            self.evaluate(scenario), self._reference_figures(scenario, False), "static"
        ).alltoall_share

    def _find_fair_rates(
        self, key: Key, collectives: tuple[Collective, ...], adaptive: bool
    ) -> list[float | None]:
        return fair_rates(self._wiring.state(_scenario(key)), collectives, adaptive=adaptive)

    def _find_routed_rates(
        self, key: Key, collectives: tuple[Collective, ...]
    ) -> list[list[float | None]]:
        subnet = self._subnet()
        if subnet is None or not subnet.knows_order:
            return []
        spread = self._fair_rates(key, collectives, False)
        return routed_rates(subnet, self._wiring.state(_scenario(key)), collectives, spread)

    def _find_storage_rates(self, key: Key, adaptive: bool) -> dict[str, float]:
        rates = fair_storage_rates(self._wiring.state(_scenario(key)), adaptive=adaptive)
        by_host = {host: float(rates[self._wiring.numbers[host]]) for host in self.fabric.hosts}
        return {host: rate for host, rate in by_host.items() if rate}

    def _find_reach(self, failed: frozenset[str]) -> Reach:
        return Reach(self._wiring.state(Scenario(failed=failed)))

    def _severed(self, scenario: Scenario, present: Scenario, hosts: Mask) -> Severed:
        designed = self._designed()
        if designed is None:
            return Severed(np.zeros_like(hosts), np.zeros_like(hosts))
        before = self._reach(frozenset(present.failed)) if present.failed else designed
        return self._reach(frozenset(scenario.failed)).severed_since(before, hosts)

    def _named(self, devices: Mask) -> frozenset[str]:
        return frozenset(self._wiring.named(devices))


def _key(scenario: Scenario) -> Key:
    return (
        frozenset(scenario.failed),
        frozenset(scenario.slow_gbps.items()),
        frozenset(scenario.emptied),
    )


def _scenario(key: Key) -> Scenario:
    failed, slow_gbps, emptied = key
    return Scenario(failed, dict(slow_gbps), emptied)
