"""The demo's data, through the real commands, from SQLite to PostgreSQL and back."""

import gzip
import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from types import SimpleNamespace
from uuid import uuid4

import psycopg
import pytest

from lab.processes import CHECKOUT
from tests.servers import Site, postgres, succeeds

LATER_MIGRATION = """
from django.db import migrations

class Migration(migrations.Migration):
    dependencies = [("accounts", "0001_initial"), ("audit", "0001_initial")]
    operations = [
        migrations.RunSQL("ALTER TABLE accounts_team ADD COLUMN motto text"),
        migrations.RunSQL("UPDATE accounts_team SET motto = name"),
    ]
"""


def call(site, probe, *arguments):
    code = f"import json; from tests.fabricops.server import probes; print(json.dumps(probes.{probe}(*{arguments!r})))"
    return json.loads(succeeds(site, "shell", "--no-imports", "--command", code))


def refusal(site, *arguments):
    done = site.command(*map(str, arguments))
    assert (done.returncode, "Traceback" in done.stderr) == (1, False), done.stderr
    return done.stderr


@pytest.fixture(scope="module")
def new_site(tmp_path_factory):
    with postgres() as server:

        def on(engine="sqlite", **environment):
            if engine == "postgresql":
                with psycopg.connect(server, autocommit=True) as connection:
                    connection.execute(f"CREATE DATABASE {(name := f'site_{uuid4().hex}')}")
                environment["DATABASE_URL"] = f"{server.rpartition('/')[0]}/{name}"
            folder = tmp_path_factory.mktemp("site")
            return Site(
                folder, PYTHONPATH=os.pathsep.join([str(CHECKOUT), str(folder)]), **environment
            )

        yield on


def connect(site):
    if url := site.environment.get("DATABASE_URL"):
        return psycopg.connect(url)
    return closing(sqlite3.connect(site.folder / "home/fabricops.sqlite3"))


def copy_of(original, site):
    (site.folder / "home").mkdir()
    shutil.copy(original.folder / "home/secret_key", site.folder / "home")
    with connect(original) as source, connect(site) as target:
        source.backup(target)
    return site


@pytest.fixture(scope="module")
def source(demo_site, new_site):
    site = copy_of(demo_site, new_site())
    facts = call(site, "add_awkward_data")
    file = site.folder / "backup.gz"
    # The writer that this lets in must be in no table of the backup.
    assert call(site, "back_up_beside_a_writer", str(file)) == 1
    return SimpleNamespace(site=site, file=file, **facts)


def assert_whole(site, source):
    found = call(site, "use", source.token, source.session, "bundle.zip")
    assert found.pop("tables") == source.tables
    assert found == {
        "password": True,
        "token": 200,
        "session": 302,
        "new_id": source.deleted_id + 1,
    }


def test_a_backup_holds_no_login(source):
    assert source.session.encode() not in gzip.decompress(source.file.read_bytes())


def test_the_move_to_postgresql_and_back_loses_nothing(source, new_site):
    assert source.tables["telemetry_sample"][0] > 1000
    moved, back = new_site("postgresql"), new_site()
    assert "The audit log is intact" in succeeds(moved, "restore", source.file)
    assert call(moved, "back_up_beside_a_writer", "again.gz") == 1
    with connect(moved) as connection:
        late = "SELECT id FROM audit_event WHERE action = 'test.late'"
        connection.execute(f"DELETE FROM audit_unsealed WHERE event_id IN ({late})")
        connection.execute(f"DELETE FROM server_outgoing WHERE kind = 'event' AND key IN ({late})")
        connection.execute(f"DELETE FROM audit_event WHERE id IN ({late})")
        connection.execute("DELETE FROM telemetry_series WHERE label = 'late'")
    assert_whole(moved, source)
    succeeds(moved, "verify", "bundle.zip")
    assert "The audit log is intact" in succeeds(back, "restore", moved.folder / "again.gz")
    assert_whole(back, source)
    assert "not empty" in refusal(moved, "restore", source.file)


@pytest.mark.parametrize("engine", ["sqlite", "postgresql"])
def test_a_cut_off_file_stores_nothing(source, new_site, engine):
    site = new_site(engine)
    (site.folder / "cut.gz").write_bytes(source.file.read_bytes()[:-3])
    assert "cut off" in refusal(site, "restore", "cut.gz")
    tables = "sqlite_master" if engine == "sqlite" else "pg_tables WHERE schemaname = 'public'"
    with connect(site) as connection:
        assert connection.execute(f"SELECT count(*) FROM {tables}").fetchone() == (0,)
    assert (site.folder / "home/secret_key").read_text() != (
        source.site.folder / "home/secret_key"
    ).read_text()


def test_a_newer_release_that_has_migrated_takes_an_older_backup_and_not_the_reverse(
    source, new_site
):
    site = new_site(
        "postgresql",
        DJANGO_SETTINGS_MODULE="newer",
        FABRICOPS_SECRET_KEY="a key that is kept elsewhere",
    )
    (site.folder / "newer.py").write_text(
        "from fabricops.settings import *\nINSTALLED_APPS.append('later')"
    )
    (site.folder / "later/migrations").mkdir(parents=True)
    (site.folder / "later/migrations/__init__.py").touch()
    (site.folder / "later/migrations/0001_motto.py").write_text(LATER_MIGRATION)
    succeeds(site, "migrate")
    assert "not that of the backup" in succeeds(site, "restore", source.file)
    with connect(site) as connection:
        (count,) = connection.execute(
            "SELECT count(*) FROM accounts_team WHERE motto = name"
        ).fetchone()
    assert count == source.tables["accounts_team"][0] > 0
    succeeds(site, "backup", newer := site.folder / "newer.gz")
    assert (
        newer.stat().st_mode & 0o777,
        b"kept elsewhere" in gzip.decompress(newer.read_bytes()),
    ) == (0o600, False)
    assert "replaces nothing" in refusal(site, "backup", newer)
    assert "from a newer FabricOps" in refusal(new_site(), "restore", newer)


def test_a_run_that_was_live_is_rolled_back_and_takes_nothing_more_out(source, new_site):
    old, new = copy_of(source.site, new_site()), new_site()
    run = call(old, "start_a_run")
    with subprocess.Popen(
        [*old.program, "backup", "-"], env=old.environment, stdout=subprocess.PIPE
    ) as backup:
        command = [*new.program, "restore", "-"]
        notes = subprocess.check_output(
            command, env=new.environment, stdin=backup.stdout, text=True
        )
    assert f"Run {run} " in notes
    assert "spine5" in notes.split("check them by hand")[1]
    assert "To confirm" in succeeds(new, "confirmrestore")
    assert call(new, "finish_run", run) == ["aborted", ["undone"]]
