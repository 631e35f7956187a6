"""Version checks, and the upsert by ticket."""

from drills.changes.models import Change
from fabricops.audit.models import Event
from fabricops.web.idempotency import exclusively
from tests import world

URL = "/api/v1/changes/by-ticket/CHG0030001/"


def test_an_edit_from_a_stale_reading_is_refused(people, fabric, api):
    client, change = api(people.admin), world.draft(people, fabric)
    for url, field in (
        (f"/api/v1/changes/{change.pk}/", "title"),
        (f"/api/v1/users/{people.viewer.pk}/", "username"),
    ):
        read = {"If-Match": client.get(url)["ETag"]}
        saved = client.patch(url, {field: "first"}, headers=read)
        assert client.patch(url, {field: "second"}, headers=read).status_code == 412
        assert (
            client.patch(url, {field: "third"}, headers={"If-Match": saved["ETag"]}).json()[field]
            == "third"
        )


def test_a_stale_version_is_refused_even_for_the_ticket_alone(people, fabric, api):
    client, url = api(people.author), f"/api/v1/changes/{world.draft(people, fabric).pk}/"
    assert client.patch(url, {"title": "New", "version": 1}).json()["version"] == 2
    assert client.patch(url, {"external_id": "T-1", "version": 1}).status_code == 409


def test_an_upsert_creates_then_updates(people, fabric, api):
    client = api(people.author)
    assert client.get(URL).json()["code"] == "not_found"
    created = client.put(URL, {"fabric": fabric.pk, "title": "First", "targets": ["spine4"]})
    updated = client.put(URL, {"title": "Second"})
    assert (created.status_code, updated.status_code, Change.objects.count()) == (201, 200, 1)
    found = client.get(URL).json()
    assert (found["title"], found["targets"], found["external_id"]) == (
        "Second",
        ["spine4"],
        "CHG0030001",
    )


def test_a_repeated_upsert_changes_nothing_even_once_it_runs(people, fabric, api):
    client = api(people.author)
    world.start(people, world.draft(people, fabric, external_id="CHG0030001"))
    events = Event.objects.count()
    assert client.put(URL, {"fabric": fabric.pk, **world.PLAN}).json()["state"] == "running"
    assert client.put(URL, {"title": "Other"}).status_code == 409
    assert Event.objects.count() == events


def test_an_upsert_is_refused_beside_another_and_for_another_ticket(people, fabric, api):
    client, plan = api(people.author), {"fabric": fabric.pk, "title": "First"}
    with exclusively("the ticket 'CHG0030001'"):
        assert client.put(URL, plan).status_code == 409
    assert client.put(URL, {**plan, "external_id": "OTHER"}).status_code == 400
    assert not Change.objects.exists()
