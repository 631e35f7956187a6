"""Run by today's code inside an upgraded site. It reads and uses what the release stored, and says what it found."""

import json
from datetime import datetime
from pathlib import Path

from django.contrib.sessions.models import Session
from django.test import Client

from drills.changes.models import Change
from drills.changes.services import gate
from drills.changes.services.documents import hash_of, plan_document
from drills.changes.services.requirements import requirements_of
from drills.runbooks.models import Run
from drills.tickets.models import Bundle
from fabricops.accounts.models import User
from fabricops.common import clock
from lab.crawl import crawl
from tests import world
from topology.models import Fabric

LONGEST_RUN_S = 3600


def failing_pages(session):
    """One page of each kind, and the main pages of every fabric, change and run."""
    client = Client(SERVER_NAME="localhost", raise_request_exception=False)
    client.cookies["sessionid"] = session
    failing = {}

    def fetch(address):
        response = client.get(address, follow=True)
        if response.status_code != 200 or response.request["PATH_INFO"] == "/login/":
            failing[address] = response.status_code
        return response.text

    list(crawl(fetch))
    for record in (*Change.objects.all(), *Run.objects.all()):
        fetch(record.get_absolute_url())
    for fabric in Fabric.objects.all():
        for part in ("", "failures/", "faults/", "jobs/", "findings/", "overlays/", "history/"):
            fetch(fabric.get_absolute_url() + part)
    return failing


def confirm_restore(api, old_session):
    """Returns a new login, since a restore ends the old one."""
    assert not Session.objects.filter(pk=old_session).exists()
    assert api.post("/api/v1/restore/confirm/").status_code == 200
    browser = Client()
    browser.force_login(User.objects.get(username="admin"))
    return browser.session.session_key


def save_bundles():
    for bundle in Bundle.objects.all():
        Path(f"bundle-{bundle.pk}.zip").write_bytes(bundle.content)


def play_out(run, time):
    # A run that is stuck must fail the test, and not hang it.
    deadline = clock.after(LONGEST_RUN_S)
    world.play_confirming(
        run, time, User.objects.get(username="author"), until=lambda run: clock.now() > deadline
    )
    return {"state": run.state, "actions": sorted({action.state for action in run.actions.all()})}


def start_and_play(api, change_pk, time):
    started = api.post(f"/api/v1/changes/{change_pk}/start/")
    if started.status_code >= 300:
        return started.text
    return play_out(Change.objects.get(pk=change_pk).run, time)


def objections_to(change_pk):
    readiness = gate.readiness_of(Change.objects.get(pk=change_pk))
    return {
        "blocking": sorted({check.code for check in readiness.blockers}),
        "overridden": sorted({check.code for check in readiness.objections if not check.blocks}),
    }


def use(facts_path):
    facts = json.loads(Path(facts_path).read_text())
    headers = {"Authorization": f"Bearer {facts['token']}"}
    api = Client(SERVER_NAME="localhost", headers=headers, raise_request_exception=False)
    save_bundles()
    # At the moment when the release stopped, so that no window has ended and nothing has grown stale.
    with clock.stopped_at(datetime.fromisoformat(facts["now"])) as time:
        if api.get("/api/v1/restore/").json()["held"]:
            facts["session"] = confirm_restore(api, facts["session"])
        statuses = {address: api.get(address).status_code for address in facts["addresses"]}
        return {
            "failing_addresses": {
                address: status for address, status in statuses.items() if status != 200
            },
            "failing_pages": failing_pages(facts["session"]),
            "plan_hashes": {
                change.pk: hash_of(plan_document(change)) for change in Change.objects.all()
            },
            "approvers": {
                change.pk: sorted(user.username for user in requirements_of(change).approvers)
                for change in Change.objects.all()
            },
            "objections": objections_to(facts["overridden_change"]),
            "live_run": play_out(Run.objects.get(pk=facts["live_run"]), time),
            "approved_change": start_and_play(api, facts["approved_change"], time),
        }
