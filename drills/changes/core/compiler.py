"""From a plan and its runbook to the steps that the executor follows."""

import glob
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from drills.changes.core import firmware
from drills.changes.core.confirmations import in_two_confirmations
from drills.changes.core.waves import PlannedWave
from drills.runbooks.core import definition as written
from drills.runbooks.core import steps
from drills.runbooks.core.balance import REROUTES_WITHIN_S, ROUTES
from drills.runbooks.core.definition import PLACEHOLDER, with_arguments
from drills.runbooks.core.driver import Operation, Scalar
from drills.runbooks.core.signals import ROLES
from fabricops.common.errors import InputError
from fabricops.common.hostlists import fold_hosts
from topology.core.refs import device_ref, label_of
from topology.core.wording import listed

# The gate's answer goes stale while a person has not yet acted on it.
MANUAL_TIMEOUT_S: float = 15 * 60
DRIVER_TIMEOUT_S = 60
TAKE_OUT = (
    "Take this out of service, and check that only the expected links dropped.\n{target_list}"
)
PUT_BACK = "Put this back in service, and read its state back.\n{target_list}\n\nTo roll back: {rollback_steps}"
# In a numbered list, the rollback must not read as the next thing to do.
PUT_BACK_IN_A_LIST = (
    "Put this back in service, and read its state back.\n{target_list}\n"
    "(Only if the work has failed or was aborted, do this first: {rollback_steps})"
)
AT_WORK = "The automation has this wave. Confirm it here only if you have seen it back in service.\n{target_list}"
# The automation counts as dead once it has had a wave for this many times the planned time.
AUTOMATION_PATIENCE = 1.5
CORDON = written.ActionEntry(
    title="Cordon {hosts}",
    id="cordon",
    operation="cordon",
    on="hosts",
    instruction="Cordon these hosts, and wait until their jobs have ended. Evict nothing.\n{target_list}",
    undo_instruction="Release the cordons that this run set, and no others.\n{target_list}",
)
TABLES = written.CheckEntry(
    title="The routes are as well balanced as before",
    reading=ROUTES,
    within_s=REROUTES_WITHIN_S,
    instruction="Check that the forwarding tables are as well balanced as before.",
    proves=("routing",),
)
ASPECT_QUESTIONS = {
    "counters": "No error counter is rising.",
    "routing": "Every route and path is back, in the forwarding tables and not only in the routing daemon.",
    "affinity": "Each rank uses its own adapter and rail, and none fell back to TCP.",
}


class StepSettings(msgspec.Struct, frozen=True):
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
    minutes_per_device: float
    baseline_s: float
    observe_s: float
    signals: dict[str, str]
    unchecked: list[str]
    target_version: str = ""


