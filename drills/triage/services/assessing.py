"""Assessing a fabric: its counters, its tool outputs and its probes become a ranking and cases."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

import msgspec
from django.db import transaction

from drills.telemetry.core.prometheus import HISTORY_DEADLINE_S, TelemetryError
from drills.telemetry.services.series import client_for
from drills.triage.core import cables
from drills.triage.core.cases import MOST_EVIDENCE, Capture, CaseEvidence, Diagnosis
from drills.triage.core.coverage import coverage_of, diagnose_coverage
from drills.triage.core.distress import diagnose_distress
from drills.triage.core.fallback import diagnose_fallback
from drills.triage.core.lossless import diagnose_lossless
from drills.triage.core.managers import diagnose_managers
from drills.triage.core.observations import Observations, Observer
from drills.triage.core.places import Places
from drills.triage.core.ranking import rank
from drills.triage.models import Assessment, Case, Monitoring
from drills.triage.services import records
from fabricops.accounts.models import Role, User
from fabricops.audit.services import record, save_audited
from fabricops.celery import publish
from fabricops.common import clock
from fabricops.common.errors import InputError
from topology.models import Fabric
from topology.services.engines import engine_of
from topology.services.fabrics import lock_fabric
from topology.services.jobs import running_jobs

NO_SOURCE = "No Prometheus is set for this fabric, so no counter was read."


def save_monitoring(actor: User, monitoring: Monitoring, values: dict[str, Any]) -> Monitoring:
    actor.require(Role.OPERATOR)
    if monitoring.pk and values.get("fabric", monitoring.fabric) != monitoring.fabric:
        raise InputError("These settings cannot move to another fabric.")
    monitoring.due_at = clock.now()
    return save_audited(actor, monitoring, values)


def publish_due_assessments() -> None:
    for monitoring in Monitoring.objects.filter(due_at__lte=clock.now()):
        row = Monitoring.objects.filter(pk=monitoring.pk, due_at=monitoring.due_at)
        if row.update(due_at=clock.now() + timedelta(minutes=monitoring.every_minutes)):
            publish("triage.assess", monitoring.fabric_id)


def assess(
    actor: User | None, fabric: Fabric, *, simulated: tuple[Monitoring, Observations] | None = None
) -> Assessment:
    """It opens and closes cases, and acts on nothing. `simulated` stands in for Prometheus."""
    if actor:
        actor.require(Role.OPERATOR)
    now, places = clock.now(), Places(engine_of(fabric.revision).fabric)
    monitoring, seen = simulated or (Monitoring.objects.filter(fabric=fabric).first(), None)
    fields: dict[str, Any] = {"assessed_at": now, "problems": [NO_SOURCE]}
    diagnoses: list[Diagnosis] = []
    try:
        seen = seen or (_observe(monitoring, places) if monitoring else None)
    except TelemetryError as error:
        fields["problems"] = [str(error)]
    if monitoring and seen:
        jobs = {job.name: job.hosts for job in running_jobs(fabric)}
        ranking = rank(places.fabric.hosts, seen, jobs, monitoring.failing_below)
        coverage = coverage_of(places.fabric.hosts, seen, monitoring.node_label)
        diagnoses += diagnose_distress(ranking, records.remedies_tried(fabric))
        diagnoses += diagnose_coverage(coverage, monitoring.node_label)
        fields |= {"ranking": msgspec.to_builtins(ranking), "coverage": msgspec.to_builtins(coverage)}
        fields |= {"counters_at": now, "simulated": bool(simulated), "problems": seen.problems}
    diagnoses += _from_records(fabric, records.recent_captures(fabric, places), seen, places)
    return _store(actor, fabric, fields, diagnoses)


def _observe(monitoring: Monitoring, places: Places) -> Observations:
    client = client_for(monitoring.source, HISTORY_DEADLINE_S)
    return Observer(client, monitoring.labels, places, clock.now().timestamp()).observe()


def _from_records(
    fabric: Fabric, captures: list[Capture], seen: Observations | None, places: Places
) -> Iterator[Diagnosis]:
    signs = [*cables.signs_in_captures(captures, places), *records.slow_link_signs(fabric, places)]
    yield from cables.diagnose_cables([*signs, *cables.signs_in_counters(seen or Observations(), places)], places)
    yield from records.unexplained_probes(fabric)
    for diagnose in (diagnose_fallback, diagnose_lossless, diagnose_managers):
        yield from diagnose(captures, places)


@transaction.atomic
def _store(actor: User | None, fabric: Fabric, fields: dict[str, Any], diagnoses: list[Diagnosis]) -> Assessment:
    lock_fabric(fabric.pk)
    now = fields["assessed_at"]
    if newer := Assessment.objects.filter(fabric=fabric, assessed_at__gt=now).first():
        return newer
    assessment, _ = Assessment.objects.update_or_create(fabric=fabric, defaults=fields)
    earlier = {(case.kind, case.subject): case for case in fabric.cases.filter(closed_at=None)}
    for (kind, subject), diagnosis in {(each.kind, each.subject[:600]): each for each in diagnoses}.items():
        case = earlier.pop((kind, subject), None) or Case(fabric=fabric, kind=kind, subject=subject)
        _update(actor, case, diagnosis, now, assessment.simulated)
    unread = {("distress", row["host"]) for row in fields.get("ranking", ()) if row["state"] == "unknown"}
    for key, case in earlier.items():
        # While Prometheus gives nothing, of the fabric or of this host, what it showed is not known to be over.
        if not case.from_counters or ("counters_at" in fields and key not in unread):
            case.closed_at = now
            case.save(update_fields=["closed_at"])
            record(actor, "case.closed", case, f"No longer seen: {case.title}", simulated=case.simulated)
    if actor:
        counts = Counter(diagnosis.recommendation for diagnosis in diagnoses)
        record(actor, "assessment.made", assessment, f"Assessed {fabric}", cases=dict(counts))
    return assessment


def _update(actor: User | None, case: Case, diagnosis: Diagnosis, now: datetime, counters_simulated: bool) -> None:
    verb = "revised" if case.pk else "opened"
    is_news = case.recommendation != diagnosis.recommendation
    for name in ("title", "recommendation", "targets", "jobs", "commands", "fix", "from_counters"):
        setattr(case, name, getattr(diagnosis, name))
    evidence = diagnosis.evidence[:MOST_EVIDENCE]
    if left_out := len(diagnosis.evidence) - len(evidence):
        evidence.append(CaseEvidence(f"And {left_out:,} more."))
    case.evidence, case.seen_at = msgspec.to_builtins(evidence), now
    case.simulated = any(one.simulated for one in diagnosis.evidence) or (case.from_counters and counters_simulated)
    case.save()
    if is_news:
        summary = f"{'Simulated: ' if case.simulated else ''}{case.title}. {case.get_recommendation_display()}."
        record(actor, f"case.{verb}", case, summary, recommendation=case.recommendation, simulated=case.simulated)
