"""The plan and its runbook as one document: what is hashed, approved and compared."""

import hashlib
import json
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any, NamedTuple

from drills.changes.models import Change, PlanVersion
from drills.changes.models.plans import PLAN_FIELDS
from drills.runbooks.models import Connector, Runbook
from drills.telemetry.models import Source
from fabricops.accounts.models import User

OWNER_FIELDS = ("rollback_owner", "decision_owner")


class PlanDifference(NamedTuple):
    field: str
    old: Any
    new: Any


def plan_document(change: Change) -> dict[str, Any]:
    document = document_of(
        change, ["fabric", "purpose", "template", "related_to", *PLAN_FIELDS, "waves", "steps"]
    )
    # What is approved is the commands that a connector sends, and not only its name.
    connectors = Connector.objects.filter(
        name__in={step["connector"] for step in change.steps if "connector" in step}
    )
    digests = {
        each.name: hash_of({"driver": each.driver, "settings": each.settings})
        for each in connectors
    }
    return {**document, "connectors": digests} if digests else document


def document_of(change: Change, fields: Iterable[str]) -> dict[str, Any]:
    values = {name: _plain(getattr(change, name)) for name in fields}
    for name in OWNER_FIELDS:
        if values.get(name):
            values[name] = _name_in_plan(change, getattr(change, name))
    if values.get("guard_rules"):
        values["rules"] = rule_definitions(change)
    return {name: value for name, value in values.items() if value not in (None, "", [], {})}


def rule_definitions(change: Change) -> dict[str, Any]:
    """What is approved is what each rule says, and not only its name."""
    fields = ("source", "conditions", "match_on", "least_series", "for_s")
    return {
        rule.name: {name: _plain(getattr(rule, name)) for name in fields}
        for rule in change.rule_list
    }


def hash_of(document: dict[str, Any]) -> str:
    return hashlib.sha256(
        json.dumps(document, sort_keys=True, separators=(",", ":")).encode()
    ).hexdigest()


def current_version(change: Change) -> PlanVersion:
    return change.versions.get(number=change.version)


def differences(old: PlanVersion, new: PlanVersion) -> list[PlanDifference]:
    fields = dict.fromkeys([*PLAN_FIELDS, *old.document, *new.document])
    found = (
        PlanDifference(name, old.document.get(name), new.document.get(name)) for name in fields
    )
    return [difference for difference in found if difference.old != difference.new]


def owner_names(change: Change) -> dict[str, str]:
    """For `Change.owner_names`, when a version is saved."""
    owners = (getattr(change, name) for name in OWNER_FIELDS)
    return {str(owner.pk): owner.username for owner in owners if owner}


def _name_in_plan(change: Change, owner: User) -> str:
    if str(owner.pk) in change.owner_names:
        return change.owner_names[str(owner.pk)]
    # Whoever has since taken an owner's name is someone else.
    is_namesake = owner.username in change.owner_names.values()
    return f"{owner.username} (user {owner.pk})" if is_namesake else owner.username


def _plain(value: Any) -> Any:
    """The same before and after a trip through the database, where 30 comes back as 30.0."""
    match value:
        case User():
            return value.username
        case Runbook():
            return str(value)
        case Source():
            return {"id": value.pk, "url": value.url}
        case datetime():
            return value.astimezone(UTC).isoformat()
        case float() if value.is_integer():
            return int(value)
        case list() | tuple():
            return [_plain(item) for item in value]
        case dict():
            return {key: _plain(item) for key, item in value.items()}
    return getattr(value, "pk", value)
