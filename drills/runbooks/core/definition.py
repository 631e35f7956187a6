"""A runbook as its author writes it. These types are the YAML file's schema."""

import math
import re
from collections.abc import Mapping
from typing import Annotated, Literal

import msgspec

from drills.runbooks.core.driver import Operation, Scalar
from drills.runbooks.core.schema_errors import in_words
from drills.runbooks.core.steps import Aspect
from fabricops.common.documents import load_document
from fabricops.common.errors import InputError
from fabricops.common.units import parse_share

Kind = Literal["text", "integer", "number"]

TYPES = {"text": (str,), "integer": (int,), "number": (int, float)}
MAX_CHARACTERS = 255
PLACEHOLDER = re.compile(r"\{([a-z_]+)\}")

FORMAT = 1
MAX_BYTES = 100_000
MAX_STEPS = 60
PLACEHOLDERS = (
    "targets",
    "target_list",
    "hosts",
    "prechecks",
    "work",
    "success_measures",
    "rollback_steps",
)
KEYWORD_KEYS = ("purpose", "kind", "on", "proves", "change_class")
# These cannot be undone, whichever driver carries them out.
NEEDS_BY_OPERATION: dict[str, Literal["job-owner-consent", "written-approval"]] = {
    "evict": "job-owner-consent",
    "reboot": "written-approval",
    "replace": "written-approval",
}

Name = Annotated[str, msgspec.Meta(pattern=r"\A[a-z0-9][a-z0-9-]{0,59}\Z")]
ArgumentName = Annotated[str, msgspec.Meta(pattern=r"\A[a-z_]{1,40}\Z")]
Title = Annotated[str, msgspec.Meta(min_length=1, max_length=150)]
Text = Annotated[str, msgspec.Meta(min_length=1, max_length=5000)]
Seconds = Annotated[float, msgspec.Meta(ge=0, le=90 * 86_400)]


# A runbook's typed arguments, such as the image, whose values a plan gives.


def is_of_kind(value: object, kind: Kind) -> bool:
    return type(value) in TYPES[kind] and not (
        isinstance(value, float) and not math.isfinite(value)
    )


def checked_arguments(declared: dict[str, Kind], given: Mapping[str, Scalar]) -> dict[str, Scalar]:
    """Each value in its declared type. Forms give numbers as text."""
    unknown = given.keys() - declared.keys()
    if unknown:
        raise InputError(
            f"The runbook takes no argument {min(unknown)[:60]!r}. It takes: {', '.join(declared) or 'none'}."
        )
    values = Operation(arguments=declared).typed(given)
    for name, kind in declared.items():
        value = values.get(name)
        if value == "" or not is_of_kind(value, kind):
            raise InputError(f"The runbook needs the argument '{name}' ({kind}).")
        if len(str(value)) > MAX_CHARACTERS or not str(value).isprintable():
            raise InputError(
                f"The argument '{name}' must be one line of at most {MAX_CHARACTERS} characters."
            )
    return values


def with_arguments(text: str, values: Mapping[str, Scalar]) -> str:
    """One pass, so that a value is never read as a template. Other braces stay."""
    return PLACEHOLDER.sub(lambda match: str(values.get(match[1], match[0])), text)


