"""The exported file, as promtool sees it."""

import json

import pytest

from drills.telemetry.core.slos import INDICATORS
from drills.telemetry.models import Rule, Slo, Source
from drills.telemetry.services.rules import prometheus_rules, save_rule
from drills.telemetry.services.slos import save_slo
from tests.drills.telemetry.monitoring import promtool


@pytest.fixture
def add_slo(people, fabric):
    shared = {
        "fabric": fabric,
        "source": Source.objects.create(name="prom", url="http://127.0.0.1:1"),
        "query": "x",
    }
    return lambda **values: save_slo(people.approver, Slo(), {**shared, "name": "job", **values})


@pytest.fixture
def add_rule(people, fabric):
    return lambda *conditions, **values: save_rule(
        people.author,
        Rule(),
        {"fabric": fabric, "name": "Trouble", "conditions": list(conditions), **values},
    )


@pytest.fixture
def expect(tmp_path):
    """`promtool test rules`: at each minute named, exactly these values of the label are firing."""

    def run(series, label, firing_at, alert=".*"):
        query = f'count by ({label}) (ALERTS{{alertstate="firing", alertname=~"{alert}"}}) > bool 0'
        checks = [
            {
                "expr": query,
                "eval_time": f"{minute}m",
                "exp_samples": [{"labels": f'{{{label}="{name}"}}', "value": 1} for name in names],
            }
            for minute, names in firing_at.items()
        ]
        inputs = [{"series": name, "values": values} for name, values in series.items()]
        test = {"interval": "1m", "input_series": inputs, "promql_expr_test": checks}
        (tmp_path / "rules.yml").write_text(prometheus_rules())
        (tmp_path / "test.yml").write_text(
            json.dumps({"rule_files": ["rules.yml"], "tests": [test]})
        )
        assert "SUCCESS" in promtool("test", "rules", tmp_path / "test.yml")

    return run


def test_every_kind_passes_promtool_whatever_was_typed(
    people, fabric, api, add_slo, add_rule, tmp_path
):
    fabric.name = 'hall {{ "a }}: #1'
    fabric.save()
    for kind in INDICATORS:
        add_slo(
            name=kind,
            kind=kind,
            threshold={"availability": None, "mfu": 0.4}.get(kind, -1.5),
            preset="workbook",
        )
    add_rule(
        {"query": 'x{a="{{ #"} # a note', "rate_over_s": 90, "times_median": 10, "floor": 1e-7}
    )
    (tmp_path / "rules.yml").write_bytes(
        api(people.viewer).get("/api/v1/prometheus-rules/").content
    )
    assert "SUCCESS: 62 rules found" in promtool(
        "check", "rules", "--lint-fatal", tmp_path / "rules.yml"
    )


def test_a_blip_is_quiet_and_a_sustained_burn_pages_until_it_stops(add_slo, expect):
    add_slo(kind="throughput", threshold=90)
    series = {"x": "50x2 100x96 50x19 100x60"}
    expect(
        series,
        "severity",
        {2: [], 60: [], 104: [], 115: ["page", "ticket"], 130: ["ticket"], 170: []},
    )


def test_nan_is_no_data_and_not_a_good_minute(add_slo, expect):
    add_slo(kind="drops")
    expect({"x": "0x5 " + "NaN " * 40}, "alertname", {5: [], 40: ["FabricOpsSloHasNoData"]})


def test_a_multiple_of_the_median_has_a_floor_and_survives_a_reset(add_rule, expect):
    add_rule(
        {
            "query": "errors",
            "rate_over_s": 300,
            "times_median": 10,
            "floor": 0.1,
            "median_over_s": 10080,
        }
    )
    series = {
        'errors{port="one-error"}': "0x99 1x30",
        'errors{port="reset"}': "9000+60x99 0+60x30",
        'errors{port="always-noisy"}': "0+600x130",
        'errors{port="rising"}': "0x99 0+60x30",
        'errors{port="rising-across-a-reset"}': "9000x99 9060+60x7 60+60x20",
    }
    expect(series, "port", {99: [], 111: ["rising", "rising-across-a-reset"]})


def test_several_signals_must_meet_on_one_host(add_rule, expect):
    add_rule(
        {"query": "step_p99", "threshold": 3},
        {"query": "sm_active", "direction": "below", "threshold": 0.5},
        {"query": "pfc_pauses", "rate_over_s": 300, "threshold": 0},
        match_on=["host"],
    )
    hosts = {
        "a": ("4x20", "0.2x20", "0+9x20"),
        "b": ("2x20", "0.9x20", "0+9x20"),
        "c": ("4x20", "0.2x20", "0x20"),
    }
    series = {
        f'{metric}{{host="{host}"}}': values
        for host, own in hosts.items()
        for metric, values in zip(("step_p99", "sm_active", "pfc_pauses"), own, strict=True)
    }
    expect(series, "host", {15: ["a"]})


def test_a_misspelt_metric_raises_an_alert_of_its_own(add_rule, expect):
    add_rule({"query": "erors", "threshold": 1})
    expect({"errors": "5x20"}, "alertname", {20: ["FabricOpsRuleHasNoData"]})
