"""The state of a fabric. Every page, route, command and check answers from this, and from nothing else."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from django.db.models import Q

from fabricops.common import clock
from fabricops.common.hooks import Hook
from topology.core import refs
from topology.core.capacity.engine import Engine
from topology.core.drift.renames import Renames, follow
from topology.core.failures import Scenario
from topology.core.jobs import PlacedJob
from topology.core.state import Doubt, JobSource, PlannedWork, RunOutage, doubted_impact
from topology.core.verdict import Impact
from topology.core.wording import counted, listed
from topology.models import Fabric, Fault, Job, LiveSource, Outage, Revision
from topology.services.engines import engine_of
from topology.services.jobs import as_core, place_hosts

MAX_HAND_LIST_AGE = timedelta(hours=24)

# The parts of a state that higher apps know of.
PLANNED_WORK: Hook[["FabricState"], Iterable[PlannedWork]] = Hook()
JOB_SOURCES: Hook[[Fabric], Iterable[JobSource]] = Hook()


class RunningJob(NamedTuple):
    record: Job
    # Its compute hosts in the design, in rank order.
    hosts: tuple[str, ...]
    # The names that match no compute host, or more than one.
    unmatched: tuple[str, ...]


def state_of(fabric: Fabric) -> "FabricState":
    return FabricState(fabric)


def states_of(fabrics: Sequence[Fabric]) -> list["FabricState"]:
    """For lists: the faults, outages and doubts of all of them take three queries."""
    pks = [0, *(each.pk for each in fabrics)]
    faults, sources, outages = defaultdict(list), defaultdict(list), defaultdict(list)
    for fault in Fault.objects.filter(fabric__in=pks, cleared_at=None).order_by("id"):
        faults[fault.fabric_id].append(fault)
    for source in LiveSource.objects.filter(fabric__in=pks):
        sources[source.fabric_id].append(source)
    for outage in Outage.objects.filter(fabric__in=pks, ended_at=None):
        outages[outage.fabric_id].append(outage)
    states = [FabricState(fabric) for fabric in fabrics]
    for state in states:
        state.faults, state.sources = faults[state.fabric.pk], sources[state.fabric.pk]
        state.outage_rows = outages[state.fabric.pk]
    return states


class FabricState:
    """Each part is read when it is first asked for, and then stays as it was. All names are those of `revision`."""

    def __init__(self, fabric: Fabric) -> None:
        self.fabric = fabric

    @property
    def revision(self) -> Revision:
        """The design."""
        return self.fabric.revision

    @cached_property
    def engine(self) -> Engine:
        return engine_of(self.revision)

    def renames_since(self, revision_number: int) -> list[Renames]:
        """For `follow`, to read what was written in the names of that revision."""
        if revision_number == self.revision.number:
            return []
        return [
            renames
            for number, renames in self._renamings
            if revision_number < number <= self.revision.number
        ]

    @cached_property
    def faults(self) -> list[Fault]:
        return list(self.fabric.faults.filter(cleared_at=None).order_by("id"))

    @cached_property
    def outage_rows(self) -> list[Outage]:
        return list(self.fabric.outages.filter(ended_at=None))

    @cached_property
    def outages(self) -> list[RunOutage]:
        found = []
        for outage in self.outage_rows:
            targets = self._targets(outage)
            failed, cordoned = (
                ((), tuple(refs.devices_in(targets))) if outage.is_cordon else (targets, ())
            )
            found.append(
                RunOutage(outage.run_number, failed, cordoned, outage.is_stuck, outage.started_at)
            )
        return found

    def out_for_runs_since(self, moment: datetime) -> set[str]:
        """What a look at the fabric from that time may show down because a run had it out. That is no fault."""
        outages = self.fabric.outages.filter(
            Q(ended_at=None) | Q(ended_at__gt=moment), is_cordon=False
        )
        return {target for outage in outages for target in self._targets(outage)}

    @cached_property
    def sources(self) -> list[LiveSource]:
        return list(self.fabric.sources.all())

    @cached_property
    def planned(self) -> list[PlannedWork]:
        return PLANNED_WORK.gather(self)

    @cached_property
    def broken(self) -> Scenario:
        """What has no known end: the faults, and what runs failed to bring back. Plans for later start from this."""
        failures = self.engine.failures
        failed, unrated, slow_gbps = set(), set(), dict[str, float]()
        for fault in self.faults:
            if fault.name not in failures:
                continue
            name = failures.canonical(fault.name)
            if fault.rate_unknown:
                unrated.add(name)
            elif fault.gbps is None:
                failed.add(name)
            elif failures.is_slower(name, fault.gbps):
                slow_gbps[name] = min(fault.gbps, slow_gbps.get(name, fault.gbps))
        failed.update(name for outage in self.outages if outage.is_stuck for name in outage.failed)
        return Scenario(frozenset(failed), {**slow_gbps, **dict.fromkeys(sorted(unrated))})

    @cached_property
    def present(self) -> Scenario:
        """All that is out now. A cordoned host is empty only once its jobs have ended."""
        cordoned = {host for outage in self.outages for host in outage.cordoned}
        busy = {host for job in self.running for host in job.hosts} if cordoned else set()
        out = (name for outage in self.outages for name in outage.failed)
        return self.broken.failing(out).emptying(cordoned - busy)

    @cached_property
    def running(self) -> list[RunningJob]:
        """Each job that is, or may be, on this fabric."""
        records = self.fabric.jobs.filter(ended_at=None)
        digest, outside = self.revision.snapshot_id, self.fabric.outside_hosts
        placed = (RunningJob(job, *place_hosts(digest, job.hosts, outside)) for job in records)
        return [job for job in placed if job.hosts or job.unmatched]

    @cached_property
    def jobs(self) -> tuple[PlacedJob, ...]:
        """As the model takes them."""
        return tuple(as_core(job.record, job.hosts) for job in self.running if job.hosts)

    @cached_property
    def job_sources(self) -> list[JobSource]:
        return JOB_SOURCES.gather(self.fabric)

    @cached_property
    def doubts(self) -> list[Doubt]:
        """Why the design with its faults may not be the fabric that is there. No answer holds while there is one."""
        return list(self._doubts())

    @cached_property
    def job_doubts(self) -> list[Doubt]:
        """Why hosts may run jobs that are not in `jobs`."""
        return list(self._job_doubts())

    @property
    def is_hand_list_stale(self) -> bool:
        """Of the job list that people keep where no scheduler does."""
        listed_at = self.fabric.jobs_listed_at
        return listed_at is None or clock.now() - listed_at > MAX_HAND_LIST_AGE

    @property
    def caveat(self) -> str:
        return " ".join(doubt.reason for doubt in self.doubts)

    def shown(self, impact: Impact) -> Impact:
        """For a result that was worked out from the design alone."""
        return doubted_impact(impact) if self.doubts else impact

    @cached_property
    def _renamings(self) -> list[tuple[int, Renames]]:
        return list(self.fabric.renamings.values_list("revision_number", "renames"))

    def _targets(self, outage: Outage) -> tuple[str, ...]:
        failures, renames = self.engine.failures, self.renames_since(outage.revision_number)
        names = (follow(target, renames) for target in outage.targets)
        return tuple(failures.canonical(name) for name in names if name in failures)

    def _doubts(self) -> Iterator[Doubt]:
        fabric, days = self.fabric, self.fabric.max_topology_age_days
        if fabric.archived_at:
            yield Doubt(
                "archived",
                f"{fabric} is archived.",
                "An admin can bring it back, under its settings.",
            )
        if fabric.doubt:
            remedy = "On the History tab, withdraw that capture or confirm the topology; or import a better one."
            yield Doubt("capture", fabric.doubt, remedy, (fabric.doubt,))
        elif clock.now() - fabric.verified_at > timedelta(days=days):
            reason = f"The topology is over {counted(days, 'day')} old."
            remedy = "Import a new capture, or confirm on the History tab that it is still right."
            yield Doubt("stale", reason, remedy, (str(days),))
        for source in self.sources:
            if source.is_relied_on and not source.is_working:
                yield _doubt_of(source)
        unmatched = [fault.name for fault in self.faults if fault.unmatched]
        if unmatched:
            reason = f"A fault names {listed(unmatched)}, which the topology does not have."
            yield Doubt(
                "unmatched-fault",
                reason,
                "Add an alias for what it means, or clear the fault.",
                tuple(sorted(unmatched)),
            )

    def _job_doubts(self) -> Iterator[Doubt]:
        for source in self.job_sources:
            if source.is_stale:
                reason = f"The job list is stale: it has not been read from {source.name} lately."
                yield Doubt(
                    "scheduler",
                    reason,
                    "See its last error under Inventory → Sources.",
                    (source.name,),
                )
        listed_at = self.fabric.jobs_listed_at
        remedy = "On the Jobs tab, list those that run and confirm that the list is complete; or connect a scheduler."
        if not self.job_sources and listed_at is None:
            yield Doubt("no-job-list", "No job list says what runs on the hosts.", remedy)
        elif not self.job_sources and listed_at and self.is_hand_list_stale:
            yield Doubt(
                "old-job-list",
                f"Nobody has looked at the job list since {in_utc(listed_at)}.",
                remedy,
                (in_utc(listed_at),),
            )
        unmatched = {name for job in self.running for name in job.unmatched}
        if unmatched:
            reason = f"Jobs run on {listed(unmatched)}, which the topology does not have as compute hosts."
            yield Doubt(
                "unmatched-host",
                reason,
                "Add aliases for them, or list them as outside hosts in the settings.",
                (listed(unmatched),),
            )


def _doubt_of(source: LiveSource) -> Doubt:
    if source.outcome == LiveSource.Outcome.PARTIAL:
        remedy = (
            "Under Inventory → Sources, test it again, or say that what it lacks is really gone."
        )
        return Doubt(
            "source",
            f"The {source} gave only part of the fabric. {source.error}",
            remedy,
            (str(source.pk), "partial", source.error),
        )
    remedy = "Under Inventory → Sources, test it again, or pause it to go on without it."
    if source.is_failing:
        return Doubt(
            "source",
            f"The {source} fails: {source.error}",
            remedy,
            (str(source.pk), "failing", source.error),
        )
    since = f"since {in_utc(source.news_at)}" if source.news_at else "yet"
    return Doubt(
        "source",
        f"Nothing new has come from the {source} {since}.",
        remedy,
        (str(source.pk), "silent", str(source.read_at)),
    )


def in_utc(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%d %H:%M UTC")
