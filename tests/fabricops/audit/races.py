"""Run by test_postgres.py in `fabricops shell`, against PostgreSQL."""

import threading
from concurrent.futures import ThreadPoolExecutor

from django.db import connection, transaction
from rest_framework.test import APIClient

from drills.changes.models import Change
from fabricops.accounts.models import Token, User
from fabricops.accounts.services import issue_token
from fabricops.audit.models import Event
from fabricops.audit.sealing import check_chain, read_feed
from fabricops.audit.services import record
from tests import world


def together(*tasks):
    barrier = threading.Barrier(len(tasks))

    def run(task):
        barrier.wait()
        try:
            return task()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(tasks)) as pool:
        return list(pool.map(run, tasks))


def late_commit(user):
    """An open transaction holds up neither a later event nor its seal, and its own is not skipped."""
    cursor = read_feed(0, 1000).cursor
    with transaction.atomic():
        early = record(user, "test.early", user, "")
        ((late, before),) = together(
            lambda: (record(user, "test.late", user, ""), read_feed(cursor, 1000))
        )
    after = read_feed(before.cursor, 1000)
    assert early.pk < late.pk
    assert [[entry.id for entry in feed.results] for feed in (before, after)] == [
        [late.pk],
        [early.pk],
    ]


def writers_and_pollers(user):
    expected = Event.objects.count() + 4 * 25

    def write():
        for number in range(25):
            with transaction.atomic():
                record(
                    user,
                    "test.raced",
                    user,
                    "é",
                    large=1e22,
                    share=number / 7,
                    nested={"b": 1.0, "a": None},
                )

    def poll():
        entries = []
        while len(entries) < expected:
            entries += read_feed(len(entries), 7).results
        return entries

    *_, one, other = together(write, write, write, write, poll, poll)
    assert one == other
    assert [entry.position for entry in one] == list(range(1, expected + 1))
    assert sorted(entry.id for entry in one) == list(Event.objects.values_list("pk", flat=True))
    assert check_chain().problems == []


def repeated_writes(user):
    fabric, secret = world.import_fabric(user), issue_token(user, "first")[1]

    def send(method, path, body, **headers):
        client = APIClient(
            headers={"Authorization": f"Bearer {secret}", "Host": "localhost", **headers}
        )
        return getattr(client, method)(f"/api/v1/{path}", body).status_code

    together(*[lambda: send("post", "tokens/", {"name": "once"}, **{"Idempotency-Key": "k"})] * 6)
    assert Token.objects.filter(name="once").count() == 1
    plan = {"fabric": fabric.pk, "title": "Once", "targets": ["spine*"]}
    statuses = together(*[lambda: send("put", "changes/by-ticket/T-1/", plan)] * 6)
    assert (statuses.count(201), set(statuses) - {200, 201, 409}) == (1, set()), statuses
    assert Change.objects.count() == 1


def main():
    user = User.objects.create_user("racer", role="admin")
    for check in (late_commit, writers_and_pollers, repeated_writes):
        check(user)
    print("all held")
