"""What one wave does to capacity, jobs and load, as checks of the gate."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

import msgspec
from msgspec.structs import replace

from drills.changes.core.patterns import is_named
from drills.changes.core.prediction import Shortfall, worst_shortfall
from drills.changes.core.readiness import Check, Status
from drills.changes.core.waves import PlannedWave
from fabricops.common.errors import InputError
from fabricops.common.units import format_gbps, format_share
from topology.core import refs
from topology.core.capacity.engine import Engine
from topology.core.failures import Scenario
from topology.core.groups import grouped
from topology.core.headroom import Headroom, Room
from topology.core.jobs import PlacedJob, job_impacts
from topology.core.optics import RECORD_OPTICS, describe_twins, guessed_twins, recorded_twins
from topology.core.safety import WORST_ANSWER_FIRST, SafetyAssessment, SafetyFinding, assess
from topology.core.verdict import is_under
from topology.core.wording import counted, listed

REMEDIES = {
    "storage-lost": "Narrow the scope. If other storage serves the same data, an admin can override this.",
    "service-lost": (
        "Start another instance outside the scope of this and overlapping changes. "
        "If one runs already, record it under the fabric's Inventory → Racks and power."
    ),
    "hosts-lost": "Have those hosts emptied first, or take out less.",
    "hosts-degraded": "Have those hosts emptied first, or take out less.",
    "rate-missing": "State the links' rates in a partial fabric file.",
    "routing-not-stated": "State the routing in the fabric's settings.",
    "kept-routes": "Take out less at a time. If you will have the subnet manager reroute, an admin can override this.",
    "partly-out": "Take out less at a time. The planner makes only waves that it can prove.",
    "search-limit": "Move this change, or others, to a less crowded window.",
}
TWINS_REMEDY = (
    "It is safe unless a twin-port optic is pulled. To disable the port and leave the optic in, "
    "use a runbook with `pulls_optics: false`."
)
DEFAULT_REMEDY = "Repair present faults, or take out less at a time."

# Jobs share links, so one spine may slow thousands.
MOST_SLOWED_NAMED = 10

LOAD_REMEDIES = {
    "no-go": "Wait for a quieter time, or take out less at once.",
    "unknown": "Fix the exporters or Prometheus. To do without, turn off 'Judge load' under Triage, Monitoring.",
}
LATER = "The load is judged when real work starts, and before each wave."


# The safety rule's findings about one wave, as checks of the gate.


class WaveFacts(msgspec.Struct, frozen=True):
    number: int
    wave: PlannedWave
    present: Scenario
    # By label, the waves that each overlapping change may have out.
    others: dict[str, tuple[PlannedWave, ...]]
    floor: float
    reserves: tuple[str, ...]
    shortfalls: tuple[Shortfall, ...] = ()


def check_wave(engine: Engine, facts: WaveFacts) -> list[Check]:
    checks, wave = _check_at_worst(engine, facts), facts.wave
    if not wave.twins:
        return checks
    recorded = recorded_twins(engine.failures, wave.targets)
    guessed = guessed_twins(engine.failures, wave.targets)

    def is_safe_with(twins: tuple[str, ...]) -> bool:
        fewer = replace(facts, wave=replace(wave, twins=twins))
        return not any(check.blocks for check in _check_at_worst(engine, fewer))

    if any(check.blocks for check in checks):
        if guessed and is_safe_with(recorded):
            # It is a guess that blocks it.
            doubt = partial(replace, status="unknown", remedy=f"{TWINS_REMEDY} {RECORD_OPTICS}")
            checks = [doubt(check) if check.blocks else check for check in checks]
        elif recorded and is_safe_with(()):
            advise = partial(replace, remedy=TWINS_REMEDY)
            checks = [advise(check) if check.blocks else check for check in checks]
    reason = f"{describe_twins(engine.failures, wave.targets)} The figures count that as out too."
    return [*checks, Check("optic", "note", reason, RECORD_OPTICS if guessed else "")]


def _check_at_worst(engine: Engine, facts: WaveFacts) -> list[Check]:
    waves = [facts.wave, *(wave for waves in facts.others.values() for wave in waves)]
    names = {name for wave in waves for name in (*wave.targets, *map(refs.device_ref, wave.hosts))}
    gone = {name for name in names if name not in engine.failures}
    if gone:
        reason = f"The present topology has no {listed(gone)}, which this or an overlapping change names."
        return [
            Check(
                "targets",
                "unknown",
                reason,
                "Plan that change again.",
                overridable=False,
                wave=facts.number,
            )
        ]
    try:
        assessments = _assess(engine, facts)
    except InputError as error:
        return [
            Check(
                "targets",
                "unknown",
                str(error),
                "Edit the plan.",
                overridable=False,
                wave=facts.number,
            )
        ]
    _, *by_service = zip(*(each.findings for each in assessments), strict=True)
    capacity = _capacity(facts.number, assessments)
    if not capacity.blocks:
        capacity = _as_drilled(engine, facts, assessments) or capacity
    return [capacity, *(_service(facts.number, findings) for findings in by_service)]


def _assess(engine: Engine, facts: WaveFacts) -> list[SafetyAssessment]:
    """Once for each reserve."""
    others = {label: [wave.scenario for wave in waves] for label, waves in facts.others.items()}
    return [
        assess(
            engine,
            facts.wave.out,
            present=facts.present,
            others=others,
            floor=facts.floor,
            reserve=reserve or None,
            emptied=facts.wave.hosts,
        )
        for reserve in facts.reserves or ("",)
    ]


def _capacity(number: int, assessments: Sequence[SafetyAssessment]) -> Check:
    worst = min(assessments, key=lambda each: (_rank(each.findings[0]), each.impact.share or 0))
    finding = worst.findings[0]
    return Check(
        "capacity",
        finding.answer,
        finding.reason,
        _remedy(finding),
        wave=number,
        facts=finding.facts,
    )


def _as_drilled(
    engine: Engine, facts: WaveFacts, assessments: Sequence[SafetyAssessment]
) -> Check | None:
    """The capacity, if a real drill of what is out measured worse than the model."""
    out = {*facts.wave.out, *(name for each in assessments for name in each.out)}
    out.update(each.reserve_failure for each in assessments if each.reserve_failure)
    shortfall = worst_shortfall(engine.failures, facts.shortfalls, out) if facts.wave.out else None
    if shortfall is None:
        return None
    modelled = min(each.impact.alltoall_share or 0 for each in assessments)
    share = min(modelled * shortfall.factor, *(each.impact.share or 0 for each in assessments))
    reason = (
        f"Drill {shortfall.drill} ({shortfall.kind}) kept {format_share(shortfall.measured)} of the throughput "
        f"where the model said {format_share(shortfall.predicted)}. By that, {format_share(share)} of the capacity "
        f"is left, against a floor of {format_share(facts.floor)}."
    )
    if is_under(share, facts.floor):
        remedy = "Take out less at a time; or fix the cause, and repeat that drill."
        figures = ("drill", str(shortfall.drill), format_share(share), format_share(facts.floor))
        return Check("capacity", "no-go", reason, remedy, wave=facts.number, facts=figures)
    return Check("capacity", "note", reason, wave=facts.number)


def _service(number: int, findings: Sequence[SafetyFinding]) -> Check:
    worst = min(findings, key=lambda finding: (_rank(finding), len(finding.instances)))
    is_last = worst.answer == "go" and len(worst.instances) == 1
    return Check(
        "service",
        "note" if is_last else worst.answer,
        worst.reason,
        _remedy(worst),
        wave=number,
        facts=(str(worst.service), *worst.facts),
        subject=f"Wave {number} {worst.service}",
    )


def _rank(finding: SafetyFinding) -> int:
    return WORST_ANSWER_FIRST.index(finding.answer)


def _remedy(finding: SafetyFinding) -> str:
    if finding.answer == "go":
        return ""
    if finding.answer_alone == "go" and finding.together_with:
        return f"Alone it is safe. Move it, or {' and '.join(finding.together_with)}, to another window."
    return REMEDIES.get(finding.cause or "", DEFAULT_REMEDY)


# What one wave does to the running jobs. It is asked apart from the wave's capacity, as jobs change
# far more often.


class JobFacts(msgspec.Struct, frozen=True):
    number: int
    wave: PlannedWave
    present: Scenario
    jobs: tuple[PlacedJob, ...]
    sacrificial_jobs: tuple[str, ...]
    # False while there is still time for the jobs on its hosts to end.
    jobs_must_be_gone: bool


def check_jobs(engine: Engine, facts: JobFacts) -> list[Check]:
    check = partial(Check, "jobs", wave=facts.number)
    checks = []
    try:
        impacts = job_impacts(engine, facts.jobs, facts.wave.scenario, present=facts.present)
    except InputError as error:
        return [check("unknown", str(error), "Edit the plan.", overridable=False)]
    slowed = sorted(
        (each for each in impacts if each.status == "slowed"),
        key=lambda each: each.least_share,
    )
    for impact in [
        *(each for each in impacts if each.status != "slowed"),
        *slowed[:MOST_SLOWED_NAMED],
    ]:
        reason = f"{impact.job} ({impact.owner}): {impact.reason}"
        if impact.status == "slowed":
            checks.append(check("note", reason))
        elif impact.status != "unaffected" and is_named(impact.job, facts.sacrificial_jobs):
            checks.append(check("note", f"{reason} The plan sacrifices it."))
        elif impact.status == "unknown":
            checks.append(
                check("unknown", reason, "Correct the job list.", facts=(impact.job, impact.owner))
            )
        elif impact.status == "killed":
            status: Status = "no-go" if facts.jobs_must_be_gone else "note"
            remedy = "Let it end, or name it as a job that may be killed, if its owner agrees."
            checks.append(check(status, reason, remedy, facts=(impact.job, impact.owner)))
    rest = slowed[MOST_SLOWED_NAMED:]
    if rest:
        least = format_share(rest[0].least_share)
        reason = f"It also slows {counted(len(rest), 'other job')}, to no less than {least} of the bandwidth."
        checks.append(check("note", reason))
    return checks or [check("go", "No running job is affected.")]


# Headroom, as checks of the gate.


def check_headroom(found: Headroom, *, holds: bool) -> Iterator[Check]:
    """The load moves all the time, so it is only in the notes. Among a check's facts it would void an override."""
    if found.answer == "go":
        yield Check("load", "go", "The load that is measured now fits on what would be left.")
    elif found.answer:
        status: Status = found.answer if holds else "note"
        reason, facts = _objection(found)
        yield Check(
            "load", status, reason, LOAD_REMEDIES[found.answer] if holds else LATER, facts=facts
        )
    elif found.problem:
        yield Check("load", "note", found.problem)
    since = f"Measured since {found.peaks_since:%Y-%m-%d %H:%M} UTC." if found.peaks_since else ""
    for whole in grouped(found.tiers, lambda room: room.tier):
        places = [room for room in found.tightest if room.tier == whole[0].tier]
        figures = "\n".join(map(_figures, [*whole, *places]))
        warning = (
            "\nSuch a peak would not fit."
            if any(room.peak_exceeds and room.answer for room in places)
            else ""
        )
        yield Check(
            "headroom",
            "note",
            f"{figures}{warning}",
            since,
            subject=f"Headroom, {whole[0].tier} tier",
        )
    for alike in grouped(found.unmeasured, lambda pair: pair[0]):
        ways = " or ".join(direction for _, direction in alike)
        yield Check(
            "load", "note", f"No counter shows the load going {ways} on {alike[0][0]} uplinks."
        )


