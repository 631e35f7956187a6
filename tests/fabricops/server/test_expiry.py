from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session

from drills.simulator.playback import play
from drills.telemetry.core.recovery import TracePoint
from drills.telemetry.core.slos import DAY_S
from drills.telemetry.models import Sample, Slo, Source
from drills.telemetry.services.series import append_samples, store_uploaded
from drills.telemetry.services.slos import save_slo
from fabricops.audit.models import Event
from fabricops.common import clock
from fabricops.server import duties
from fabricops.web.models import KeyedRequest
from tests import world
from topology.models import Upload


@pytest.mark.parametrize(("setting", "period", "kept"), [(90, 30, 90), (7, 2, 7), (7, 30, 30)])
def test_an_slos_minutes_expire_but_never_within_its_period(
    people, fabric, settings, setting, period, kept
):
    settings.SAMPLE_DAYS = setting
    source = Source.objects.create(name="prom", url="http://127.0.0.1:9")
    values = {
        "name": "mfu",
        "kind": "mfu",
        "query": "mfu",
        "threshold": 0.4,
        "fabric": fabric,
        "source": source,
    }
    series = save_slo(people.approver, Slo(), {**values, "period_days": period}).series
    append_samples(
        series,
        [TracePoint(clock.now().timestamp() - (day + 0.5) * DAY_S, day) for day in range(200)],
    )
    duties.expire_all()
    assert sorted(sample.value for sample in series.read()) == list(range(kept))


def test_evidence_outlasts_ten_years(people, fabric, time, settings):
    settings.SAMPLE_DAYS = 1
    run = world.start(people, world.draft_drill(people, fabric))
    play(run, time)
    store_uploaded([TracePoint(1, 1), TracePoint(2, 1)], "a trace that nothing points to.csv")
    before = list(Sample.objects.values_list()), Event.objects.count()
    time.advance(3650 * DAY_S)
    duties.expire_all()
    assert run.throughput.read()
    assert (list(Sample.objects.values_list()), Event.objects.count()) == before


def test_sessions_keys_and_previews_go_once_they_are_old(people):
    for name, days in (("old", -2), ("new", 0.5)):
        moment = clock.now() + timedelta(days=days)
        Session.objects.create(session_key=name, expire_date=moment)
        KeyedRequest.objects.create(user=people.author, key=name, created_at=moment)
        Upload.objects.create(owner=people.author, name=name, created_at=moment)
    duties.expire_all()
    assert (
        Session.objects.get().pk,
        KeyedRequest.objects.get().key,
        Upload.objects.get().name,
    ) == ("new",) * 3


def test_no_statement_deletes_more_than_a_batch(db, monkeypatch, django_assert_max_num_queries):
    monkeypatch.setattr(duties, "BATCH", 4)
    series = store_uploaded([TracePoint(at, 1) for at in range(10)], "trace.csv")
    with django_assert_max_num_queries(7) as queries:
        duties.delete_in_batches(series.samples.all())
    assert (sum(query["sql"].startswith("DELETE") for query in queries), series.read()) == (3, [])
