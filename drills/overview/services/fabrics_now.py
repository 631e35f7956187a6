"""Each fabric as it is now, for the home page. It reads stored figures, so more fabrics cost no more queries."""

from datetime import datetime

import msgspec

from drills.triage.models import Assessment
from topology.core.refs import label_of
from topology.core.state import Doubt
from topology.core.wording import listed
from topology.models import CapacityStep, Fabric, Fault
from topology.services.history import steps_that_hold
from topology.services.state import FabricState, states_of

MOST_PARTS_SHOWN = 4


class PartOut(msgspec.Struct, frozen=True):
    name: str
    # down, slow, unknown, out, cordoned or not-back
    state: str
    why: str
    since: datetime
    run: int | None = None


class SourceAge(msgspec.Struct, frozen=True):
    name: str
    # Null if nothing has come from it, or nothing that can be trusted.
    read_at: datetime | None
    is_stale: bool
    simulated: bool = False


class FabricNow(msgspec.Struct, frozen=True):
    id: int
    name: str
    hosts: int
    floor: float
    # Modelled. Null while there is a doubt, or until the present state has been worked out.
    share: float | None
    hosts_lost: int | None
    is_worked_out: bool
    doubts: list[Doubt]
    # The first few: what runs have out, and then the newest faults.
    out: list[PartOut]
    out_count: int
    sources: list[SourceAge]


def fabrics_now() -> list[FabricNow]:
    """The worst first."""
    fabrics = (
        Fabric.objects.in_use().select_related("working_revision").prefetch_related("schedulers")
    )
    states = states_of(list(fabrics))
    steps = steps_that_hold(states)
    assessments = Assessment.objects.only("fabric", "assessed_at", "counters_at", "simulated")
    assessed = {each.fabric_id: each for each in assessments}
    found = [
        _fabric_now(state, steps.get(state.fabric.pk), assessed.get(state.fabric.pk))
        for state in states
    ]
    return sorted(found, key=lambda fabric: (-(fabric.hosts_lost or 0), fabric.share or 0))


def _fabric_now(
    state: FabricState, step: CapacityStep | None, assessment: Assessment | None
) -> FabricNow:
    fabric = state.fabric
    out = [*_out_for_runs(state), *map(_fault, reversed(state.faults[-MOST_PARTS_SHOWN:]))]
    return FabricNow(
        id=fabric.pk,
        name=fabric.name,
        hosts=state.revision.counts["hosts"],
        floor=fabric.floor,
        share=step.share if step else None,
        hosts_lost=step.hosts_lost if step else None,
        is_worked_out=step is not None,
        doubts=state.doubts,
        out=out[:MOST_PARTS_SHOWN],
        out_count=len(state.outages) + len(state.faults),
        sources=_source_ages(state, assessment),
    )


def _out_for_runs(state: FabricState) -> list[PartOut]:
    parts = []
    for outage in state.outages:
        how = "not-back" if outage.is_stuck else "cordoned" if outage.cordoned else "out"
        parts.append(
            PartOut(listed(outage.targets), how, f"run {outage.run}", outage.since, outage.run)
        )
    return parts


def _fault(fault: Fault) -> PartOut:
    how = "unknown" if fault.rate_unknown else "down" if fault.is_down else "slow"
    seen = f"seen by {fault.seen_by}" if fault.seen_by else fault.origin
    why = f"{seen}: {fault.note}" if fault.note else seen
    return PartOut(label_of(fault.name), how, why, fault.opened_at)


def _source_ages(state: FabricState, assessment: Assessment | None) -> list[SourceAge]:
    fabric = state.fabric
    is_old = any(doubt.code in ("capture", "stale") for doubt in state.doubts)
    ages = [SourceAge("Topology", None if fabric.doubt else fabric.verified_at, is_old)]
    ages += [
        SourceAge(each.name, each.read_at, not each.is_working)
        for each in state.sources
        if not each.paused
    ]
    ages += [
        SourceAge(f"Jobs from {each.name}", each.read_at, each.is_stale)
        for each in state.job_sources
    ]
    if not state.job_sources:
        ages.append(SourceAge("Job list", fabric.jobs_listed_at, state.is_hand_list_stale))
    if assessment is None:
        return [*ages, SourceAge("Counters", None, True)]
    return [
        *ages,
        SourceAge("Counters", assessment.counters_at, assessment.is_stale, assessment.simulated),
    ]
