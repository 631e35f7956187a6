"""The everyday jobs that the pages start from. Each is a choice of runbooks."""

from typing import Any, NamedTuple

from django.utils import timezone

from drills.changes.core.schedule import repeated
from drills.changes.models import Change
from drills.changes.services import filling, planning
from drills.runbooks.models import Runbook
from drills.runbooks.services.runbooks import find_runbook
from fabricops.accounts.models import User
from fabricops.common.errors import InputError
from topology.models import Fabric
from topology.services.state import state_of


class EverydayJob(NamedTuple):
    label: str
    about: str
    example: str
    # The first that is for all the targets is taken; failing that, the last.
    runbooks: tuple[str, ...]
    purpose: str = Change.Purpose.MAINTENANCE
    # Empty takes the runbook's.
    change_class: str = ""
    starts_from_an_alert: bool = False


EVERYDAY_JOBS = {
    "firmware": EverydayJob(
        "Update firmware",
        "Switches go out in the fewest safe waves, after one canary.",
        "spine* or leaf[01-04]",
        ("spine-firmware", "maintenance"),
        change_class="firmware",
    ),
    "cable": EverydayJob(
        "Replace a cable or optic",
        "Isolate the link, change the part, soak it and restore it.",
        "leaf01:5 or optic:osfp-1",
        ("replace-optic",),
        change_class="cabling",
        starts_from_an_alert=True,
    ),
    "take-out": EverydayJob(
        "Take something out",
        "Any switch, link or power feed, for any other work.",
        "spine01, leaf01:5 or power:pdu-a1",
        ("maintenance",),
    ),
    "drill": EverydayJob(
        "Run a drill",
        "Fail one thing on purpose, and prove that the fabric recovers.",
        "spine01, leaf01:5 or power:pdu-a1",
        ("lose-link", "lose-spine", "lose-leaf", "lose-rail", "lose-power-feed", "take-out"),
        Change.Purpose.DRILL,
    ),
}


def plan_job(actor: User, job: EverydayJob, values: dict[str, Any], *, wait: bool = True) -> Change:
    """A real plan. `values` has the fabric and the targets; whatever is empty in it is filled in."""
    values = {name: value for name, value in values.items() if value not in (None, "", [], {})}
    count, repeats = values.pop("window_count", 1), values.pop("window_repeats", "weekly")
    if count > 1:
        if not {"window_start", "window_end"} <= values.keys():
            raise InputError("For several windows, give the start and the end of the first.")
        first = (values["window_start"], values["window_end"])
        values |= repeated(first, repeats, count, timezone.get_current_timezone_name())
    fabric, targets = values["fabric"], values["targets"]
    runbook = values.get("runbook") or _runbook_for(job, fabric, targets)
    chosen: dict[str, Any] = {
        "runbook": runbook,
        "driver": values.get("driver")
        or filling.connector_for(fabric, runbook.definition, targets),
    }
    if job.change_class:
        chosen["change_class"] = job.change_class
    return planning.create_change(actor, chosen | values, wait=wait, purpose=job.purpose)


def _runbook_for(job: EverydayJob, fabric: Fabric, targets: list[str]) -> Runbook:
    engine = state_of(fabric).engine
    kinds = set(map(engine.failures.kind_of, engine.names.expand(targets)))
    runbooks = [find_runbook(name) for name in job.runbooks]
    fitting = (
        each
        for each in runbooks
        if not each.definition.kinds or kinds.issubset(each.definition.kinds)
    )
    return next(fitting, runbooks[-1])
