"""How long a person has to confirm what a run asks of them."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from drills.runbooks.core.steps import Task
from drills.runbooks.models import Action, Prompt, Run
from drills.runbooks.services.executor import must_reverse_in_time
from fabricops.common import clock
from topology.core.wording import counted

NEAR_S = 300


class TimeLimit(NamedTuple):
    at: datetime
    # Missing it fails the rollback. Missing any other aborts the run.
    is_of_undo: bool = False

    @property
    def seconds_left(self) -> float:
        return max(0, -clock.seconds_since(self.at))

    @property
    def is_near(self) -> bool:
        return self.seconds_left < NEAR_S

    @property
    def left(self) -> str:
        """Rounded down, so that it never promises too much."""
        hours, minutes = divmod(int(self.seconds_left // 60), 60)
        if hours:
            return f"{hours} h {minutes} min"
        return counted(minutes, "minute") if minutes else "Under a minute"


def time_limit(run: Run, prompts: Iterable[Prompt]) -> TimeLimit | None:
    """The first that these open prompts of the run would miss."""
    return min((limit for prompt in prompts for limit in _limits(run, prompt)), default=None)


def _limits(run: Run, prompt: Prompt) -> Iterator[TimeLimit]:
    if run.is_going_forward and must_reverse_in_time(run):
        yield TimeLimit(run.reverse_by)
    action = prompt.action
    if action is None:
        step = None if prompt.step_index is None else run.step_list[prompt.step_index]
        if isinstance(step, Task) and step.timeout_s:
            yield TimeLimit(prompt.opened_at + timedelta(seconds=step.timeout_s))
        return
    action.run = run
    if action.state == Action.State.SENT and action.step.timeout_s:
        yield TimeLimit(action.intended_at + timedelta(seconds=action.step.timeout_s))
    elif action.state == Action.State.UNDOING and action.undo_asked_at:
        allowed = timedelta(seconds=action.step.undo_timeout_s)
        yield TimeLimit(action.undo_asked_at + allowed, is_of_undo=True)
