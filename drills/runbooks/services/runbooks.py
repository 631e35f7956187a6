"""Saving runbooks. A version is never changed."""

from typing import Any

from django.db import IntegrityError, connection, transaction

from drills.runbooks.core.definition import ActionEntry, Definition, DriverEntry, read_definition
from drills.runbooks.core.shipped import shipped_texts
from drills.runbooks.models import Runbook
from drills.runbooks.services.connectors import load_driver
from drills.runbooks.services.vocabulary import unknown_words
from fabricops.accounts.models import Role, User
from fabricops.audit.services import record
from fabricops.common.errors import ConflictError, InputError
from topology.models import Fabric
from topology.services.engines import engine_of


def save_runbook(
    actor: User, text: str, filename: str = "runbook.yaml", based_on: int | None = None
) -> Runbook:
    """A new version, unless the text is that of the newest. `based_on` is the version that was edited, 0 for none."""
    actor.require(Role.OPERATOR)
    text = text.replace("\r\n", "\n").rstrip() + "\n"
    definition = read_definition(text, filename)
    problems = stale_references(definition) or unknown_words(definition)
    if problems:
        raise InputError(f"{filename}: {problems[0]}")
    newest = Runbook.objects.filter(name=definition.name).first()
    if newest and newest.text == text:
        return newest
    version = newest.version if newest else 0
    if based_on not in (None, version):
        raise ConflictError(
            f"The runbook {definition.name} is at version {version}. Edit that, or choose another name."
        )
    try:
        with transaction.atomic():
            runbook = Runbook.objects.create(
                name=definition.name, version=version + 1, text=text, author=actor
            )
            record(actor, "runbook.saved", runbook, f"Saved the runbook {runbook}")
    except IntegrityError:
        raise ConflictError(
            f"Someone has just saved {definition.name}. Look at it again."
        ) from None
    return runbook


def find_runbook(reference: str) -> Runbook:
    """`NAME` is the newest version, and `NAME@3` the third."""
    name, _, version = reference.partition("@")
    found = Runbook.objects.filter(name=name)
    if version:
        found = (
            found.filter(version=version)
            if version.isdecimal() and len(version) < 9
            else found.none()
        )
    runbook = found.first()
    if runbook:
        return runbook
    raise InputError(f"There is no runbook '{reference}'.")


def stale_references(definition: Definition) -> list[str]:
    """The fabric, targets, connectors and operations that it names, and that are not there."""
    problems = []
    fabric = Fabric.objects.filter(name=definition.fabric).first()
    if definition.fabric and fabric is None:
        problems.append(f"There is no fabric '{definition.fabric}'.")
    for pattern in definition.targets if fabric else ():
        assert fabric is not None
        try:
            engine_of(fabric.revision).names.expand([pattern])
        except InputError as error:
            problems.append(str(error))
    for entry in (*definition.before, *definition.steps, *definition.after):
        if isinstance(entry, DriverEntry) and entry.connector:
            try:
                driver = load_driver(entry.connector)
                if isinstance(entry, ActionEntry):
                    driver.operation(entry.operation)
            except InputError as error:
                problems.append(f"'{entry.title}': {error}")
    return problems


def install_shipped(**signal: Any) -> None:
    """After each migration. A runbook that a user has edited is left alone."""
    if Runbook._meta.db_table not in connection.introspection.table_names():
        return
    for name, text in shipped_texts().items():
        newest = Runbook.objects.filter(name=name).first()
        if newest is None or (newest.author_id is None and newest.text != text):
            Runbook.objects.get_or_create(
                name=name, version=newest.version + 1 if newest else 1, text=text
            )
