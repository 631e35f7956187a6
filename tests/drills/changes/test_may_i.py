"""May I take this out now? In the page, the API and the command."""

import json
import re
from html import unescape

import httpx
import pytest
from click.testing import CliRunner

from drills.changes.models import Period
from fabricops.accounts.services import issue_token
from fabricops.cli import file_commands
from fabricops.common import remote
from tests import world


@pytest.fixture
def ask(people, fabric, api):
    client = api(people.viewer, "read")
    return lambda query: client.get(f"/api/v1/fabrics/HALL/may-i/?{query}").json()


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("targets=spine1", "go"),
        ("targets=spine[1-2]&for=90m", "go"),
        ("targets=spine1&targets=spine2 spine3", "no-go"),
        ("targets=ups:a", "no-go"),
        ("targets=leaf1", "no-go"),
        ("targets=leaf1&empty_hosts=true", "unknown"),
    ],
)
def test_the_targets_are_judged_together(ask, query, answer):
    assert ask(query)["answer"] == answer


@pytest.mark.parametrize(
    "query", ["", "targets=spine9", "targets=spine1&for=2", "targets=spine1&for=31d"]
)
def test_a_question_that_is_not_understood_gets_no_answer(ask, query):
    assert ask(query)["code"] == "invalid"


def test_approved_work_and_freezes_count_for_as_long_as_was_asked(people, fabric, bench, ask):
    world.approve(
        people,
        world.draft(
            people, fabric, targets=["spine7", "spine8"], **bench.plan, **world.window(3, 1)
        ),
    )
    assert [ask(f"targets=spine1&for={time}")["answer"] for time in ("2h", "4h")] == ["go", "no-go"]
    soon = world.window(1, 1)
    Period.objects.create(
        name="Checkpoint", starts_at=soon["window_start"], ends_at=soon["window_end"]
    )
    assert [ask(f"targets=spine1&for={time}")["answer"] for time in ("30m", "2h")] == [
        "go",
        "no-go",
    ]


def test_the_box_answers_and_its_button_starts_the_plan(people, fabric, page):
    browser, url = page(people.author), f"/fabrics/{fabric.pk}/may-i/"
    for route in ("", "map/"):
        assert f'action="{url}"' in browser.get(f"/fabrics/{fabric.pk}/{route}").text
    refused = browser.get(url, {"targets": "<b>x</b>"})
    assert (refused.status_code, "<b>x" in refused.text) == (400, False)
    text = browser.get(url, {"targets": "spine1, spine2", "duration": "3h"}).text
    assert "Taking out spine[1-2] together" in text
    form = browser.get(unescape(re.search(r'href="([^"]*)">Turn it', text)[1])).context["form"]
    assert form.initial["targets"] == "spine1, spine2"
    assert (form.initial["window_end"] - form.initial["window_start"]).total_seconds() == 3 * 3600
    assert "Turn it" not in page(people.viewer).get(url, {"targets": "spine1"}).text


@pytest.fixture
def command(people, fabric, client, monkeypatch):
    """Runs a command whose requests the test client answers."""

    def fetch(request, **limits):
        reply = client.get(
            request.url.raw_path.decode(),
            headers={"Authorization": request.headers["Authorization"]},
        )
        return httpx.Response(reply.status_code, content=reply.content)

    monkeypatch.setattr(remote, "fetch", fetch)
    env = {
        "FABRICOPS_URL": "http://127.0.0.1:9/",
        "FABRICOPS_API_TOKEN": issue_token(people.viewer, "cli", "read")[1],
    }
    return lambda *words, input=None, **changed: CliRunner().invoke(
        file_commands, words, input, env | changed
    )


def test_the_command_exits_with_the_answer(command):
    asked = [("spine1",), ("spine1", "spine[2-3]"), ("leaf1", "--empty-hosts")]
    assert [command("may-i", "hall", *words).exit_code for words in asked] == [0, 1, 2]
    pasted = command("may-i", "hall", "-", "--json", input="spine1\n\nleaf1:up2\n")
    assert json.loads(pasted.stdout)["targets"] == ["device:spine1", "link:leaf1:up2"]


@pytest.mark.parametrize(
    ("words", "changed", "cause"),
    [
        (["hall", "spine9"], {}, "matches nothing"),
        (["nowhere", "spine1"], {}, "no fabric"),
        (["hall", "spine1"], {"FABRICOPS_API_TOKEN": None}, "FABRICOPS_API_TOKEN"),
        (["hall", "spine1"], {"FABRICOPS_API_TOKEN": "wrong"}, "token"),
        (["hall", "spine1"], {"FABRICOPS_URL": None}, "--server"),
        (["hall", "spine1", "--server", "http://127.0.0.1:9/other"], {}, "not as FabricOps does"),
    ],
)
def test_any_error_is_unknown(command, words, changed, cause):
    result = command("may-i", *words, **changed)
    assert (result.exit_code, cause in result.stderr) == (2, True)


def test_the_gate_answers_from_another_machine(people, fabric, command):
    change = world.draft(people, fabric, external_id="CHG1")
    assert command("gate", "CHG1").exit_code == 1
    world.approve(people, change)
    assert [command("gate", name).exit_code for name in (str(change.pk), "CHG1", "CHG2")] == [
        0,
        0,
        2,
    ]
