import gc

import pytest
from django.test import Client
from rest_framework.test import APIClient

from fabricops.accounts.services import issue_token
from fabricops.common import clock
from tests import world
from topology.models import Fabric
from topology.services import answers

pytest_plugins = ["tests.databases", "tests.journeys.fixtures", "tests.suites"]

# By default the collector takes a twentieth of the run, mostly to walk through modules that never die.
gc.set_threshold(50_000, 20, 100)


@pytest.fixture
def time():
    """A stopped clock. No task is published while it stands, so a test calls the work itself."""
    with clock.stopped_at(world.START) as manual:
        yield manual


@pytest.fixture
def people(db, time):
    return world.find_or_add_people()


@pytest.fixture
def fabric(people):
    """Four leaves of eight hosts under eight spines, analysed. See `world.hall`."""
    # It is there from the start, unless the test has a clock of its own or asks for this only while running.
    return Fabric.objects.filter(name="hall").first() or world.import_fabric(people.author)


@pytest.fixture
def demo(db):
    """The test starts with all that `fabricops demo` stores."""


@pytest.fixture
def page():
    """`page(user)` is a client that is logged in to the pages."""

    def logged_in(user):
        client = Client()
        client.force_login(user)
        return client

    return logged_in


@pytest.fixture
def api():
    """`api(user)` is a client that sends that user's token."""

    def with_token(user, scope="write"):
        return APIClient(headers={"Authorization": f"Bearer {issue_token(user, 'test', scope)[1]}"})

    return with_token


@pytest.fixture
def new_process():
    """Call it to forget the answers that this process holds in memory."""
    return answers._in_memory.clear


@pytest.fixture
def large(monkeypatch, new_process):
    """Every fabric counts as too large for a page to compute on, and nothing is known of it yet."""
    monkeypatch.setattr(answers, "SMALL_FABRIC_LINKS", 0)
    new_process()
