import pytest
from django.core.exceptions import ValidationError

from drills.telemetry.core.recovery import TracePoint
from drills.telemetry.core.rules import episodes, has_fired
from drills.telemetry.models import Rule
from drills.telemetry.services.rules import save_rule

PAUSES = "rdma_roce_pfc_pause_frames_total"


def save(people, fabric, *conditions):
    return save_rule(
        people.author, Rule(), {"name": "Trouble", "fabric": fabric, "conditions": list(conditions)}
    )


@pytest.mark.parametrize(
    ("condition", "cause"),
    [
        ({"query": "rat(errors[5m])", "threshold": 1}, "not PromQL"),
        ({"query": "errors) or (up", "threshold": 1}, "not PromQL"),
        ({"query": "errors[5m]", "threshold": 1}, "must give series"),
        ({"query": "errors"}, "either a threshold"),
        ({"query": "errors", "threshold": float("nan")}, "threshold"),
        ({"query": "errors", "treshold": 1}, "unknown field"),
        ({"query": "errors", "times_median": 10}, "a floor"),
        ({"query": "sum(errors)", "threshold": 1, "rate_over_s": 60}, "not a plain counter"),
        ({"query": PAUSES, "threshold": 0, "rate_over_s": 60}, "PFC or ECN above zero"),
        ({"query": PAUSES, "times_median": 10, "floor": 0}, "PFC or ECN above zero"),
        (
            {"query": 'hw{counter="np_ecn_marked_roce_packets"}', "threshold": 0},
            "PFC or ECN above zero",
        ),
    ],
)
def test_a_rule_that_could_not_work_is_refused(people, fabric, condition, cause):
    with pytest.raises(ValidationError, match=cause):
        save(people, fabric, condition)
    assert not Rule.objects.exists()


@pytest.mark.parametrize(
    "conditions",
    [
        [{"query": PAUSES, "threshold": 0}, {"query": "step_seconds", "threshold": 3}],
        [{"query": PAUSES, "rate_over_s": 60, "times_median": 10, "floor": 100}],
        [{"query": "tx_pause_storm_error_events", "threshold": 0}],
        [{"query": 'symbol_errors{instance="ecn-lab"}', "threshold": 0}],
    ],
)
def test_congestion_counts_beside_harm_or_above_its_norm(people, fabric, conditions):
    assert len(save(people, fabric, *conditions).logic.conditions) == len(conditions)


def test_only_an_unbroken_spell_fires():
    assert episodes({"a": [0, 10, 30, 40, 50, 60], "b": [0]}, 20, 10) == [("a", 50, 60)]
    assert not has_fired(
        [TracePoint(0, 1), TracePoint(10, 0), TracePoint(20, 1), TracePoint(30, 1)], 20
    )
    assert has_fired([TracePoint(0, 1), TracePoint(20, 2), TracePoint(30, 0)], 20)


def test_the_editor_says_why_and_keeps_what_was_typed(people, fabric, page):
    typed = {
        "name": "Pauses",
        "fabric": fabric.pk,
        "severity": "page",
        "for_s": 60,
        "least_series": 1,
        "hours": 24,
    }
    typed |= {"c0-query": PAUSES, "c0-rate_over_s": 300, "c0-threshold": 0}
    client = page(people.author)
    refused = client.post("/rules/new/", typed)
    assert "PFC or ECN above zero" in refused.context["form"].non_field_errors()[0]
    assert PAUSES in refused.text
    url = client.post("/rules/new/", {**typed, "c0-threshold": 5000}).url
    assert Rule.objects.get().logic.firing == f"(rate({PAUSES}[5m]) > 5000)"
    assert PAUSES in client.get(f"{url}edit/").text
    assert client.post(f"{url}edit/", {**typed, "c0-threshold": "many"}).status_code == 400
    client.post(f"{url}delete/")
    assert not Rule.objects.exists()
