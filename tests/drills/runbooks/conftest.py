import pytest

from lab.servers import http_server
from tests.drills.runbooks.controller import Controller


def _serving(settings):
    settings.ENABLED_DRIVERS = ["http"]
    controller = Controller()
    with http_server(controller.answer) as controller.url:
        yield controller


@pytest.fixture
def controller(settings):
    yield from _serving(settings)


@pytest.fixture
def other_controller(settings):
    yield from _serving(settings)
