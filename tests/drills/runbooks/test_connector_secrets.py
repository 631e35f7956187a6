import html
import json
import re
from importlib import import_module

import msgspec
import pytest
from django.apps import apps

from drills.runbooks.drivers.command import CommandDriver
from drills.runbooks.drivers.command.runner import CommandSettings, Runner
from drills.runbooks.drivers.http import HttpDriver
from drills.runbooks.models import Connector
from drills.runbooks.services.connectors import load_driver
from drills.telemetry.models import Source
from drills.telemetry.services.sources import save_source
from drills.tickets.models import Delivery, Webhook
from drills.tickets.services.webhooks import queue_webhooks
from fabricops.audit.models import Event, Unsealed
from fabricops.audit.sealing import check_chain
from fabricops.common.errors import InputError
from fabricops.common.masking import HIDDEN, hidden, with_stored_values
from fabricops.common.secrets import excerpt
from tests import world

KEY = "hunter2-hunter2"
HTTP = {**HttpDriver.presets["example"], "headers": {"X-Api-Key": KEY}}
COMMAND = {
    "operations": {"version": {"per": "device", "read": ["true"]}},
    "environment": {"SSHPASS": KEY},
}
IN_WORDS = {"operations": {"version": {"per": "device", "read": ["switchctl", "--password", KEY]}}}


@pytest.fixture(
    params=[
        ("http", HTTP),
        ("command", COMMAND),
        ("command", IN_WORDS),
        ("slurm", {"environment": {"SLURM_JWT": KEY}}),
    ]
)
def connector(request, people, api, settings):
    driver, values = request.param
    settings.ENABLED_DRIVERS = [driver]
    made = api(people.admin).post(
        "/api/v1/connectors/", {"name": "hall", "driver": driver, "settings": values}
    )
    assert (made.status_code, KEY in made.text) == (201, False), made.text
    return Connector.objects.get()


def test_no_reader_and_no_event_gets_the_value(connector, people, page):
    admin = page(people.admin)
    paths = [
        "/api/v1/connectors/",
        f"/api/v1/connectors/{connector.pk}/",
        f"/connectors/{connector.pk}/",
    ]
    for path in [*paths, "/api/v1/events/", "/api/v1/events/feed/"]:
        text = admin.get(path).text
        assert (KEY in text, HIDDEN in text) == (False, True), path
    assert KEY not in str(list(Event.objects.values()))
    assert not any(
        entry["redacted"] for entry in admin.get("/api/v1/events/feed/").json()["results"]
    )
    load_driver("hall")
    assert excerpt(f"401: {KEY} is not a key") == "401: *** is not a key"


def test_a_secret_of_no_known_shape_reaches_no_event(people, api, settings, fabric):
    settings.ENABLED_DRIVERS = ["command", "http"]
    words, url = ["switchctl", "-k", KEY], f"https://pdu.example/{KEY}"
    command = {"operations": {"version": {"per": "device", "read": words}}, "deadline_s": 9}
    bodies = [
        ("connectors", {"name": "a", "driver": "command", "settings": command}),
        ("connectors", {"name": "b", "driver": "http", "settings": {**HTTP, "url": url}}),
        (
            "live-sources",
            {
                "name": "c",
                "fabric": fabric.pk,
                "kind": "ufm",
                "settings": {
                    "url": "https://ufm.example",
                    "user": KEY,
                    "secret_variable": "FABRICOPS_TOKEN_UFM",
                },
            },
        ),
        (
            "connections",
            {
                "name": "d",
                "kind": "servicenow",
                "url": url,
                "username": KEY,
                "token_variable": "FABRICOPS_TOKEN_NOW",
            },
        ),
    ]
    admin = api(people.admin)
    for route, body in bodies:
        made = admin.post(f"/api/v1/{route}/", body)
        assert made.status_code == 201, made.text
    save_source(people.admin, Source(), {"name": "e", "url": url})
    words[-1] += "2"
    admin.patch(f"/api/v1/connectors/{Connector.objects.get(name='a').pk}/", {"settings": command})
    edit = Event.objects.get(action="connector.updated")
    assert edit.summary.endswith(": settings.operations")
    assert edit.data["values"]["settings"] == {"operations": HIDDEN, "deadline_s": 9}
    logged = str(list(Event.objects.values()))
    assert (KEY in logged, "FABRICOPS_TOKEN_UFM" in logged, "pdu.example" in logged) == (
        False,
        True,
        True,
    )
    assert not any(
        entry["redacted"] for entry in admin.get("/api/v1/events/feed/").json()["results"]
    )


def test_a_command_that_fails_does_not_repeat_what_was_typed_into_it():
    words = ["ls", "--directory", "Zq7-unusual"]
    settings = {"operations": {"version": {"per": "device", "read": words}}}
    failure = Runner(msgspec.convert(settings, CommandSettings)).run(words, {}, 5).failure
    assert ("Zq7" in failure, "No such file" in failure) == (False, True)


def test_saving_what_was_shown_keeps_the_value(connector, people, api, page):
    script, browser, path = api(people.admin), page(people.admin), f"/connectors/{connector.pk}/"
    shown = script.get(f"/api/v1{path}").json()["settings"]
    assert script.patch(f"/api/v1{path}", {"settings": shown}).status_code == 200
    typed = html.unescape(
        re.search(r"<textarea[^>]*>(.*?)</textarea>", browser.get(path).text, re.DOTALL)[1]
    )
    assert (
        browser.post(
            path, {"name": "hall", "driver": connector.driver, "settings": typed}
        ).status_code
        == 302
    )
    assert Connector.objects.get().settings == connector.settings
    replaced = json.loads(json.dumps(shown).replace(HIDDEN, "another"))
    script.patch(f"/api/v1{path}", {"settings": replaced})
    assert Connector.objects.get().settings == replaced


