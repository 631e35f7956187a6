"""What people do with a case: raise its change, dismiss it, or say which port an adapter is."""

from collections.abc import Mapping
from typing import Any

import msgspec
from django.db import transaction

from drills.changes.models import Change
from drills.changes.services import approval, planning
from drills.changes.services.filling import connector_for
from drills.runbooks.services.runbooks import find_runbook
from drills.triage.core.cases import REMEDIES
from drills.triage.models import Assessment, Case
from fabricops.accounts.models import Role, User
from fabricops.audit.services import record
from fabricops.celery import publish
from fabricops.common import clock
from fabricops.common.errors import ConflictError, InputError
from topology.core import refs
from topology.core.aliases import Alias
from topology.core.failures import Scenario
from topology.services.engines import engine_of
from topology.services.fabrics import lock_fabric
from topology.services.overlays import add_aliases

ABORT_BELOW = 0.5
WINDOW_HOURS = 72


# From a case to a draft of the change that it recommends.


def raise_change(actor: User, case: Case, remedy: str = "") -> Change:
    """A draft, which still has to be submitted, approved and let through the gate. By default, the recommended one."""
    actor.require(Role.OPERATOR)
    if not case.remedies:
        raise ConflictError(
            f"Case {case.pk} {'is over' if case.closed_at else 'recommends no change'}."
        )
    remedy = remedy or case.remedies[0]
    if remedy not in case.remedies:
        raise InputError(f"For this case, choose from: {', '.join(case.remedies)}.")
    if case.has_live_change:
        raise ConflictError(
            f"{case.change} was already raised from this case. Cancel it to raise another."
        )
    # Planning can take seconds, so it is outside the transaction; the loser of a race cancels its draft.
    change = planning.create_change(actor, _plan(actor, case, remedy))
    with transaction.atomic():
        unchanged = Case.objects.filter(
            pk=case.pk, change=case.change_id, recommendation=case.recommendation, closed_at=None
        )
        if unchanged.update(change=change, remedy=remedy):
            record(
                actor,
                "case.raised",
                case,
                f"Raised {change} from {case}",
                change=change.pk,
                remedy=remedy,
            )
            case.change, case.remedy = change, remedy
            return change
    approval.cancel(actor, change, f"Case {case.pk} changed while this was being planned.")
    raise ConflictError(f"Case {case.pk} has just changed. Look at it again.")


def _plan(actor: User, case: Case, name: str) -> dict[str, Any]:
    remedy, runbook = REMEDIES[name], find_runbook(REMEDIES[name].runbook)
    scheduler = case.fabric.schedulers.first()
    engine = engine_of(case.fabric.revision)
    targets: list[str] = [engine.names.current(target) for target in case.targets]
    harmed = engine.affected_hosts(Scenario(failed=frozenset(targets)))
    empties = runbook.definition.takes_out and bool(harmed.lost or harmed.degraded)
    # Simulated evidence never leads to a real change.
    driver = (
        Change.Driver.SIMULATOR
        if case.simulated
        else connector_for(case.fabric, runbook.definition, targets)
    )
    evidence = "\n".join(f"- {each['text']}" for each in case.evidence)
    origin = f"{'Simulated case' if case.simulated else 'Case'} {case.pk}"
    return {
        "fabric": case.fabric,
        "title": f"{remedy.button}: {case.title}"[:200],
        "targets": targets,
        "runbook": runbook,
        "change_class": remedy.change_class,
        "driver": driver,
        "cordon_driver": scheduler.name if scheduler and empties and not case.simulated else "",
        "affected_hosts": Change.AffectedHosts.EMPTY if empties else Change.AffectedHosts.PROTECT,
        "canary": False,
        "hypothesis": f"{remedy.success_measures}\n\n{origin} showed:\n{evidence}"[:10_000],
        "prechecks": "\n".join([f"{origin} is still open.", *case.commands])[:10_000],
        "work": case.fix,
        "success_measures": remedy.success_measures,
        "rollback_steps": remedy.rollback_steps,
        "abort_below": ABORT_BELOW,
        "rollback_owner": actor,
        "decision_owner": actor,
        **planning.default_window(WINDOW_HOURS),
    }


# A person's word that a case needs nothing done.


@transaction.atomic
def dismiss_case(actor: User, case: Case, reason: str) -> Case:
    """It clears no fault, so the gate is no less careful for it."""
    actor.require(Role.OPERATOR)
    if not reason.strip():
        raise InputError("Give a reason.")
    case = _locked(case)
    if case.closed_at:
        raise ConflictError(f"Case {case.pk} is over.")
    if case.has_live_change:
        raise ConflictError(f"{case.change} was raised from this case. Cancel or finish it first.")
    case.closed_at, case.dismissed_reason, case.dismissal_stands = clock.now(), reason, True
    case.save(update_fields=["closed_at", "dismissed_reason", "dismissal_stands"])
    record(
        actor,
        "case.dismissed",
        case,
        f"Dismissed {case.title}: {reason}",
        reason=reason,
        simulated=case.simulated,
    )
    return case


@transaction.atomic
def reopen_case(actor: User, case: Case) -> Case:
    actor.require(Role.OPERATOR)
    case = _locked(case)
    if not case.dismissal_stands:
        raise ConflictError("Only a dismissed case that is still being seen can be opened again.")
    case.closed_at, case.dismissed_reason, case.dismissal_stands = None, "", False
    case.save(update_fields=["closed_at", "dismissed_reason", "dismissal_stands"])
    record(actor, "case.reopened", case, f"Opened again: {case.title}", simulated=case.simulated)
    return case


def _locked(case: Case) -> Case:
    """Assessments write cases under the same lock."""
    lock_fabric(case.fabric_id)
    return Case.objects.get(pk=case.pk)


# A person's word on which port an adapter is. It is asked once for all hosts, and kept as aliases.


def name_adapters(actor: User, assessment: Assessment, ports: Mapping[str, str]) -> Assessment:
    """`ports` gives, by adapter, its port in the topology."""
    actor.require(Role.OPERATOR)
    fabric, asked = assessment.fabric, {each.name: each for each in assessment.adapter_list}
    if not ports:
        raise InputError("Choose a port for at least one adapter.")
    names = engine_of(fabric.revision).names
    aliases: dict[str, Alias] = {}
    for adapter, port in ports.items():
        if adapter not in asked or port not in asked[adapter].free_ports:
            raise InputError(
                f"'{adapter[:80]}' is no unplaced adapter, or '{port[:80]}' is not among its free ports."
            )
        for host in filter(None, map(names.device, asked[adapter].hosts)):
            end = refs.link_ref(host, port)
            if end in aliases:
                raise InputError(
                    f"{aliases[end].alias} and {adapter} cannot both be {port} of {host}."
                )
            if port in names.ports(host):
                aliases[end] = Alias(end, adapter)
    with transaction.atomic():
        add_aliases(actor, fabric, list(aliases.values()), "of adapters")
        assessment.unplaced_adapters = msgspec.to_builtins(
            [each for each in asked.values() if each.name not in ports]
        )
        assessment.save(update_fields=["unplaced_adapters"])
        publish("triage.assess", fabric.pk)
    return assessment
