"""Assessing a fabric: its counters, its tool outputs and its probes become a ranking and cases."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import msgspec
from django.db import transaction

from drills.telemetry.core.prometheus import HISTORY_DEADLINE_S, TelemetryError
from drills.telemetry.models import Source, ToolOutput
from drills.telemetry.services.series import client_for
from drills.triage.core import cables
from drills.triage.core.cables import DownLinks
from drills.triage.core.cases import (
    MOST_EVIDENCE,
    CaseEvidence,
    Diagnosis,
    StoredOutput,
    current_subject,
    is_more_urgent,
)
from drills.triage.core.coverage import coverage_of, diagnose_coverage
from drills.triage.core.distress import diagnose_distress
from drills.triage.core.fallback import diagnose_fallback
from drills.triage.core.lossless import diagnose_lossless
from drills.triage.core.managers import SEVERAL_MASTERS, diagnose_managers, diagnose_split
from drills.triage.core.observations import Observations, Observer
from drills.triage.core.ports import unplaced_adapters
from drills.triage.core.ranking import rank
from drills.triage.models import Assessment, Case, Monitoring
from drills.triage.models.cases import ENDED_STATES
from drills.triage.services import records
from drills.triage.services.counter_source import failing_reads
from drills.triage.services.port_source import follow_ports_if_seen
from fabricops.accounts.models import Role, User
from fabricops.audit.services import record, save_audited
from fabricops.celery import publish
from fabricops.common import clock
from fabricops.common.errors import InputError
from fabricops.server import due_work
from topology.core.names import Resolver
from topology.models import Fabric
from topology.services.engines import engine_of
from topology.services.fabrics import lock_fabric
from topology.services.state import state_of

MAX_SUBJECT = 600
NO_SOURCE = "No Prometheus is set for this fabric, so no counter was read."
# By kind of case, the diagnoses that rest on tool outputs alone.
FROM_OUTPUTS = {
    "tcp-fallback": diagnose_fallback,
    "roce": diagnose_lossless,
    "subnet-manager": diagnose_managers,
}


def save_monitoring(actor: User, monitoring: Monitoring, values: dict[str, Any]) -> Monitoring:
    actor.require(Role.OPERATOR)
    if monitoring.pk and values.get("fabric", monitoring.fabric) != monitoring.fabric:
        raise InputError("These settings cannot move to another fabric.")
    monitoring.due_at = clock.now()
    edited = values.keys() & Monitoring.THROUGHPUT_SETTINGS
    if monitoring.pk and any(values[name] != getattr(monitoring, name) for name in edited):
        monitoring.tested_at, monitoring.scrape_s, monitoring.tested_query = None, None, ""
    return save_audited(actor, monitoring, values)


def monitorings_reading(source: Source) -> list[str]:
    return [
        str(each) for each in Monitoring.objects.filter(source=source, fabric__archived_at=None)
    ]


def assess_without(actor: User, withdrawn: ToolOutput) -> None:
    publish("triage.assess", withdrawn.fabric_id)


def publish_due_assessments() -> None:
    for held in due_work.claim_due(
        Monitoring.objects.all(), lambda monitoring: 60 * monitoring.every_minutes
    ):
        publish("triage.assess", held.row.fabric_id)


def assess(
    actor: User | None, fabric: Fabric, *, simulated: tuple[Monitoring, Observations] | None = None
) -> Assessment:
    """It opens and closes cases, and acts on nothing. `simulated` stands in for Prometheus."""
    if actor:
        actor.require(Role.OPERATOR)
    now, names = clock.now(), engine_of(fabric.revision).names
    monitoring, seen = simulated or (Monitoring.objects.filter(fabric=fabric).first(), None)
    fields: dict[str, Any] = {"assessed_at": now, "problems": [NO_SOURCE]}
    diagnoses: list[Diagnosis] = []
    down = records.down_links(fabric, names)
    try:
        seen = seen or (_observe(monitoring, names) if monitoring else None)
    except TelemetryError as error:
        fields["problems"] = [str(error)]
    if monitoring and seen:
        if not simulated:
            follow_ports_if_seen(monitoring, names)
        jobs = {job.name: job.hosts for job in state_of(fabric).jobs}
        ranking = rank(names.fabric.hosts, seen, jobs, monitoring.failing_below, down.devices)
        coverage = coverage_of(names.fabric.hosts, seen, monitoring.node_label)
        diagnoses += diagnose_distress(ranking, records.remedies_tried(fabric))
        diagnoses += diagnose_coverage(coverage, monitoring.node_label)
        fields |= {
            "ranking": msgspec.to_builtins(ranking),
            "coverage": msgspec.to_builtins(coverage),
        }
        fields |= {"counters_at": now, "simulated": bool(simulated), "problems": seen.problems}
        fields["unplaced_adapters"] = msgspec.to_builtins(unplaced_adapters(seen.adapters, names))
    captures, unplaced = records.set_aside_strangers(records.recent_captures(fabric, names), names)
    fields["problems"] = [*fields["problems"], *unplaced, *failing_reads(fabric)]
    diagnoses += _from_records(fabric, captures, seen, down, names)
    return _store(actor, fabric, names, fields, diagnoses, seen.cables_read_at if seen else set())


def _observe(monitoring: Monitoring, names: Resolver) -> Observations:
    client = client_for(monitoring.source, HISTORY_DEADLINE_S)
    return Observer(client, monitoring.labels, names, clock.now().timestamp()).observe()


def _from_records(
    fabric: Fabric,
    captures: list[StoredOutput],
    seen: Observations | None,
    down: DownLinks,
    names: Resolver,
) -> Iterator[Diagnosis]:
    # A cable that has left the design needs no more evidence.
    of_cables = records.standing_cases(fabric).filter(kind="cable")
    in_design = [case for case in of_cables if all(map(names.find, case.targets))]
    cited, _ = records.set_aside_strangers(records.cited_captures(fabric, in_design, names), names)
    suspects = records.standing_suspects(fabric, names)
    signs = [
        *cables.signs_in_captures(captures, cited, names),
        *records.slow_link_signs(fabric, suspects),
        *down.signs(),
    ]
    yield from cables.diagnose_cables(
        [*signs, *cables.signs_in_counters(seen or Observations(), names)], names
    )
    yield from down.dark_devices()
    yield from records.unexplained_probes(suspects, names)
    for diagnose in FROM_OUTPUTS.values():
        yield from diagnose(captures, names)
    yield from _not_shown_over(fabric, captures, names)


def _not_shown_over(
    fabric: Fabric, recent: list[StoredOutput], names: Resolver
) -> Iterator[Diagnosis]:
    """Old outputs open no case, but keep one open until newer ones show that it is over."""
    cases = list(records.standing_cases(fabric).filter(kind__in=FROM_OUTPUTS))
    if not cases:
        return
    later = [*recent, *records.captures_behind(fabric, cases, names)]
    telling = [capture for capture in later if capture.is_conclusive]
    cited = records.cited_captures(fabric, cases, names)
    by_id = {capture.id: capture for capture in (*telling, *cited)}
    captures, _ = records.set_aside_strangers(list(by_id.values()), names)
    found = [each for diagnose in FROM_OUTPUTS.values() for each in diagnose(captures, names)]
    of_split = [case for case in cases if case.subject == SEVERAL_MASTERS]
    found += diagnose_split(records.cited_captures(fabric, of_split, names), captures, names)
    standing = {
        (case.kind, current_subject(case.kind, case.subject, names)[:MAX_SUBJECT]) for case in cases
    }
    yield from (each for each in found if (each.kind, each.subject[:MAX_SUBJECT]) in standing)


@transaction.atomic
def _store(
    actor: User | None,
    fabric: Fabric,
    names: Resolver,
    fields: dict[str, Any],
    diagnoses: list[Diagnosis],
    cables_read_at: set[str],
) -> Assessment:
    lock_fabric(fabric.pk)
    now = fields["assessed_at"]
    newer = Assessment.objects.filter(fabric=fabric, assessed_at__gt=now).first()
    if newer:
        return newer
    assessment, _ = Assessment.objects.update_or_create(fabric=fabric, defaults=fields)
    earlier, awaiting_work = (
        _standing_cases(actor, fabric, names, now),
        _closed_with_live_change(fabric, names),
    )
    for (kind, subject), diagnosis in {
        (each.kind, each.subject[:MAX_SUBJECT]): each for each in diagnoses
    }.items():
        case = earlier.pop((kind, subject), None)
        if case and case.dismissal_stands:
            if not is_more_urgent(diagnosis.recommendation, case.recommendation):
                continue
            _end_dismissal(case)
            case = None
        is_simulated = _is_simulated(diagnosis, assessment.simulated)
        case = (
            case
            or awaiting_work.get((kind, subject, is_simulated))
            or Case(fabric=fabric, kind=kind)
        )
        case.subject = subject
        _update(actor, case, diagnosis, now, is_simulated)
    unread = {
        ("distress", row["host"]) for row in fields.get("ranking", ()) if row["state"] == "unknown"
    }
    unread |= {key for key, case in earlier.items() if _counted_at(case, names) - cables_read_at}
    for key, case in earlier.items():
        # While Prometheus gives nothing, of the fabric or of this host, what it showed is not known to be over.
        if not case.from_counters or ("counters_at" in fields and key not in unread):
            _close(actor, case, now, f"No longer seen: {case.title}")
    if actor:
        counts = Counter(diagnosis.recommendation for diagnosis in diagnoses)
        record(actor, "assessment.made", assessment, f"Assessed {fabric}", cases=dict(counts))
    return assessment


def _counted_at(case: Case, names: Resolver) -> set[str]:
    """The devices whose counters in Prometheus showed a cable's trouble, if the fabric still has them."""
    named = (each["counted_at"] for each in case.evidence if each.get("counted_at"))
    return set(filter(None, map(names.device, named)))


