"""MPI or NCCL that has fallen back to TCP, and why."""

from collections.abc import Iterator
from typing import NamedTuple

from drills.triage.core.cases import CaseEvidence, Diagnosis, StoredOutput, newest, targets_of
from fabricops.common.hostlists import fold_hosts
from topology.core.names import Resolver


class FallbackCause(NamedTuple):
    title: str
    findings: tuple[str, ...]
    commands: tuple[str, ...]
    fix: str
    is_on_host: bool = True


CAUSES = (
    FallbackCause(
        "a port is down",
        ("port-down",),
        ("ibstat",),
        "Reseat or replace the cable, and enable the switch's port.",
    ),
    FallbackCause(
        "no subnet manager",
        ("port-without-sm", "sm-unreachable", "sm-no-master"),
        ("sminfo",),
        "Start a subnet manager, or fix the path to it.",
        is_on_host=False,
    ),
    FallbackCause(
        "rdma-core or a driver is missing",
        ("rdma-core-missing", "adapter-missing"),
        ("ibv_devinfo", "ldconfig -p | grep libibverbs"),
        "Install rdma-core with its providers, inside the container too, and pass /dev/infiniband in.",
    ),
    FallbackCause(
        "a low memlock limit",
        ("memlock-low",),
        ("srun bash -c 'ulimit -a'",),
        "Make memlock unlimited where jobs start: LimitMEMLOCK=infinity for slurmd, or the container's ulimit.",
    ),
    FallbackCause(
        "transport settings",
        ("transport-setting",),
        ("env | grep -E '^(NCCL|UCX|OMPI_MCA|FI|I_MPI)_'",),
        "Remove the setting from the job's script, its modules and /etc/nccl.conf.",
    ),
)


def diagnose_fallback(captures: list[StoredOutput], names: Resolver) -> Iterator[Diagnosis]:
    latest = newest(captures)
    by_host: dict[str, list[StoredOutput]] = {}
    symptoms: dict[tuple[str, ...], list[tuple[StoredOutput, str]]] = {}
    for capture in latest:
        hosts = tuple(names.reported(host) or host for host in capture.hosts)
        for host in hosts:
            by_host.setdefault(host, []).append(capture)
        for finding in capture.findings("tcp-fallback", "no-rdma-transport"):
            symptoms.setdefault(hosts, []).append((capture, finding.message))
    for hosts, shown in symptoms.items():
        related = [
            *(capture for capture, _ in shown),
            *(capture for host in hosts for capture in by_host[host]),
        ]
        evidence = [capture.shows(message) for capture, message in shown]
        yield _diagnosis(
            list(hosts), evidence, list({one.id: one for one in related}.values()), names
        )


def _diagnosis(
    hosts: list[str], evidence: list[CaseEvidence], related: list[StoredOutput], names: Resolver
) -> Diagnosis:
    causes, blamed = [], []
    for cause in CAUSES:
        found = [
            (capture, finding)
            for capture in related
            for finding in capture.findings(*cause.findings)
        ]
        evidence += [capture.shows(finding.message) for capture, finding in found]
        blamed += [host for capture, _ in found for host in capture.hosts if cause.is_on_host]
        causes += [cause] if found else []
    subject = fold_hosts(hosts) or "An unnamed host"
    because = " and ".join(cause.title for cause in causes) or "cause not yet known"
    return Diagnosis(
        kind="tcp-fallback",
        subject=subject,
        title=f"{subject[:100]}: fallen back to TCP ({because})",
        recommendation="mend-host" if targets_of(blamed, names) else "investigate",
        evidence=evidence,
        targets=targets_of(blamed or hosts, names),
        commands=[
            *(command for cause in causes or CAUSES for command in cause.commands),
            "ucx_info -d",
        ],
        fix=" ".join(cause.fix for cause in causes)
        or "Run these on the host, and store their outputs under its name.",
    )
