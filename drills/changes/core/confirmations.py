"""A wave by hand in two confirmations: one when it is out, and one when it is back."""

import math
from collections.abc import Mapping, Sequence
from itertools import takewhile

from msgspec.structs import replace

from drills.runbooks.core.steps import Act, Step, Task, Undo, Verify, Watch
from topology.core.wording import counted, listed


def in_two_confirmations(wave: list[Step]) -> list[Step]:
    """Steps that a connector does, that wait, or that are for someone else stay as they are."""
    outages = [step for step in wave if isinstance(step, Act) and step.is_outage]
    if len(outages) != 1 or outages[0].connector != "manual":
        return wave
    outage = outages[0]
    at = wave.index(outage)
    # Setting a cordon is still asked apart: jobs may take hours to end, and the gate is asked after that.
    cordons = [step for step in wave[:at] if _is_cordon(step)]
    by_hand = {step.id: step for step in (*cordons, outage) if isinstance(step, Act)}
    return [*_going_out(wave[:at], outage), *_coming_back(wave[at + 1 :], outage, by_hand)]


def _going_out(before: list[Step], outage: Act) -> list[Step]:
    told = list(takewhile(_is_plain, reversed(before)))[::-1]
    if not told:
        return [*before, outage]
    expected_s = _expected_s([*told, outage])
    merged = replace(
        outage,
        instruction=_numbered(outage.title, [*told, outage], {}),
        expected_s=expected_s,
        timeout_s=outage.timeout_s
        and outage.timeout_s + sum(step.expected_s or 0 for step in told),
    )
    return [*before[: -len(told)], merged]


def _coming_back(rest: list[Step], outage: Act, by_hand: Mapping[str, Act]) -> list[Step]:
    """`by_hand` has the actions whose undo this confirmation may cover, by their ids."""
    at = next(
        index for index, step in enumerate(rest) if isinstance(step, Undo) and step.of == outage.id
    )
    work = list(takewhile(lambda step: _is_by_hand(step) or _is_final(step), reversed(rest[:at])))[
        ::-1
    ]
    finals = [step for step in work if isinstance(step, Act)]
    if len(finals) > 1:
        return rest
    confirmed = [rest[at], *_confirmed_with_undo(rest[at + 1 :], by_hand)]
    title = f"Work on {listed(outage.targets)}, and restore"
    instruction = _numbered(title, [*work, *confirmed], by_hand)
    record = tuple(label for step in [*work, *confirmed] for label in getattr(step, "record", ()))
    # What cannot be undone stays an action, so it keeps its consent and its turn at the gate.
    asking = finals[0] if finals else Task(title=title, wave=outage.wave, instruction=instruction)
    return [
        *rest[: at - len(work)],
        replace(asking, instruction=instruction, record=record, expected_s=_expected_s(work)),
        *(_confirmed(step, back) for back, step in enumerate(confirmed, 1)),
        *rest[at + len(confirmed) :],
    ]


def _confirmed_with_undo(steps: list[Step], by_hand: Mapping[str, Act]) -> list[Step]:
    """The checks and the release of cordons that follow it, with any soak that lies between them."""

    def is_covered(step: Step) -> bool:
        if isinstance(step, Undo):
            return step.of in by_hand
        return _is_check(step) or isinstance(step, Watch)

    following = list(takewhile(is_covered, steps))
    while following and isinstance(following[-1], Watch):
        following.pop()
    return following


def _confirmed(step: Step, back: int) -> Step:
    """A soak stays a step of its own: the run decides whether a person's wait counts for it."""
    return step if isinstance(step, Watch) else replace(step, confirmed_with=back)


def _is_check(step: Step) -> bool:
    return isinstance(step, Verify) and step.connector == "manual"


def _is_cordon(step: Step) -> bool:
    return isinstance(step, Act) and step.connector == "manual" and step.operation == "cordon"


def _is_by_hand(step: Step) -> bool:
    return isinstance(step, Task) or _is_check(step)


def _is_plain(step: Step) -> bool:
    """A person only confirms it."""
    return _is_by_hand(step) and not getattr(step, "record", ())


def _is_final(step: Step) -> bool:
    return (
        isinstance(step, Act)
        and step.connector == "manual"
        and step.needs is not None
        and not step.on_hosts
    )


def _expected_s(steps: Sequence[Step]) -> float | None:
    """Known only if it is for each."""
    times = [step.expected_s for step in steps if step.expected_s is not None]
    return sum(times) if times and len(times) == len(steps) else None


def _numbered(title: str, steps: Sequence[Step], actions: Mapping[str, Act]) -> str:
    texts = (_instruction_of(step, actions) for step in steps)
    lines = (f"{number}. {text}" for number, text in enumerate(filter(None, texts), 1))
    return "\n\n".join([f"{title}. Do these in order, and confirm once.", *lines])


def _instruction_of(step: Step, actions: Mapping[str, Act]) -> str:
    if isinstance(step, Watch):
        return f"{step.title}: wait {counted(math.ceil(step.seconds / 60), 'minute')}."
    if isinstance(step, Undo):
        return actions[step.of].undo_instruction
    return getattr(step, "instruction", "")
