"""From a port in an alert to an isolated link, under a template that was approved in advance."""

from contextlib import suppress
from datetime import datetime, timedelta

import msgspec

from drills.changes.core.alerts import links_in_alert
from drills.changes.core.optics import check_optics, twins_of
from drills.changes.core.readiness import Readiness, conclude
from drills.changes.models import Change, Template
from drills.changes.services import gate, planning, running, standard
from drills.changes.services.may_i import may_i
from drills.changes.services.requirements import template_mismatch, template_state
from drills.runbooks.services.runbooks import find_runbook
from fabricops.accounts.models import Role, User
from fabricops.common import clock
from fabricops.common.errors import ConflictError, InputError
from topology.core.fabric import Link
from topology.models import Fabric
from topology.services.state import state_of

# From the small hours until the day shift has changed the part.
DEFAULT_TIME_OUT = "12h"


class Twin(msgspec.Struct, frozen=True):
    name: str
    label: str
    # Otherwise it is a guess from the port numbers, and stays in service, though the gate counts it as out.
    is_recorded: bool


class OpticAnswer(msgspec.Struct, frozen=True):
    link: str
    label: str
    # The link, or the recorded optics that carry it and its twins.
    targets: list[str]
    twins: list[Twin]
    until: datetime
    gate: Readiness
    # The first approved template that covers it, and why each of the others does not.
    template: int | None
    templates_unfit: list[str]


def link_in_alert(fabric: Fabric, text: str) -> Link:
    links = links_in_alert(state_of(fabric).engine.names, text)
    if len(links) > 1:
        raise InputError(
            f"That could be {' or '.join(link.failure_name for link in links[:8])}. Name one of them."
        )
    return links[0]


def ask_about_optic(
    user: User, fabric: Fabric, link: Link, duration: timedelta, *, wait: bool = True
) -> OpticAnswer:
    """Nothing is stored, and nothing is reserved."""
    twins = twins_of(state_of(fabric).engine.failures, link)
    targets = twins.optics or [link.failure_name]
    templates = fabric.templates.filter(retired_at=None).with_votes()
    reasons = {
        each: _why_unfit(user, each, targets)
        for each in templates
        if _replaces(each) and not each.simulated
    }
    template = next((each for each, reason in reasons.items() if not reason), None)
    empties = template is not None and template.empties_hosts

    return OpticAnswer(
        link=link.failure_name,
        label=link.label,
        targets=targets,
        twins=[
            *(Twin(twin.failure_name, twin.label, True) for twin in twins.known),
            *(Twin(twin.failure_name, twin.label, False) for twin in twins.guessed),
        ],
        gate=_readiness(fabric, link, targets, duration, empties=empties, wait=wait),
        until=clock.now() + duration,
        template=template.pk if template else None,
        templates_unfit=[f"{each}: {reason}" for each, reason in reasons.items() if reason],
    )


def isolate(
    actor: User, template: Template, port: str, duration: timedelta, external_id: str = ""
) -> Change:
    """Raise the standard change and start it. One that the gate holds after all has no run, and its page says why."""
    actor.require(Role.OPERATOR)
    fabric = template.fabric
    if not _replaces(template):
        raise ConflictError(f"The template '{template}' replaces no cable or optic.")
    link = link_in_alert(fabric, port)
    targets = twins_of(state_of(fabric).engine.failures, link).optics or [link.failure_name]
    reason = _why_unfit(actor, template, targets)
    if reason:
        raise ConflictError(f"Nothing was isolated: {reason}")
    readiness = _readiness(
        fabric, link, targets, duration, empties=template.empties_hosts, wait=True
    )
    if readiness.answer != "go":
        raise gate.GateError(readiness)
    change = standard.raise_standard(
        actor, template, targets, external_id=external_id, duration=duration
    )
    if change.state == "approved":
        with suppress(gate.GateError):
            running.start(actor, change)
    return Change.objects.get(pk=change.pk)


def _replaces(template: Template) -> bool:
    return (
        "runbook" in template.method
        and find_runbook(template.method["runbook"]).definition.replaces
    )


def _readiness(
    fabric: Fabric,
    link: Link,
    targets: list[str],
    duration: timedelta,
    *,
    empties: bool,
    wait: bool,
) -> Readiness:
    """The link is asked about as well as its recorded optics, for the twin at an end that has none."""
    asked = list(dict.fromkeys([*targets, link.failure_name]))
    checks = may_i(fabric, asked, duration, empty_hosts=empties, wait=wait).checks
    return conclude(
        "wave", [*checks, *check_optics(state_of(fabric).engine.failures, targets)], overridden=()
    )


def _why_unfit(user: User, template: Template, targets: list[str]) -> str:
    """Empty if the template covers them."""
    state = template_state(template)
    if state != "approved":
        return f"it is {state}, not approved."
    try:
        change = planning.unsaved_change(
            user, standard.values_of_use(user, template, targets), template=template
        )
    except InputError as error:
        return str(error)
    mismatch = template_mismatch(change)
    return f"{mismatch}." if mismatch else ""
