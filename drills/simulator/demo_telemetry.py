"""The demo's tool outputs, baseline, rules, SLOs and alerts. All of it is simulated, and none of
it is ever sent.
"""

import random
from datetime import timedelta
from typing import Any

from drills.telemetry.core.alertmanager import AlertNotification, NotifiedAlert
from drills.telemetry.core.recovery import TracePoint
from drills.telemetry.core.slos import MINUTE_S
from drills.telemetry.models import Provenance, Rule, Series, Slo, ToolOutput
from drills.telemetry.services.alerts import receive_alerts
from drills.telemetry.services.baselines import approve_baseline, baseline_from_outputs
from drills.telemetry.services.outputs import store_output
from drills.telemetry.services.rules import save_rule
from drills.telemetry.services.series import append_samples
from drills.telemetry.services.slos import judge_slo
from fabricops.accounts.models import User
from fabricops.audit.services import save_audited
from fabricops.common import clock
from topology.models import Fabric

REPORT = """\
                    RDMA_Write BW Test
 Dual-port       : OFF          Device         : {device}
 Link type       : IB
------------------------------------------------------------------------------
 #bytes     #iterations    BW peak[Gb/sec]    BW average[Gb/sec]   MsgRate[Mpps]
 {size}    5000           {gbps:.2f}             {gbps:.2f}               {mpps:.6f}
------------------------------------------------------------------------------
"""
MESSAGE_BYTES = 8 * 2**20

PAIRS = [("gpu001", "gpu033"), ("gpu002", "gpu034"), ("gpu003", "gpu035")]
RAILS = ["mlx5_0", "mlx5_1", "mlx5_2", "mlx5_3"]
WEAK_RAIL = "mlx5_2"
MEASURED_MINUTES = 1000

RULES: dict[str, dict[str, Any]] = {
    "SymbolErrorsRising": {
        "conditions": [
            {
                "query": "node_infiniband_symbol_error_total",
                "rate_over_s": 600,
                "times_median": 10,
                "floor": 0.01,
            }
        ],
    },
    "CongestionSlowsTraining": {
        "severity": "page",
        "match_on": ["instance"],
        "conditions": [
            {"query": "train_step_seconds_p99", "times_median": 1.2, "floor": 0},
            {"query": "DCGM_FI_PROF_SM_ACTIVE", "direction": "below", "times_median": 0.8},
            {
                "query": "node_infiniband_port_transmit_wait_total",
                "rate_over_s": 300,
                "times_median": 10,
                "floor": 100,
            },
        ],
    },
}
# Each SLO's kind, query and threshold, and how many minutes ago its bad minutes were.
SLOS = {
    "demo-throughput": ("throughput", "sum(train_tokens_per_second)", 900_000, [300, 301]),
    "demo-mfu": ("mfu", "avg(train_mfu)", 0.38, [700]),
    "demo-availability": ("availability", "train_job_running", None, []),
    "demo-bus-bandwidth": ("bus-bandwidth", "nccl_busbw_gb_per_s", 44, list(range(9))),
    "demo-stragglers": (
        "straggler-ratio",
        "max(rank_step_seconds) / quantile(0.5, rank_step_seconds)",
        1.2,
        [90],
    ),
    "demo-drops": (
        "drops",
        "sum(rate(node_infiniband_port_discards_transmitted_total[2m]))",
        0,
        list(range(600, 620)),
    ),
}


def write_bandwidth_report(device: str, gbps: float) -> str:
    """What ib_write_bw would print, for the demo."""
    return REPORT.format(
        device=device, size=MESSAGE_BYTES, gbps=gbps, mpps=gbps * 1000 / 8 / MESSAGE_BYTES
    )


def add(admin: User, author: User, approver: User, fabric: Fabric) -> None:
    _add_baseline(author, approver, fabric)
    for name, values in RULES.items():
        if not Rule.objects.filter(name=name).exists():
            save_rule(author, Rule(), {"name": name, "fabric": fabric, **values})
    for name, (kind, query, threshold, bad_minutes) in SLOS.items():
        values = {
            "name": name,
            "fabric": fabric,
            "kind": kind,
            "query": query,
            "threshold": threshold,
        }
        _add_slo(approver, values, bad_minutes)
    labels = {
        "alertname": "FabricOpsBudgetBurn",
        "slo": "demo-bus-bandwidth",
        "fabric": fabric.name,
        "severity": "page",
    }
    alert = NotifiedAlert(
        "firing", clock.after(-MINUTE_S), labels, {"summary": "It burns over 14 times too fast."}
    )
    receive_alerts(admin, AlertNotification([alert]), Provenance.SIMULATED)


def _add_baseline(author: User, approver: User, fabric: Fabric) -> None:
    """One rail is weak in the baseline, and one path has since fallen to half."""
    noise = random.Random(1)

    def benchmark(host: str, peer: str, rail: str, gbps: float, hours_ago: float) -> ToolOutput:
        text = write_bandwidth_report(rail, gbps * noise.uniform(0.99, 1.01))
        facts: dict[str, Any] = {
            "host": host,
            "peer": peer,
            "captured_at": clock.now() - timedelta(hours=hours_ago),
        }
        return store_output(
            author,
            fabric,
            text.encode(),
            "ib_write_bw.txt",
            provenance=Provenance.SIMULATED,
            **facts,
        )

    outputs = [
        benchmark(*pair, rail, 310 if rail == WEAK_RAIL else 388, 24)
        for pair in PAIRS
        for rail in RAILS
    ]
    approve_baseline(
        approver, baseline_from_outputs(author, fabric, outputs, "Write bandwidth on four rails")
    )
    benchmark(*PAIRS[0], RAILS[0], 388, 1)
    benchmark(*PAIRS[1], RAILS[1], 194, 1)


def _add_slo(approver: User, values: dict[str, Any], bad_minutes: list[int]) -> None:
    now = clock.now().timestamp()
    series = Series.objects.create(
        provenance=Provenance.SIMULATED, label=values["name"], step_s=MINUTE_S
    )
    append_samples(
        series,
        [TracePoint(now - ago * MINUTE_S, ago in bad_minutes) for ago in range(MEASURED_MINUTES)],
    )
    judge_slo(save_audited(approver, Slo(series=series, period_days=1), values))
