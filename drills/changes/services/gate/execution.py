"""Can this plan reach its devices, and could its work, and that of others, be rolled back?"""

from collections.abc import Iterator

from drills.changes.core.readiness import Check, Stage, Status
from drills.changes.models import Change
from drills.runbooks.services.connectors import require_bound
from drills.runbooks.services.failed_rollbacks import failed_rollbacks
from drills.runbooks.services.paging import can_be_paged
from fabricops.common.errors import InputError

ENDING_A_FAILURE = (
    "Restore what is out, and say so on the run's page. Or acknowledge the failure there."
)


def plan_checks(change: Change) -> Iterator[Check]:
    yield from _own_rollback(change)
    for name in sorted({step["connector"] for step in change.steps if "connector" in step}):
        try:
            require_bound(name, change.fabric)
        except InputError as error:
            yield Check("connector", "no-go", str(error), overridable=False)
    owner = change.rollback_owner
    if owner and not change.simulated and not can_be_paged(owner):
        reason = f"No e-mail or chat would tell {owner} of a failed rollback, so they must watch the run."
        remedy = "An admin can set a mail server and their address, or add a chat channel."
        yield Check("rollback-owner", "note", reason, remedy)


def fabric_checks(change: Change, stage: Stage) -> Iterator[Check]:
    if change.simulated:
        return
    status: Status = "note" if stage in ("submit", "approve") else "no-go"
    for run in failed_rollbacks().filter(fabric=change.fabric_id):
        if run.pk != change.run_id:
            reason = f"The rollback of {run} failed, and no real work starts on this fabric until that has ended."
            yield Check("rollback", status, reason, ENDING_A_FAILURE, overridable=False)


def _own_rollback(change: Change) -> Iterator[Check]:
    run = change.run
    if run and run.state == "rollback-failed":
        yield Check(
            "rollback", "no-go", "Its rollback failed.", ENDING_A_FAILURE, overridable=False
        )
    elif run and run.abort_requested_at:
        yield Check(
            "rollback",
            "no-go",
            "Its run was aborted, and takes nothing more out.",
            overridable=False,
        )
