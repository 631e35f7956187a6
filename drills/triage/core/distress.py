"""What to do about a host whose counters show distress."""

import shlex
from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from drills.triage.core.cases import CaseEvidence, Diagnosis, Recommendation
from drills.triage.core.ranking import JobState, RankedHost
from drills.triage.core.signals import ABOUT_PEERS, SIGNALS
from fabricops.common.units import format_share
from topology.core.refs import device_ref

COMMANDS = {
    "EFA": ["rdma -p statistic show", "fi_info -p efa", "dmesg -T | grep -i efa"],
    "InfiniBand": ["ibstat", "perfquery -x", "dmesg -T | grep -i mlx5"],
    "RoCE": ["rdma -p statistic show", "dmesg -T | grep -i mlx5"],
}
# More sick hosts than this in one job share a cause, which no cordon removes.
FEW_HOSTS = 2
FEW_HOSTS_SHARE = 0.1


def diagnose_distress(
    ranking: list[RankedHost], tried: Mapping[str, Collection[str]]
) -> Iterator[Diagnosis]:
    """`tried` gives, by host, the remedies that were carried out lately. A host with no data gets no case here."""
    sick_in_job = Counter(
        job.name for row in ranking if row.state == "sustained" for job in row.jobs
    )
    for row in ranking:
        if row.state in ("sustained", "spike", "stuck"):
            recommendation, title, fix = _decide(row, sick_in_job, tried.get(row.host, ()))
            families = dict.fromkeys(SIGNALS[symptom.signal].family for symptom in row.symptoms)
            commands = dict.fromkeys(command for family in families for command in COMMANDS[family])
            yield Diagnosis(
                kind="distress",
                subject=row.host,
                title=f"{row.host}: {title}",
                recommendation=recommendation,
                evidence=list(map(CaseEvidence, _evidence(row))),
                targets=[device_ref(row.host)],
                jobs=[job.name for job in row.jobs],
                commands=[shlex.join(["ssh", row.host, command]) for command in commands],
                fix=fix,
                from_counters=True,
            )


def _decide(
    row: RankedHost, sick_in_job: Counter[str], tried: Collection[str]
) -> tuple[Recommendation, str, str]:
    failing = [job for job in row.jobs if job.health == "failing"]
    if row.state == "stuck":
        fix = "Save this port's counters, reset them on this port alone, and see whether they rise again."
        return "investigate", "an error counter is stuck at its maximum", fix
    if row.state == "spike":
        if any(job.health != "healthy" for job in row.jobs):
            fix = "A spike alone does not show that this host is the cause. Look at the job's log."
            return "investigate", "a spike, and its job is not known to be healthy", fix
        return (
            "observe",
            "a transient spike",
            "Do nothing yet. If it lasts 15 minutes, this case will say so.",
        )
    if not failing:
        fix = "Find the cause before a job fails. Nothing shows a failing job on this host, so it is not cordoned."
        return "investigate", "sustained distress", fix
    if any(
        sick_in_job[job.name] > max(FEW_HOSTS, FEW_HOSTS_SHARE * job.host_count) for job in failing
    ):
        fix = "Look for the switch, rail or peer that they share. A cordon of each would empty the cluster."
        return "investigate", "sustained distress, like many hosts of its failing job", fix
    if "reboot" in tried:
        return (
            "replace-host",
            "distress is back after a reboot",
            "Replace the adapter, or the host.",
        )
    if "cordon" in tried:
        return (
            "reboot",
            "distress is back after a cordon",
            "Save its logs and counters, and reboot it.",
        )
    fix = "Keep new work off the host, restart the job without it, and check its adapter and cable."
    return "cordon", "sustained distress in a failing job", fix


def _evidence(row: RankedHost) -> Iterator[str]:
    yield from (f"{symptom}, five minutes at a time." for symptom in row.symptoms)
    yield from map(_job_in_words, row.jobs)
    if not row.jobs:
        yield "No job is listed on it."
    if all(symptom.signal in ABOUT_PEERS for symptom in row.symptoms):
        yield "These events are about its peers, so it may be the victim and not the cause."


def _job_in_words(job: JobState) -> str:
    if job.level is None:
        return f"Nothing reports the health of the job {job.name}."
    return f"The job {job.name} is {job.health}, at {format_share(job.level)} of its normal throughput."
