"""A controller on loopback that can queue what it is told, for runs through the HTTP driver."""

import json
from datetime import timedelta

from drills.changes.services.may_i import may_i
from drills.runbooks.models import Connector
from drills.runbooks.services.connectors import save_connector
from tests import world

ISOLATE = {
    "per": "device",
    "apply": {"method": "POST", "path": "/off/{device}"},
    "undo": {"method": "POST", "path": "/on/{device}"},
    "probe": {"path": "/state/{device}"},
    "applied_if": "down",
    "absent_if": "up",
}
JOBS = {"ended_if": "Completed|Aborted"}


class Controller:
    def __init__(self):
        self.url, self.down, self.calls = "", set(), []
        # The verbs that it queues, and each job's verb, device and status.
        self.queues, self.jobs = set(), []
        self.location = "/jobs/{}"
        # Verbs, or whole paths.
        self.refuses = set()

    def answer(self, request):
        _, verb, name = request.path.split("/")
        self.calls.append(verb)
        if verb in self.refuses or request.path in self.refuses:
            return 404, "no"
        if verb == "state":
            return 200, "down" if name in self.down else "up"
        if verb == "jobs":
            return 200, self.jobs[int(name)][2]
        if verb not in self.queues:
            self._do(verb, name)
            return 200, ""
        number = len(self.jobs)
        self.jobs.append([verb, name, "Running"])
        if self.location:
            request.reply_headers["Location"] = self.location.format(number)
        return 202, json.dumps({"task": number})

    def end_jobs(self, status="Completed"):
        for job in self.jobs:
            if job[2] == "Running" and status == "Completed":
                self._do(*job[:2])
            job[2] = status

    def connect(self, people, **settings):
        settings = {"url": self.url, "operations": {"isolate": ISOLATE}, **settings}
        return save_connector(
            people.admin, Connector(), {"name": "ufm", "driver": "http", "settings": settings}
        )

    def _do(self, verb, name):
        (self.down.add if verb == "off" else self.down.discard)(name)


def send(people, fabric, bench, time, **values):
    """A run, as soon as it has sent its action. Two spines are all that the hall can spare."""
    plan = {**bench.plan, "driver": "ufm", "targets": ["spine4", "spine5"], **values}
    run = world.start(people, world.draft(people, fabric, **plan))
    return world.play_confirming(run, time, people.author, until=lambda run: run.actions.exists())


def may_take(fabric, *targets):
    return may_i(fabric, targets, timedelta(hours=1)).answer
