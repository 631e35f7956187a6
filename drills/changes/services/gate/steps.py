"""Can the steps be followed as they are written?"""

from collections.abc import Iterator

import msgspec

from drills.changes.core.optics import check_optics
from drills.changes.core.readiness import Check
from drills.changes.models import Change
from drills.runbooks.core.steps import Act, Handoff, Step
from fabricops.accounts.models import Team
from topology.services.engines import engine_of


def checks(change: Change, only_wave: int | None) -> Iterator[Check]:
    steps = msgspec.convert(change.steps, list[Step])
    replacing = {step.wave for step in steps if isinstance(step, Act) and step.operation == "replace"}
    for number, wave in change.waves_to_judge(only_wave):
        if number in replacing:
            yield from check_optics(engine_of(change.fabric.revision).failures, wave.targets)
    if teams := {step.team for step in steps if isinstance(step, Handoff)}:
        staffed = Team.objects.filter(name__in=teams, members__is_active=True).values_list("name", flat=True)
        for team in sorted(teams.difference(staffed)):
            reason = f"The run will wait for {team} to acknowledge, and that team has no members."
            yield Check("Handoff", "note", reason, "An admin can add one, under People and teams.")
