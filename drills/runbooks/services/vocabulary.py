"""A runbook's readings and kinds that mean nothing here. A misspelt reading would silently become a person's check."""

from typing import get_args

from drills.runbooks.core.definition import CheckEntry, Definition
from drills.runbooks.core.shipped import shipped_definitions
from drills.runbooks.models import Connector
from drills.runbooks.services.connectors import built_in_connectors, load_driver
from fabricops.common.errors import InputError
from topology.core import refs
from topology.core.fabric import Role
from topology.core.formats.fields import suggestion
from topology.models import Fabric
from topology.services.engines import engine_of


def unknown_words(definition: Definition) -> list[str]:
    return [*_unknown_readings(definition), *_unknown_kinds(definition)]


def _readings_of(definition: Definition) -> set[str]:
    entries = (*definition.before, *definition.steps, *definition.after)
    return {entry.reading for entry in entries if isinstance(entry, CheckEntry) and entry.reading}


def _unknown_readings(definition: Definition) -> list[str]:
    connectors = [*built_in_connectors(), *Connector.objects.values_list("name", flat=True)]
    usual = {reading for shipped in shipped_definitions() for reading in _readings_of(shipped)}
    return [
        f"No device access has the reading '{reading}'.{suggestion(reading, usual)} Add it under Set-up first, "
        "or leave `reading` out to have a person look."
        for reading in sorted(_readings_of(definition) - usual)
        if not any(_has_reading(name, reading) for name in connectors)
    ]


def _has_reading(connector: str, reading: str) -> bool:
    try:
        return load_driver(connector).operation(reading).is_reading
    except InputError:
        return False


def _unknown_kinds(definition: Definition) -> list[str]:
    known = {
        refs.LINK,
        *get_args(Role),
        *(kind for shipped in shipped_definitions() for kind in shipped.kinds),
    }
    for fabric in Fabric.objects.all():
        if known.issuperset(definition.kinds):
            break
        known.update(map(refs.kind_of, engine_of(fabric.revision).failures.domains))
    return [
        f"'{kind}' is no role, and no fabric has such a kind of domain.{suggestion(kind, known)}"
        for kind in definition.kinds
        if kind not in known
    ]
