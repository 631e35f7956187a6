"""The capacity and the services that one wave leaves."""

from collections.abc import Iterator
from itertools import islice, product

import msgspec

from drills.changes.core.readiness import Check
from drills.changes.core.waves import PlannedWave
from fabricops.common.errors import InputError
from topology.core.capacity.engine import Engine
from topology.core.failures import Scenario
from topology.core.management import surviving_instances
from topology.core.safety import Assessment, assess
from topology.core.wording import listed

MAX_SERVICE_COMBINATIONS = 200
WORST_FIRST = ("no-go", "unknown", "go")

REMEDIES = {
    "hosts-lost": "Have the plan empty the affected hosts first, or narrow its scope.",
    "hosts-degraded": "Have the plan empty the affected hosts first, or narrow its scope.",
    "rate-missing": "State the links' rates in a partial fabric file.",
    "search-limit": "Move this change, or others, to a less crowded window.",
}
SAMPLED = " That is proven for the whole wave; its partly-out states were only sampled."
DEFAULT_REMEDY = "Repair present faults, or plan again for smaller waves."


class WaveFacts(msgspec.Struct, frozen=True):
    number: int
    wave: PlannedWave
    present: Scenario
    # By label, the waves that each overlapping change may have out.
    others: dict[str, tuple[PlannedWave, ...]]
    floor: float
    reserves: tuple[str, ...]


def check_wave(engine: Engine, facts: WaveFacts) -> list[Check]:
    waves = [facts.wave, *(wave for waves in facts.others.values() for wave in waves)]
    names = {name for wave in waves for name in (*wave.targets, *(f"device:{host}" for host in wave.hosts))}
    if gone := {name for name in names if name not in engine.failures}:
        reason = f"The present topology has no {listed(gone)}, which this or an overlapping change names."
        return [Check(f"Wave {facts.number}", "unknown", reason, "Plan that change again.", overridable=False)]
    try:
        return [_capacity(engine, facts), *_services(engine, facts)]
    except InputError as error:
        return [Check(f"Wave {facts.number}", "unknown", str(error), "Edit the plan.", overridable=False)]


def _capacity(engine: Engine, facts: WaveFacts) -> Check:
    others = {label: [wave.scenario for wave in waves] for label, waves in facts.others.items()}
    assessments = (
        assess(
            engine,
            facts.wave.targets,
            present=facts.present,
            others=others,
            floor=facts.floor,
            reserve=reserve or None,
            emptied=facts.wave.hosts,
        )
        for reserve in facts.reserves or ("",)
    )
    worst = min(assessments, key=lambda found: (WORST_FIRST.index(found.answer), found.impact.share or 0))
    caveat = SAMPLED if worst.answer == "go" and not worst.exhaustive else ""
    return Check(f"Wave {facts.number} capacity", worst.answer, worst.reason + caveat, _remedy(worst))


def _remedy(assessment: Assessment) -> str:
    if assessment.answer == "go":
        return ""
    if assessment.answer_alone == "go" and assessment.together_with:
        return f"Alone it is safe. Move it, or {' and '.join(assessment.together_with)}, to another window."
    return REMEDIES.get(assessment.cause or "", DEFAULT_REMEDY)


def _services(engine: Engine, facts: WaveFacts) -> Iterator[Check]:
    if not engine.fabric.services:
        return
    choices = product(*([PlannedWave(()), *waves] for waves in facts.others.values()))
    combinations = list(islice(choices, MAX_SERVICE_COMBINATIONS + 1))
    own = facts.present.failing(facts.wave.targets)
    outcomes = [
        surviving_instances(engine, own.failing(name for wave in chosen for name in wave.targets))
        for chosen in combinations
    ]
    for service in engine.fabric.services:
        subject = f"Wave {facts.number} {service.name}"
        left = min((outcome[service.name] for outcome in outcomes), key=len)
        if not left:
            remedy = (
                "Start another instance outside the scope of this and overlapping changes. "
                "If one runs already, record it on the fabric's Overlays tab."
            )
            yield Check(subject, "no-go", f"No {service.name} would be left.", remedy)
        elif len(combinations) > MAX_SERVICE_COMBINATIONS:
            yield Check(subject, "unknown", "Too many changes overlap to judge them all.", REMEDIES["search-limit"])
        else:
            survivors = listed([instance.device for instance in left])
            yield Check(subject, "go" if len(left) > 1 else "note", f"It survives on {survivors}.")
