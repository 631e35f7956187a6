"""The shipped alert rules, evaluated by Prometheus's own tool."""

import json
import re
from pathlib import Path

import yaml

from fabricops.server.metrics import exposition
from tests.drills.telemetry.monitoring import promtool

RULES = Path(__file__).parents[3] / "deploy" / "alerts.yml"
WELL = {
    "capacity_left_ratio": 1,
    "under_floor": 0,
    "reserve_used_up": 0,
    "single_points_of_failure": 0,
    "state_in_doubt": 0,
    "source_up": 1,
    "source_age_seconds": 30,
}
UNKNOWN = dict.fromkeys(
    ["capacity_left_ratio", "under_floor", "reserve_used_up", "single_points_of_failure"], "NaN"
)
# By fabric: how it differs from one that is well, and all that must fire for it.
CASES = {
    "well": ({}, []),
    "read-daily": ({"source_age_seconds": 80_000}, []),
    "in-maintenance": ({"capacity_left_ratio": 0.75}, []),
    "low": ({"capacity_left_ratio": 0.5, "under_floor": 1}, ["FabricUnderItsFloor"]),
    "tight": ({"reserve_used_up": 1}, ["FabricReserveUsedUp"]),
    "exposed": ({"single_points_of_failure": 3}, ["FabricHasASinglePointOfFailure"]),
    "doubted": ({**UNKNOWN, "state_in_doubt": 1}, ["FabricStateInDoubt"]),
    "pending": (UNKNOWN, ["FabricCapacityUnknown"]),
    "failing": ({"source_up": 0}, ["FabricSourceDown"]),
    "silent": (
        {"source_up": 0, "source_age_seconds": 7200},
        ["FabricSourceDown", "FabricSourceLongSilent"],
    ),
}


def test_each_state_of_a_fabric_fires_its_alerts_and_no_other(tmp_path):
    series = [
        {"series": f'fabricops_{name}{{fabric="{fabric}"}}', "values": f"{value} " * 41}
        for fabric, (values, _) in CASES.items()
        for name, value in (WELL | values).items()
    ]
    firing = [
        {"labels": f'{{alertname="{alert}",fabric="{fabric}"}}', "value": 1}
        for fabric, (_, alerts) in CASES.items()
        for alert in alerts
    ]
    query = 'count by (alertname, fabric) (ALERTS{alertstate="firing",fabric!=""})'
    test = {
        "input_series": series,
        "promql_expr_test": [{"expr": query, "eval_time": "40m", "exp_samples": firing}],
    }
    (tmp_path / "test.yml").write_text(
        json.dumps({"rule_files": [str(RULES)], "tests": [{"interval": "1m", **test}]})
    )
    assert "SUCCESS" in promtool("test", "rules", tmp_path / "test.yml")


def test_the_rules_ask_only_for_metrics_that_exist(fabric):
    rules = [
        rule for group in yaml.safe_load(RULES.read_text())["groups"] for rule in group["rules"]
    ]
    wanted = {name for rule in rules for name in re.findall(r"fabricops_\w+", rule["expr"])}
    assert wanted - set(re.findall(r"# TYPE (\w+)", exposition().decode())) == set()
