import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import psycopg
import pytest
from django.db import OperationalError, connection

from drills.runbooks.services import control
from drills.runbooks.services.executor import advance_run
from drills.runbooks.services.full_disk import REASON
from drills.simulator.playback import play
from fabricops.server import failures
from fabricops.server.health import obstacles_to_undo
from lab.processes import CHECKOUT
from tests import world
from tests.databases import save_database
from tests.programs import require


def sqlite_is_full():
    with (
        closing(sqlite3.connect(":memory:")) as small,
        pytest.raises(sqlite3.OperationalError) as raised,
    ):
        small.executescript("PRAGMA max_page_count = 1; CREATE TABLE anything (text)")
    return raised.value


@pytest.fixture
def run(people, fabric, time, monkeypatch, settings, tmp_path):
    settings.HOME = tmp_path
    monkeypatch.setattr(failures, "_missed_at", [])
    monkeypatch.setattr(failures, "_refused_at", [])
    started = world.start(people, world.draft(people, fabric, targets=["spine4"]))
    play(started, time, until=world.is_out)
    return started


@pytest.fixture
def failing(monkeypatch):
    def with_error(cause):
        def write(*arguments, **options):
            with connection.wrap_database_errors:
                raise OperationalError from cause

        monkeypatch.setattr(control, "_request", write)

    return with_error


@pytest.mark.parametrize("cause", [sqlite_is_full, psycopg.errors.DiskFull])
def test_abort_says_that_it_was_not_recorded_and_what_to_do(
    run, people, page, api, failing, time, cause
):
    browser, script = page(people.author), api(people.author)
    browser.raise_request_exception = script.raise_request_exception = False
    failing(cause())
    shown, told = (
        browser.post(f"/runs/{run.pk}/abort/"),
        script.post(f"/api/v1/runs/{run.pk}/abort/"),
    )
    assert (shown.status_code, told.status_code, told.json()["code"]) == (503, 503, "disk_full")
    for text in (shown.text, told.json()["detail"]):
        assert [
            part
            for part in ("abort was not recorded", "Free", "by hand", "spine4")
            if part not in text
        ] == []
    assert "disk space" in script.get("/healthz/ready").json()["missing"]
    assert "no disk space" in obstacles_to_undo()
    time.advance(failures.REMEMBERED_S)
    assert "disk space" not in script.get("/healthz/ready").json()["missing"]


def refuse_writes(execute, sql, *rest):
    if sql.startswith(("INSERT", "UPDATE")):
        raise OperationalError from psycopg.errors.DiskFull()
    return execute(sql, *rest)


def refuse_new_rows(execute, sql, *rest):
    return execute(sql, *rest) if sql.startswith("UPDATE") else refuse_writes(execute, sql, *rest)


@pytest.mark.parametrize("is_one_machine", [True, False])
def test_an_abort_that_met_a_full_disk_takes_effect_once_there_is_room(
    run, people, api, time, settings, is_one_machine
):
    script = api(people.author)
    script.raise_request_exception = False
    with connection.execute_wrapper(refuse_writes if is_one_machine else refuse_new_rows):
        told = script.post(f"/api/v1/runs/{run.pk}/abort/").json()
    assert "aborts by itself" in told["detail"]
    # The worker is another process.
    failures._missed_at.clear()
    if not is_one_machine:
        (settings.HOME / failures.MISSED_WRITE_FILE).unlink()
    play(run, time)
    assert (run.state, run.abort_reason, run.actions.out().count()) == ("aborted", REASON, 0)


def test_a_run_that_could_not_write_is_aborted_and_a_later_one_is_not(run, people, fabric, time):
    time.advance(1)
    with connection.execute_wrapper(refuse_writes), pytest.raises(OperationalError):
        advance_run(run.pk)
    assert play(run, time).state == "aborted"
    later = world.start(people, world.draft(people, fabric, targets=["spine5"]))
    assert world.play_confirming(later, time, people.author).state == "completed"


def test_another_failure_of_the_database_is_told_too_and_is_not_blamed_on_the_disk(
    run, people, api, failing
):
    script = api(people.author)
    script.raise_request_exception = False
    failing(psycopg.OperationalError())
    told = script.post(f"/api/v1/runs/{run.pk}/abort/").json()
    assert (told["code"], "abort was not recorded" in told["detail"]) == ("database_failed", True)
    assert "abort" not in script.post(f"/api/v1/runs/{run.pk}/hold/").json()["detail"]
    assert not failures.is_full()


@pytest.mark.system
@pytest.mark.django_db(transaction=True)
def test_on_a_real_full_file_system(run, tmp_path):
    save_database(tmp_path / "start.sqlite3")
    (tmp_path / "home").mkdir()
    mount = 'mount -t tmpfs -o size=16m small home && cp start.sqlite3 home/fabricops.sqlite3 && exec "$@"'
    code = f"from tests.fabricops.server import probes; probes.abort_on_a_full_disk({run.pk})"
    shell = [sys.executable, "-m", "fabricops", "shell", "--no-imports", "--command", code]
    environment = {
        "PATH": os.environ["PATH"],
        "PYTHONPATH": str(CHECKOUT),
        "FABRICOPS_HOME": "home",
    }
    command = [require("unshare"), "--map-root-user", "--mount", "sh", "-c", mount, "sh", *shell]
    assert json.loads(subprocess.check_output(command, cwd=tmp_path, env=environment)) == {
        "full": {"names_the_disk": True, "status": 503, "says_so": True, "aborted": False},
        "freed": {"names_the_disk": False, "state": "aborted", "out": 0},
    }
