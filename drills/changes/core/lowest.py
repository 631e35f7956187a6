import msgspec

from drills.changes.core.waves import PlannedWave
from fabricops.common.errors import InputError
from topology.core.capacity.engine import Engine
from topology.core.failures import Scenario
from topology.core.safety import assess


class Overlap(msgspec.Struct, frozen=True):
    present: Scenario
    # For each change, the waves that it may have out.
    plans: list[tuple[PlannedWave, ...]]


def lowest_share(engine: Engine, overlap: Overlap) -> float | None:
    """What the worst combination of the changes' waves leaves. None is unknown."""
    others = {str(index): [wave.scenario for wave in waves] for index, waves in enumerate(overlap.plans)}
    try:
        worst = assess(engine, (), present=overlap.present, others=others, floor=0)
    except InputError:
        return None
    return None if worst.answer == "unknown" else worst.impact.share
