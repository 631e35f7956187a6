"""Trials, baselines and budgets against a real Prometheus that was backfilled."""

from datetime import UTC, datetime

import pytest

from drills.runbooks.services.watching import guard_of
from drills.telemetry.models import Rule, Series, Slo, Source
from drills.telemetry.services.series import collect, series_gone
from drills.telemetry.services.slos import read_due_slos, save_slo
from tests.drills.telemetry import monitoring

NOW = int(datetime(2026, 3, 10, 9, tzinfo=UTC).timestamp())


def day(value):
    """`value(minutes ago)`, where None leaves the sample out."""
    return [(NOW - ago * 60, value(ago)) for ago in range(1440, -1, -1) if value(ago) is not None]


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("history")
    series = {
        'errors{port="1"}': day(lambda ago: 7),
        'errors{port="2"}': day(lambda ago: 600 * min(max(120 - ago, 0), 30)),
        "blip": day(lambda ago: 50 if ago < 3 else 100),
        "burn": day(lambda ago: 50 if ago < 20 else 100),
        "dead": day(lambda ago: None if ago < 60 else 100),
        'fans{instance="gpu01"}': day(lambda ago: 100),
        'fans{instance="gpu02"}': day(lambda ago: None if ago < 60 else 100),
        'heat{instance="gpu01"}': day(lambda ago: None if ago < 60 else 70),
        'heat{instance="gpu09"}': day(lambda ago: 70 if ago < 60 else None),
        'heat{instance="10.0.0.1",node="gpu02",pod="a"}': day(lambda ago: None if ago < 60 else 70),
        'heat{instance="10.0.0.2",node="gpu02",pod="b"}': day(lambda ago: 70 if ago < 60 else None),
        "broken": day(lambda ago: "NaN"),
        "running": day(lambda ago: 0.5 if ago < 4 else 1),
    }
    for rail in range(4):
        series[f'gbps{{instance="gpu01",device="mlx5_{rail}"}}'] = day(
            lambda ago, r=rail: (200 if r == 3 else 390) + ago % 3
        )
    monitoring.backfill(folder, series)
    with monitoring.prometheus(folder) as url:
        yield url


@pytest.fixture
def shared(fabric, url):
    return {"fabric": fabric.pk, "source": Source.objects.create(name="prom", url=url).pk}


def test_a_rule_is_tried_without_being_saved(people, api, shared):
    condition = {"query": "errors", "rate_over_s": 300, "times_median": 10, "floor": 1}
    trial = (
        api(people.author)
        .post("/api/v1/rules/try/", {**shared, "conditions": [condition], "hours": 6})
        .json()
    )
    (firing,) = trial["firings"]
    assert (firing["series"], firing["fired_at"][11:16], firing["last_at"][11:16]) == (
        "port=2",
        "07:06",
        "07:34",
    )
    assert trial["watched_share"] == 1
    assert not Rule.objects.exists()


@pytest.mark.parametrize(("query", "least_series"), [("erors", 1), ("broken", 1), ("errors", 3)])
def test_a_trial_without_data_says_so(people, page, shared, query, least_series):
    typed = {
        "name": "Errors",
        "severity": "page",
        "for_s": 0,
        "least_series": least_series,
        "hours": 1,
        "try": "",
    }
    shown = page(people.author).post(
        "/rules/new/", {**shared, **typed, "c0-query": query, "c0-threshold": 1e9}
    )
    assert "It had no data" in shown.text
    assert not Rule.objects.exists()


def test_a_baseline_from_a_query_finds_the_weak_rail(people, api, shared):
    made = (
        api(people.author).post("/api/v1/baselines/from-query/", {**shared, "query": "gbps"}).json()
    )
    assert [each["name"] for each in made["distributions"] if each["is_weak"]] == [
        "mlx5_3",
        "gpu01 mlx5_3",
    ]
    refused = api(people.author).post(
        "/api/v1/baselines/from-query/", {**shared, "query": "broken"}
    )
    assert "too little data" in refused.json()["detail"]


@pytest.mark.parametrize(
    ("query", "state", "bad_minutes", "firing"),
    [
        ("blip", "within", 3, []),
        ("burn", "spent", 20, ["page", "ticket"]),
        ("dead", "unknown", 0, []),
        ("broken", "unknown", 0, []),
        ("absent", "unknown", 0, []),
        ("running", "within", 2, []),
    ],
)
def test_budgets(people, fabric, shared, query, state, bad_minutes, firing):
    kind = (
        {"kind": "availability"} if query == "running" else {"kind": "throughput", "threshold": 90}
    )
    values = {
        "name": "job",
        "fabric": fabric,
        "source": Source.objects.get(),
        "query": query,
        "period_days": 1,
    }
    save_slo(people.approver, Slo(), {**values, **kind})
    read_due_slos()
    budget = Slo.objects.get().budget
    assert (budget.state, budget.bad_minutes, [burn.severity for burn in budget.firing]) == (
        state,
        bad_minutes,
        firing,
    )


@pytest.mark.parametrize(
    ("condition", "states"),
    [
        ({"query": "burn", "direction": "below", "times_median": 0.8}, {1}),
        ({"query": "errors", "rate_over_s": 300, "threshold": 1}, {0}),
        ({"query": "broken", "threshold": 1}, set()),
        ({"query": "dead", "rate_over_s": 7200, "threshold": 1}, set()),
    ],
    ids=["firing", "quiet", "NaN", "dead-exporter"],
)
def test_a_guard_reads_no_data_as_none_and_never_as_quiet(fabric, shared, condition, states):
    guard = guard_of(Rule(name="Guard", source=Source.objects.get(), conditions=[condition]), 1, 15)
    collect(series := Series.objects.get(pk=guard.series))
    assert ({sample.value for sample in series.read()}, series.last_error) == (states, "")


@pytest.mark.parametrize(
    ("query", "hours_ago", "gone"),
    [
        ("fans", 0.5, []),
        ("fans", 2, [{"instance": "gpu02"}]),
        # The pod on gpu02 has restarted, and gpu09 is new.
        ("heat", 2, [{"instance": "gpu01"}]),
    ],
)
def test_a_guard_finds_the_series_that_have_gone(fabric, shared, query, hours_ago, gone):
    conditions = [{"query": query, "threshold": 200}]
    guard = guard_of(Rule(name="Guard", source=Source.objects.get(), conditions=conditions), 1, 15)
    series = Series.objects.get(pk=guard.series)
    assert series_gone(series, guard.judged, NOW - hours_ago * 3600) == gone
