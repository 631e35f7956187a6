"""Writes the whole database as it stood at one moment, while the product goes on working."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from typing import IO, Any

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import connection, models, transaction
from django.db.models.functions import Cast

from fabricops.accounts.models import LoginTry
from fabricops.common import clock
from fabricops.common.errors import ConflictError
from fabricops.server.backups import archive
from fabricops.server.models import Pulse

# A session's key is a login for whoever reads it. A restored pulse would vouch for a process that is not there.
LEFT_OUT = {model._meta.db_table for model in (Session, LoginTry, Pulse)}
# One row of these can hold a whole capture.
LARGE_FIELDS = (models.BinaryField, models.JSONField, models.TextField)


def back_up(stream: IO[bytes]) -> int:
    """Returns the number of rows."""
    with _snapshot():
        migrations = archive.applied_migrations()
        if not migrations:
            raise ConflictError(
                "This database is empty. Are FABRICOPS_HOME and DATABASE_URL those of the server?"
            )
        header = archive.Header(
            kind="fabricops-backup",
            format=archive.FORMAT,
            version=version("fabricops"),
            taken_at=clock.now(),
            migrations=migrations,
            secret_key="" if settings.GIVEN_SECRET_KEY else settings.SECRET_KEY,
            secret_key_digest=secret_key_digest(),
        )
        tables = archive.models_after(migrations)
        return archive.write(stream, header, (_read(tables[name]) for name in sorted(tables)))


def secret_key_digest() -> str:
    return hashlib.sha256(settings.SECRET_KEY.encode()).hexdigest()


@contextmanager
def _snapshot() -> Iterator[None]:
    if connection.vendor == "sqlite":
        # Not `atomic`, which takes the one write lock and would hold up every abort.
        connection.cursor().execute("BEGIN DEFERRED")
        try:
            yield
        finally:
            connection.cursor().execute("ROLLBACK")
    else:
        with transaction.atomic():
            connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield


def _read(model: type[models.Model]) -> tuple[archive.BackupTable, Iterable[Sequence[Any]]]:
    fields = model._meta.local_concrete_fields
    table = archive.BackupTable(
        model._meta.db_table, [field.column for field in fields], archive.last_id(model)
    )
    if table.name in LEFT_OUT:
        return table, []
    # JSON goes as its text, which keeps SQL's NULL apart from JSON's null.
    columns = [
        Cast(field.attname, models.TextField())
        if isinstance(field, models.JSONField)
        else field.attname
        for field in fields
    ]
    chunk_size = 4 if any(isinstance(field, LARGE_FIELDS) for field in fields) else 5000
    return table, model._base_manager.order_by("pk").values_list(*columns).iterator(chunk_size)
