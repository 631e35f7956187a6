from importlib import import_module
from types import SimpleNamespace

import msgspec
from django.apps import apps
from django.db import connection

from fabricops.server import due_work
from tests.topology.steps import with_insights
from topology.core import pairs
from topology.core.limits import Limit
from topology.models import Analysis, Insights
from topology.services import insights
from topology.services.insights import wake_stalled_insights


def report():
    return Analysis.objects.get().insight_report


def test_the_hidden_ups_leads_the_first_page(fabric, people, page, api, monkeypatch):
    monkeypatch.setattr(pairs, "MAX_PAIRS", 30)
    monkeypatch.setattr(insights, "PAIR_SEARCH_S", 600)
    client = page(people.viewer)
    assert "being worked out" in client.get(f"/fabrics/{fabric.pk}/failures/").text
    assert (
        api(people.viewer).get(f"/api/v1/fabrics/{fabric.pk}/insights/").json()["findings"] is None
    )
    with_insights(fabric)
    found = api(people.viewer).get(f"/api/v1/revisions/{fabric.revision.pk}/insights/").json()
    assert (found["state"], found["findings"][0]["domains"]) == ("done", ["ups:a"])
    assert [(limit["role"], limit["most_out"]) for limit in found["limits"]] == [
        ("leaf", 0),
        ("spine", 2),
    ]
    assert ["power:a1", "power:a2"] in [
        sorted(pair["failures"]) for pair in found["pairs"]["hidden"]
    ]
    assert found["findings"][0]["text"] in client.get(f"/fabrics/{fabric.pk}/failures/").text
    text = client.get(f"/fabrics/{fabric.pk}/findings/").text
    assert "At most 2 spines out at once" in text
    assert "30 of 3,403 pairs were tried" in text


def test_a_lost_task_goes_on_from_the_step_that_it_reached(fabric, time, woken, monkeypatch):
    Insights.objects.update(findings=[], service_risks=[], limits=[])
    monkeypatch.setattr(insights, "worst_pairs", lambda *arguments, **options: None)
    time.advance(due_work.WAKE_AGAIN_S)
    wake_stalled_insights()
    [(task, pk)] = woken
    insights.find_insights(pk)
    assert (task, report().state, report().findings) == ("topology.find_insights", "done", [])


def test_a_failure_shows_and_keeps_the_steps_before_it(fabric, people, page, monkeypatch):
    monkeypatch.setattr(insights, "maintenance_limits", lambda *arguments, **options: 1 / 0)
    with_insights(fabric)
    assert (report().state, report().limits, len(report().findings) > 0) == ("failed", None, True)
    assert (
        "The analysis failed: division by zero"
        in page(people.viewer).get(f"/fabrics/{fabric.pk}/findings/").text
    )


def test_the_upgrade_cuts_a_stored_limit_to_what_was_proven(fabric):
    tried = {"role": "spine", "most_out": 9, "proven": False, "proven_up_to": 2}
    rows = Insights.objects.filter(analysis=fabric.revision.analysis)
    rows.update(limits=[tried | {"breaking": ["device:spine1"], "text": "At most 9"}])
    migration = import_module("topology.migrations.0015_only_proven_limits")
    migration.keep_proven_limits(apps, SimpleNamespace(connection=connection))
    [limit] = msgspec.convert(rows.get().limits, list[Limit])
    assert (limit.most_out, limit.text[:16]) == (2, "At most 2 spines")
