"""The script in docs/api.md, and a webhook's sender being killed, against the running product."""

import json
import re
import sys
from pathlib import Path

import httpx
import pytest

from tests import servers, world
from tests.drills.tickets.stand_ins.server import StandIn
from tests.drills.tickets.stand_ins.servicenow import ServiceNow

SCRIPT = re.search(
    r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs" / "api.md").read_text(), re.DOTALL
)[1]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    environment = {
        "FABRICOPS_ALLOWED_DESTINATIONS": "127.0.0.1/32",
        "FABRICOPS_TOKEN_DESK": "sesame-1234",
    }
    with servers.Site(tmp_path_factory.mktemp("tickets"), **environment).serving() as site:
        yield site


@pytest.fixture(scope="module")
def post(site):
    with site.client("admin") as client:
        yield lambda path, **body: client.post(path, json=body).raise_for_status().json()


def test_the_script_takes_a_change_from_its_ticket_to_attached_evidence(site, post):
    with ServiceNow() as desk:
        post("fabrics/", content=json.dumps(world.hall()), filename="hall.json")
        post("users/", username="pipeline", role="operator", is_service=True)
        post("users/", username="approver", role="approver")
        post(
            "connections/",
            name="servicenow",
            url=desk.url,
            token_variable="FABRICOPS_TOKEN_DESK",
            **desk.settings,
        )
        post(
            "identities/", connection="servicenow", external_name="their-approver", user="approver"
        )
        token, key = post("tokens/", name="script", user="pipeline")["secret"], desk.add_ticket()
        environment = {**site.environment, "FABRICOPS_URL": site.url, "FABRICOPS_API_TOKEN": token}
        command, log = (
            [sys.executable, "-c", SCRIPT, "servicenow", key, "spine4", "admin"],
            site.folder / "script.log",
        )
        with servers.process(command, log, env=environment, cwd=site.folder) as script:
            servers.wait_for(lambda: script.poll() is not None or desk.state(key) == "-3", 300)
            assert script.poll() is None, log.read_text()
            desk.decide(key, "their-approver")
            post("tickets/1/sync/")
            assert script.wait(300) == 0, log.read_text()
        servers.wait_for(lambda: desk.state(key) == desk.closed)

    digest, bundle = log.read_text().split()[-1], site.folder / f"{key}.zip"
    assert any(digest in note for note in desk.notes(key))
    assert bundle.read_bytes() in dict(desk.files(key)).values()
    verified = site.command("verify", str(bundle), "--digest", digest)
    assert "Outcome, as recorded: success" in verified.stdout, verified.stderr


def test_killing_the_sender_in_the_middle_of_a_delivery_loses_no_event(site, post):
    with StandIn() as receiver:
        receiver.fail("hang")
        post("webhooks/", name="hook", url=receiver.url, events=["team.*"])
        teams = [
            post("teams/", name=f"Team {n}", function="network", contact="#x")["id"]
            for n in range(5)
        ]
        servers.wait_for(lambda: receiver.calls, pause_s=0.02)
        site.daemons["web"].kill()
        site.daemons["web"].start()
        servers.wait_for(
            lambda: {call.json["data"]["subject_id"] for call in receiver.calls[1:]} == set(teams),
            300,
        )
        servers.wait_for(lambda: httpx.get(f"{site.url}/healthz").is_success)
    assert len({call.headers["webhook-id"] for call in receiver.calls}) == len(teams)
