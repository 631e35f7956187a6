"""What a failure means for a running job.

The model: a collective runs at the rate that its slowest host can keep up, and all jobs share the links max-min fairly.
Under static routing, traffic follows the subnet manager's tables. Where those are not all known, a job that crosses
between switches also keeps no more than the fabric's own static share.
A step takes T · (1 − c + c · designed rate / rate), where c is the share of it that is spent communicating.
Any job may use the storage that its hosts reach. How much is not known, so a loss of that bandwidth has no time.
"""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Literal, NamedTuple, get_args

import msgspec
from msgspec.structs import replace

from fabricops.common.errors import InputError
from fabricops.common.units import format_number, format_share
from topology.core.capacity.engine import Engine
from topology.core.capacity.sharing import Collective, Pattern
from topology.core.fabric import Routing, possible_routings
from topology.core.failures import INTACT, Down, Scenario
from topology.core.verdict import is_under, share_left
from topology.core.wording import listed

Status = Literal["killed", "unknown", "slowed", "unaffected"]

DEFAULT_NCCL_IB_TIMEOUT = 20
NCCL_RETRIES = 7


class PlacedJob(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    owner: str = ""
    # In rank order.
    hosts: tuple[str, ...]
    pattern: Pattern = "ring"
    # Of a step on the fabric as designed, the part spent waiting for the network.
    communication_share: float
    step_time_s: float | None = None
    # By default, those of its hosts.
    gpus: int | None = None
    nccl_ib_timeout: int = DEFAULT_NCCL_IB_TIMEOUT
    # As with a bonded pair of ports on two leaves. Otherwise a lost port kills the job.
    tolerates_port_loss: bool = False

    def __post_init__(self) -> None:
        problems = {
            "it has no hosts": not self.hosts,
            "a host is listed twice": len(set(self.hosts)) < len(self.hosts),
            "the pattern must be ring or alltoall": self.pattern not in get_args(Pattern),
            "the communication share must be from 0 to 1": not 0 <= self.communication_share <= 1,
            "the step time must be above 0": self.step_time_s is not None
            and not 0 < self.step_time_s < math.inf,
            "it must have at least one GPU": self.gpus is not None and self.gpus < 1,
            "NCCL_IB_TIMEOUT cannot be negative": self.nccl_ib_timeout < 0,
        }
        found = [problem for problem, applies in problems.items() if applies]
        if found:
            raise InputError(f"Job '{self.name}': {'; '.join(found)}.")


class JobImpact(msgspec.Struct, frozen=True, kw_only=True):
    """Shares and losses compare with the job under the present faults. A figure is None where it is not known."""

    job: str
    owner: str
    status: Status
    reason: str
    gpus: int | None
    # The hosts that kill or stall the job, or that leave its fate unknown.
    hosts_at_fault: tuple[str, ...] = ()
    # What each host can send: for a ring, its bus bandwidth.
    bandwidth_before_gbps: float | None = None
    bandwidth_gbps: float | None = None
    bandwidth_share: float | None = None
    # Of its bandwidth to storage, for the host that loses most. None also where it reaches none.
    storage_share: float | None = None
    step_time_factor: float | None = None
    step_time_s: float | None = None
    gpu_hours_lost_per_hour: float | None = None
    # None where NCCL waits for ever.
    nccl_timeout_s: float | None = None
    # None where no length of outage was given.
    outage_exceeds_timeout: bool | None = None

    @property
    def least_share(self) -> float:
        """Of its two bandwidths, where it is slowed."""
        return min(
            each for each in (self.bandwidth_share, self.storage_share, 1) if each is not None
        )


def nccl_timeout_s(nccl_ib_timeout: int) -> float | None:
    """How long NCCL retries before it gives up. At 0, and from 32, it never does."""
    return 4.096e-6 * 2**nccl_ib_timeout * NCCL_RETRIES if 0 < nccl_ib_timeout < 32 else None


class Rates(NamedTuple):
    """What each host of a collective can send, in Gb/s: 0 with no path, and None if a link has no rate."""

    designed: float | None
    before: float | None
    after: float | None

    @property
    def share(self) -> float | None:
        return (
            share_left(self.after, self.before) if self.before and self.after is not None else None
        )


def collective_rates(
    engine: Engine, collectives: tuple[Collective, ...], before: Scenario, after: Scenario
) -> list[Rates]:
    """They all run at once. Where the routes may be one of several, each has those under which it loses most."""
    by_state = [_possible_rates(engine, collectives, state) for state in (INTACT, before, after)]
    by_routing = [map(Rates, *rates) for rates in zip(*by_state, strict=True)]
    return [min(each, key=lambda rates: rates.share or 0) for each in zip(*by_routing, strict=True)]


def _possible_rates(
    engine: Engine, collectives: tuple[Collective, ...], scenario: Scenario
) -> list[list[float | None]]:
    by_tables = engine.routed_rates_gbps(scenario, collectives)
    routings = possible_routings(engine.fabric.routing)
    # An engine that nobody has stated may be `ftree`, whose tables are not built.
    knows_tables = bool(by_tables and engine.fabric.routing_engine)
    modelled = [each for each in routings if not (each == "static" and knows_tables)]
    return [*(_rates_gbps(engine, collectives, scenario, each) for each in modelled), *by_tables]


def _rates_gbps(
    engine: Engine, collectives: tuple[Collective, ...], scenario: Scenario, routing: Routing
) -> list[float | None]:
    rates = engine.fair_rates_gbps(scenario, collectives, adaptive=routing == "adaptive")
    if routing != "static" or scenario == INTACT:
        return rates
    designed, share = engine.fair_rates_gbps(INTACT, collectives), engine.static_share(scenario)
    # A share of 0 says that some other hosts have no path, and nothing about these.
    if share == 0:
        return rates
    limited = list(rates)
    for number, (rate, whole) in enumerate(zip(rates, designed, strict=True)):
        if rate and _crosses_switches(engine, collectives[number].hosts):
            limited[number] = None if whole is None or share is None else min(rate, whole * share)
    return limited


def _crosses_switches(engine: Engine, hosts: Sequence[str]) -> bool:
    graph = engine.fabric.graph
    switches = set(graph[hosts[0]])
    return any(set(graph[host]) != switches for host in hosts[1:])


def _storage_shares(engine: Engine, before: Scenario, after: Scenario) -> dict[str, float]:
    """By host, what is left of its bandwidth to storage, under the worst routing. NaN where that is not known."""
    shares: dict[str, float] = {}
    for routing in possible_routings(engine.fabric.routing):
        old, new = (
            engine.storage_rates_gbps(state, adaptive=routing == "adaptive")
            for state in (before, after)
        )
        most = _static_storage_share(engine, before, after) if old and routing == "static" else 1
        for host, gbps in old.items():
            shares[host] = _least([shares.get(host, 1), new.get(host, 0) / gbps, most])
    return shares


def _static_storage_share(engine: Engine, before: Scenario, after: Scenario) -> float:
    """The fabric's own, for each host. Its ports' routes may crowd where an even split would fit."""
    old, new = (engine.evaluate(state) for state in (before, after))
    is_static = engine.fabric.routing == "static"
    was, now = (each.storage_gbps if is_static else each.storage_static_gbps for each in (old, new))
    # A rate of 0 says that the largest part has no storage, and nothing about the other hosts.
    if not was or not now:
        return 1
    return now / new.hosts_surviving / (was / old.hosts_surviving)


def _least(shares: Sequence[float]) -> float:
    return math.nan if any(map(math.isnan, shares)) else min(shares)


def job_impacts(
    engine: Engine,
    jobs: Sequence[PlacedJob],
    scenario: Scenario,
    *,
    present: Scenario = INTACT,
    outage_s: float | None = None,
) -> list[JobImpact]:
    """One impact a job, in their order, of `scenario` on top of `present`, lasting `outage_s` or else for long."""
    if outage_s is not None and not outage_s >= 0:
        raise InputError(f"An outage cannot last {outage_s} seconds.")
    failure = _Failure(engine, jobs, scenario, present, outage_s)
    return [_JobUnder(number, job, failure).impact() for number, job in enumerate(jobs)]


class _Failure:
    def __init__(
        self,
        engine: Engine,
        jobs: Sequence[PlacedJob],
        scenario: Scenario,
        present: Scenario,
        outage_s: float | None,
    ) -> None:
        self.engine, self.jobs, self.before, self.outage_s = engine, jobs, present, outage_s
        links = engine.failures.canonical
        slow = {
            links(name): gbps
            for name, gbps in (*present.slow_gbps.items(), *scenario.slow_gbps.items())
        }
        self.after = Scenario(
            present.failed | scenario.failed, slow, present.emptied | scenario.emptied
        )
        self.hosts = frozenset(engine.fabric.hosts)
        down_before, down_after = (
            engine.failures.down(present.failed),
            engine.failures.down(self.after.failed),
        )
        self.off = down_after.devices
        self.already_gone = down_before.devices | present.emptied | self._uncabled(down_before)
        self.uncabled = self._uncabled(down_after)
        # A job that runs on a degraded host has done without that port; it still needs the others.
        self.port_lost = self._hosts_on(down_after.links - down_before.links)
        self.newly_off = self.hosts & (self.off - down_before.devices)
        self.faulted_domains = frozenset(engine.failures.nvlink.of(self.newly_off))

    @cached_property
    def rates(self) -> dict[int, Rates]:
        """By their places in the list, the jobs that use the fabric. One that would be killed may start again."""
        collectives = {}
        for number, job in enumerate(self.jobs):
            hosts = tuple(host for host in job.hosts if host in self.hosts)
            if len(hosts) > 1 and not self.engine.failures.nvlink.joins(hosts):
                collectives[number] = Collective(hosts, job.pattern)
        if not collectives:
            return {}
        found = collective_rates(self.engine, tuple(collectives.values()), self.before, self.after)
        return dict(zip(collectives, found, strict=True))

    @cached_property
    def storage_shares(self) -> dict[str, float]:
        return _storage_shares(self.engine, self.before, self.after)

    @cached_property
    def without_storage(self) -> frozenset[str]:
        return self.engine.cut_from_storage(self.after, self.before, self.hosts)[0]

    @cached_property
    def apart_before(self) -> frozenset[str]:
        return self.engine.hosts_apart(self.before) - self.engine.hosts_apart(INTACT)

    @cached_property
    def apart(self) -> frozenset[str]:
        """The hosts that failures have parted from most of the others."""
        return self.engine.hosts_apart(self.after) - self.engine.hosts_apart(INTACT)

    def _uncabled(self, down: Down) -> frozenset[str]:
        links_of = self.engine.failures.links_of
        return frozenset(
            host for host in self._hosts_on(down.links) if down.links.issuperset(links_of[host])
        )

    def _hosts_on(self, indexes: Iterable[int]) -> frozenset[str]:
        links = (self.engine.fabric.links[index] for index in indexes)
        return self.hosts & {end for link in links if link.a != link.b for end in (link.a, link.b)}


class _JobUnder:
    def __init__(self, number: int, job: PlacedJob, failure: _Failure) -> None:
        self.number, self.job, self.failure, self.hosts = number, job, failure, frozenset(job.hosts)
        self.is_alone = len(job.hosts) == 1
        timeout_s, outage_s = nccl_timeout_s(job.nccl_ib_timeout), failure.outage_s
        self.blank = JobImpact(
            job=job.name,
            owner=job.owner,
            status="unknown",
            reason="",
            gpus=job.gpus or self._gpus_of_hosts(),
            nccl_timeout_s=timeout_s,
            outage_exceeds_timeout=None
            if outage_s is None
            else timeout_s is not None and outage_s >= timeout_s,
        )

    def impact(self) -> JobImpact:
        impact = self._by_hosts()
        is_running = impact.status != "unknown" and impact.bandwidth_share != 0
        return self._by_storage(impact) if is_running else impact

    def _by_storage(self, impact: JobImpact) -> JobImpact:
        by_host = self.failure.storage_shares
        shares = [by_host[host] for host in self.hosts if host in by_host]
        if not shares:
            return impact
        share = _least(shares)
        if math.isnan(share):
            return self._with("unknown", "A link on its paths to storage has no rate.")
        if not is_under(share, 1):
            return replace(impact, storage_share=1.0)
        if impact.status == "unaffected":
            impact = replace(
                impact, step_time_factor=None, step_time_s=None, gpu_hours_lost_per_hour=None
            )
        reason = (
            f"{impact.reason} It keeps {format_share(share)} of its bandwidth to storage, "
            "so loading data and writing checkpoints may take longer."
        )
        return replace(impact, status="slowed", reason=reason, storage_share=share)

    def _by_hosts(self) -> JobImpact:
        failure, hosts = self.failure, self.hosts
        strangers = hosts - failure.hosts
        if strangers:
            return self._with(
                "unknown", f"The fabric has no compute host {listed(strangers)}.", strangers
            )
        gone = hosts & failure.already_gone
        if self.is_alone:
            gone |= hosts & failure.apart_before
        if gone:
            return self._with(
                "unknown", f"It is listed on {listed(gone)}, already out of service.", gone
            )
        emptied = hosts & failure.after.emptied
        if emptied:
            return self._halted(
                "killed", f"It must end first: {listed(emptied)} would be emptied.", emptied
            )
        off = hosts & failure.off
        if off:
            return self._halted("killed", f"{listed(off)} would go down.", off)
        nvlink = failure.engine.failures.nvlink
        for domain in nvlink.of(hosts) if failure.faulted_domains else ():
            members = nvlink.hosts_of[domain]
            if domain in failure.faulted_domains and len(hosts & members) > 1:
                cause = listed(members & failure.newly_off)
                return self._halted(
                    "killed",
                    f"It spans {domain}, which may halt when {cause} goes down.",
                    hosts & members,
                )
        return self._by_connections()

    def _by_connections(self) -> JobImpact:
        """A job on several hosts needs those to reach each other. One on a single host needs it to be in the fabric."""
        failure, hosts = self.failure, self.hosts
        lost = hosts & failure.uncabled
        if self.is_alone:
            lost |= hosts & failure.apart
        if lost:
            return self._cut(f"{listed(lost)} would be cut off", lost)
        if hosts & failure.without_storage:
            severed, storage = failure.engine.cut_from_storage(failure.after, failure.before, hosts)
            return self._cut(
                f"{listed(severed)} would be cut off from storage ({listed(storage)})", severed
            )
        if self.is_alone:
            return self._running(
                1, 1, "It runs on one host, so its collectives do not cross the fabric."
            )
        degraded = hosts & failure.port_lost
        if degraded and not self.job.tolerates_port_loss:
            return self._cut(f"{listed(degraded)} would lose a port", degraded)
        if self.number not in failure.rates:
            return self._running(
                1, 1, "It runs in one NVLink domain, so its collectives do not cross the fabric."
            )
        return self._by_bandwidth()

    def _by_bandwidth(self) -> JobImpact:
        failure, job = self.failure, self.job
        designed, before, after = failure.rates[self.number]
        if before == 0 or designed == 0:
            return self._with(
                "unknown", "Some of its hosts already have no legal path between them."
            )
        if after == 0:
            return self._cut(
                "Some of its hosts would have no legal path between them",
                self.hosts & failure.apart,
            )
        if designed is None or before is None or after is None:
            return self._with("unknown", "A link on its paths has no rate.")
        step_before, step_after = (
            1 + job.communication_share * (designed / rate - 1) for rate in (before, after)
        )
        reason = "Its collective keeps its bandwidth."
        if is_under(after / before, 1):
            reason = (
                f"Its collective keeps {format_share(after / before)} of its bandwidth, "
                f"so a step takes {format_share(step_after / step_before - 1)} longer."
            )
        return replace(
            self._running(step_before, step_after, reason),
            status="slowed" if is_under(after / before, 1) else "unaffected",
            bandwidth_before_gbps=before,
            bandwidth_gbps=after,
            bandwidth_share=share_left(after, before),
        )

    def _running(self, step_before: float, step_after: float, reason: str) -> JobImpact:
        gpus, step_time_s = self.blank.gpus, self.job.step_time_s
        return replace(
            self._with("unaffected", reason),
            step_time_factor=step_after / step_before,
            step_time_s=step_time_s and step_time_s * step_after,
            gpu_hours_lost_per_hour=gpus and gpus * max(0.0, 1 - step_before / step_after),
        )

    def _cut(self, cause: str, hosts: Iterable[str] = ()) -> JobImpact:
        """Its traffic stops. It lives only if that ends before NCCL gives up."""
        timeout_s, outage_s = self.blank.nccl_timeout_s, self.failure.outage_s
        if outage_s is None:
            return self._halted("killed", f"{cause}.", hosts)
        if timeout_s is not None and self.blank.outage_exceeds_timeout:
            why = f"{cause} for {format_number(outage_s)} s; NCCL gives up after {format_number(timeout_s, 3)} s."
            return self._halted("killed", why, hosts)
        waits = "for ever" if timeout_s is None else f"{format_number(timeout_s, 3)} s"
        why = f"{cause} for {format_number(outage_s)} s. The job stalls; NCCL waits {waits}."
        return self._halted("slowed", why, hosts)

    def _halted(self, status: Status, reason: str, hosts: Iterable[str]) -> JobImpact:
        impact = self._with(status, reason, hosts)
        return replace(
            impact, bandwidth_gbps=0, bandwidth_share=0, gpu_hours_lost_per_hour=impact.gpus
        )

    def _with(self, status: Status, reason: str, hosts: Iterable[str] = ()) -> JobImpact:
        return replace(
            self.blank, status=status, reason=reason, hosts_at_fault=tuple(sorted(hosts))
        )

    def _gpus_of_hosts(self) -> int | None:
        devices = self.failure.engine.fabric.devices_by_name
        counts = [devices[host].gpus if host in devices else None for host in self.job.hosts]
        return None if None in counts else sum(filter(None, counts))
