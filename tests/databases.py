"""Databases that are built once in a run, by the first worker to need them. Each test starts on a copy of one."""

import fcntl
import io
import os
import shutil
import sqlite3
from contextlib import closing

import pytest
from django.apps import apps
from django.core.management import call_command
from django.db import connection
from django.test import override_settings

from fabricops.common import clock
from tests import world
from tests.servers import Site, succeeds

IN_MEMORY = "file:memorydb_default?mode=memory&cache=shared"
IN_A_SITE = "home/fabricops.sqlite3"


def save_database(path):
    with closing(sqlite3.connect(path)) as file:
        connection.connection.backup(file)


def load_database(path):
    connection.ensure_connection()
    with closing(sqlite3.connect(path)) as file:
        file.backup(connection.connection)


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    """`built_once(name, build)` is a path that `build(path)` has made. The next run builds it anew."""
    folder = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        folder = folder.parent

    def path_of(name, build):
        path = folder / name
        with (folder / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not path.exists():
                # Elsewhere, so that no worker takes what a failed build has left.
                unfinished = tmp_path_factory.mktemp("building") / name
                build(unfinished)
                unfinished.rename(path)
        return path

    return path_of


@pytest.fixture(scope="session")
def empty_database(
    django_test_environment, django_db_use_migrations, django_db_blocker, built_once
):
    """Migrating takes ten seconds, so without `--migrations` the tables are made straight from the models."""
    connection.settings_dict["NAME"] = IN_MEMORY

    def build(path):
        unmigrated = (
            {} if django_db_use_migrations else {app.label: None for app in apps.get_app_configs()}
        )
        with django_db_blocker.unblock(), override_settings(MIGRATION_MODULES=unmigrated):
            call_command("migrate", run_syncdb=True, verbosity=0)
            save_database(path)

    return built_once("empty.sqlite3", build)


@pytest.fixture(scope="session")
def hall_database(empty_database, django_db_blocker, built_once):
    def build(path):
        with django_db_blocker.unblock(), clock.stopped_at(world.START):
            load_database(empty_database)
            world.import_fabric(world.find_or_add_people().author)
            save_database(path)

    return built_once("hall.sqlite3", build)


@pytest.fixture(scope="session")
def migrated_site(empty_database, django_db_use_migrations):
    """`migrated_site(folder)` is a `Site` whose database has its tables and nothing more."""

    def in_folder(folder):
        site = Site(folder)
        (folder / "home").mkdir()
        if django_db_use_migrations:
            shutil.copy(empty_database, folder / IN_A_SITE)
        else:
            succeeds(site, "migrate")
        return site

    return in_folder


@pytest.fixture(scope="session")
def demo_database(empty_database, django_db_blocker, built_once):
    def build(path):
        with django_db_blocker.unblock():
            load_database(empty_database)
            call_command("demo", stdout=io.StringIO())
            save_database(path)

    return built_once("demo.sqlite3", build)


def _starting_database(request):
    if "demo" in request.fixturenames:
        return "demo_database"
    # To a test with a clock of its own, the hall that is already built would be stale.
    if "fabric" in request.fixturenames and request.getfixturevalue("time").time == world.START:
        return "hall_database"
    return "empty_database"


@pytest.fixture
def django_db_setup(request, django_db_blocker):
    """In place of pytest-django's, and before each test's transaction. So ids begin anew even after a commit."""
    path = request.getfixturevalue(_starting_database(request))
    with django_db_blocker.unblock():
        load_database(path)
