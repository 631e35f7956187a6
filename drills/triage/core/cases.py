"""A case: something that is wrong, the evidence for it, and what to do. A recommendation never
acts by itself.
"""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from msgspec import Struct

from drills.telemetry.core.tools import Finding, ToolReport
from fabricops.common.errors import InputError
from fabricops.common.hostlists import expand_hosts, fold_hosts
from topology.core import refs
from topology.core.names import Resolver

Recommendation = Literal[
    "observe",
    "investigate",
    "restart-exporter",
    "cordon",
    "reboot",
    "replace-host",
    "replace-cable",
    "mend-host",
    "mend-subnet-manager",
]
# In words, most urgent first.
RECOMMENDATIONS: dict[Recommendation, str] = {
    "mend-subnet-manager": "Bring back exactly one master",
    "cordon": "Cordon, and notify the network and GPU owners",
    "reboot": "Reboot, with written approval",
    "replace-host": "Replace the adapter or the host, with written approval",
    "replace-cable": "Replace the cable or optic, with written approval",
    "mend-host": "Mend the host's settings",
    "restart-exporter": "Restore monitoring; do not cordon",
    "investigate": "Investigate",
    "observe": "Observe",
}
MOST_EVIDENCE = 30


class CaseEvidence(Struct, frozen=True):
    text: str
    # The tool output that shows it.
    output_id: int | None = None
    simulated: bool = False
    # The device whose counters in Prometheus show a cable's trouble.
    counted_at: str = ""


class Diagnosis(Struct, kw_only=True):
    # With the subject, it names the case from one assessment to the next.
    kind: str
    subject: str
    title: str
    recommendation: Recommendation
    evidence: list[CaseEvidence]
    # Failure names, for the change.
    targets: list[str] = []
    jobs: list[str] = []
    commands: list[str] = []
    fix: str = ""
    # It rests on Prometheus, so it cannot be called over while Prometheus gives nothing.
    from_counters: bool = False


class StoredOutput(NamedTuple):
    """A stored tool output."""

    id: int
    host: str
    at: float
    report: ToolReport
    simulated: bool = False
    # The live source that ran the tool. Each may read a subnet of its own.
    read_by: str = ""

    @property
    def hosts(self) -> list[str]:
        return [self.host] if self.host else list(self.report.context.rank_placement)

    @property
    def is_conclusive(self) -> bool:
        """A run that failed shows nothing mended. But a log shows a transport or a limit, finished or not."""
        return self.report.health != "unknown" or self.report.format == "transport-log"

    def findings(self, *codes: str) -> list[Finding]:
        return [finding for finding in self.report.findings if finding.code in codes]

    def shows(self, text: str) -> CaseEvidence:
        return CaseEvidence(f"{self.host}: {text}" if self.host else text, self.id, self.simulated)


def is_more_urgent(recommendation: str, than: str) -> bool:
    order: list[str] = list(RECOMMENDATIONS)
    return order.index(recommendation) < order.index(than)


def targets_of(hosts: Iterable[str], names: Resolver) -> list[str]:
    """Those that the topology has. The assessment lists the others."""
    devices = filter(None, map(names.reported, hosts))
    return sorted({refs.device_ref(device) for device in devices})


def current_subject(kind: str, subject: str, names: Resolver) -> str:
    """A stored case's subject, as a diagnosis would give it today."""
    if kind in ("distress", "all-ports-down", "probed-host"):
        return names.device(subject) or subject
    if kind == "cable" and refs.is_link(subject):
        return names.current(subject)
    if kind == "tcp-fallback":
        return _current_hosts(subject, names)
    return subject


def _current_hosts(host_list: str, names: Resolver) -> str:
    try:
        before = expand_hosts(host_list)
    except InputError:  # A long list was cut off when it was stored.
        return host_list
    after = [names.reported(host) or host for host in before]
    return host_list if after == before else fold_hosts(after)


def newest(captures: list[StoredOutput]) -> list[StoredOutput]:
    """The last word of each tool on each host and interface."""

    def place(capture: StoredOutput) -> tuple[object, ...]:
        summary = capture.report.summary
        # A host's limits, pasted later, do not supersede a log that shows which transport a job chose.
        return (
            capture.report.format,
            capture.read_by,
            tuple(capture.hosts),
            summary.get("interface"),
            summary.get("uses_rdma") is None,
        )

    return list(
        {place(one): one for one in sorted(captures, key=lambda one: (one.at, one.id))}.values()
    )


# The change that each recommendation raises.


class Remedy(NamedTuple):
    button: str
    runbook: str
    change_class: str
    success_measures: str
    rollback_steps: str


QUIET = "The host's error counters stay flat under load, and a new job on it reaches its usual throughput."
CLEAN = "The link is active at its full speed and width, and no error counter rises in the soak."
STAY_OUT = "Put the host's ports back. If it is still sick, keep it out of the scheduler."
AS_IT_WAS = "Put the service's configuration back as it was."
REMEDIES = {
    "cordon": Remedy("Cordon", "cordon-host", "host-policy", QUIET, STAY_OUT),
    "reboot": Remedy("Reboot", "reboot-host", "host-policy", QUIET, STAY_OUT),
    "replace-host": Remedy("Replace the host", "replace-host", "cabling", QUIET, STAY_OUT),
    "replace-cable": Remedy(
        "Replace the cable", "replace-optic", "cabling", CLEAN, "Put the old part back."
    ),
    "isolate-cable": Remedy(
        "Isolate until a part comes", "isolate-bad-link", "cabling", CLEAN, "Enable the link."
    ),
    "mend-host": Remedy(
        "Fix the hosts",
        "cordon-host",
        "host-policy",
        "Fresh outputs of the case's commands no longer show it.",
        "Put the old settings back.",
    ),
    "restart-exporter": Remedy(
        "Restore monitoring",
        "restore-service",
        "host-policy",
        "Prometheus has each host's counters.",
        AS_IT_WAS,
    ),
    "mend-subnet-manager": Remedy(
        "Restore one master",
        "restore-service",
        "routing",
        "Exactly one subnet manager is master, and a new job starts.",
        AS_IT_WAS,
    ),
}
# What a person may choose instead, in the order of escalation.
ALTERNATIVES = {
    "cordon": ["reboot", "replace-host"],
    "reboot": ["replace-host"],
    "replace-cable": ["isolate-cable"],
}


def remedies_for(recommendation: str) -> list[str]:
    """The recommended one first. To observe or to investigate needs no change."""
    return (
        [recommendation, *ALTERNATIVES.get(recommendation, [])]
        if recommendation in REMEDIES
        else []
    )