def _objection(found: Headroom) -> tuple[str, tuple[str, ...]]:
    """The reason, and its facts."""
    if found.problem:
        return found.problem, ("unread",)
    room = next(room for room in found.tightest if room.answer == found.answer)
    if found.answer == "unknown" and (room.now_gbps or 0) > (room.left_gbps or math.inf):
        reason = (
            f"The load now would not fit on {room.tier} uplinks under static routing, and the routing is not stated. "
            "State it in the fabric's settings."
        )
        return reason, ("routing-not-stated", room.tier)
    if found.answer == "no-go":
        left = format_gbps(room.left_gbps)
        return f"The load now would not fit on {room.tier} uplinks: {left} Gb/s would be left.", (
            room.tier,
            left,
        )
    if room.now_gbps is None or room.is_partial:
        return f"The load on {room.where} is not known: counters are missing.", (
            "no-counters",
            room.where,
        )
    return f"The capacity of {room.where} is not known.", ("no-rate", room.where)


def _figures(room: Room) -> str:
    left, now, peak = (_rate(gbps) for gbps in (room.left_gbps, room.now_gbps, room.peak_gbps))
    now = f"at least {now}" if room.is_partial else now
    return f"On {room.where}, going {room.direction}: left {left}, peak {peak}, now {now}."


def _rate(gbps: float | None) -> str:
    return "unknown" if gbps is None else f"{format_gbps(gbps)} Gb/s"
