"""Rules and SLOs as a Prometheus rule file."""

from collections.abc import Iterable, Sequence
from typing import Any

import yaml

from drills.telemetry.core import promql
from drills.telemetry.core.rules import Logic
from drills.telemetry.core.slos import MINUTE_S, STALE_AFTER_S, Burn

Group = dict[str, Any]
BAD_MINUTE = "fabricops:slo_bad"
BURN_RATE = "fabricops:slo_burn_rate"


def rule_file(groups: Iterable[Group]) -> str:
    return yaml.safe_dump(
        {"groups": list(groups)}, sort_keys=False, allow_unicode=True, width=2**20
    )


def rule_group(name: str, fabric: str, logic: Logic, for_s: float, severity: str) -> Group:
    summary = ", and ".join(map(str, logic.conditions))
    blind = f"The rule {name} has no data, so it cannot fire."
    alerts = [
        _alert(name, logic.firing, for_s, summary, fabric=fabric, severity=severity),
        _alert(
            "FabricOpsRuleHasNoData",
            f"absent({logic.watching})",
            STALE_AFTER_S,
            blind,
            fabric=fabric,
            rule=name,
            severity="ticket",
        ),
    ]
    return {"name": f"fabricops-rule-{name}", "rules": alerts}


def slo_group(
    name: str, fabric: str, badness: str, objective: float, burns: Sequence[Burn]
) -> Group:
    own = f"{{slo={promql.string(name)}}}"
    rules: list[dict[str, Any]] = [{"record": BAD_MINUTE, "expr": badness, "labels": {"slo": name}}]
    for window_s in sorted({window for burn in burns for window in (burn.short_s, burn.long_s)}):
        window, allowed_minutes = promql.duration(window_s), window_s / MINUTE_S * (1 - objective)
        # A sum, and not an average: just after the rules are loaded, one bad minute would be the whole window.
        expression = (
            f"sum_over_time({BAD_MINUTE}{own}[{window}:1m]) / {promql.number(allowed_minutes)}"
        )
        rules.append(
            {"record": f"{BURN_RATE}:{window}", "expr": expression, "labels": {"slo": name}}
        )
    for burn in burns:
        short, long = (promql.duration(window_s) for window_s in (burn.short_s, burn.long_s))
        expression = " and ".join(
            f"{BURN_RATE}:{each}{own} > {promql.number(burn.factor)}" for each in (long, short)
        )
        summary = f"{name} burns its budget over {burn.factor:g} times too fast, for {short} and for {long}."
        labels = {"fabric": fabric, "slo": name, "severity": burn.severity, "window": long}
        rules.append(_alert("FabricOpsBudgetBurn", expression, 0, summary, **labels))
    blind, labels = (
        f"The SLO {name} has no data.",
        {"fabric": fabric, "slo": name, "severity": "ticket"},
    )
    rules.append(
        _alert(
            "FabricOpsSloHasNoData", f"absent({BAD_MINUTE}{own})", STALE_AFTER_S, blind, **labels
        )
    )
    return {"name": f"fabricops-slo-{name}", "rules": rules}


def _alert(name: str, expression: str, for_s: float, summary: str, **labels: str) -> dict[str, Any]:
    return {
        "alert": name,
        "expr": expression,
        "for": promql.duration(for_s),
        "labels": {label: _literal(value) for label, value in labels.items()},
        "annotations": {"summary": _literal(summary)},
    }


def _literal(text: str) -> str:
    """Prometheus runs an alert's labels and annotations as Go templates."""
    return text.replace("{{", '{{ "{{" }}')
