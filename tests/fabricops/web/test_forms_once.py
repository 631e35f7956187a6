"""A form that is sent twice is done once, and a stale one overwrites nothing."""

import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from drills.changes.models import Change
from drills.changes.services import approval, standard
from drills.simulator.playback import play
from drills.tickets.models import Webhook
from drills.tickets.services.webhooks import save_webhook
from fabricops.accounts.models import Team, Token
from fabricops.web import resubmits
from fabricops.web.models import KeyedRequest
from tests import world
from tests.drills.tickets.conftest import BRIEF
from topology.models import Fault


def hidden_fields(client, address):
    return dict(
        re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', client.get(address).text)
    )


@pytest.fixture
def drill(people, fabric, time):
    return play(world.start(people, world.draft_drill(people, fabric, **BRIEF)), time).change.drill


def test_a_double_tap_raises_one_change_and_a_new_page_another(people, fabric, page):
    values = {"name": "Flash", "allowed_targets": ["spine"]}
    template = standard.propose_template(people.author, world.draft(people, fabric), values)
    standard.approve_template(people.approver, template)
    client, address = page(people.author), f"/templates/{template.pk}/raise/"
    body = {**hidden_fields(client, address), "targets": "spine5"}
    first, second = client.post(address, body), client.post(address, body)
    assert (first["Location"], template.changes.count()) == (second["Location"], 1)
    assert "only once" in client.get(second["Location"]).text
    # Going back and typing something else is another request, and so is the same on a new page.
    client.post(address, {**body, "targets": "spine6"})
    client.post(address, {**body, **hidden_fields(client, address)})
    assert template.changes.count() == 3


def test_a_double_tap_saves_one_plan(people, fabric, page):
    client, address = page(people.author), f"/changes/new/?fabric={fabric.pk}"
    typed = {
        field.name: field.value()
        for field in client.get(address).context["form"]
        if field.value() is not None
    }
    body = {**typed, **hidden_fields(client, address), "title": "Flash"}
    assert [client.post(address, body).status_code for _ in range(2)] == [302, 302]
    assert Change.objects.count() == 1


def test_a_double_tap_records_one_review(people, fabric, page):
    change, client = (
        approval.submit(people.author, world.draft(people, fabric)),
        page(people.approver),
    )
    for decision in ("approve", "comment"):
        body = {
            **hidden_fields(client, change.get_absolute_url()),
            "decision": decision,
            "comment": "Good.",
        }
        assert [
            client.post(f"/changes/{change.pk}/review/", body).status_code for _ in range(2)
        ] == [302, 302]
    assert change.reviews.count() == 2


def test_a_refused_form_can_be_sent_again(people, fabric, page):
    client, address = page(people.admin), "/teams/new/"
    team = Team.objects.create(name="east", function="network", contact="#east")
    body = {
        **hidden_fields(client, address),
        "name": "east",
        "function": "network",
        "contact": "#new",
    }
    assert client.post(address, body).status_code == 400
    team.delete()
    assert client.post(address, body).status_code == 302


def test_a_repeat_waits_for_the_first_and_never_runs_beside_it(people, fabric, page, monkeypatch):
    client, address = page(people.author), f"/fabrics/{fabric.pk}/faults/new/"
    body = {**hidden_fields(client, address), "name": "spine1"}
    assert client.post(address, body).status_code == 302
    KeyedRequest.objects.update(status=None)
    monkeypatch.setattr(resubmits.time, "sleep", lambda seconds: None)
    assert "still being worked on" in client.post(address, body).text
    monkeypatch.setattr(
        resubmits.time, "sleep", lambda seconds: KeyedRequest.objects.update(status=302)
    )
    assert (client.post(address, body).status_code, Fault.objects.count()) == (302, 1)


def test_a_file_of_the_same_name_and_size_is_not_taken_for_a_repeat(rf):
    def sending(content):
        return resubmits.fingerprint_of(
            rf.post("/", {"file": SimpleUploadedFile("links.csv", content)})
        )

    assert sending(b"leaf1") == sending(b"leaf1") != sending(b"leaf2")


def test_reloading_a_new_secret_makes_no_other(people, page):
    webhook = save_webhook(
        people.admin, Webhook(), {"name": "hook", "url": "https://unused.invalid"}
    )
    client, address = page(people.admin), f"/webhooks/{webhook.pk}/rotate/"
    body = hidden_fields(client, "/webhooks/")
    shown = client.post(address, body)
    reloaded = client.post(address, body)
    webhook.refresh_from_db()
    assert (webhook.secret in shown.text, webhook.secret in reloaded.text) == (True, False)
    assert "no-store" in shown["Cache-Control"]
    assert not any(stored.content for stored in KeyedRequest.objects.all())

    body = {
        **hidden_fields(client, "/account/tokens/new/"),
        "name": "ci",
        "scope": "read",
        "days": 1,
    }
    assert [client.post("/account/tokens/new/", body).status_code for _ in range(2)] == [200, 409]
    assert Token.objects.count() == 1


def test_a_hold_is_never_taken_for_a_repeat(people, fabric, page):
    run, client = world.start(people, world.draft(people, fabric)), page(people.author)
    body = hidden_fields(client, run.get_absolute_url())
    for command in ("hold", "resume", "hold"):
        client.post(f"/runs/{run.pk}/{command}/", body)
    run.refresh_from_db()
    assert run.hold_requested


def test_a_second_reviewer_sees_the_firsts_findings_and_keeps_their_own(people, drill, page):
    first, second, address = page(people.author), page(people.second), f"/drills/{drill.pk}/review/"
    opened = hidden_fields(second, address)
    first.post(address, {**hidden_fields(first, address), "findings": "The alarm was late."})
    refused = second.post(address, {**opened, "findings": "The runbook is old."})
    drill.refresh_from_db()
    assert (refused.status_code, drill.findings) == (412, "The alarm was late.")
    assert all(words in refused.text for words in ("The alarm was late.", "The runbook is old."))
    knowing = dict(re.findall(r'name="(if_match)" value="([^"]*)"', refused.text))
    assert second.post(address, {**opened, **knowing, "findings": "Both."}).status_code == 302


def test_a_review_in_the_api_takes_if_match(people, drill, api):
    client, address = api(people.author), f"/api/v1/drills/{drill.pk}/"
    headers = {"If-Match": client.get(address)["ETag"]}
    replies = [
        client.post(f"{address}review/", {"findings": text}, headers=headers)
        for text in ("One.", "Two.")
    ]
    assert [reply.status_code for reply in replies] == [200, 412]


def test_a_stale_form_does_not_bring_a_disabled_user_back(people, page):
    client, address = page(people.admin), f"/people/{people.second.pk}/"
    body = {
        **hidden_fields(client, address),
        "username": "second",
        "role": "approver",
        "is_active": "on",
    }
    people.second.is_active = False
    people.second.save()
    assert client.post(address, body).status_code == 412
    assert client.post(address, {**body, **hidden_fields(client, address)}).status_code == 302
