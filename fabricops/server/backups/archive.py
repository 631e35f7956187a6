"""The backup file: gzipped JSON lines, alike for SQLite and PostgreSQL.

A header comes first. Each table is a line that names it, and then a list for each row. The last line counts the rows.
gzip's checksum covers it all.
"""

import base64
import gzip
import json
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime
from typing import IO, Any, Literal

import msgspec
from django.db import connection, models
from django.db.migrations.loader import MigrationLoader

from fabricops.common.errors import InputError

FORMAT = 1
LONGEST_HEADER = 2**20
NOT_A_BACKUP = "This is not a FabricOps backup. `fabricops backup` makes one."
DAMAGED = "The backup is cut off or damaged"

Migrations = Collection[tuple[str, str]]


class Header(msgspec.Struct):
    kind: Literal["fabricops-backup"]
    format: int
    version: str
    taken_at: datetime
    # The tables are as these migrations left them.
    migrations: list[tuple[str, str]]
    # Empty where the key came from the environment: a secret that is kept elsewhere stays there.
    secret_key: str
    secret_key_digest: str


class BackupTable(msgspec.Struct, tag="table"):
    name: str
    columns: list[str]
    # The highest id ever given out. Audit events name deleted rows by id, so none may be given again.
    last_id: int | None


class BackupEnd(msgspec.Struct, tag="end"):
    rows: int


def write(
    stream: IO[bytes], header: Header, tables: Iterable[tuple[BackupTable, Iterable[Sequence[Any]]]]
) -> int:
    """Returns the number of rows."""
    encode, count = json.JSONEncoder(separators=(",", ":"), default=_as_text).encode, 0
    with gzip.GzipFile(filename="", mode="wb", fileobj=stream, compresslevel=3) as file:
        file.write(msgspec.json.encode(header) + b"\n")
        for table, rows in tables:
            file.write(msgspec.json.encode(table) + b"\n")
            for row in rows:
                file.write(f"{encode(row)}\n".encode())
                count += 1
        file.write(msgspec.json.encode(BackupEnd(count)) + b"\n")
    return count


def _as_text(value: object) -> str:
    """Text that the field's `to_python` reads back. Django's own encoder would cut times to milliseconds."""
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


class Reader:
    """Reads once, from start to end. `tables` ends without an error only if the file was whole."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._file, self.rows = gzip.GzipFile(mode="rb", fileobj=stream), 0
        self._heading = b""
        self.header = self._read_header()

    def tables(self) -> Iterator[tuple[BackupTable, Iterator[list[Any]]]]:
        """Each table's rows must be used up before the next is asked for."""
        self._heading = self._line()
        while isinstance(heading := self._decode_heading(), BackupTable):
            yield heading, self._rows(heading)
        # Only a read past the end makes gzip compare its checksum.
        if heading.rows != self.rows or self._line():
            raise InputError(
                f"{DAMAGED}: it should end after {heading.rows:,} rows, and has {self.rows:,}."
            )

    def _read_header(self) -> Header:
        try:
            fields = msgspec.json.decode(self._file.readline(LONGEST_HEADER), type=dict)
            if fields.get("kind") == "fabricops-backup" and fields.get("format") != FORMAT:
                raise InputError(
                    f"The backup has format {fields.get('format')}. Install a newer FabricOps."
                )
            return msgspec.convert(fields, Header)
        except (EOFError, zlib.error) as error:
            raise InputError(f"{DAMAGED}: {error}.") from error
        except (gzip.BadGzipFile, msgspec.DecodeError) as error:
            raise InputError(NOT_A_BACKUP) from error

    def _rows(self, table: BackupTable) -> Iterator[list[Any]]:
        while (line := self._line()).startswith(b"["):
            try:
                row = json.loads(line)
            except ValueError as error:
                raise InputError(f"{DAMAGED}: a row of {table.name} is not JSON.") from error
            self.rows += 1
            yield row
        self._heading = line

    def _decode_heading(self) -> BackupTable | BackupEnd:
        try:
            return msgspec.json.decode(self._heading, type=BackupTable | BackupEnd)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise InputError(f"{DAMAGED}: it has no proper end.") from error

    def _line(self) -> bytes:
        try:
            return self._file.readline()
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(f"{DAMAGED}: {error}.") from error


# The tables as a set of migrations left them, which need not be as today's models describe them.


def applied_migrations() -> list[tuple[str, str]]:
    return sorted(MigrationLoader(connection).applied_migrations)


def models_after(migrations: Migrations) -> dict[str, type[models.Model]]:
    """By table, those of many-to-many relations included."""
    loader = MigrationLoader(None)
    unknown = sorted(set(migrations) - set(loader.disk_migrations))
    if unknown:
        raise InputError(
            f"The data is from a newer FabricOps: this one lacks the migration {'.'.join(unknown[0])}."
        )
    nodes = [key for key in migrations if key in loader.graph.nodes]
    found = loader.project_state(nodes).apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in found if not model._meta.proxy}


def last_id(model: type[models.Model]) -> int | None:
    if not isinstance(model._meta.pk, models.AutoField):
        return None
    table = model._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [table])
        else:
            sequence = "pg_get_serial_sequence(%s, %s)"
            cursor.execute(
                f"SELECT pg_sequence_last_value({sequence})", [table, model._meta.pk.column]
            )
        return cursor.fetchone()[0] or None


def set_last_id(model: type[models.Model], value: int) -> None:
    table = model._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute(
                "INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table, value]
            )
        else:
            cursor.execute(
                "SELECT setval(pg_get_serial_sequence(%s, %s), %s)",
                [table, model._meta.pk.column, value],
            )
