import gzip
import io
from datetime import UTC, datetime

import pytest

from fabricops.common.errors import InputError
from fabricops.server.backups import archive

HEADER = archive.Header(
    "fabricops-backup", 1, "0.1.0", datetime(2026, 3, 10, tzinfo=UTC), [], "", ""
)
ROWS = [[1, "two\nlines", float("inf")], [2, None, 0.1]]


@pytest.fixture
def whole():
    archive.write(
        stream := io.BytesIO(),
        HEADER,
        [(archive.BackupTable("t", ["id", "text", "value"], 2), ROWS)],
    )
    return stream.getvalue()


def read(content):
    return {table.name: list(rows) for table, rows in archive.Reader(io.BytesIO(content)).tables()}


def test_a_file_cut_at_any_byte_is_refused(whole):
    assert read(whole) == {"t": ROWS}
    for length in range(len(whole)):
        with pytest.raises(InputError):
            read(whole[:length])


def test_a_flipped_bit_is_refused_or_changes_nothing(whole):
    for place in range(len(whole)):
        try:
            found = read(whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :])
        except InputError:
            continue
        assert found == {"t": ROWS}


def test_a_file_that_was_packed_again_without_a_line_is_refused(whole):
    lines = gzip.decompress(whole).splitlines(keepends=True)
    for place in range(len(lines)):
        with pytest.raises(InputError):
            read(gzip.compress(b"".join(lines[:place] + lines[place + 1 :])))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not a FabricOps backup"),
        (b"SQLite format 3", "not a FabricOps backup"),
        (gzip.compress(b"-- PostgreSQL database dump"), "not a FabricOps backup"),
        (gzip.compress(b'{"kind": "fabricops-backup", "format": 2}'), "Install a newer"),
    ],
    ids=["empty", "SQLite", "pg_dump", "newer"],
)
def test_another_file_is_named_as_such(content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)
