"""Changes and drills that recur. Each occurrence is a change of its own, with its own approval and its own gate."""

from datetime import datetime, timedelta

from django.core.exceptions import ValidationError
from django.db import transaction

from drills.changes.core.schedule import Span, occurrences
from drills.changes.models import Change, Recurrence
from drills.changes.services import approval, gate, planning
from drills.changes.services.modelling import StillPlanningError
from drills.changes.services.transitions import lock
from fabricops.accounts.models import Role, User
from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.common.errors import FabricOpsError, InputError

# A claim lasts this long, so a turn that died, or that left planning to a worker, is taken up again.
AGAIN_S = 60
# Longer than any period, the one of 29 February too.
HORIZON = timedelta(days=3000)
MOST_A_TURN = 5


@transaction.atomic
def set_recurrence(
    actor: User, change: Change, repeats: str, until: datetime | None = None, time_zone: str = "UTC"
) -> Change:
    """Empty `repeats` stops it. Occurrences that have been raised stay."""
    actor.require(Role.OPERATOR)
    change = lock(change)
    if not repeats:
        if Recurrence.objects.filter(change=change).delete()[0]:
            record(actor, "change.recurrence_set", change, "It no longer recurs")
        return change
    if change.window_end is None or len(change.windows) != 1:
        raise InputError("Only a plan with exactly one window can recur.")
    if change.occurrence_of_id:
        raise InputError(
            f"This is an occurrence of change {change.occurrence_of_id}. Set it there."
        )
    recurrence = Recurrence.objects.filter(change=change).first() or Recurrence(change=change)
    recurrence.repeats, recurrence.until, recurrence.time_zone = repeats, until, time_zone
    recurrence.owner, recurrence.last_error = actor, ""
    # So that no more than one occurrence is ahead at a time.
    recurrence.due_at = max(
        [change.window_end, *filter(None, change.occurrences.values_list("window_end", flat=True))]
    )
    recurrence.full_clean()
    recurrence.save()
    record(actor, "change.recurrence_set", change, f"It recurs {repeats}", repeats=repeats)
    return change


def raise_occurrences() -> None:
    """The next one is raised when the window before it ends, which leaves approvers the most time."""
    for recurrence in list(
        Recurrence.objects.filter(due_at__lte=clock.now()).order_by("due_at")[:MOST_A_TURN]
    ):
        claimed_until = clock.after(AGAIN_S)
        if Recurrence.objects.filter(pk=recurrence.pk, due_at=recurrence.due_at).update(
            due_at=claimed_until
        ):
            _take_turn(recurrence, claimed_until)


def _take_turn(recurrence: Recurrence, claimed_until: datetime) -> None:
    claimed = Recurrence.objects.filter(pk=recurrence.pk, due_at=claimed_until)
    window = _next_window(recurrence)
    if window is None:
        claimed.update(due_at=None)
        return
    error = ""
    try:
        _raise(recurrence, window)
    except (StillPlanningError, _StillJudgingError):
        return
    except (FabricOpsError, ValidationError) as refusal:
        error = " ".join(refusal.messages) if isinstance(refusal, ValidationError) else str(refusal)
    with transaction.atomic():
        if claimed.update(due_at=window[1], last_error=error) and error:
            record(
                None,
                "change.recurrence_refused",
                recurrence.change,
                f"Its next occurrence is held up. {error}",
            )


class _StillJudgingError(Exception):
    """A worker is putting the occurrence to the gate."""


def _next_window(recurrence: Recurrence) -> Span | None:
    """Those that have begun meanwhile are left out. A plan that was called off has no more."""
    change, now = recurrence.change, clock.now()
    if change.state in ("cancelled", "rejected") or len(change.windows) != 1:
        return None
    first = change.windows[0]
    spans = occurrences(
        first, recurrence.repeats, recurrence.until, recurrence.time_zone, (now, now + HORIZON)
    )
    return next((span for span in spans if span[0] > max(now, first[0])), None)


def _raise(recurrence: Recurrence, window: Span) -> None:
    original, owner = recurrence.change, recurrence.owner
    if not (owner.is_active and owner.can_operate):
        raise InputError(f"{owner}, who set it to recur, may no longer plan changes. Set it again.")
    change = original.occurrences.filter(window_start=window[0]).first()
    if change is None:
        values = planning.copy_values(original)
        values |= {
            "fabric": original.fabric,
            "window_start": window[0],
            "window_end": window[1],
            "baseline": None,
        }
        template = original.template if original.kind == Change.Kind.STANDARD else None
        if template:
            values["kind"] = Change.Kind.STANDARD
        fixed = {"purpose": original.purpose, "template": template, "occurrence_of": original}
        change = planning.create_change(owner, values, wait=False, **fixed)
    if change.state == "draft":
        # This process also guards runs, so it leaves the computing to a worker.
        if gate.evaluate(change, "submit", wait=False).pending:
            raise _StillJudgingError
        approval.submit(owner, change)
