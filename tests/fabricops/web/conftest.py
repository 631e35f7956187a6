import socket

import pytest

from drills.simulator.playback import play
from drills.tickets.models import Channel, Connection, Identity, Webhook
from drills.tickets.services import connections, linking, notices, outbox, webhooks
from fabricops.accounts.models import Team
from tests import world
from tests.drills.tickets.conftest import BRIEF


@pytest.fixture
def sealed_off(monkeypatch):
    """Whatever a request names, nothing is looked up or connected to. A try fails the test."""
    tries = []

    def refuse(*arguments, **options):
        tries.append(arguments)
        raise OSError("This test has no network.")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    yield
    assert tries == []


@pytest.fixture
def populated(people, fabric, time):
    """A record of most kinds, each with the number 1. No reconciler runs, so no destination is ever called."""
    admin, variable, url = people.admin, "FABRICOPS_TOKEN_UNSET", "https://unused.invalid"
    Team.objects.create(name="Network", function="network", contact="#network")
    webhooks.save_webhook(
        admin, Webhook(), {"name": "hook", "url": url, "events": ["change.closed"]}
    )
    notices.save_channel(admin, Channel(), {"name": "room", "url_variable": variable})
    values = {"name": "desk", "kind": "servicenow", "url": url, "token_variable": variable}
    desk = connections.save_connection(admin, Connection(), values)
    connections.save_identity(
        admin, Identity(), {"connection": desk, "external_name": "them", "user": people.approver}
    )
    drill = world.draft_drill(people, fabric, external_id="1", **BRIEF)
    play(world.start(people, drill), time)
    linking.link(admin, drill, desk, "CHG1")
    world.draft(people, fabric)
    outbox.route_events()
    outbox.make_due_bundles()
