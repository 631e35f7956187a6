from ipaddress import ip_network

import pytest

from drills.tickets.models import Connection, Identity
from drills.tickets.services import linking
from drills.tickets.services.connections import save_connection, save_identity
from fabricops.server.duties import registered_duties
from tests import world
from tests.drills.tickets.stand_ins.jira import JiraCloud, JiraDataCenter
from tests.drills.tickets.stand_ins.server import StandIn
from tests.drills.tickets.stand_ins.servicenow import ServiceNow

# A run of few ticks.
BRIEF = {"step_s": 0.25, "baseline_s": 1.5, "observe_s": 1.5, "hold_s": 1.25}


@pytest.fixture(autouse=True)
def loopback_allowed(settings, monkeypatch):
    settings.ALLOWED_DESTINATIONS = [ip_network("127.0.0.1/32")]
    monkeypatch.setenv("FABRICOPS_TOKEN_DESK", "sesame-1234")
    monkeypatch.setenv("FABRICOPS_TOKEN_CALLBACK", "knock-knock")


@pytest.fixture
def work(time):
    """`work(seconds)` lets that time pass, and then does all that the reconciler would."""

    def reconcile(seconds=0):
        time.advance(seconds)
        for duty in registered_duties():
            if duty.turn.__module__.startswith("drills.tickets."):
                duty.turn()

    return reconcile


@pytest.fixture
def receiver():
    with StandIn() as stand_in:
        yield stand_in


@pytest.fixture(params=[ServiceNow, JiraCloud, JiraDataCenter])
def desk(request):
    with request.param() as stand_in:
        yield stand_in


@pytest.fixture
def connection(people, desk):
    """Each person is known there as `their-NAME`."""
    secrets = {
        "token_variable": "FABRICOPS_TOKEN_DESK",
        "callback_variable": "FABRICOPS_TOKEN_CALLBACK",
    }
    saved = save_connection(
        people.admin, Connection(), {"name": "desk", "url": desk.url, **secrets, **desk.settings}
    )
    for user in vars(people).values():
        save_identity(
            people.admin,
            Identity(),
            {"connection": saved, "external_name": f"their-{user}", "user": user},
        )
    return saved


@pytest.fixture
def change(people, fabric):
    return world.draft(people, fabric, **BRIEF)


@pytest.fixture
def ticket(people, change, connection, work):
    """Created in the stand-in for a draft."""
    linked = linking.link(people.author, change, connection)
    work()
    linked.refresh_from_db()
    change.refresh_from_db()
    return linked


only_servicenow = pytest.mark.parametrize("desk", [ServiceNow], indirect=True)
only_jira = pytest.mark.parametrize("desk", [JiraCloud, JiraDataCenter], indirect=True)


def fresh(record):
    return type(record).objects.get(pk=record.pk)