class Strict(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """An unknown key is refused: a slip of the hand must not turn a guard off."""


class Entry(Strict, frozen=True, kw_only=True, tag_field="kind"):
    title: Title
    expected_s: Seconds | None = None


class DriverEntry(Entry, frozen=True, kw_only=True):
    # Only what the gate has judged: the wave's targets, or the hosts that it affects.
    on: Literal["targets", "hosts"] = "targets"
    # By default, the plan's.
    connector: Name | None = None
    arguments: dict[str, Scalar] = {}
    instruction: str = ""


class ActionEntry(DriverEntry, frozen=True, kw_only=True, tag="action"):
    id: Name
    operation: Name
    undo_instruction: str = ""
    # For an operation of a driver's own that cannot be undone.
    irreversible: bool = False

    @property
    def is_reversible(self) -> bool:
        return not self.irreversible and self.operation not in NEEDS_BY_OPERATION


class CheckEntry(DriverEntry, frozen=True, kw_only=True, tag="check"):
    # Where the connector has no such reading, a person follows the instruction.
    reading: Name | None = None
    # Without that reading, the check is left out instead.
    optional: bool = False
    expect: str = ""
    within_s: Seconds = 0
    proves: tuple[Aspect, ...] = ()


class UndoEntry(Entry, frozen=True, kw_only=True, tag="undo"):
    of: Name


class WatchEntry(Entry, frozen=True, kw_only=True, tag="watch"):
    # By default, as long as the plan says.
    seconds: Seconds | None = None


class WaitEntry(Entry, frozen=True, kw_only=True, tag="wait-stable"):
    pass


class TaskEntry(Entry, frozen=True, kw_only=True, tag="task"):
    instruction: Text
    # What the person must type to confirm it, such as a serial number.
    record: Annotated[tuple[Title, ...], msgspec.Meta(max_length=10)] = ()


class DecisionEntry(Entry, frozen=True, kw_only=True, tag="decision"):
    question: Text


class HandoffEntry(Entry, frozen=True, kw_only=True, tag="handoff"):
    # A team's name, or a function such as scheduler.
    team: Title
    message: Text


AnyEntry = (
    ActionEntry
    | CheckEntry
    | UndoEntry
    | WatchEntry
    | WaitEntry
    | TaskEntry
    | DecisionEntry
    | HandoffEntry
)


class AbortRule(Strict, frozen=True):
    """A plan may be stricter than this, and never laxer."""

    below: str
    after_s: Annotated[float, msgspec.Meta(ge=0, le=3600)] = 5

    @property
    def share(self) -> float:
        return parse_share(self.below)


class PlanDefaults(Strict, frozen=True, kw_only=True, omit_defaults=True):
    """What a plan starts from. Each has the name of the plan's field, and a title may hold `{targets}`."""

    title: Title | None = None
    change_class: Literal["firmware", "topology", "cabling", "routing", "host-policy"] | None = None
    hypothesis: Text | None = None
    prechecks: Text | None = None
    work: Text | None = None
    success_measures: Text | None = None
    rollback_steps: Text | None = None
    minutes_per_device: Annotated[float, msgspec.Meta(ge=0.01, le=10_000)] | None = None
    # For a real run only.
    observe_s: Annotated[float, msgspec.Meta(ge=0.1, le=86_400)] | None = None
    rollback_minutes: Annotated[float, msgspec.Meta(ge=0.01, le=10_000)] | None = None


class Definition(Strict, frozen=True, kw_only=True):
    format: int = FORMAT
    name: Name
    title: Title
    description: str = ""
    purpose: Literal["drill", "maintenance"]
    # The roles and kinds of domain that it is for; empty means any.
    kinds: tuple[str, ...] = ()
    # A runbook of one site may name its fabric, and the only targets that it is for.
    fabric: str | None = None
    targets: tuple[str, ...] = ()
    abort: AbortRule | None = None
    plan: PlanDefaults = PlanDefaults()
    # A plan gives their values.
    arguments: Annotated[dict[ArgumentName, Kind], msgspec.Meta(max_length=20)] = {}
    # A wave by hand asks once when it is out and once when it is back, and not at each step.
    two_confirmations: bool = False
    # Whether the work on a link may pull its optic. By default maintenance may, and a drill does not.
    pulls_optics: bool | None = None
    # Once, before the baseline; for each wave; and once, at the end.
    before: tuple[AnyEntry, ...] = ()
    steps: tuple[AnyEntry, ...]
    after: tuple[AnyEntry, ...] = ()

    @property
    def takes_out(self) -> bool:
        return any(isinstance(entry, ActionEntry) for entry in self.steps)

    @property
    def replaces(self) -> bool:
        return any(
            isinstance(entry, ActionEntry) and entry.operation == "replace" for entry in self.steps
        )

    @property
    def may_pull_optics(self) -> bool:
        is_maintenance = self.purpose == "maintenance"
        return self.replaces or (is_maintenance if self.pulls_optics is None else self.pulls_optics)


def read_definition(text: str | bytes, filename: str = "runbook.yaml") -> Definition:
    document = load_document(text, filename, MAX_BYTES)
    try:
        definition = msgspec.convert(_in_lower_case(document), Definition, strict=False)
        _check(definition)
    except (msgspec.ValidationError, InputError) as error:
        raise InputError(f"{filename}: {in_words(error)}") from None
    return definition


def _in_lower_case(value: object, key: str = "") -> object:
    """Keys and keywords may be typed in any case. Texts, names and a driver's arguments stay as they are."""
    if isinstance(value, dict) and key != "arguments":
        return {
            str(name).lower(): _in_lower_case(item, str(name).lower())
            for name, item in value.items()
        }
    if isinstance(value, list):
        return [_in_lower_case(item, key) for item in value]
    return value.lower() if isinstance(value, str) and key in KEYWORD_KEYS else value


def _check(definition: Definition) -> None:
    entries = (*definition.before, *definition.steps, *definition.after)
    if definition.format != FORMAT:
        raise InputError(
            f"format {definition.format} is not known; this FabricOps reads format {FORMAT}"
        )
    if not definition.steps or len(entries) > MAX_STEPS:
        raise InputError(f"a runbook has from 1 to {MAX_STEPS} steps")
    if definition.abort and not 0 < definition.abort.share < 1:
        raise InputError(
            "abort, below: the threshold must lie between 0% and 100%, or it could never, or must, trip"
        )
    if definition.targets and not definition.fabric:
        raise InputError("targets: name the fabric that they are in")
    unknown = set(PLACEHOLDER.findall(definition.plan.title or "")) - {"targets"}
    if unknown:
        raise InputError(f"plan, title: it may hold {{targets}}, and not {{{min(unknown)}}}")
    taken = definition.arguments.keys() & PLACEHOLDERS
    if taken:
        raise InputError(f"arguments: the name '{min(taken)}' is taken")
    for entry in entries:
        _check_entry(entry, (*PLACEHOLDERS, *definition.arguments))
    if any(
        isinstance(entry, ActionEntry | UndoEntry)
        for entry in (*definition.before, *definition.after)
    ):
        raise InputError("actions and undos belong under steps, where the gate judges them")
    _check_actions(definition)


def _check_entry(entry: AnyEntry, known: tuple[str, ...]) -> None:
    for text in msgspec.structs.astuple(entry):
        if isinstance(text, str) and (unknown := set(PLACEHOLDER.findall(text)) - set(known)):
            raise InputError(
                f"'{entry.title}': {{{min(unknown)}}} is not one of {', '.join(known)}"
            )
    if isinstance(entry, CheckEntry) and not entry.instruction:
        raise InputError(
            f"'{entry.title}': a check needs an instruction, for when a person must do it"
        )
    if (
        isinstance(entry, ActionEntry)
        and (entry.operation in ("cordon", "evict"))
        and entry.on != "hosts"
    ):
        raise InputError(f"'{entry.title}': {entry.operation} is for hosts; add on: hosts")


def _check_actions(definition: Definition) -> None:
    if definition.two_confirmations and definition.purpose == "drill":
        raise InputError(
            "two_confirmations is for maintenance: a drill asks about each aspect apart"
        )
    in_place: dict[str, ActionEntry] = {}
    seen: list[ActionEntry] = []
    is_settled = True
    for entry in definition.steps:
        if isinstance(entry, ActionEntry):
            _check_action(entry, seen, in_place)
            seen.append(entry)
            in_place |= {entry.id: entry} if entry.is_reversible else {}
        elif isinstance(entry, UndoEntry) and not in_place.pop(entry.of, None):
            raise InputError(f"'{entry.title}': no action '{entry.of}' is in place to be undone")
        is_settled = isinstance(entry, WaitEntry) or (
            is_settled and not isinstance(entry, ActionEntry | UndoEntry)
        )
    if in_place:
        raise InputError(f"the action '{min(in_place)}' has no undo step")
    if not is_settled:
        raise InputError("a wait-stable step must follow the last action or undo")
    if (
        definition.purpose == "drill"
        and sum(entry.is_reversible and entry.on == "targets" for entry in seen) != 1
    ):
        raise InputError("a drill has exactly one fault: one action on its targets that is undone")


def _check_action(
    entry: ActionEntry, seen: list[ActionEntry], in_place: dict[str, ActionEntry]
) -> None:
    if entry.id == "cordon" or any(entry.id == other.id for other in seen):
        raise InputError(f"'{entry.title}': the id '{entry.id}' is taken")
    is_out = any(other.on == "targets" for other in in_place.values())
    if entry.on == "targets" and entry.is_reversible and is_out:
        raise InputError(f"'{entry.title}': one failure at a time; undo the earlier action first")
    if entry.on == "targets" and not entry.is_reversible and not is_out:
        raise InputError(
            f"'{entry.title}': isolate the targets before an action that cannot be undone"
        )
