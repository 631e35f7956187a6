"""The files of a bundle. Field names are listed here, so that a change to a model cannot alter the
format.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import Any

import msgspec
from django.db.models import Q

from drills.changes.models import Change, Ownership
from drills.changes.services.authority import Grant, lapse_of, voters_of
from drills.changes.services.documents import current_version, hash_of, plan_document
from drills.changes.services.firmware import progress_of
from drills.changes.services.requirements import owning_teams
from drills.changes.services.steps import dry_run
from drills.exercises.core.verdict import Grounds
from drills.exercises.models import Drill
from drills.runbooks.models import Action, Run
from drills.telemetry.core.recovery import Marks, Thresholds, TracePoint
from drills.telemetry.models import Baseline, ToolOutput
from drills.tickets.core.bundle import as_json
from drills.tickets.core.inventory import write_firmware, write_hosts
from drills.tickets.core.measurement import (
    THROUGHPUT_FILE,
    BundleMeasurement,
    MeasuredOutage,
    measure_outages,
    write_samples,
)
from drills.tickets.services.history import events_of
from fabricops.accounts.models import User
from fabricops.audit.core.chain import ChainEntry, canonical
from fabricops.audit.models import Event, Seal
from fabricops.audit.sealing import seal_events
from fabricops.common import clock
from fabricops.common.errors import FabricOpsError
from topology.core.formats.writers import write_cables
from topology.models import Revision
from topology.services.engines import engine_of

MOST_OUTPUTS, MOST_OUTPUT_CHARACTERS = 1000, 64 * 2**20

CHANGE = (
    "id title fabric.name purpose kind change_class risk simulated author created_at external_id version plan_hash "
    "state outcome closing_note closed_at window_start window_end prediction"
)
RUN = (
    "id simulated state started_by started_at finished_at rollback_owner decision_owner reverse_by guards "
    "abort_requested_at abort_reason"
)
ACTION = "step_index step.title state detail intended_at applied_at undo_asked_at undone_at"
PROMPT = "step_index purpose text team opened_at closed_at answer answered_by note"
EVIDENCE = "step_index kind title at ok provenance proves detail data"
OUTPUT = (
    "id tool host filename health headline provenance captured_at withdrawn_at withdrawn_reason"
)
BASELINE = "id name series.provenance median band unit sample_count step_s taken_at distributions context approved_by"


# What was measured during a change, in the form that `fabricops verify` recomputes.


def measurement_of(
    change: Change, trail: list[Event]
) -> tuple[list[TracePoint], BundleMeasurement]:
    run, drill = change.run, Drill.objects.filter(change=change).first()
    series = (drill.series if drill else None) or (run.throughput if run else None)
    samples = series.read() if series else []
    measurement = BundleMeasurement(
        provenance=series.provenance if series else "no data",
        label=series.label if series else "",
        warnings=series.warnings if series else [],
        thresholds=msgspec.convert(change, Thresholds, from_attributes=True),
        since=run.baseline_started_at.timestamp() if run and run.baseline_started_at else None,
    )
    if drill and drill.verdict:
        return samples, _with_verdict(measurement, drill, trail)
    marks = dict(_outage_marks(run)) if run and samples else {}
    if run and run.baseline:
        measurement = msgspec.structs.replace(
            measurement, baseline_until=run.baseline.taken_at.timestamp()
        )
    recoveries = measure_outages(samples, list(marks.values()), measurement)
    outages = [
        MeasuredOutage(*marked, recovery)
        for marked, recovery in zip(marks.items(), recoveries, strict=True)
    ]
    return samples, msgspec.structs.replace(measurement, outages=outages)


def _with_verdict(
    measurement: BundleMeasurement, drill: Drill, trail: list[Event]
) -> BundleMeasurement:
    """The verdict as it was given then, and never worked out anew: checking it is for `verify`."""
    judged = next((event for event in reversed(trail) if event.action == "drill.judged"), None)
    grounds = msgspec.convert(judged.data.get("grounds"), Grounds | None) if judged else None
    return msgspec.structs.replace(
        measurement,
        since=grounds.since if grounds else None,
        marks_typed_in=drill.marks_typed_in,
        outages=[MeasuredOutage("the fault", drill.marked, drill.measured)]
        if drill.marked and drill.measured
        else [],
        verdict=drill.verdict,
        reasons=drill.reasons,
        envelope=drill.aspects,
        grounds=grounds,
    )


def _outage_marks(run: Run) -> Iterator[tuple[str, Marks]]:
    """For each wave that went out and came back: from its first action to its last undo."""
    outages = [
        action for action in run.actions.all() if action.step.is_outage and action.applied_at
    ]
    for wave, group in groupby(outages, lambda action: action.step.wave):
        actions: list[Action] = list(group)
        asked = [action.undo_asked_at.timestamp() for action in actions if action.undo_asked_at]
        undone = [action.undone_at.timestamp() for action in actions if action.undone_at]
        if asked and len(undone) == len(actions) and (applied_at := actions[0].applied_at):
            span_s = run.throughput.sample_span_s if run.throughput else 0
            marks = Marks(
                applied_at.timestamp(),
                max(undone),
                actions[0].intended_at.timestamp(),
                min(asked),
                span_s,
            )
            yield f"wave {wave}" if wave else f"step {actions[0].step_index + 1}", marks


@dataclass(frozen=True)
class Contents:
    files: dict[str, bytes]
    revision: Revision
    samples: list[TracePoint]
    measurement: BundleMeasurement
    outputs: list[ToolOutput]
    trail: list[Event]


def gather(change: Change) -> Contents | None:
    """None if an event came while it was at work."""
    trail = list(events_of(change))
    seal_events()
    seals = Seal.objects.filter(event__in=events_of(change)).select_related("event")
    entries: list[ChainEntry] = [seal.entry for seal in seals]
    if len(entries) < len(trail):
        return None
    run = change.run
    revision, outputs = (
        run.revision if run else change.revision,
        _outputs_during(run) if run else [],
    )
    samples, measurement = measurement_of(change, trail)
    documents = {
        "change.json": {**_row(change, CHANGE), "revision": _revision(revision)},
        "plan-versions.json": _rows(
            change.versions.all(), "number plan_hash author created_at document"
        ),
        "approvals.json": _approvals(change),
        "overrides.json": _grants(
            change.overrides.all(), "admin reason findings version.plan_hash created_at"
        ),
        "ownership.json": _ownership(change),
        "run.json": run and _run(run),
        "validation.json": _validation(change, outputs),
        "baseline.json": {
            name: each and _row(each, BASELINE) for name, each in _baselines(change).items()
        },
        "measurement.json": measurement,
        "audit.json": entries,
    }
    earlier = change.earlier_runs
    if earlier:
        # A later window's run has only the steps that were left, and its indexes are of those.
        documents["windows.json"] = [
            {**_run(each), "steps": each.steps, "evidence": _rows(each.evidence.all(), EVIDENCE)}
            for each in [*earlier, *filter(None, [run])]
        ]
    if change.target_version:
        documents["switches.json"] = {
            "target": change.target_version,
            "switches": progress_of(change),
        }
    fabric = engine_of(revision).fabric
    files = {
        **{name: as_json(document) for name, document in documents.items()},
        "plan.json": canonical(current_version(change).document),
        "topology.json": revision.snapshot.document.encode(),
        "cables.csv": write_cables(fabric).encode(),
        "hosts.csv": write_hosts(fabric).encode(),
        "firmware.csv": write_firmware(fabric, _reported_versions(change, outputs)).encode(),
        THROUGHPUT_FILE: write_samples(samples),
        **_other_samples(change),
        **_output_files(outputs),
    }
    return Contents(files, revision, samples, measurement, outputs, trail)


def _row(record: object, fields: str) -> dict[str, Any]:
    """`a.b` is stored as `b`, and `a.name` as `a`."""
    values = {
        name.removesuffix(".name").rpartition(".")[2]: attrgetter(name)(record)
        for name in fields.split()
    }
    return {
        name: value.username if isinstance(value, User) else value for name, value in values.items()
    }


def _rows(records: Iterable[object], fields: str) -> list[dict[str, Any]]:
    return [_row(record, fields) for record in records]


def _grants(grants: Iterable[Grant], fields: str) -> list[dict[str, Any]]:
    return [{**_row(grant, fields), "lapse": lapse_of(grant)} for grant in grants]


def _revision(revision: Revision) -> dict[str, Any]:
    return {
        **_row(
            revision,
            "number capture.filename capture.format capture.captured_at overlays created_at",
        ),
        "digest": revision.snapshot_id,
    }


def _approvals(change: Change) -> dict[str, Any]:
    template = change.template
    return {
        "reviews": _grants(
            change.reviews.all(), "reviewer decision comment version.plan_hash created_at"
        ),
        "consents": _grants(
            change.consents.all(), "subject given_by statement version.plan_hash created_at"
        ),
        "template": template
        and {
            **_row(template, "name approved_at"),
            "approvers": [*map(str, voters_of(template, change))],
        },
    }


def _ownership(change: Change) -> dict[str, Any]:
    ownerships = Ownership.objects.filter(
        Q(fabric=None) | Q(fabric=change.fabric_id)
    ).select_related("team")
    return {
        "owning_teams": _rows(owning_teams(change), "name function contact escalation"),
        "map": _rows(ownerships, "team.name team.function team.contact team.escalation patterns"),
    }


def _run(run: Run) -> dict[str, Any]:
    return {
        **_row(run, RUN),
        "actions": _rows(run.actions.all(), ACTION),
        "prompts": _rows(run.prompts.all(), PROMPT),
    }


def _validation(change: Change, outputs: list[ToolOutput]) -> dict[str, Any]:
    commands = _commands(change) or [None] * len(change.steps)
    return {
        "steps": [
            {**step, "commands": sent} for step, sent in zip(change.steps, commands, strict=True)
        ],
        "evidence": _rows(change.run.evidence.all(), EVIDENCE) if change.run else [],
        "queries": {"throughput": change.query, **change.signals} if change.source else {},
        "tool_outputs": _rows(outputs, OUTPUT),
    }


def _commands(change: Change) -> list[Any] | None:
    """None once a connector is no longer as it was approved: its commands today are not those that ran."""
    approved, now = current_version(change).document, plan_document(change)
    try:
        is_same = hash_of(approved.get("connectors", {})) == hash_of(now.get("connectors", {}))
        return [step.commands for step in dry_run(change)] if is_same else None
    except FabricOpsError:
        return None


def _baselines(change: Change) -> dict[str, Baseline | None]:
    return {"planned": change.baseline, "run": change.run.baseline if change.run else None}


def _other_samples(change: Change) -> dict[str, bytes]:
    series = (
        {signal.role: signal.series for signal in change.run.signals.all()} if change.run else {}
    )
    series |= {"planned-baseline": change.baseline.series} if change.baseline else {}
    return {f"samples/{name}.csv": write_samples(each.read()) for name, each in series.items()}


def _outputs_during(run: Run) -> list[ToolOutput]:
    """What tools printed on this fabric from the run's start until the change was closed."""
    span = (run.started_at, run.change.closed_at or clock.now())
    outputs = ToolOutput.objects.brief().filter(fabric=run.fabric_id, captured_at__range=span)
    outputs = (
        outputs.filter(provenance="simulated")
        if run.simulated
        else outputs.exclude(provenance="simulated")
    )
    return list(outputs.order_by("captured_at", "pk"))


def _output_files(outputs: list[ToolOutput]) -> dict[str, bytes]:
    """Those past the limits are still listed, in validation.json."""
    files, room = {}, MOST_OUTPUT_CHARACTERS
    for output in outputs[:MOST_OUTPUTS]:
        text = ToolOutput.objects.values_list("text", flat=True).get(pk=output.pk)
        if len(text) <= room:
            files[f"outputs/{output.pk}.txt"], room = text.encode(), room - len(text)
    return files


def _reported_versions(
    change: Change, outputs: list[ToolOutput]
) -> list[tuple[str, str, str, str]]:
    versions = [
        (output.host, name, version, f"outputs/{output.pk}.txt")
        for output in outputs[:MOST_OUTPUTS]
        for name, version in output.report.context.software_versions.items()
    ]
    read_back = (row for row in progress_of(change) if row.read_back)
    versions += [
        (row.switch, "firmware read back", row.read_back, "switches.json") for row in read_back
    ]
    known = change.baseline.circumstances.software_versions if change.baseline else {}
    return versions + [("", name, version, "baseline.json") for name, version in known.items()]