@dataclass(frozen=True)
class Compiler:
    recipe: StepSettings
    runbook: written.Definition
    # A technician's name for a target, such as both ends of a link.
    labels: Mapping[str, str]
    # From a connector's name and an operation's; raises InputError if it has none such.
    find_operation: Callable[[str, str], Operation]
    # From a team's name or function, to a name.
    find_team: Callable[[str], str | None]
    # The plan's values for the runbook's arguments.
    arguments: Mapping[str, Scalar]
    # The targets that are in no wave, because they are taken to run the target version.
    skipped: tuple[str, ...] = ()

    @property
    def is_rehearsal(self) -> bool:
        return self.recipe.driver == "simulator"

    @property
    def _version_reader(self) -> str:
        driver = self.recipe.driver
        return driver if self._can_read(driver, firmware.READING) else "manual"

    def compile(self, waves: Sequence[PlannedWave]) -> list[steps.Step]:
        whole = PlannedWave(
            tuple(name for wave in waves for name in wave.subjects),
            tuple(sorted({host for wave in waves for host in wave.hosts})),
        )
        compiled = list(self._section(self.runbook.before, whole, None))
        if self.skipped and not self.is_rehearsal:
            version = self.recipe.target_version
            compiled.append(firmware.check_of_skipped(self.skipped, version, self._version_reader))
        compiled.append(
            steps.TakeBaseline(title="Record the baseline", seconds=self.recipe.baseline_s)
        )
        for number, wave in enumerate(waves, 1):
            compiled += self._wave(wave, number)
            after_canary = self.recipe.decisions == "canary" and self.recipe.canary and number == 1
            if number < len(waves) and (after_canary or self.recipe.decisions == "every-wave"):
                question = f"Wave {number} of {len(waves)} is done and stable. Go on to the next?"
                compiled.append(steps.Decide(title="Decide whether to go on", question=question))
        compiled += self._section(self.runbook.after, whole, None)
        return [*compiled, *self._envelope_check(compiled, whole)]

    def _wave(self, wave: PlannedWave, number: int) -> list[steps.Step]:
        own = list(self._section(self._entries_of(wave), wave, number))
        if self.recipe.target_version and not self.is_rehearsal:
            check = firmware.version_check(
                wave.subjects, self.recipe.target_version, self._version_reader, number
            )
            own = firmware.with_version_check(own, check)
        return in_two_confirmations(own) if self.runbook.two_confirmations else own

    def _entries_of(self, wave: PlannedWave) -> list[written.AnyEntry]:
        """The runbook's own, with the check of the forwarding tables and the cordon where they are due."""
        entries = list(self.runbook.steps)
        if self._lacks_check_of_tables():
            entries.insert(_last_wait(entries), TABLES)
        if not wave.hosts or self.recipe.affected_hosts != "empty":
            return entries
        entries.insert(
            _last_wait(entries), written.UndoEntry(title="Uncordon {hosts}", of=CORDON.id)
        )
        return [CORDON, *entries]

    def _lacks_check_of_tables(self) -> bool:
        driver, runbook = self.recipe.driver, self.runbook
        if not (runbook.takes_out and self._can_read(driver, ROUTES)):
            return False
        readings = [
            entry.reading for entry in runbook.steps if isinstance(entry, written.CheckEntry)
        ]
        return ROUTES not in readings and self.find_operation(driver, ROUTES).follows_tables

    def _section(
        self, entries: Sequence[written.AnyEntry], wave: PlannedWave, number: int | None
    ) -> Iterator[steps.Step]:
        # With no host affected there is nothing to do on hosts, and nothing to undo.
        idle = [
            e
            for e in entries
            if isinstance(e, written.DriverEntry) and e.on == "hosts" and not wave.hosts
        ]
        idle_ids = {entry.id for entry in idle if isinstance(entry, written.ActionEntry)}
        for entry in entries:
            if entry not in idle and not (
                isinstance(entry, written.UndoEntry) and entry.of in idle_ids
            ):
                yield from self._steps(entry, wave, number)

    def _steps(
        self, entry: written.AnyEntry, wave: PlannedWave, number: int | None
    ) -> Iterator[steps.Step]:
        def fill(text: str) -> str:
            return self._fill(text, wave, entry)

        common: dict[str, Any] = {
            "title": fill(entry.title),
            "wave": number,
            "expected_s": entry.expected_s,
        }
        match entry:
            case written.ActionEntry():
                action = self._action(entry, wave, common, fill)
                yield from (
                    self._for_automation(action, fill)
                    if action.connector == steps.AUTOMATION
                    else [action]
                )
            case written.CheckEntry():
                check = self._check(entry, wave, common, fill)
                if not (entry.optional and check.connector == "manual"):
                    yield check
            case written.UndoEntry():
                yield steps.Undo(**common, of=f"{entry.of}-{number}")
            case written.WatchEntry():
                yield steps.Watch(
                    **common,
                    seconds=self.recipe.observe_s if entry.seconds is None else entry.seconds,
                )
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
                team = self.find_team(entry.team)
                if team:
                    yield steps.Handoff(**common, team=team, message=fill(entry.message))
                elif not self.is_rehearsal:
                    raise InputError(
                        f"The runbook hands off to '{entry.team}', and no team has that name or function. "
                        "Have an admin add one under People and teams, or choose another runbook."
                    )
            case written.TaskEntry() if not self.is_rehearsal:
                yield steps.Task(**common, instruction=fill(entry.instruction), record=entry.record)
            case written.TaskEntry() if common["wave"]:
                yield steps.Watch(
                    title=f"{common['title']} (simulated)",
                    wave=common["wave"],
                    seconds=self.recipe.observe_s,
                )

    def _action(
        self,
        entry: written.ActionEntry,
        wave: PlannedWave,
        common: dict[str, Any],
        fill: Callable[[str], str],
    ) -> steps.Act:
        connector = self._connector(entry)
        needs = (
            written.NEEDS_BY_OPERATION.get(entry.operation)
            or self.find_operation(connector, entry.operation).needs
        )
        if needs and entry.is_reversible:
            raise InputError(
                f"'{entry.operation}' cannot be undone; mark the step '{entry.id}' as irreversible."
            )
        needs = needs or (None if entry.is_reversible else "written-approval")
        timeout_s = MANUAL_TIMEOUT_S if connector == "manual" else DRIVER_TIMEOUT_S
        timeout_s += self.find_operation(connector, entry.operation).takes_s
        put_back = PUT_BACK_IN_A_LIST if self.runbook.two_confirmations else PUT_BACK
        return steps.Act(
            **common,
            id=f"{entry.id}-{common['wave']}",
            connector=connector,
            operation=entry.operation,
            targets=_targets(entry, wave),
            arguments=self.find_operation(connector, entry.operation).typed(
                self._arguments_of(entry)
            ),
            on_hosts=entry.on == "hosts",
            needs=needs,
            precondition="gate",
            instruction=fill(
                entry.instruction or (f"{entry.title}\n{{target_list}}" if needs else TAKE_OUT)
            ),
            undo_instruction="" if needs else fill(entry.undo_instruction or put_back),
            timeout_s=None if needs or entry.on == "hosts" else timeout_s,
            undo_timeout_s=min(
                self.recipe.rollback_minutes * 60,
                1e9 if connector == "manual" else DRIVER_TIMEOUT_S,
            ),
        )

    def _for_automation(
        self, action: steps.Act, fill: Callable[[str], str]
    ) -> Iterator[steps.Step]:
        """The offer of a wave, which may wait, and then the automation's work on it, which may not."""
        if not action.is_outage or self.runbook.purpose != "maintenance":
            raise InputError(
                f"'{action.title}': automation takes only the targets of maintenance, and gives them back."
            )
        yield msgspec.structs.replace(
            action, timeout_s=None, undo_timeout_s=self.recipe.rollback_minutes * 60
        )
        yield steps.Task(
            title=fill("The automation works on {targets}"),
            wave=action.wave,
            instruction=fill(AT_WORK),
            timeout_s=self.recipe.minutes_per_device * 60 * AUTOMATION_PATIENCE,
        )

    def _check(
        self,
        entry: written.CheckEntry,
        wave: PlannedWave,
        common: dict[str, Any],
        fill: Callable[[str], str],
    ) -> steps.Verify:
        connector = self._connector(entry)
        if not self.is_rehearsal and not (
            entry.reading and self._can_read(connector, entry.reading)
        ):
            connector = "manual"
        return steps.Verify(
            **common,
            connector=connector,
            operation=entry.reading or "look",
            targets=_targets(entry, wave),
            arguments=self.find_operation(connector, entry.reading or "look").typed(
                self._arguments_of(entry)
            ),
            instruction=fill(entry.instruction),
            expect="" if self.is_rehearsal else self._expected(entry),
            within_s=entry.within_s,
            proves=entry.proves,
        )

    def _envelope_check(
        self, compiled: Sequence[steps.Step], whole: PlannedWave
    ) -> Iterator[steps.Step]:
        """A person confirms whatever no signal and no check covers, unless the plan leaves it unchecked."""
        if self.runbook.purpose != "drill":
            return
        last_undo = max(
            index for index, step in enumerate(compiled) if isinstance(step, steps.Undo)
        )
        covered = {
            aspect
            for step in compiled[last_undo:]
            if isinstance(step, steps.Verify)
            for aspect in step.proves
        }
        if not self.is_rehearsal:
            covered |= {aspect for role in self.recipe.signals if (aspect := ROLES[role].aspect)}
        rest = [
            a
            for a in steps.ASPECTS
            if a in ASPECT_QUESTIONS and a not in covered and a not in self.recipe.unchecked
        ]
        # One at a time, so that a yes to one is no yes to the others.
        for aspect in rest:
            instruction = f"Check that this is true: {ASPECT_QUESTIONS[aspect]}"
            entry = written.CheckEntry(
                title=f"Check {aspect}", instruction=instruction, proves=(aspect,)
            )
            yield from self._steps(entry, whole, None)

    def _connector(self, entry: written.DriverEntry) -> str:
        if self.is_rehearsal:
            return "simulator"
        default = (
            (self.recipe.cordon_driver or "manual") if entry.on == "hosts" else self.recipe.driver
        )
        if (entry.connector or default) == "simulator":
            raise InputError("A real run cannot have a step on the simulator.")
        return entry.connector or default

    def _arguments_of(self, entry: written.DriverEntry) -> dict[str, Scalar]:
        return {
            name: with_arguments(value, self.arguments) if isinstance(value, str) else value
            for name, value in entry.arguments.items()
        }

    def _expected(self, entry: written.CheckEntry) -> str:
        """A plan's value is matched as it stands, so `*` is no version that every switch has."""
        return with_arguments(
            entry.expect, {name: glob.escape(str(value)) for name, value in self.arguments.items()}
        )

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
                case "target_list" if (
                    isinstance(entry, written.DriverEntry) and entry.on == "hosts"
                ):
                    return fold_hosts(wave.hosts)
                case "target_list":
                    return "\n".join(
                        self.labels.get(name, label_of(name)) for name in wave.subjects
                    )
            return (
                str(self.arguments[name]) if name in self.arguments else getattr(self.recipe, name)
            )

        return PLACEHOLDER.sub(lambda match: value(match[1]), text).strip()


def _last_wait(entries: Sequence[written.AnyEntry]) -> int:
    return max(index for index, entry in enumerate(entries) if isinstance(entry, written.WaitEntry))


def _targets(entry: written.DriverEntry, wave: PlannedWave) -> tuple[str, ...]:
    return tuple(map(device_ref, wave.hosts)) if entry.on == "hosts" else wave.subjects
