"""Which of the topology's hosts are missing from monitoring, and why."""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from drills.triage.core.cases import CaseEvidence, Diagnosis
from drills.triage.core.observations import Observations
from fabricops.common.hostlists import fold_hosts
from topology.core.refs import device_ref

Cause = Literal["exporter-down", "label-missing", "no-counters", "not-scraped"]
TITLES: dict[Cause, str] = {
    "exporter-down": "An exporter is down",
    "label-missing": "A missing node label keeps the exporter away",
    "no-counters": "Scraped, but without fabric counters",
    "not-scraped": "Missing from monitoring",
}
FIXES: dict[Cause, str] = {
    "exporter-down": "Restart the exporter. Its silence says nothing of the fabric, so cordon nothing on it.",
    "label-missing": "A recycled node comes back without its labels. Check that the driver is installed, and restore "
    "the label, or whatever sets it.",
    "no-counters": "Run an exporter that has the counters. Stock node_exporter has none for EFA, and older EFA drivers "
    "have no retransmit counters.",
    "not-scraped": "Add the hosts to Prometheus's targets, or choose the label that holds their names.",
}


class Gap(Struct, frozen=True):
    cause: Cause
    hosts: list[str]
    # What shows it.
    explanation: str

    @property
    def title(self) -> str:
        return TITLES[self.cause]


class MonitoringCoverage(Struct, frozen=True):
    hosts: int
    monitored: int
    gaps: list[Gap]
    # Some names in Prometheus that are not in the topology, or could be more than one of its devices.
    strangers: list[str]


def coverage_of(hosts: Sequence[str], seen: Observations, node_label: str) -> MonitoringCoverage:
    by_cause: dict[Cause, list[str]] = {}
    for host in hosts:
        cause = _cause(host, seen)
        if cause:
            by_cause.setdefault(cause, []).append(host)
    gaps = [
        Gap(cause, found, _explain(cause, found, seen, node_label))
        for cause, found in by_cause.items()
    ]
    return MonitoringCoverage(
        len(hosts), len(seen.reporting.intersection(hosts)), gaps, sorted(seen.strangers)[:10]
    )


def _cause(host: str, seen: Observations) -> Cause | None:
    exporters = seen.exporters.get(host, {})
    # kube-state-metrics exports only the labels that it is told to, so one that no node has proves nothing.
    if (
        host not in seen.reporting
        and seen.labelled.get(host) is False
        and any(seen.labelled.values())
    ):
        return "label-missing"
    if not all(exporters.values()):
        return "exporter-down"
    if host in seen.reporting:
        return None
    return "no-counters" if exporters else "not-scraped"


def _explain(cause: Cause, hosts: list[str], seen: Observations, node_label: str) -> str:
    if cause == "label-missing":
        return f"They lack the node label {node_label}, which {sum(seen.labelled.values()):,} other nodes have."
    if cause == "exporter-down":
        down = {name for host in hosts for name, up in seen.exporters[host].items() if not up}
        return f"Prometheus cannot scrape {', '.join(sorted(down))} there."
    found = (
        "Prometheus has no target for them."
        if cause == "not-scraped"
        else "Their exporters are up."
    )
    if not node_label:
        return found
    if all(seen.labelled.get(host) for host in hosts):
        return f"{found} They have the node label {node_label}, so that is not the cause."
    return f"{found} kube_node_labels does not tell whether they all have {node_label}."


def diagnose_coverage(coverage: MonitoringCoverage, node_label: str) -> Iterator[Diagnosis]:
    commands = {
        "exporter-down": [
            "systemctl status '*exporter*'",
            "kubectl get pods -A -o wide | grep exporter",
        ],
        "label-missing": [
            f"kubectl get nodes -l '!{node_label}'",
            "kubectl get daemonsets -A -o wide",
        ],
        "no-counters": ["curl -s localhost:9100/metrics | grep -E 'infiniband|efa|rdma'"],
    }
    for gap in coverage.gaps:
        yield Diagnosis(
            kind="monitoring",
            subject=gap.cause,
            title=f"{fold_hosts(gap.hosts)[:100]}: {gap.title[0].lower()}{gap.title[1:]}",
            recommendation="restart-exporter",
            evidence=[CaseEvidence(gap.explanation)],
            targets=[device_ref(host) for host in gap.hosts],
            commands=commands.get(gap.cause, []),
            fix=FIXES[gap.cause],
            from_counters=True,
        )
