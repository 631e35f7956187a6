"""A driver whose operations an admin writes as templates: one each to apply, undo and probe, or one to read."""

from collections.abc import Callable
from typing import Any, Generic

import msgspec

from drills.runbooks.core.driver import (
    Driver,
    Excerpt,
    Observation,
    Operation,
    Order,
    Readout,
    Uncompared,
    Unproven,
)
from drills.runbooks.drivers.common.placeholders import (
    Values,
    check_arguments,
    named_operation,
    places,
)
from drills.runbooks.drivers.common.recipes import (
    USUAL_COMPARISONS,
    Comparison,
    DeviceReply,
    Recipe,
    Template,
    fingerprint,
    held_against,
)
from drills.runbooks.drivers.common.safeguards import Safeguard, observed, ours, snapshot_of
from fabricops.common.calls import (
    WIND_UP_SHARE,
    Deadline,
    DriverError,
    explained,
    for_all,
    for_each,
    listed,
)
from fabricops.common.errors import InputError
from fabricops.common.secrets import excerpt, without_secret_shapes

MAX_READOUT_CHARACTERS = 2**20
# Of an undo's deadline, for finding where it is needed.
LOOK_FIRST_SHARE = 1 / 3


class TemplatedDriver(Driver, Generic[Template]):
    def __init__(self, settings: Any) -> None:
        super().__init__(settings)
        self.deadline_s = settings.deadline_s

    def show(self, template: Template, values: Values) -> str:
        """Raises InputError for a value that the template cannot take."""
        raise NotImplementedError

    def send(self, template: Template, values: Values, timeout_s: float) -> DeviceReply:
        raise NotImplementedError

    def safeguards(self, operation: str) -> list[Safeguard]:
        return []

    def operation(self, name: str) -> Operation:
        recipe = self._recipe(name)
        return Operation(
            is_reading=recipe.read is not None,
            arguments=recipe.arguments,
            needs=recipe.needs,
            takes_s=recipe.takes_s or 0,
        )

    def action_names(self) -> list[str]:
        return [name for name, recipe in self.settings.operations.items() if recipe.read is None]

    def describe(self, order: Order) -> list[str]:
        recipe, where = self._prepare(order)
        parts = recipe.templates().items()
        lines = [
            f"{part}: {self.show(template, values)}"
            for part, template in parts
            for values in where.values()
        ]
        for safeguard in self.safeguards(order.operation):
            safeguard.check(order)
            lines += safeguard.describe(order)
        return lines

    def snapshot(self, order: Order) -> dict[str, Any]:
        self.describe(order)
        before: dict[str, Any] = {}
        deadline = self.settings.deadline()
        for safeguard in self.safeguards(order.operation):
            before |= safeguard.snapshot(order, deadline)
        recipe, where = self._prepare(msgspec.structs.replace(order, before=before))
        if recipe.undo is None:
            return before | {"unprovable": self._unprovable(recipe, where)}
        marks, answers = recipe.marks(where.values()), {}

        def is_in_place(name: str) -> bool:
            output = self._ask(recipe, where[name], deadline)
            if recipe.is_in_place(where[name], output):
                return True
            if recipe.is_told_by_before:
                answers[name] = fingerprint(output, marks)
                if fingerprint(self._ask(recipe, where[name], deadline), marks) != answers[name]:
                    raise DriverError(
                        "The answer changes by itself, so the operation needs an `absent_if`."
                    )
            return False

        in_place, unreadable = for_each(where, is_in_place, self.settings.parallel)
        if unreadable:
            raise DriverError(
                f"Nothing was sent, since the present state cannot be read. {explained(unreadable)}"
            )
        return before | snapshot_of(in_place) | ({"answers": answers} if answers else {})

    def apply(self, order: Order) -> None:
        recipe, where = self._prepare(order)
        template, deadline = recipe.template("apply"), self.settings.deadline()
        if recipe.takes_s:
            # No lease runs out under this call, so it keeps no time back.
            deadline = Deadline(recipe.takes_s / (1 - WIND_UP_SHARE))

        def apply_at(name: str) -> None:
            self.send(template, where[name], deadline.allowance_s()).checked()

        for_all(ours(order, where), apply_at, self.settings.parallel)

    def undo(self, order: Order) -> None:
        recipe, where = self._prepare(order)
        template, deadline = recipe.undo, self.settings.deadline()
        if template is None:
            return

        is_in_place = self._prober(order, recipe, where, deadline)

        def undo_at(name: str) -> None:
            answer = self.send(template, where[name], deadline.allowance_s())
            # Many commands refuse to remove what is not there.
            if answer.failure and is_in_place(name):
                raise DriverError(answer.failure)

        for_all(self._to_undo(order, recipe, where), undo_at, self.settings.parallel)

    def probe(self, order: Order) -> Observation:
        recipe, where = self._prepare(order)
        deadline = self.settings.deadline()
        is_in_place = self._prober(order, recipe, where, deadline)
        seen = observed(order, *for_each(ours(order, where), is_in_place, self.settings.parallel))
        try:
            for safeguard in self.safeguards(order.operation):
                seen = safeguard.review(order, seen, deadline)
        except DriverError as error:
            return Observation(
                "waiting" if seen.state == "absent" else "partial", f"Could not be read: {error}"
            )
        if seen.state == "applied" and (unprovable := order.before.get("unprovable")):
            reason = f"Before it was sent, the probe of {listed(unprovable)} already showed it as done, or failed."
            return Unproven("waiting", reason)
        return seen

    def read_before(self, order: Order, during: str) -> dict[str, Any]:
        if during or self._comparison(order) == "none":
            return {}
        recipe, where = self._prepare(order)
        template, deadline = recipe.template("read"), self.settings.deadline()

        def read_at(name: str) -> Readout:
            output = self.send(template, where[name], deadline.allowance_s()).checked()
            return recipe.readout(where[name], DeviceReply(output))

        readouts = for_all(where, read_at, self.settings.parallel)
        return {
            "outputs": {
                name: without_secret_shapes(seen.output)
                for name, seen in readouts.items()
                if seen.ok
            }
        }

    def read(self, order: Order) -> Readout:
        recipe, where = self._prepare(order)
        template, deadline = recipe.template("read"), self.settings.deadline()

        def read_at(name: str) -> Readout:
            return recipe.readout(
                where[name], self.send(template, where[name], deadline.allowance_s())
            )

        readouts = for_all(where, read_at, self.settings.parallel)
        if recipe.steady_s:
            deadline.wait(recipe.steady_s)
            again = for_all(where, read_at, self.settings.parallel)
            readouts = {name: _compared(readouts[name], again[name]) for name in where}
        if "outputs" in order.before:
            before, comparison = order.before["outputs"], self._comparison(order)
            readouts = {
                name: held_against(before.get(name), seen, comparison)
                for name, seen in readouts.items()
            }
        # Faults first, since a page shows only the beginning.
        readouts = dict(
            sorted(readouts.items(), key=lambda item: (item[1].ok, isinstance(item[1], Uncompared)))
        )
        lines = [
            f"{name}: {seen.output}" if len(readouts) > 1 else seen.output
            for name, seen in readouts.items()
        ]
        output = "\n".join(lines)
        if len(output) > MAX_READOUT_CHARACTERS:
            raise DriverError(
                f"The reading is longer than {MAX_READOUT_CHARACTERS:,} characters; narrow it by `keep`."
            )
        faults = [seen for seen in readouts.values() if not seen.ok]
        if faults and all(isinstance(seen, Uncompared) for seen in faults):
            return Uncompared(False, output)
        kind = Excerpt if recipe.keep and recipe.ok_if else Readout
        return kind(not faults, output)

    def _recipe(self, name: str) -> Recipe[Template]:
        return named_operation(self.settings.operations, name)

    def _prepare(self, order: Order) -> tuple[Recipe[Template], dict[str, Values]]:
        """Fills every template first: nothing is applied that could not be probed and undone."""
        recipe = self._recipe(order.operation)
        check_arguments(order, self.operation(order.operation))
        for target in order.targets:
            if recipe.kinds and target.kind not in recipe.kinds:
                raise InputError(
                    f"'{order.operation}' is only for a {' or '.join(recipe.kinds)}, not {target.name}."
                )
        where = places(order, recipe.per, recipe.read is not None)
        for values in where.values():
            for template in recipe.templates().values():
                self.show(template, values)
        return recipe, where

    def _comparison(self, order: Order) -> Comparison:
        return self._recipe(order.operation).compare or USUAL_COMPARISONS.get(
            order.operation, "none"
        )

    def _unprovable(self, recipe: Recipe[Template], where: dict[str, Values]) -> list[str]:
        """Where `applied_if` will prove nothing: "it is up" is as true before a reboot as after it."""
        deadline = self.settings.deadline()

        def looks_applied(name: str) -> bool:
            return recipe.looks_applied(where[name], self._ask(recipe, where[name], deadline))

        found, _ = for_each(where, looks_applied, self.settings.parallel)
        return [name for name in where if found.get(name, True)]

    def _to_undo(
        self, order: Order, recipe: Recipe[Template], where: dict[str, Values]
    ) -> list[str]:
        """Where the action is, or may be. A probe that finds it nowhere may be blind, so then everywhere."""
        names = ours(order, where)
        if len(names) == 1:
            return names
        deadline = Deadline(self.settings.deadline_s * LOOK_FIRST_SHARE, self.settings.timeout_s)
        in_place, _ = for_each(
            names, self._prober(order, recipe, where, deadline), self.settings.parallel
        )
        return (
            [name for name in names if in_place.get(name, True)]
            if any(in_place.values())
            else names
        )

    def _prober(
        self, order: Order, recipe: Recipe[Template], where: dict[str, Values], deadline: Deadline
    ) -> Callable[[str], bool]:
        """Says whether the action is in place at a place, and raises if that is unknown."""
        marks = recipe.marks(where.values()) if recipe.is_told_by_before else []

        def is_in_place(name: str) -> bool:
            output = self._ask(recipe, where[name], deadline)
            if recipe.is_in_place(where[name], output):
                return True
            if recipe.is_told_by_before and fingerprint(output, marks) != order.before.get(
                "answers", {}
            ).get(name):
                raise DriverError(
                    f"The answer is not that from before, and there is no `absent_if`: {excerpt(output)}"
                )
            return False

        return is_in_place

    def _ask(self, recipe: Recipe[Template], values: Values, deadline: Deadline) -> str:
        return self.send(recipe.template("probe"), values, deadline.allowance_s()).checked()


def _compared(first: Readout, second: Readout) -> Readout:
    return (
        second
        if first == second
        else Readout(False, f"It changed from\n{first.output}\nto\n{second.output}")
    )
