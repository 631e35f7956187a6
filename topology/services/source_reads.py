"""Reading live sources when they are due, and taking what sites push. A failed or partial read clears nothing."""

import logging
from datetime import datetime

from django.db import DatabaseError, transaction
from msgspec.structs import replace

from fabricops.accounts.models import Role, User
from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.common.errors import ConflictError, FabricOpsError
from fabricops.common.hooks import Hook
from fabricops.common.secrets import masked
from fabricops.server import due_work
from topology.core.observation import SourceObservation
from topology.core.sources.kind import LONGEST_READ_S, PUSH, SourceFabric
from topology.models import Fabric, LiveSource
from topology.services.capture_times import caution_about, timed
from topology.services.engines import engine_of
from topology.services.fabrics import FABRIC_CHANGED, require_in_use
from topology.services.observations import take_observation
from topology.services.reading import Submission
from topology.services.revisions import PartialCaptureError
from topology.services.sources import QUEUE, TASK, add_found_source, require_allowed

logger = logging.getLogger(__name__)

# For storing what was read.
LEASE_MARGIN_S = 120
# A failing source holds all real work, so it is not left until its next turn.
RETRY_S = 30
# Pushes this far apart, twice alike, come from a schedule.
PUSH_GAPS_S = (30, 86_400)
GAPS_ALIKE_WITHIN = 0.2
MOST_ERROR_CHARACTERS = 1000

# Given what a whole read saw and when that was true, once the fabric's state has taken it in.
SOURCE_READ: Hook[[LiveSource, SourceObservation, datetime], None] = Hook()


def wake_due_sources() -> None:
    due = LiveSource.objects.filter(due_at__lte=clock.now(), paused=False, fabric__archived_at=None)
    due_work.wake(due, TASK, queue=QUEUE)


def read_source(pk: int) -> None:
    due = LiveSource.objects.filter(pk=pk, due_at__lte=clock.now(), paused=False)
    claim = next(due_work.claim_due(due, _lease_s, "leased_until"), None)
    if claim is None:
        return
    source = claim.row
    began_at = clock.now()
    try:
        observation = _observe(source)
        if _is_as_it_was(source):
            _take(None, source, observation, began_at)
    except DatabaseError:
        raise  # The lease runs out, and it is tried again.
    except FabricOpsError as error:
        _fail(source, error)
    except Exception as surprise:
        logger.exception("Reading %s failed", source)
        _fail(
            source,
            FabricOpsError(
                f"The read failed with {type(surprise).__name__}; see the worker's log."
            ),
        )
    _schedule(source, began_at)
    claim.release(woken_at=Fabric.NEVER)


def take_push(actor: User, fabric: Fabric, submission: Submission) -> LiveSource:
    """The fabric's push source keeps the outcome, since nobody reads what a cron job prints."""
    actor.require(Role.OPERATOR)
    require_in_use(fabric)
    source = add_found_source(actor, fabric, PUSH)
    if source.paused:
        raise ConflictError(
            f"The {source} of {fabric} is paused. Resume it under Inventory → Sources."
        )
    began_at = clock.now()
    try:
        capture = timed(submission.read(), fabric, actor, began_at, submission.taken_at)
        read_before = source.read_at
        _take(actor, source, SourceObservation(capture), began_at, submission.filename)
    except FabricOpsError as error:
        _fail(source, error)
        raise
    _learn_schedule(source, read_before, began_at)
    return source


def _take(
    actor: User | None,
    source: LiveSource,
    seen: SourceObservation,
    began_at: datetime,
    filename: str = "",
) -> None:
    true_at, caution = seen.true_at or began_at, ""
    if seen.capture:
        # A tool writes its date during the read.
        arrived_at = clock.now() if seen.capture.captured_at else began_at
        capture = timed(seen.capture, source.fabric, actor, arrived_at)
        assert capture.taken is not None
        seen = replace(seen, capture=capture)
        true_at, caution = min(true_at, capture.taken.earliest), caution_about(capture)
    summary = take_observation(actor, source, seen, began_at, filename)
    SOURCE_READ.call(source, seen, true_at)
    source.lag_s = max(0.0, (began_at - true_at).total_seconds())
    _succeed(source, f"{summary} {caution}".strip(), began_at)


