"""Orders, and small devices of the tests' own for drivers to act on."""

import itertools
import json
from contextlib import contextmanager
from urllib.parse import unquote

import msgspec

from drills.runbooks.core.driver import Order, Port, Target
from drills.runbooks.drivers.command import CommandDriver
from drills.runbooks.drivers.http import HttpDriver
from lab.processes import UnavailableError
from lab.servers import http_server
from tests.programs import unavailable

_action_ids = itertools.count(1000)


def configured(driver, **settings):
    return driver(msgspec.convert(settings, driver.Settings, strict=False))


def switch(name="spine1", ports=("1", "2"), guid=None):
    ends = tuple(Port(name, port, f"leaf{n}", "up1", guid) for n, port in enumerate(ports, 1))
    return Target(f"device:{name}", "spine", (name,), ends)


def cable(device="leaf1", port="1", guid=None):
    return Target(f"link:{device}:{port}", "link", (), (Port(device, port, "spine1", "1", guid),))


def hosts(*names):
    return [Target(f"device:{name}", "compute", (name,), ()) for name in names]


def order(operation, *targets, **arguments):
    return Order(operation=operation, targets=targets, arguments=arguments, run_id=7)


def recorded(driver, unsent, action_id=None):
    """The order as the executor stores it: with its snapshot and its id, and through JSON."""
    whole = msgspec.structs.replace(
        unsent, before=driver.snapshot(unsent), action_id=action_id or next(_action_ids)
    )
    return msgspec.json.decode(msgspec.json.encode(whole), type=Order)


def applied(driver, unsent):
    sent = recorded(driver, unsent)
    driver.apply(sent)
    return sent


@contextmanager
def started(software):
    try:
        with software as running:
            yield running
    except UnavailableError as error:
        unavailable(str(error))


class FileSwitch:
    """A port is down while its file exists. Like many real commands, its undo fails when there is nothing to undo."""

    def __init__(self, folder):
        self.folder = folder / "down"
        self.folder.mkdir()

    def driver(self, changes=(), **settings):
        path = f"{self.folder}/{{port}}"
        isolate = {
            "per": "port",
            "apply": ["touch", path],
            "undo": ["rm", path],
            "probe": ["ls", str(self.folder)],
            "applied_if": "^{port}$",
        }
        return configured(
            CommandDriver, operations={"isolate": isolate | dict(changes)}, **settings
        )

    def down(self):
        return {path.name for path in self.folder.iterdir()}


class Controller:
    """The service that the HTTP driver's example speaks to."""

    def __init__(self):
        self.disabled, self.requests = set(), []

    @contextmanager
    def serving(self):
        with http_server(self.answer) as self.url:
            yield self

    def answer(self, request):
        self.requests.append(request)
        port = unquote(request.path.rpartition("/")[2])
        if request.command == "PATCH":
            (
                self.disabled.discard
                if json.loads(request.body).get("enabled")
                else self.disabled.add
            )(port)
        return 200, json.dumps({"enabled": port not in self.disabled})

    def driver(self, **settings):
        example = {"url": self.url, "operations": HttpDriver.presets["example"]["operations"]}
        return configured(HttpDriver, **example | settings)