def test_a_copy_of_what_was_shown_is_refused(connector, people, api):
    copy = {"name": "copy", "driver": connector.driver, "settings": hidden(connector.settings)}
    assert (
        "No value is stored for"
        in api(people.admin).post("/api/v1/connectors/", copy).json()["detail"]
    )


def test_a_secret_is_known_by_its_name_anywhere_and_a_reference_to_one_is_none():
    public = {
        "secrets": {"API_KEY": "FABRICOPS_TOKEN_X"},
        "token_header": "X-Key",
        "query": {"token": "{run_id}"},
    }
    assert hidden(public) == public
    assert hidden({"login": [{"json": {"password": KEY}}]}) == {
        "login": [{"json": {"password": HIDDEN}}]
    }


@pytest.mark.parametrize(
    ("subject_type", "values"), [("connector", {"settings": HTTP}), ("user", {"email": KEY})]
)
def test_what_the_release_stored_is_hidden_and_the_chain_still_checks(
    people, page, subject_type, values
):
    stored = {"subject_type": subject_type, "subject_id": 1, "data": {"values": values}}
    event = Event.objects.create(action=f"{subject_type}.updated", **stored)
    Unsealed.objects.create(event=event)
    viewer = page(people.viewer)
    for path in (
        "/api/v1/events/",
        f"/api/v1/events/{event.pk}/",
        "/api/v1/events/feed/",
        "/events/?export=csv",
    ):
        assert KEY not in viewer.get(path).text
    assert viewer.get("/api/v1/events/feed/").json()["results"][-1]["redacted"]
    assert check_chain().intact
    Webhook.objects.create(name="all", url="https://hooks.example/")
    queue_webhooks(event, None)
    body = Delivery.objects.get().body
    assert KEY not in body
    Delivery.objects.update(body=body.replace(HIDDEN, KEY))
    import_module("drills.tickets.migrations.0004_hide_secrets_in_deliveries").hide_secrets(
        apps, None
    )
    assert Delivery.objects.get().body == body


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        (["cli", "--password", "it's a secret", "down"], "cli --password (hidden) down"),
        (["cli", "--api-token=abc", "down"], "cli --api-token=(hidden) down"),
        (["sshpass", "-p", "abc", "ssh", "-p", "22"], "sshpass -p (hidden) ssh -p 22"),
        (["ipmitool", "-U", "root", "-P", "abc", "power"], "ipmitool -U root -P (hidden) power"),
        (
            ["curl", "-u", "root:abc", "-H", "Authorization: Bearer abc", "-k"],
            "curl -u root:(hidden) -H Authorization: (hidden) -k",
        ),
        (
            ["curl", "https://root:abc@pdu.example/off"],
            "curl https://root:(hidden)@pdu.example/off",
        ),
        (["sh", "-c", "API_KEY=abc cli down"], "sh -c API_KEY=(hidden) cli down"),
    ],
)
def test_only_the_secret_in_a_command_is_hidden(words, shown):
    assert " ".join(hidden(words)) == shown
    assert hidden(hidden(words)) == hidden(words)
    assert with_stored_values(hidden(words), words) == words


def test_a_command_that_only_names_its_secret_is_shown_whole():
    words = [
        "sh",
        "-c",
        'curl -H "Authorization: Bearer $API_KEY" --password ${PASSWORD} --token={token}',
    ]
    assert hidden(words) == words
    assert hidden(dict(CommandDriver.presets)) == CommandDriver.presets


def test_a_hidden_word_that_has_moved_must_be_given_again():
    words = ["cli", "--password", KEY, "down"]
    with pytest.raises(InputError, match="No value is stored"):
        with_stored_values(["sudo", *hidden(words)], words)


@pytest.mark.parametrize(
    ("driver", "template", "values"),
    [
        ("command", ["switchctl", "--password", "it's & more", "{device}"], {}),
        (
            "http",
            {"path": "/{device}", "query": {"token": "it's & more"}, "json": {"password": "more"}},
            {"url": "http://127.0.0.1:9"},
        ),
    ],
)
def test_a_dry_run_shows_no_secret_however_it_would_be_quoted(
    people, fabric, bench, page, settings, driver, template, values
):
    settings.ENABLED_DRIVERS = [driver]
    isolate = {
        "per": "device",
        "applied_if": "down",
        **dict.fromkeys(("apply", "undo", "probe"), template),
    }
    made = Connector.objects.create(
        name="hall", driver=driver, settings={"operations": {"isolate": isolate}, **values}
    )
    made.fabrics.add(fabric)
    change = world.draft(people, fabric, **bench.plan | {"driver": "hall"})
    steps = page(people.viewer).get(f"/api/v1/changes/{change.pk}/dry-run/").json()["steps"]
    shown = str([step["commands"] for step in steps if step["step"]["kind"] == "action"])
    assert ("more" in shown, "hidden" in shown, "spine4" in shown) == (False, True, True)


def test_a_devices_error_loses_what_looks_like_a_secret():
    assert (
        excerpt("login failed: password=swordfish\nfor root")
        == "login failed: password=removed for root"
    )