def _standing_cases(
    actor: User | None, fabric: Fabric, names: Resolver, now: datetime
) -> dict[tuple[str, str], Case]:
    """Those that are open or dismissed, by kind and subject, under the names that their devices have today."""
    cases = {(case.kind, case.subject): case for case in records.standing_cases(fabric)}
    for (kind, before), case in list(cases.items()):
        subject = current_subject(kind, before, names)[:MAX_SUBJECT]
        if subject == before:
            continue
        del cases[kind, before]
        if (kind, subject) in cases:
            _close(
                actor,
                case,
                now,
                f"The same as {cases[kind, subject]}, under a former name: {case.title}",
            )
            continue
        case.subject, case.targets = subject, [names.current(target) for target in case.targets]
        case.save(update_fields=["subject", "targets"])
        cases[kind, subject] = case
    return cases


def _closed_with_live_change(fabric: Fabric, names: Resolver) -> dict[tuple[str, str, bool], Case]:
    """If one of them returns, it is the same case, and keeps its change."""
    closed = fabric.cases.filter(closed_at__isnull=False, change__isnull=False).exclude(
        change__state__in=ENDED_STATES
    )
    return {
        (
            case.kind,
            current_subject(case.kind, case.subject, names)[:MAX_SUBJECT],
            case.simulated,
        ): case
        for case in closed.order_by("id")
    }


