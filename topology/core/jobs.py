"""What a failure means for a running job.

The model: a collective runs at the rate that its slowest host can keep up under ECMP, with the job alone on the fabric.
A step takes T · (1 − c + c · designed rate / rate), where c is the share of it that is spent communicating.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Literal, get_args

import msgspec

from fabricops.common.errors import InputError
from fabricops.common.units import format_share
from topology.core.capacity.engine import Engine
from topology.core.failures import INTACT, Scenario
from topology.core.verdict import is_under
from topology.core.wording import listed

Pattern = Literal["ring", "alltoall"]
Status = Literal["killed", "unknown", "slowed", "unaffected"]

DEFAULT_NCCL_IB_TIMEOUT = 20
NCCL_RETRIES = 7


class Job(msgspec.Struct, frozen=True, kw_only=True):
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
            "the step time must be above 0": self.step_time_s is not None and not 0 < self.step_time_s < math.inf,
            "it must have at least one GPU": self.gpus is not None and self.gpus < 1,
            "NCCL_IB_TIMEOUT cannot be negative": self.nccl_ib_timeout < 0,
        }
        if found := [problem for problem, applies in problems.items() if applies]:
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
    step_time_factor: float | None = None
    step_time_s: float | None = None
    gpu_hours_lost_per_hour: float | None = None
    # None where NCCL waits for ever.
    nccl_timeout_s: float | None = None
    # None where no length of outage was given.
    outage_exceeds_timeout: bool | None = None


def nccl_timeout_s(nccl_ib_timeout: int) -> float | None:
    """How long NCCL retries before it gives up. At 0, and from 32, it never does."""
    return 4.096e-6 * 2**nccl_ib_timeout * NCCL_RETRIES if 0 < nccl_ib_timeout < 32 else None


def collective_rate_gbps(engine: Engine, scenario: Scenario, hosts: Sequence[str], pattern: Pattern) -> float | None:
    if pattern == "alltoall":
        return engine.alltoall_rate_gbps(scenario, hosts)
    return engine.ecmp_rate_gbps(scenario, list(zip(hosts, [*hosts[1:], hosts[0]], strict=True)))


def job_impacts(
    engine: Engine,
    jobs: Iterable[Job],
    scenario: Scenario,
    *,
    present: Scenario = INTACT,
    outage_s: float | None = None,
) -> list[JobImpact]:
    """One impact a job, in their order, of `scenario` on top of `present`, lasting `outage_s` or else for long."""
    if outage_s is not None and not outage_s >= 0:
        raise InputError(f"An outage cannot last {outage_s} seconds.")
    failure = _Failure(engine, scenario, present, outage_s)
    return [_JobUnder(job, failure).impact() for job in jobs]


class _Failure:
    def __init__(self, engine: Engine, scenario: Scenario, present: Scenario, outage_s: float | None) -> None:
        self.engine, self.before, self.outage_s = engine, present, outage_s
        links = engine.failures.canonical
        slow = {links(name): gbps for name, gbps in (*present.slow_gbps.items(), *scenario.slow_gbps.items())}
        self.after = Scenario(present.failed | scenario.failed, slow, present.emptied | scenario.emptied)
        before, after = engine.affected_hosts(self.before), engine.affected_hosts(self.after)
        self.hosts = frozenset(engine.fabric.hosts)
        self.already_gone = before.lost | present.emptied
        self.lost = after.lost
        down_before, down_after = engine.failures.down(present.failed), engine.failures.down(self.after.failed)
        self.off = down_after.devices
        # A job that runs on a degraded host has done without that port; it still needs the others.
        cut = (engine.fabric.links[index] for index in down_after.links - down_before.links)
        self.port_lost = after.degraded & {end for link in cut for end in (link.a, link.b)}


class _JobUnder:
    def __init__(self, job: Job, failure: _Failure) -> None:
        self.job, self.failure, self.hosts = job, failure, frozenset(job.hosts)
        timeout_s, outage_s = nccl_timeout_s(job.nccl_ib_timeout), failure.outage_s
        self.blank = JobImpact(
            job=job.name,
            owner=job.owner,
            status="unknown",
            reason="",
            gpus=job.gpus or self._gpus_of_hosts(),
            nccl_timeout_s=timeout_s,
            outage_exceeds_timeout=None if outage_s is None else timeout_s is not None and outage_s >= timeout_s,
        )

    def impact(self) -> JobImpact:
        failure, hosts = self.failure, self.hosts
        if strangers := hosts - failure.hosts:
            return self._with("unknown", f"The fabric has no compute host {listed(strangers)}.", strangers)
        if gone := hosts & failure.already_gone:
            return self._with("unknown", f"It is listed on {listed(gone)}, already out of service.", gone)
        if emptied := hosts & failure.after.emptied:
            return self._halted("killed", f"It must end first: {listed(emptied)} would be emptied.", emptied)
        if off := hosts & failure.off:
            return self._halted("killed", f"{listed(off)} would go down.", off)
        if lost := hosts & failure.lost:
            return self._cut(f"{listed(lost)} would be cut off", lost)
        if len(hosts) == 1:
            return self._running(1, 1, "It runs on one host, so its collectives do not cross the fabric.")
        if (degraded := hosts & failure.port_lost) and not self.job.tolerates_port_loss:
            return self._cut(f"{listed(degraded)} would lose a port", degraded)
        return self._by_bandwidth()

    def _by_bandwidth(self) -> JobImpact:
        failure, job = self.failure, self.job
        after = collective_rate_gbps(failure.engine, failure.after, job.hosts, job.pattern)
        designed = before = collective_rate_gbps(failure.engine, INTACT, job.hosts, job.pattern)
        if failure.before != INTACT:
            before = collective_rate_gbps(failure.engine, failure.before, job.hosts, job.pattern)
        if before == 0 or designed == 0:
            return self._with("unknown", "Some of its hosts already have no legal path between them.")
        if after == 0:
            return self._cut("Some of its hosts would have no legal path between them")
        if designed is None or before is None or after is None:
            return self._with("unknown", "A link on its paths has no rate.")
        step_before, step_after = (1 + job.communication_share * (designed / rate - 1) for rate in (before, after))
        reason = "Its collective keeps its bandwidth."
        if is_under(after / before, 1):
            reason = (
                f"Its collective keeps {format_share(after / before)} of its bandwidth, "
                f"so a step takes {format_share(step_after / step_before - 1)} longer."
            )
        return msgspec.structs.replace(
            self._running(step_before, step_after, reason),
            status="slowed" if is_under(after / before, 1) else "unaffected",
            bandwidth_before_gbps=before,
            bandwidth_gbps=after,
            bandwidth_share=after / before,
        )

    def _running(self, step_before: float, step_after: float, reason: str) -> JobImpact:
        gpus, step_time_s = self.blank.gpus, self.job.step_time_s
        return msgspec.structs.replace(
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
        if self.blank.outage_exceeds_timeout:
            return self._halted("killed", f"{cause} for {outage_s:g} s; NCCL gives up after {timeout_s:.3g} s.", hosts)
        waits = "for ever" if timeout_s is None else f"{timeout_s:.3g} s"
        return self._halted("slowed", f"{cause} for {outage_s:g} s. The job stalls; NCCL waits {waits}.", hosts)

    def _halted(self, status: Status, reason: str, hosts: Iterable[str]) -> JobImpact:
        impact = self._with(status, reason, hosts)
        return msgspec.structs.replace(impact, bandwidth_gbps=0, bandwidth_share=0, gpu_hours_lost_per_hour=impact.gpus)

    def _with(self, status: Status, reason: str, hosts: Iterable[str] = ()) -> JobImpact:
        return msgspec.structs.replace(self.blank, status=status, reason=reason, hosts_at_fault=tuple(sorted(hosts)))

    def _gpus_of_hosts(self) -> int | None:
        devices = self.failure.engine.fabric.devices_by_name
        counts = [devices[host].gpus if host in devices else None for host in self.job.hosts]
        return None if None in counts else sum(filter(None, counts))
