"""The demo on a 16,384-GPU fabric, and years of changes made by copying its own."""

import copy
import re
from datetime import timedelta
from typing import Any, TypeVar

import msgspec
from django.db import connection, models, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext

from drills.changes.models import Change
from drills.exercises.models import Drill
from drills.simulator.demo_fabric import demo_fabric
from drills.simulator.management.commands.demo import Command
from drills.telemetry.models import Sample, Slo
from fabricops.audit.models import Event
from topology.core.fabric import Topology

Row = TypeVar("Row", bound=models.Model)

YEARS = 3
DRILL_EVERY = 5
AWAITING_REVIEW = 40


class LargeDemo(Command):
    def topology(self) -> Topology:
        """Numbered through all its pods, since the demo's jobs and cases name devices such as gpu001 and spine07."""
        fabric, names = demo_fabric(nodes=2048), {}
        for role, form in {
            "compute": "gpu{:03}",
            "leaf": "leaf{:02}",
            "spine": "spine{:02}",
        }.items():
            devices = (device for device in fabric.devices if device.role == role)
            names |= {device.name: form.format(number) for number, device in enumerate(devices, 1)}
        text = re.sub(
            r'[\w-]+(?=")',
            lambda word: names.get(word[0], word[0]),
            msgspec.json.encode(fabric).decode(),
        )
        return msgspec.json.decode(text, type=Topology)


@transaction.atomic
def add_history(
    changes: int = 10_000, samples: int = 1_000_000, awaiting_review: int = AWAITING_REVIEW
) -> None:
    """One change in five is a drill that ran. A fifth of the samples are the SLOs', and the rest the drills'."""
    drill, firmware = Drill.objects.get(), Change.objects.get(state="submitted")
    optic = Change.objects.filter(state="cancelled").get()
    past = [
        timedelta(days=3 + 365 * YEARS * back / changes)
        for back in range(changes - awaiting_review, 0, -1)
    ]
    _copy_drill(drill, past[::DRILL_EVERY], samples * 4 // 5)
    closed = [(age, _closed(optic, age)) for number, age in enumerate(past) if number % DRILL_EVERY]
    _copy_change(optic, closed)
    _copy_change(
        firmware, [(-timedelta(days=4 * number), {}) for number in range(1, awaiting_review + 1)]
    )
    slos = list(Slo.objects.all())
    for slo in slos:
        _add_samples(
            slo.series_id, slo.series.samples.earliest("at").at, -60, samples // 5 // len(slos)
        )


def count_queries(client: Client, address: str) -> int:
    """Once the process has seen the page."""
    client.get(address, follow=True)
    with CaptureQueriesContext(connection) as queries:
        status = client.get(address, follow=True).status_code
    assert status == 200, f"{address} gave HTTP {status}"
    return len(queries)


def _copy(row: Row, **changed: Any) -> Row:
    twin = copy.copy(row)
    twin.pk, twin._state.adding = None, True
    for name, value in changed.items():
        setattr(twin, name, value)
    return twin


def _store(rows: list[Row]) -> list[Row]:
    return type(rows[0])._default_manager.bulk_create(rows, batch_size=200)


def _closed(source: Change, age: timedelta) -> dict[str, Any]:
    return {"state": "closed", "outcome": "success", "closed_at": source.created_at - age}


def _copy_events(source: models.Model, copies: list[Any], ages: list[timedelta]) -> None:
    events, aged = list(Event.objects.about(source)), zip(copies, ages, strict=True)
    _store(
        [
            _copy(event, subject_id=twin.pk, at=event.at - age)
            for twin, age in aged
            for event in events
        ]
    )


def _copy_change(source: Change, wanted: list[tuple[timedelta, dict[str, Any]]]) -> list[Change]:
    """One copy for each age, with those other values."""

    def aged(age: timedelta) -> dict[str, Any]:
        assert source.window_start is not None
        start = source.window_start - age
        times = {
            "window_start": start,
            "window_end": start + timedelta(hours=2),
            "created_at": source.created_at - age,
        }
        return {**times, "external_id": f"CHG{age.total_seconds():.0f}"}

    changes = _store([_copy(source, **aged(age), **values) for age, values in wanted])
    version = source.versions.latest("number")
    versions = _store([_copy(version, change=change) for change in changes])
    for review in source.reviews.all():
        _store([_copy(review, change=each.change, version=each) for each in versions])
    _copy_events(source, changes, [age for age, _ in wanted])
    return changes


def _copy_drill(source: Drill, ages: list[timedelta], samples: int) -> None:
    run = source.run
    assert source.series is not None and run.finished_at is not None
    series = _store([_copy(source.series) for _ in ages])
    for each in series:
        _add_samples(each.pk, run.started_at.timestamp(), 1, -(-samples // len(ages)))
    runs = _store(
        [
            _copy(
                run,
                throughput=each,
                started_at=run.started_at - age,
                finished_at=run.finished_at - age,
            )
            for each, age in zip(series, ages, strict=True)
        ]
    )
    _copy_events(run, runs, ages)
    wanted = [
        (age, {**_closed(source.change, age), "run": each})
        for age, each in zip(ages, runs, strict=True)
    ]
    _store(
        [
            _copy(source, change=each, series=each.run.throughput)
            for each in _copy_change(source.change, wanted)
        ]
    )


def _add_samples(series: int, after: float, step_s: float, count: int) -> None:
    with connection.cursor() as cursor:
        cursor.execute(
            "WITH RECURSIVE counted(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counted WHERE n < %s) "
            f"INSERT INTO {Sample._meta.db_table} (series_id, at, value) SELECT %s, %s + n * %s, 0 FROM counted",
            [count, series, after, step_s],
        )
