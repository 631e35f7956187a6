"""Builds the tables as the backup knew them, fills them, and migrates on, all in one transaction."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import IO, Any

from django.conf import settings
from django.contrib.sessions.models import Session
from django.core.exceptions import ValidationError
from django.core.management.sql import emit_post_migrate_signal
from django.db import DataError, IntegrityError, connection, models, transaction
from django.db.migrations.executor import MigrationExecutor

from fabricops.accounts.models import User
from fabricops.common.errors import ConflictError, InputError
from fabricops.common.hooks import Hook
from fabricops.home import replace_secret_key
from fabricops.server import restore_hold
from fabricops.server.backups import archive
from fabricops.server.backups.saving import secret_key_digest

STRING_OR_LARGE_FLOAT = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|(?<![\d.])(\d[\d.]*e\+\d+)')

HELD = (
    "Device access and approvals are held: nothing real is started, sent or undone until an admin confirms. "
    "`fabricops confirmrestore` lists what waits. Leave a rehearsal unconfirmed."
)

# Each puts right what a backup held, and yields notes for whoever restores it.
AFTER_RESTORE: Hook[[], Iterable[str]] = Hook()


# Puts a backup's rows into one table, as they are: no default, no signal and no `save`.


def load_table(
    model: type[models.Model], table: archive.BackupTable, rows: Iterable[list[Any]]
) -> None:
    fields = {field.column: field for field in model._meta.local_concrete_fields}
    if sorted(table.columns) != sorted(fields):
        raise InputError(
            f"The columns of {table.name} are not those that the backup's migrations make."
        )
    quote = connection.ops.quote_name
    target = f"{quote(table.name)} ({', '.join(map(quote, table.columns))})"
    values = _converted(rows, [_converter(fields[column]) for column in table.columns])
    try:
        with connection.cursor() as cursor, connection.wrap_database_errors:
            # A migration may have put rows of its own there.
            cursor.execute(f"DELETE FROM {quote(table.name)}")
            if connection.vendor == "sqlite":
                placeholders = ", ".join(["%s"] * len(fields))
                statement = f"INSERT INTO {target} VALUES ({placeholders})"
                cursor.executemany(statement, values)  # type: ignore[arg-type]
            else:
                with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                    for row in values:
                        copy.write_row(row)
    except (DataError, IntegrityError, ValidationError, ValueError, TypeError) as error:
        raise InputError(f"A row of {table.name} does not fit this database: {error}") from error
    if table.last_id:
        archive.set_last_id(model, table.last_id)


def _converted(
    rows: Iterable[list[Any]], converters: list[Callable[[Any], Any]]
) -> Iterator[list[Any]]:
    for row in rows:
        yield [
            None if value is None else convert(value)
            for convert, value in zip(converters, row, strict=True)
        ]


def _converter(field: models.Field) -> Callable[[Any], Any]:
    if isinstance(field, models.JSONField):
        return str if connection.vendor == "sqlite" else _with_floats_spelled_out
    while isinstance(field, models.ForeignKey):
        field = field.target_field
    if connection.vendor == "sqlite" and not isinstance(
        field, models.IntegerField | models.FloatField
    ):
        return lambda value: field.get_db_prep_save(field.to_python(value), connection)
    return field.to_python


def _with_floats_spelled_out(text: str) -> str:
    """PostgreSQL would hand 1e+16 back as an integer, and a hash over it would change."""
    if "e+" not in text:
        return text
    return STRING_OR_LARGE_FLOAT.sub(
        lambda found: f"{Decimal(found[1]):.1f}" if found[1] else found[0], text
    )


def restore(stream: IO[bytes]) -> list[str]:
    """Returns what whoever restores should know."""
    reader = archive.Reader(stream)
    header = reader.header
    tables = archive.models_after(header.migrations)
    with _all_or_nothing():
        _clear_empty_database()
        _migrate(only=set(header.migrations))
        for table, rows in reader.tables():
            if table.name not in tables:
                raise InputError(f"{archive.DAMAGED}: its migrations make no table {table.name}.")
            load_table(tables.pop(table.name), table, rows)
        if tables:
            raise InputError(f"{archive.DAMAGED}: it lacks the table {min(tables)}.")
        _check_references()
        _migrate()
        emit_post_migrate_signal(0, False, connection.alias)
        # An older release's backup has logins, which may have ended since.
        Session.objects.all().delete()
        restore_hold.begin(header.taken_at)
        notes = AFTER_RESTORE.gather()
    # Without statistics, PostgreSQL would plan for empty tables until it next looks.
    if connection.vendor == "postgresql":
        connection.cursor().execute("ANALYZE")
    done = f"Restored {reader.rows:,} rows, as FabricOps {header.version} had them at {header.taken_at:%F %T} UTC."
    return [done, *_take_secret_key(header), *notes, HELD]


@contextmanager
def _all_or_nothing() -> Iterator[None]:
    # SQLite changes tables inside a transaction only if this comes first. References are checked before the end.
    with connection.constraint_checks_disabled(), transaction.atomic():
        yield


def _clear_empty_database() -> None:
    """`migrate` may have been here, and made tables newer than the backup's. With no user, they hold no work."""
    names, quote = set(connection.introspection.table_names()), connection.ops.quote_name
    ours = {*archive.models_after(archive.applied_migrations()), "django_migrations"} & names
    with connection.cursor() as cursor:
        for name in sorted(names - (ours - {User._meta.db_table})):
            cursor.execute(f"SELECT 1 FROM {quote(name)} LIMIT 1")
            if cursor.fetchone():
                raise ConflictError(
                    f"This database is not empty: {name} has rows. "
                    "Restore into a new database or a new FABRICOPS_HOME, before anything is started on it."
                )
        for name in ours:
            cursor.execute(connection.SchemaEditorClass.sql_delete_table % {"table": quote(name)})


def _migrate(only: set[tuple[str, str]] | None = None) -> None:
    executor = MigrationExecutor(connection, _after_each_migration)
    targets = executor.loader.graph.leaf_nodes()
    plan = executor.migration_plan(targets)
    executor.migrate(
        targets,
        [step for step in plan if only is None or (step[0].app_label, step[0].name) in only],
    )


def _after_each_migration(action: str, *details: Any) -> None:
    # PostgreSQL alters no table whose deferred checks are still to be made.
    if action == "apply_success" and connection.vendor == "postgresql":
        connection.check_constraints()


def _check_references() -> None:
    try:
        connection.check_constraints()
    except IntegrityError as error:
        raise InputError(f"The backup's rows do not fit together: {error}") from error


def _take_secret_key(header: archive.Header) -> list[str]:
    if header.secret_key_digest == secret_key_digest():
        return []
    if header.secret_key and not settings.GIVEN_SECRET_KEY:
        replace_secret_key(settings.HOME, header.secret_key)
        return [f"The backup's secret key is now in {settings.HOME / 'secret_key'}."]
    return [
        "The secret key here is not that of the backup: Idempotency-Keys and browsers that were used before "
        "count as new. Passwords and tokens still work. To avoid this, set FABRICOPS_SECRET_KEY to the old."
    ]
