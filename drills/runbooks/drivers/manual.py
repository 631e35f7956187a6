"""Drivers that leave the work to a person, or to the operator's own automation."""

from django.db.models import QuerySet

from drills.runbooks.core.driver import Driver, Observation, Operation, Order
from drills.runbooks.models import Action, Prompt
from fabricops.common import clock

# A person carries the action out, and reads the state back.


class ManualDriver(Driver):
    def operation(self, name: str) -> Operation:
        return Operation()

    def describe(self, order: Order) -> list[str]:
        asks = [f"ask a person: {order.instruction or order.operation}"]
        return (
            [*asks, f"to undo, ask a person: {order.undo_instruction}"]
            if order.undo_instruction
            else asks
        )

    def apply(self, order: Order) -> None:
        self._ask(order, Prompt.Purpose.APPLY, order.instruction)

    def undo(self, order: Order) -> None:
        prompts = self._prompts(order)
        # Unconfirmed is not the same as not done, so the undo is asked for all the same.
        self._withdraw(order)
        if (
            not prompts.filter(purpose=Prompt.Purpose.UNDO)
            .exclude(answer=Prompt.Answer.FAILED)
            .exists()
        ):
            self._ask(order, Prompt.Purpose.UNDO, order.undo_instruction)

    def probe(self, order: Order) -> Observation:
        prompts = self._prompts(order).select_related("answered_by").order_by("id")
        prompt = prompts.filter(purpose=Prompt.Purpose.UNDO).last() or prompts.last()
        if prompt is None or not prompt.answer:
            return Observation("waiting", "Nobody has confirmed it.")
        detail = f"Typed in by {prompt.answered_by}: {prompt.note or prompt.answer}"
        if prompt.answer == Prompt.Answer.FAILED:
            return Observation("failed", detail)
        return Observation(
            "absent" if prompt.purpose == Prompt.Purpose.UNDO else "applied", detail, prompt.done_at
        )

    def _withdraw(self, order: Order) -> None:
        self._prompts(order).filter(purpose=Prompt.Purpose.APPLY, closed_at=None).update(
            closed_at=clock.now()
        )

    def _prompts(self, order: Order) -> QuerySet[Prompt]:
        return Prompt.objects.filter(action=order.action_id)

    def _ask(self, order: Order, purpose: Prompt.Purpose, text: str) -> None:
        text = text or order.operation
        Prompt.objects.create(
            run_id=order.run_id, action_id=order.action_id, purpose=purpose, text=text
        )


# The operator's own automation does the work: it takes a wave that is on offer, and reports it
# back.


class AutomationDriver(ManualDriver):
    """The offer is the action's prompt. The report is the answer to the task that always follows the action."""

    def describe(self, order: Order) -> list[str]:
        return ["give the wave to `fabricops wave next`", "to undo, wait for `fabricops wave done`"]

    def undo(self, order: Order) -> None:
        # First, so that nobody can take the wave after it was found untouched.
        self._withdraw(order)
        if self._was_taken(order) and self._report(order) is None:
            super().undo(order)

    def probe(self, order: Order) -> Observation:
        is_undoing = Action.objects.filter(pk=order.action_id, undo_sent_at__isnull=False).exists()
        if is_undoing and not self._was_taken(order):
            return Observation("absent", "The automation never took it.")
        if is_undoing and (report := self._report(order)):
            return Observation(
                "absent",
                f"Reported by {report.answered_by}: {report.note or 'done'}",
                report.done_at,
            )
        return super().probe(order)

    def _was_taken(self, order: Order) -> bool:
        return self._prompts(order).filter(purpose=Prompt.Purpose.APPLY).exclude(answer="").exists()

    def _report(self, order: Order) -> Prompt | None:
        work_index = Action.objects.get(pk=order.action_id).step_index + 1
        return Prompt.objects.filter(
            run=order.run_id, step_index=work_index, answer=Prompt.Answer.DONE
        ).first()
