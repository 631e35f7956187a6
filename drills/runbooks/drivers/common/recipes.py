"""One operation as an admin writes it: its templates, and how their answers are understood."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import zip_longest
from typing import Annotated, Generic, Literal, NamedTuple, TypeVar

import msgspec

from drills.runbooks.core.driver import Readout, Uncompared
from drills.runbooks.drivers.common.placeholders import (
    FIELDS,
    PLACEHOLDER,
    Per,
    Values,
    check_placeholders,
    fill,
)
from fabricops.common.calls import DriverError, Seconds, listed
from fabricops.common.errors import InputError
from fabricops.common.secrets import excerpt, masked, without_secret_shapes

Comparison = Literal["lines", "figures", "none"]

# Runbooks rely on what these readings mean, whoever wrote the connector.
USUAL_COMPARISONS: dict[str, Comparison] = {"link-state": "figures", "routes": "lines"}
_FIGURE = re.compile(r"\d+(?:\.\d+)?")

Template = TypeVar("Template")


# A reading after an undo, held against the same reading from before the action.


def held_against(before: str | None, now: Readout, comparison: Comparison) -> Readout:
    """`before` was stored without its secrets, and is None where the reading was not good then."""
    if before is None:
        return Uncompared(False, f"{now.output}\nNot compared: it was not good before the action.")
    if not now.ok:
        return now
    if comparison == "figures" and not _FIGURE.search(before):
        return Uncompared(
            False, f"{now.output}\nNot compared: this reading gives no speed or other figure."
        )
    after = without_secret_shapes(now.output)
    lost = _lower(before, after) if comparison == "figures" else _missing(before, after)
    return (
        Readout(False, f"Not back as before the action: {listed(lost)}\n{now.output}")
        if lost
        else now
    )


def _missing(before: str, now: str) -> list[str]:
    """Lines are counted, since each route repeats its next hops."""
    return list(Counter(before.splitlines()) - Counter(now.splitlines()))


def _lower(before: str, now: str) -> list[str]:
    lines_now = _by_wording(now)
    lost = []
    for wording, lines in _by_wording(before).items():
        for old, new in zip_longest(lines, lines_now[wording][: len(lines)]):
            if new is None or any(
                after < then for then, after in zip(_figures(old), _figures(new), strict=True)
            ):
                lost.append(old)
    return lost


def _by_wording(output: str) -> defaultdict[tuple[str, ...], list[str]]:
    """Figures are compared only between the same words, so that 100 Mbps is not more than 25 Gbps."""
    lines = defaultdict(list)
    for line in filter(_FIGURE.search, output.splitlines()):
        lines[tuple(_FIGURE.split(line))].append(line)
    return lines


def _figures(line: str) -> list[float]:
    return [float(figure) for figure in _FIGURE.findall(line)]


class DeviceReply(NamedTuple):
    output: str
    # Empty if the command or request succeeded.
    failure: str = ""

    def checked(self) -> str:
        if self.failure:
            raise DriverError(self.failure)
        return self.output


class Recipe(msgspec.Struct, Generic[Template], kw_only=True, forbid_unknown_fields=True):
    per: Per
    # The kinds of target that it may be used on; without any, all.
    kinds: list[str] = []
    arguments: dict[str, Literal["text", "integer", "number"]] = {}
    needs: Literal["job-owner-consent", "written-approval"] | None = None
    takes_s: Annotated[float, msgspec.Meta(gt=0, le=3600)] | None = None
    apply: Template | None = None
    undo: Template | None = None
    probe: Template | None = None
    applied_if: str = ""
    absent_if: str = ""
    read: Template | None = None
    ok_if: str = ""
    keep: str = ""
    count: str = ""
    steady_s: Seconds | None = None
    compare: Comparison | None = None

    def __post_init__(self) -> None:
        self._check_parts()
        taken = self.arguments.keys() & (FIELDS[self.per] | FIELDS["port"] | FIELDS["once"])
        if taken:
            raise ValueError(f"An argument cannot be named '{min(taken)}'")
        for pattern in (self.applied_if, self.absent_if, self.ok_if, self.keep, self.count):
            check_placeholders([pattern], self.placeholders())
            compiled(PLACEHOLDER.sub("x", pattern))

    def placeholders(self) -> set[str]:
        return FIELDS[self.per] | self.arguments.keys()

    def templates(self) -> dict[str, Template]:
        parts = {"apply": self.apply, "probe": self.probe, "undo": self.undo, "read": self.read}
        return {part: template for part, template in parts.items() if template is not None}

    def template(self, part: str) -> Template:
        template = self.templates().get(part)
        if template is None:
            raise InputError(
                f"This operation has no `{part}`: it is {'an action' if part == 'read' else 'a reading'}."
            )
        return template

    @property
    def is_told_by_before(self) -> bool:
        """Without `absent_if`, only the answer from before the action shows that it has been undone."""
        return self.undo is not None and not self.absent_if

    def looks_applied(self, values: Values, output: str) -> bool:
        return bool(_matches(self.applied_if, values, output))

    def is_in_place(self, values: Values, output: str) -> bool:
        if self.looks_applied(values, output):
            return True
        if _matches(self.absent_if, values, output):
            return False
        raise DriverError(
            f"The answer fits neither `applied_if` nor `absent_if`: {excerpt(output)}"
        )

    def marks(self, places: Iterable[Values]) -> list[re.Pattern[str]]:
        """What shows the action in place, anywhere in its order."""
        return [
            compiled(pattern)
            for pattern in {fill(self.applied_if, values, re.escape) for values in places}
        ]

    def readout(self, values: Values, answer: DeviceReply) -> Readout:
        output = masked(answer.output)
        if answer.failure:
            return Readout(False, f"{answer.failure}\n{output}".strip())
        if self.keep:
            output = "\n".join(_matches(self.keep, values, output))
            if not output:
                return Readout(
                    False, f"Nothing in the answer fits `keep`: {excerpt(answer.output)}"
                )
        if self.count:
            output = str(len(_matches(self.count, values, output)))
        return Readout(bool(_matches(self.ok_if, values, output)), output.strip())

    def _check_parts(self) -> None:
        if self.read is not None:
            if (
                len(self.templates()) > 1
                or self.needs
                or self.takes_s
                or self.applied_if
                or self.absent_if
            ):
                raise ValueError("A reading has `read`, and nothing of an action")
            if self.per == "cable":
                raise ValueError("`per: cable` is for an action")
        elif self.apply is None or self.probe is None or not self.applied_if:
            raise ValueError(
                "An action has `apply`, `probe` and `applied_if`; a reading has `read`"
            )
        elif self.ok_if or self.keep or self.count or self.steady_s or self.compare:
            raise ValueError(
                "`ok_if`, `keep`, `count`, `steady_s` and `compare` belong to a reading"
            )
        elif (self.undo is None) == (self.needs is None):
            raise ValueError("An action has either an `undo` or, if it cannot be undone, `needs`")


def fingerprint(output: str, marks: list[re.Pattern[str]]) -> str:
    """Of an answer, apart from its lines about the action itself: one answer may list all of a device's ports."""
    lines = [line for line in output.splitlines() if not any(mark.search(line) for mark in marks)]
    return hashlib.sha256("\n".join(sorted(lines)).encode()).hexdigest()


def compiled(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern, re.MULTILINE)
    except re.error as error:
        raise ValueError(f"'{pattern}' is not a regular expression: {error}") from None


def _matches(pattern: str, values: Values, output: str) -> list[str]:
    """An empty pattern fits any output."""
    return (
        [match[0] for match in compiled(fill(pattern, values, re.escape)).finditer(output)]
        if pattern
        else [""]
    )