def _is_simulated(diagnosis: Diagnosis, counters_simulated: bool) -> bool:
    return any(one.simulated for one in diagnosis.evidence) or (
        diagnosis.from_counters and counters_simulated
    )


def _end_dismissal(case: Case) -> None:
    case.dismissal_stands = False
    case.save(update_fields=["dismissal_stands"])


def _close(actor: User | None, case: Case, now: datetime, summary: str) -> None:
    if case.dismissal_stands:
        _end_dismissal(case)
        return
    case.closed_at = now
    case.save(update_fields=["closed_at"])
    record(actor, "case.closed", case, summary, simulated=case.simulated)


def _update(
    actor: User | None, case: Case, diagnosis: Diagnosis, now: datetime, is_simulated: bool
) -> None:
    verb = "revised" if case.pk and not case.closed_at else "opened"
    is_news = verb == "opened" or case.recommendation != diagnosis.recommendation
    for name in ("title", "recommendation", "targets", "jobs", "commands", "fix", "from_counters"):
        setattr(case, name, getattr(diagnosis, name))
    evidence = diagnosis.evidence[:MOST_EVIDENCE]
    left_out = len(diagnosis.evidence) - len(evidence)
    if left_out:
        evidence.append(CaseEvidence(f"And {left_out:,} more."))
    case.evidence, case.seen_at = msgspec.to_builtins(evidence), now
    case.simulated, case.closed_at = is_simulated, None
    case.save()
    if is_news:
        summary = f"{'Simulated: ' if case.simulated else ''}{case.title}. {case.get_recommendation_display()}."
        record(
            actor,
            f"case.{verb}",
            case,
            summary,
            recommendation=case.recommendation,
            simulated=case.simulated,
        )
