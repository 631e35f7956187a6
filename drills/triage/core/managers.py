"""No master subnet manager, or more than one."""

from collections.abc import Iterator

from drills.telemetry.core.times import show_time
from drills.triage.core.cases import CaseEvidence, Diagnosis, StoredOutput, newest
from topology.core.inference.host_roles import SUBNET_MANAGER
from topology.core.names import Resolver
from topology.core.refs import device_ref

# Captures further apart may lie on either side of a failover.
TOGETHER_S = 60
NO_MASTER = ("sm-no-master", "sm-unreachable", "port-without-sm")
SEVERAL_MASTERS = "several-masters"
COMMANDS = ["sminfo", "saquery SMIR", "systemctl status opensm"]


def diagnose_managers(captures: list[StoredOutput], names: Resolver) -> Iterator[Diagnosis]:
    telling = [
        capture for capture in newest(captures) if _masters(capture) or capture.findings(*NO_MASTER)
    ]
    last_at = max((capture.at for capture in telling), default=0)
    recent = [capture for capture in telling if last_at - capture.at <= TOGETHER_S]
    masters = {guid: capture for capture in recent for guid in _masters(capture)}
    if len(masters) > 1:
        yield _several(masters, names)
    elif recent and not masters:
        evidence = [
            capture.shows(finding.message)
            for capture in recent
            for finding in capture.findings(*NO_MASTER)
        ]
        fix = (
            "Run sminfo on a second host: if a master answers there, only this host is cut off. Otherwise start the "
            "subnet manager. Running jobs go on without one, so check that a new job starts."
        )
        yield _diagnosis("no-master", "No master subnet manager answers", evidence, fix, names)


def diagnose_split(
    cited: list[StoredOutput], captures: list[StoredOutput], names: Resolver
) -> Iterator[Diagnosis]:
    """Each side of a split subnet sees one master. So it lasts until those that saw different ones agree."""
    places = {(capture.read_by, capture.host) for capture in cited}
    last = {
        (capture.read_by, capture.host): capture
        for capture in sorted(captures, key=lambda capture: (capture.at, capture.id))
        if _masters(capture) and (capture.read_by, capture.host) in places
    }
    masters = {guid: capture for capture in last.values() for guid in _masters(capture)}
    if len(masters) > 1:
        yield _several(masters, names)


def _several(masters: dict[str, StoredOutput], names: Resolver) -> Diagnosis:
    evidence = [
        capture.shows(f"{names.device(guid) or guid} was master at {show_time(capture.at)}.")
        for guid, capture in masters.items()
    ]
    fix = (
        "If both stay master, the subnet is split or their SM keys differ. Repair the links between "
        "them, or stop the one that should not run. Of equal priorities, the lower GUID wins."
    )
    return _diagnosis(SEVERAL_MASTERS, "More than one master subnet manager", evidence, fix, names)


def _masters(capture: StoredOutput) -> list[str]:
    return [
        manager["guid"]
        for manager in capture.report.summary.get("managers", [])
        if manager["state"] == "master"
    ]


def _diagnosis(
    subject: str, title: str, evidence: list[CaseEvidence], fix: str, names: Resolver
) -> Diagnosis:
    services = (service for service in names.fabric.services if service.name == SUBNET_MANAGER)
    return Diagnosis(
        kind="subnet-manager",
        subject=subject,
        title=title,
        recommendation="mend-subnet-manager",
        evidence=evidence,
        targets=[
            device_ref(instance.device) for service in services for instance in service.instances
        ],
        commands=COMMANDS,
        fix=fix,
    )
