"""Every row of a site's database, read by plain SQL, and what an upgrade may do to one.

New tables, columns and rows need no mention here.
"""

import json
import sqlite3
from contextlib import closing
from unittest.mock import ANY

import psycopg


def _with_a_design(fabric):
    """Every fabric has one now. Where none was marked and the captures differ, it is a new revision."""
    kept = {column: value for column, value in fabric.items() if column != "has_design"}
    if fabric["name"] in ("unmarked", "discovered"):
        return kept | {"working_revision_id": ANY, "newest_revision_id": ANY}
    return kept


def _with_only_proven_limits(insights):
    limits = insights["limits"] or []
    limits = json.loads(limits) if isinstance(limits, str) else limits
    return insights if all(each["proven"] for each in limits or ()) else insights | {"limits": ANY}


def _following_the_rename(fault):
    return fault | {"name": "device:core4"} if fault["name"] == "device:spine4" else fault


def _checked_again_if_ahead(change):
    return (
        change | {"recheck_asked_at": ANY} if change["state"] in ("approved", "running") else change
    )


def _with_its_tuning_in_one_column(change):
    names = (
        *(
            "abort_after_s",
            "stale_after_s",
            "step_time_limit",
            "errors_limit",
            "step_s",
            "baseline_s",
            "observe_s",
        ),
        *(
            "settle_timeout_s",
            "hold_s",
            "band_share",
            "band_sigmas",
            "min_level",
            "max_band_share",
            "min_samples",
        ),
        "max_gap_steps",
    )
    return _without(*names)(change) | {"tuning": _Json({name: change[name] for name in names})}


def _read_again(output):
    """Its text stays, as none of these holds a secret."""
    return output | dict.fromkeys(("health", "headline", "reading"), ANY)


def _without(*columns):
    return lambda row: {column: value for column, value in row.items() if column not in columns}


def _as_a_live_source(netbox):
    settings = {name: netbox[name] for name in ("url", "token_variable", "site", "tag")}
    kept = {
        name: value
        for name, value in netbox.items()
        if name not in (*settings, "every_minutes", "error")
    }
    moved = {
        "settings": _Json(settings),
        "every_s": 60 * netbox["every_minutes"],
        "last_error": netbox["error"],
    }
    return kept | moved | {"kind": "netbox", "outcome": "failed"}


class _Json(dict):
    """SQLite gives a document as text."""

    def __ne__(self, other):
        return dict(self) != (json.loads(other) if isinstance(other, str) else other)


RENAMED_TABLES = {"topology_netboxsource": "topology_livesource"}

# What the migrations since the release are meant to do to its rows. By table, a function from a row as the release
# stored it to the row as it must be now. Leave out a column that is dropped, give ANY for a value that cannot be
# foretold, and return None for a row that is deleted.
INTENDED = {
    # Migrating renames these. A restore leaves them, and nothing refers to them.
    "django_content_type": lambda row: (
        row | {"model": ANY} if row["model"] in ("netboxsource", "outage", "milestone") else row
    ),
    "topology_netboxsource": _as_a_live_source,
    "topology_fabric": _with_a_design,
    "topology_insights": _with_only_proven_limits,
    "topology_fault": _following_the_rename,
    "changes_change": lambda change: _with_its_tuning_in_one_column(
        _checked_again_if_ahead(change)
    ),
    "telemetry_tooloutput": _read_again,
    # What was still to be sent is in server_outgoing.
    "tickets_outbox": lambda row: None,
    "tickets_delivery": _without("due_at"),
    "runbooks_page": _without("due_at", "attempts"),
    "telemetry_silence": _without("due_at"),
}


def _asked_to_abort(run):
    if run["finished_at"]:
        return run
    return run | dict.fromkeys(("abort_requested_at", "abort_reason", "due_at", "woken_at"), ANY)


# The same, for what a restore does besides.
INTENDED_BY_A_RESTORE = {
    "django_migrations": lambda row: None,
    "django_session": lambda row: None,
    "runbooks_run": _asked_to_abort,
}


def connect(site):
    if url := site.environment.get("DATABASE_URL"):
        return psycopg.connect(url)
    return closing(sqlite3.connect(site.folder / "home/fabricops.sqlite3"))


def rows_of(site):
    """By table and primary key."""
    with connect(site) as connection:
        if isinstance(connection, sqlite3.Connection):
            keys = """
                SELECT tables.name, columns.name FROM sqlite_master tables, pragma_table_info(tables.name) columns
                WHERE tables.type = 'table' AND columns.pk
            """
        else:
            keys = """
                SELECT table_name, column_name FROM information_schema.key_column_usage
                JOIN information_schema.table_constraints USING (table_schema, table_name, constraint_name)
                WHERE table_schema = 'public' AND constraint_type = 'PRIMARY KEY'
            """
        return {
            table: _rows(connection, table, key)
            for table, key in connection.execute(keys).fetchall()
        }


def _rows(connection, table, key):
    cursor = connection.execute(f'SELECT * FROM "{table}"')
    columns = [column[0] for column in cursor.description]
    rows = [dict(zip(columns, values, strict=True)) for values in cursor]
    return {row[key]: row for row in rows}


def losses(before, after, *intentions):
    """In words, each row or value of `before` that `after` lacks, and that no intention accounts for."""
    for table, rows in before.items():
        for key, row in rows.items():
            expected = _as_intended(table, row, intentions)
            if expected is None:
                continue
            found = after.get(RENAMED_TABLES.get(table, table), {}).get(key)
            if found is None:
                yield f"{table} {key} is gone"
                continue
            for column, value in expected.items():
                if column not in found:
                    yield f"{table} {key}: {column} is gone"
                elif value != found[column]:
                    yield f"{table} {key}: {column} is {found[column]!r:.80}, not {value!r:.80}"


def _as_intended(table, row, intentions):
    for functions in intentions:
        if row is not None and table in functions:
            row = functions[table](row)
    return row
