"""Run inside a site's own process, on its database."""

import hashlib
import io
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace

from django.apps import apps
from django.conf import settings
from django.contrib.auth import authenticate
from django.db import connection
from django.db.models import Value
from django.db.models.fields.json import JSONField
from django.test import Client

from drills.runbooks.models import Run
from drills.simulator.playback import play
from drills.telemetry.models import Sample, Series
from drills.tickets.models import Bundle
from fabricops.accounts.models import Team, User
from fabricops.accounts.services import issue_token
from fabricops.audit.models import Event
from fabricops.audit.sealing import seal_events
from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.server import failures
from fabricops.server.backups.saving import back_up
from fabricops.web.models import KeyedRequest
from tests import world

PASSWORD = "a long password"


def add_awkward_data():
    admin = User.objects.get(username="admin")
    admin.set_password(PASSWORD)
    admin.save()
    text = "tab\t, line\n, \\N, \\., 'quotes\", 1e+30, 光 🔌"
    record(
        admin, "test.odd", admin, text, text=text, numbers=[1e16, -1.5e300, 1e-7, -0.0, 2.0, 2**70]
    )
    seal_events()
    null = Value(None, JSONField())
    KeyedRequest.objects.create(user=admin, key="k", content=bytes(range(256)), headers=null)
    series = Series.objects.create(provenance="uploaded", label="odd")
    for at, value in enumerate([0.1 + 0.2, 5e-324, float("inf")]):
        Sample.objects.create(series=series, at=1_773_133_200.123456 + at, value=value)
    deleted_id = Team.objects.create(name="gone").pk
    Team.objects.filter(pk=deleted_id).delete()
    (client := Client(SERVER_NAME="localhost")).force_login(admin)
    token = issue_token(admin, "test")[1]
    assert client.get(f"/api/v1/changes/{Run.objects.last().change.pk}/bundle/").status_code == 200
    seal_events()
    return {
        "token": token,
        "session": client.session.session_key,
        "deleted_id": deleted_id,
        "tables": digests(),
    }


def digests():
    """Through today's models, and none of the backup's code."""
    found = {}
    for model in apps.get_models(include_auto_created=True):
        if model._meta.model_name not in ("pulse", "session", "logintry", "restore"):
            rows = sorted(
                json.dumps(row, default=_text, sort_keys=True)
                for row in _backed_up(model).values_list()
            )
            text = "".join(rows).replace("-0.0,", "0.0,")
            found[model._meta.db_table] = [len(rows), hashlib.sha256(text.encode()).hexdigest()]
    return found


def _backed_up(model):
    """A restore adds an event of its own."""
    if model is Event:
        return Event.objects.exclude(action="restore.held")
    if model._meta.model_name == "outgoing":
        return model.objects.exclude(
            kind="event", key__in=Event.objects.filter(action="restore.held").values("pk")
        )
    if model._meta.model_name in ("seal", "unsealed"):
        return model._base_manager.exclude(event__action="restore.held")
    return model._base_manager.all()


def _text(value):
    return bytes(value).hex() if isinstance(value, bytes | memoryview) else str(value)


def use(token, session, bundle_path):
    tables = digests()
    browser, script = Client(SERVER_NAME="localhost"), Client(SERVER_NAME="localhost")
    browser.cookies["sessionid"] = session
    Path(bundle_path).write_bytes(Bundle.objects.last().content)
    return {
        "tables": tables,
        "password": authenticate(username="admin", password=PASSWORD) is not None,
        "token": script.get(
            "/api/v1/drills/", headers={"Authorization": f"Bearer {token}"}
        ).status_code,
        "session": browser.get("/").status_code,
        "new_id": Team.objects.create(name="new").pk,
    }


def back_up_beside_a_writer(path):
    """Another connection commits once the backup has begun to write."""

    def write():
        record(
            None,
            "test.late",
            Series.objects.create(provenance="uploaded", label="late"),
            "Too late",
        )

    class Interrupted(io.FileIO):
        calls = 0

        def write(self, data):
            self.calls += 1
            if self.calls == 1:
                ThreadPoolExecutor().submit(write).result()
            return super().write(data)

    with Interrupted(path, "w") as file:
        back_up(file)
    return Series.objects.filter(label="late").count()


def start_a_run():
    people = SimpleNamespace(**{user.username: user for user in User.objects.all()})
    people.second = people.admin
    with clock.stopped_at(clock.now() - timedelta(minutes=5)) as time:
        fabric = world.import_fabric(people.author)
        run = world.start(
            people, world.draft(people, fabric, targets=["spine4", "spine5"], canary=True)
        )
        play(run, time, until=world.is_out)
    return run.pk


def finish_run(pk):
    with clock.stopped_at(clock.now()) as time:
        play(run := Run.objects.get(pk=pk), time)
    return [run.state, list(run.actions.values_list("state", flat=True))]


def abort_on_a_full_disk(pk):
    browser = Client(SERVER_NAME="localhost", raise_request_exception=False)
    browser.force_login(User.objects.get(username="author"))

    def abort():
        missing = browser.get("/healthz/ready").json()["missing"]
        response = browser.post(f"/runs/{pk}/abort/")
        return {
            "names_the_disk": "disk space" in missing,
            "status": response.status_code,
            "says_so": "abort was not recorded" in response.text,
            "aborted": Run.objects.get(pk=pk).abort_requested_at is not None,
        }

    connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")
    filler = settings.HOME / "filler"
    with suppress(OSError):
        filler.write_bytes(bytes(32 * 2**20))
    with clock.stopped_at(Run.objects.get(pk=pk).due_at) as time:
        full = abort()
        filler.unlink()
        # As after a restart: only the home remembers.
        failures._missed_at.clear()
        time.advance(failures.REMEMBERED_S)
        missing = browser.get("/healthz/ready").json()["missing"]
        run = play(Run.objects.get(pk=pk), time)
    assert "disk was full" in run.abort_reason
    freed = {
        "names_the_disk": "disk space" in missing,
        "state": run.state,
        "out": run.actions.out().count(),
    }
    print(json.dumps({"full": full, "freed": freed}))
