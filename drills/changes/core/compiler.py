"""From a plan and its runbook to the steps that the executor follows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from drills.changes.core.waves import PlannedWave
from drills.runbooks.core import definition as written
from drills.runbooks.core import steps
from drills.runbooks.core.driver import Operation
from drills.runbooks.core.signals import ROLES
from fabricops.common.errors import InputError
from fabricops.common.hostlists import fold_hosts
from topology.core.wording import listed

# The gate's answer goes stale while a person has not yet acted on it.
MANUAL_TIMEOUT_S = 15 * 60
DRIVER_TIMEOUT_S = 60
TAKE_OUT = "Take this out of service, and check that only the expected links dropped.\n{target_list}"
PUT_BACK = "Put this back in service, and read its state back.\n{target_list}\n\nTo roll back: {rollback_steps}"
CORDON = written.ActionEntry(
    title="Cordon {hosts}",
    id="cordon",
    operation="cordon",
    on="hosts",
    instruction="Cordon these hosts, and wait until their jobs have ended. Evict nothing.\n{target_list}",
    undo_instruction="Release the cordons that this run set, and no others.\n{target_list}",
)
ASPECT_QUESTIONS = {
    "counters": "No error counter is rising.",
    "routing": "Every route and path is back, in the forwarding tables and not only in the routing daemon.",
    "affinity": "Each rank uses its own adapter and rail, and none fell back to TCP.",
}


class Recipe(msgspec.Struct, frozen=True):
    """The parts of a plan that shape its steps."""

    driver: str
    cordon_driver: str
    affected_hosts: str
    canary: bool
    decisions: str
    prechecks: str
    work: str
    success_measures: str
    rollback_steps: str
    rollback_minutes: float
    baseline_s: float
    observe_s: float
    signals: dict[str, str]
    unchecked: list[str]


@dataclass(frozen=True)
class Compiler:
    recipe: Recipe
    runbook: written.Definition
    # A technician's name for a target, such as both ends of a link.
    labels: Mapping[str, str]
    # From a connector's name and an operation's; raises InputError if it has none such.
    find_operation: Callable[[str, str], Operation]
    # From a team's name or function, to a name.
    find_team: Callable[[str], str | None]

    @property
    def is_rehearsal(self) -> bool:
        return self.recipe.driver == "simulator"

    def compile(self, waves: Sequence[PlannedWave]) -> list[steps.Step]:
        whole = PlannedWave(
            tuple(name for wave in waves for name in wave.subjects),
            tuple(sorted({host for wave in waves for host in wave.hosts})),
        )
        compiled = list(self._section(self.runbook.before, whole, None))
        compiled.append(steps.TakeBaseline(title="Record the baseline", seconds=self.recipe.baseline_s))
        for number, wave in enumerate(waves, 1):
            compiled += self._section(self._with_cordon(wave), wave, number)
            after_canary = self.recipe.decisions == "canary" and self.recipe.canary and number == 1
            if number < len(waves) and (after_canary or self.recipe.decisions == "every-wave"):
                question = f"Wave {number} of {len(waves)} is done and stable. Go on to the next?"
                compiled.append(steps.Decide(title="Decide whether to go on", question=question))
        compiled += self._section(self.runbook.after, whole, None)
        return [*compiled, *self._envelope_check(compiled, whole)]

    def _with_cordon(self, wave: PlannedWave) -> list[written.AnyEntry]:
        entries = list(self.runbook.steps)
        if not wave.hosts or self.recipe.affected_hosts != "empty":
            return entries
        last_wait = max(index for index, entry in enumerate(entries) if isinstance(entry, written.WaitEntry))
        entries.insert(last_wait, written.UndoEntry(title="Uncordon {hosts}", of=CORDON.id))
        return [CORDON, *entries]

    def _section(
        self, entries: Sequence[written.AnyEntry], wave: PlannedWave, number: int | None
    ) -> Iterator[steps.Step]:
        # With no host affected there is nothing to do on hosts, and nothing to undo.
        idle = [e for e in entries if isinstance(e, written.DriverEntry) and e.on == "hosts" and not wave.hosts]
        idle_ids = {entry.id for entry in idle if isinstance(entry, written.ActionEntry)}
        for entry in entries:
            if entry not in idle and not (isinstance(entry, written.UndoEntry) and entry.of in idle_ids):
                yield from self._steps(entry, wave, number)

    def _steps(self, entry: written.AnyEntry, wave: PlannedWave, number: int | None) -> Iterator[steps.Step]:
        def fill(text: str) -> str:
            return self._fill(text, wave, entry)

        common: dict[str, Any] = {"title": fill(entry.title), "wave": number, "expected_s": entry.expected_s}
        match entry:
            case written.ActionEntry():
                yield self._action(entry, wave, common, fill)
            case written.CheckEntry():
                yield self._check(entry, wave, common, fill)
            case written.UndoEntry():
                yield steps.Undo(**common, of=f"{entry.of}-{number}")
            case written.WatchEntry():
                yield steps.Watch(**common, seconds=self.recipe.observe_s if entry.seconds is None else entry.seconds)
            case written.WaitEntry():
                yield steps.Settle(**common)
            case _:
                yield from self._for_people(entry, common, fill)

    def _for_people(
        self, entry: written.Entry, common: dict[str, Any], fill: Callable[[str], str]
    ) -> Iterator[steps.Step]:
        """A rehearsal asks nobody to do a task, and leaves out a handoff to a team that does not exist."""
        match entry:
            case written.DecisionEntry():
                yield steps.Decide(**common, question=fill(entry.question))
            case written.HandoffEntry():
                if team := self.find_team(entry.team):
                    yield steps.Handoff(**common, team=team, message=fill(entry.message))
                elif not self.is_rehearsal:
                    raise InputError(
                        f"The runbook hands off to '{entry.team}', and no team has that name or function. "
                        "Have an admin add one under People and teams, or choose another runbook."
                    )
            case written.TaskEntry() if not self.is_rehearsal:
                yield steps.Task(**common, instruction=fill(entry.instruction))
            case written.TaskEntry() if common["wave"]:
                yield steps.Watch(
                    title=f"{common['title']} (simulated)", wave=common["wave"], seconds=self.recipe.observe_s
                )

    def _action(
        self, entry: written.ActionEntry, wave: PlannedWave, common: dict[str, Any], fill: Callable[[str], str]
    ) -> steps.Act:
        connector = self._connector(entry)
        needs = written.NEEDS_BY_OPERATION.get(entry.operation) or self.find_operation(connector, entry.operation).needs
        if needs and entry.is_reversible:
            raise InputError(f"'{entry.operation}' cannot be undone; mark the step '{entry.id}' as irreversible.")
        needs = needs or (None if entry.is_reversible else "written-approval")
        timeout_s = MANUAL_TIMEOUT_S if connector == "manual" else DRIVER_TIMEOUT_S
        return steps.Act(
            **common,
            id=f"{entry.id}-{common['wave']}",
            connector=connector,
            operation=entry.operation,
            targets=_targets(entry, wave),
            arguments=self.find_operation(connector, entry.operation).typed(entry.arguments),
            on_hosts=entry.on == "hosts",
            needs=needs,
            precondition="gate",
            instruction=fill(entry.instruction or (f"{entry.title}\n{{target_list}}" if needs else TAKE_OUT)),
            undo_instruction="" if needs else fill(entry.undo_instruction or PUT_BACK),
            timeout_s=None if needs or entry.on == "hosts" else timeout_s,
            undo_timeout_s=min(self.recipe.rollback_minutes * 60, 1e9 if connector == "manual" else DRIVER_TIMEOUT_S),
        )

    def _check(
        self, entry: written.CheckEntry, wave: PlannedWave, common: dict[str, Any], fill: Callable[[str], str]
    ) -> steps.Verify:
        connector = self._connector(entry)
        if not self.is_rehearsal and not (entry.reading and self._can_read(connector, entry.reading)):
            connector = "manual"
        return steps.Verify(
            **common,
            connector=connector,
            operation=entry.reading or "look",
            targets=_targets(entry, wave),
            arguments=self.find_operation(connector, entry.reading or "look").typed(entry.arguments),
            instruction=fill(entry.instruction),
            expect="" if self.is_rehearsal else entry.expect,
            within_s=entry.within_s,
            proves=entry.proves,
        )

    def _envelope_check(self, compiled: Sequence[steps.Step], whole: PlannedWave) -> Iterator[steps.Step]:
        """A person confirms whatever no signal and no check covers, unless the plan leaves it unchecked."""
        if self.runbook.purpose != "drill":
            return
        last_undo = max(index for index, step in enumerate(compiled) if isinstance(step, steps.Undo))
        covered = {aspect for step in compiled[last_undo:] if isinstance(step, steps.Verify) for aspect in step.proves}
        if not self.is_rehearsal:
            covered |= {aspect for role in self.recipe.signals if (aspect := ROLES[role].aspect)}
        rest = [
            a for a in steps.ASPECTS if a in ASPECT_QUESTIONS and a not in covered and a not in self.recipe.unchecked
        ]
        if rest:
            instruction = "\n".join(["Check that all of this is true.", *(ASPECT_QUESTIONS[aspect] for aspect in rest)])
            entry = written.CheckEntry(title=f"Check {', '.join(rest)}", instruction=instruction, proves=tuple(rest))
            yield from self._steps(entry, whole, None)

    def _connector(self, entry: written.DriverEntry) -> str:
        if self.is_rehearsal:
            return "simulator"
        default = (self.recipe.cordon_driver or "manual") if entry.on == "hosts" else self.recipe.driver
        if (entry.connector or default) == "simulator":
            raise InputError("A real run cannot have a step on the simulator.")
        return entry.connector or default

    def _can_read(self, connector: str, reading: str) -> bool:
        try:
            return self.find_operation(connector, reading).is_reading
        except InputError:
            return False

    def _fill(self, text: str, wave: PlannedWave, entry: written.Entry) -> str:
        def value(name: str) -> str:
            match name:
                case "targets":
                    return listed(wave.subjects)
                case "hosts":
                    return listed(wave.hosts) or "its hosts"
                case "target_list" if isinstance(entry, written.DriverEntry) and entry.on == "hosts":
                    return fold_hosts(wave.hosts)
                case "target_list":
                    return "\n".join(self.labels.get(name, name.removeprefix("device:")) for name in wave.subjects)
            return getattr(self.recipe, name)

        return written.PLACEHOLDER.sub(lambda match: value(match[1]), text).strip()


def _targets(entry: written.DriverEntry, wave: PlannedWave) -> tuple[str, ...]:
    return tuple(f"device:{host}" for host in wave.hosts) if entry.on == "hosts" else wave.subjects
