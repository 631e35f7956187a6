"""How far a run, or a runbook, has moved from what is written."""

from collections.abc import Iterable, Iterator
from typing import Literal

import msgspec

from drills.runbooks.models import Prompt, Run, Runbook, StepRecord
from drills.runbooks.services.runbooks import stale_references
from drills.telemetry.models import Baseline, Provenance
from fabricops.audit.models import Event
from fabricops.common.units import format_share
from topology.models import Fabric


class Departure(msgspec.Struct, frozen=True):
    kind: Literal["skipped", "added", "overrun", "target", "threshold"]
    text: str


def departures_of_run(run: Run) -> list[Departure]:
    return departures_of_runs([run])[run.pk]


def departures_of_runs(runs: Iterable[Run]) -> dict[int, list[Departure]]:
    """By each run's number, in three queries."""
    by_pk = {run.pk: run for run in runs}
    found: dict[int, list[Departure]] = {pk: [] for pk in by_pk}
    for prompt in Prompt.objects.filter(run__in=by_pk, answer=Prompt.Answer.SKIPPED).select_related(
        "answered_by"
    ):
        title = by_pk[prompt.run_id].step_list[prompt.step_index or 0].title
        found[prompt.run_id].append(
            Departure("skipped", f"{prompt.answered_by} skipped '{title}': {prompt.note}")
        )
    for event in Event.objects.about(*by_pk.values()).filter(action="run.step_added"):
        found[event.subject_id].append(
            Departure("added", f"{event.actor_name} added: {event.data['text']}")
        )
    for entry in StepRecord.objects.filter(run__in=by_pk):
        found[entry.run_id] += _overrun(by_pk[entry.run_id], entry)
    return found


def departures_of_runbook(runbook: Runbook, fabric: Fabric | None = None) -> list[Departure]:
    """Targets and thresholds that no longer match the topology or the newest real baseline."""
    definition = runbook.definition
    found = [Departure("target", problem) for problem in stale_references(definition)]
    fabric = Fabric.objects.filter(name=definition.fabric).first() if definition.fabric else fabric
    baseline = (
        Baseline.objects.filter(fabric=fabric, median__gt=0, retired_at=None)
        .exclude(series__provenance=Provenance.SIMULATED)
        .first()
    )
    if (
        definition.abort
        and baseline
        and definition.abort.share > 1 - baseline.band / baseline.median
    ):
        text = (
            f"The abort threshold of {format_share(definition.abort.share)} lies inside the noise of the newest "
            f"baseline, whose band is {format_share(baseline.band / baseline.median)}."
        )
        found.append(Departure("threshold", text))
    return found


def _overrun(run: Run, entry: StepRecord) -> Iterator[Departure]:
    step, end = run.step_list[entry.index], entry.finished_at or run.abort_requested_at
    if (
        step.expected_s is not None
        and end
        and (took := (end - entry.started_at).total_seconds()) > step.expected_s
    ):
        yield Departure(
            "overrun",
            f"'{step.title}' took {took:,.0f} s, and should take {step.expected_s:,.0f} s.",
        )
