"""Saving rules, trying them on the past, and exporting them for Prometheus."""

import math
from datetime import UTC, datetime
from typing import Any

from django.db import transaction
from msgspec import Struct

from drills.telemetry.core.export import rule_file, rule_group, slo_group
from drills.telemetry.core.prometheus import HISTORY_DEADLINE_S, show_labels
from drills.telemetry.core.rules import episodes
from drills.telemetry.models import Provenance, Rule, Slo
from drills.telemetry.services.series import client_for
from fabricops.accounts.models import Role, User
from fabricops.audit.services import delete_audited, save_audited
from fabricops.common import clock
from fabricops.common.errors import InputError
from fabricops.common.hooks import Hook
from topology.models import Fabric

MOST_POINTS = 2000
LEAST_STEP_S = 15
MOST_FIRINGS = 200
MAX_TRIAL_HOURS = 30 * 24

RULE_CHANGED: Hook[[], None] = Hook()


# Saving rules, and trying them on the past.


class Firing(Struct):
    series: str
    fired_at: datetime
    last_at: datetime


class Trial(Struct):
    start: datetime
    end: datetime
    # A spell shorter than this can be missed.
    step_s: int
    # The share of the time in which the rule had data. Outside it, silence proves nothing.
    watched_share: float
    firing_count: int
    # The latest of them.
    firings: list[Firing]
    warnings: list[str]


@transaction.atomic
def save_rule(actor: User, rule: Rule, values: dict[str, Any]) -> Rule:
    """A plan that names it as a guard then needs approval again. A run under way keeps the rule it began with."""
    actor.require(Role.OPERATOR)
    rule = save_audited(actor, rule, values)
    RULE_CHANGED.call()
    return rule


@transaction.atomic
def delete_rule(actor: User, rule: Rule) -> None:
    actor.require(Role.OPERATOR)
    delete_audited(actor, rule)
    RULE_CHANGED.call()


def try_rule(actor: User, rule: Rule, hours: float = 24) -> Trial:
    """When it would have fired. The rule need not be saved, and nothing is written."""
    actor.require(Role.OPERATOR)
    rule.full_clean(exclude=["name"])
    if rule.source is None:
        raise InputError("Choose a Prometheus to try the rule on.")
    if not 0 < hours <= MAX_TRIAL_HOURS:
        raise InputError(f"A trial covers at most {MAX_TRIAL_HOURS} hours.")
    step_s = max(LEAST_STEP_S, math.ceil(hours * 3600 / MOST_POINTS))
    steps, end = int(hours * 3600 // step_s), int(clock.now().timestamp())
    start, client = end - steps * step_s, client_for(rule.source, HISTORY_DEADLINE_S)
    watched = client.query_range(rule.logic.watching, start, end, step_s)
    # Only the times matter, and a value that meets the rule may be infinite.
    met = client.labelled_range(f"({rule.logic.firing}) >= bool -Inf", start, end, step_s)
    met_at = {show_labels(labels): [sample.at for sample in samples] for labels, samples in met}
    found = episodes(met_at, rule.for_s, step_s)
    firings = [
        Firing(each.series, _moment(each.fired_at), _moment(each.last_at))
        for each in found[-MOST_FIRINGS:]
    ]
    return Trial(
        _moment(start),
        _moment(end),
        step_s,
        len(watched) / (steps + 1),
        len(found),
        firings,
        client.warnings,
    )


def _moment(at: float) -> datetime:
    return datetime.fromtimestamp(at, UTC)


def prometheus_rules(fabric: Fabric | None = None) -> str:
    """Recording and alerting rules, of one fabric or of all. Simulated SLOs are left out."""
    of_fabric = {"fabric": fabric} if fabric else {}
    rules = Rule.objects.filter(**of_fabric).select_related("fabric")
    slos = (
        Slo.objects.filter(**of_fabric)
        .exclude(series__provenance=Provenance.SIMULATED)
        .select_related("fabric")
    )
    return rule_file(
        [
            *(
                rule_group(rule.name, rule.fabric.name, rule.logic, rule.for_s, rule.severity)
                for rule in rules
            ),
            *(
                slo_group(slo.name, slo.fabric.name, slo.badness, slo.objective, slo.burns)
                for slo in slos
            ),
        ]
    )
