"""Short real drills, played out."""

from drills.runbooks.services.control import answer_prompt
from drills.simulator.playback import play as play_on
from tests import world


def draft_drill(people, fabric, **plan):
    return world.draft_drill(
        people, fabric, **{"baseline_s": 6, "observe_s": 6, "hold_s": 5, **plan}
    )


def play(run, time, until=lambda run: False):
    """Its starter confirms every request. A run that is stuck fails the test soon."""
    for _ in range(150):
        play_on(run, time, most_s=1)
        if run.finished_at or until(run):
            return run
        if prompt := world.open_prompt(run):
            answer_prompt(run.started_by, prompt, "done", "It is so.")
    raise AssertionError(
        f"The run is still {run.state}. {run.hold_reason} {world.open_prompt(run)}"
    )