def _lease_s(source: LiveSource) -> float:
    return source.settings.get("deadline_s", LONGEST_READ_S) + LEASE_MARGIN_S


def _observe(source: LiveSource) -> SourceObservation:
    typed, fabric = source.typed_settings, source.fabric
    require_allowed(typed)
    assert source.type.read is not None
    place = (
        SourceFabric(fabric.name, fabric.pk, engine_of(fabric.revision).names)
        if fabric
        else SourceFabric(source.name)
    )
    return source.type.read(typed, place)


def _is_as_it_was(source: LiveSource) -> bool:
    """What was read under settings that have since been edited may be another fabric's."""
    now = (
        LiveSource.objects.filter(pk=source.pk, paused=False)
        .values_list("settings", "fabric")
        .first()
    )
    return now == (source.settings, source.fabric_id)


@transaction.atomic
def _succeed(source: LiveSource, summary: str, began_at: datetime) -> None:
    was_failing, was_in_doubt = source.is_failing, not source.is_working
    source.outcome, source.read_at, source.summary = LiveSource.Outcome.GOOD, began_at, summary
    source.loss_accepted_until = None
    _update(
        source, "outcome", "read_at", "lag_s", "summary", "links_covered", "loss_accepted_until"
    )
    if was_failing:
        record(None, "source.recovered", source.fabric or source, f"The {source} works again")
    if was_in_doubt and source.fabric_id:
        FABRIC_CHANGED.call(source.fabric_id)


@transaction.atomic
def _fail(source: LiveSource, error: FabricOpsError) -> None:
    before = source.outcome
    is_partial = isinstance(error, PartialCaptureError)
    source.outcome = LiveSource.Outcome.PARTIAL if is_partial else LiveSource.Outcome.FAILED
    cause = masked(str(error))[:MOST_ERROR_CHARACTERS]
    source.failed_at, source.last_error = clock.now(), f"{cause.rstrip('.')}."
    _update(source, "outcome", "failed_at", "last_error")
    if source.outcome != before:
        record(
            None,
            "source.failed",
            source.fabric or source,
            f"Could not read {source}: {source.last_error}",
        )
        if source.fabric_id:
            FABRIC_CHANGED.call(source.fabric_id)


def _schedule(source: LiveSource, began_at: datetime) -> None:
    wait_s = source.every_s and max(0.0, source.every_s - clock.seconds_since(began_at))
    if source.every_s and source.is_failing and source.type.is_live:
        wait_s = min(source.every_s, RETRY_S)
    # If it was edited or asked for again meanwhile, it stays due.
    due_work.WorkClaim(source, "due_at").release(wait_s)


def _learn_schedule(source: LiveSource, before: datetime | None, now: datetime) -> None:
    """Once pushes come regularly, their stopping is noticed, with nothing to set up."""
    gap_s, before_s = before and (now - before).total_seconds(), source.last_gap_s
    source.last_gap_s = gap_s or None
    _update(source, "last_gap_s")
    if source.every_s or not (gap_s and before_s and PUSH_GAPS_S[0] <= gap_s <= PUSH_GAPS_S[1]):
        return
    if abs(gap_s - before_s) <= GAPS_ALIKE_WITHIN * gap_s:
        source.every_s = round(max(gap_s, before_s))
        _update(source, "every_s")


def _update(source: LiveSource, *fields: str) -> None:
    """Not `save`, which fails for a source that was removed during its read."""
    LiveSource.objects.filter(pk=source.pk).update(
        **{field: getattr(source, field) for field in fields}
    )
