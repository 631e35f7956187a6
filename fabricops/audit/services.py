from collections.abc import Iterable
from typing import Any, TypeVar

from django.contrib.auth.base_user import AbstractBaseUser
from django.db import models, transaction
from django.forms import model_to_dict

from fabricops.audit.core.privacy import CONNECTIONS, changed_names, public_data
from fabricops.audit.models import Event, Unsealed
from fabricops.common.hooks import Hook

Record = TypeVar("Record", bound=models.Model)

# Only for passing events on, to the log and the outbox. What must follow from a write has a hook in its service.
PUBLISHERS: Hook[[Event], None] = Hook()


def record(
    actor: AbstractBaseUser | None, action: str, subject: models.Model, summary: str, **data: Any
) -> Event:
    """Log an event. Call it inside the transaction that makes the change."""
    subject_type = str(subject._meta.model_name)
    event = Event(
        actor_id=actor.pk if actor else None,
        actor_name=actor.get_username() if actor else "",
        action=action,
        subject_type=subject_type,
        subject_id=subject.pk,
        summary=summary,
        data=public_data(subject_type, data),
    )
    with transaction.atomic(savepoint=False):
        event.save()
        Unsealed.objects.create(event=event)
    PUBLISHERS.call(event)
    return event


@transaction.atomic
def save_audited(
    actor: AbstractBaseUser, instance: Record, values: dict[str, Any], detail: str = ""
) -> Record:
    """Validate and store plain settings, with an event that holds the new values."""
    verb = "created" if instance._state.adding else "updated"
    relations = {field.name for field in instance._meta.many_to_many} & values.keys()
    is_hidden_edit = verb == "updated" and instance._meta.model_name in CONNECTIONS
    before = _stored(instance, values) if is_hidden_edit else {}
    for name in values.keys() - relations:
        setattr(instance, name, values[name])
    instance.full_clean()
    instance.save()
    for name in relations:
        getattr(instance, name).set(values[name])
    shown = {
        name: _plain(list(value) if name in relations else value) for name, value in values.items()
    }
    if is_hidden_edit:
        detail = ", ".join(changed_names(before, _stored(instance, values))) or "no change"
    summary = f"{verb.capitalize()} {instance}" + (f": {detail}" if detail else "")
    record(actor, f"{instance._meta.model_name}.{verb}", instance, summary, values=shown)
    return instance


@transaction.atomic
def delete_audited(actor: AbstractBaseUser, instance: models.Model) -> None:
    record(actor, f"{instance._meta.model_name}.deleted", instance, f"Deleted {instance}")
    instance.delete()


def _stored(instance: models.Model, names: Iterable[str]) -> dict[str, Any]:
    """From the database, since a form may have altered the instance already."""
    return model_to_dict(type(instance)._default_manager.get(pk=instance.pk), fields=list(names))


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return str(value) if isinstance(value, models.Model) else value
