"""The Clos as the product knows it, and the drills that are run on it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lab.client import Crew
from lab.clos import monitoring
from lab.clos.build import clos
from lab.clos.connectors import connectors, repair_forgotten
from lab.clos.network import fabric_file
from lab.clos.routers import KEEPALIVE_S
from lab.scenario import Scenario, Testbed


@contextmanager
def testbed(crew: Crew, folder: Path) -> Iterator[Testbed]:
    """Also leaves `fabric.json` and `connectors.json` in the folder."""
    with clos(folder) as built:
        (folder / "fabric.json").write_text(json.dumps(fabric_file(), indent=2))
        (folder / "connectors.json").write_text(json.dumps(connectors(built), indent=2))
        fabric = crew.import_fabric(fabric_file())
        for name, settings in connectors(built).items():
            crew.admin.post(
                "connectors/", name=name, driver="command", fabrics=[fabric], settings=settings
            )
        plan = {
            "fabric": fabric,
            "source": crew.admin.post("sources/", name="FRR lab", url=built.prometheus_url)["id"],
            **PLAN,
        }

        def make_ready() -> None:
            repair_forgotten(built)
            built.wait_until_healthy()

        yield Testbed(plan, built.prometheus_url, make_ready)


PLAN = {
    "query": monitoring.THROUGHPUT_MBPS,
    "freshness_query": monitoring.RAW_THROUGHPUT,
    "signals": monitoring.SIGNALS,
    "expected_alarms": list(monitoring.ALERTS),
    # A host here has one port and no ranks.
    "unchecked": ["affinity"],
    "driver": "links",
    "runbook": "lose-spine",
    "hypothesis": "Without one of four spines, throughput settles at three quarters, and comes back.",
    "abort_below": 0.5,
    "abort_after_s": 10,
    "step_s": monitoring.SCRAPE_INTERVAL_S,
    "baseline_s": 6,
    "observe_s": 14,
    "hold_s": 4,
    "settle_timeout_s": 60,
    # A fixed band and long gaps, for a machine that is busy with other work.
    "band_share": 0.12,
    "band_sigmas": 0,
    "max_gap_steps": 12,
    "min_samples": 3,
}

SCENARIOS = {
    "spine-down": Scenario(
        "Lose a spine",
        {"targets": ["spine1"]},
        "passed",
        lambda outcome: {
            "the level is near the predicted one": (
                abs(outcome.level("degraded") - outcome.drill["predicted_level"]) < 0.1
            ),
            "the alarm fired": outcome.after_onset_s("Alarm PathLost") >= 0,
            "the routes changed": outcome.after_onset_s("Routes converged") >= 0,
        },
    ),
    "blackhole": Scenario(
        "A spine silently drops everything",
        {
            "targets": ["spine2"],
            "runbook": "silent-blackhole",
            "hypothesis": "BGP's hold timer finds the spine, and TCP takes longer still to come back.",
            # Every step hangs until then.
            "abort_after_s": 30,
            "observe_s": 35,
        },
        "passed",
        lambda outcome: {
            "the routes waited for a timer": outcome.after_onset_s("Routes converged")
            > KEEPALIVE_S,
            "time to stable exceeds route convergence": (
                outcome.after_onset_s("Stable while degraded")
                > outcome.after_onset_s("Routes converged")
            ),
        },
    ),
    "abort": Scenario(
        "Abort on a threshold",
        {
            "targets": ["spine3"],
            "driver": "frr",
            "hypothesis": "Throughput stays over 85% without a spine. It will not.",
            "abort_below": 0.85,
            "abort_after_s": 2,
            "observe_s": 120,
        },
        "aborted",
        lambda outcome: {
            "the threshold stopped it": "abort threshold" in outcome.run["abort_reason"],
            "throughput came back": outcome.level("restored") > 0.85,
        },
    ),
    "bad-rollback": Scenario(
        "A rollback that leaves capacity missing",
        {"targets": ["spine4"], "driver": "forgetful", "settle_timeout_s": 10},
        "failed",
        lambda outcome: {
            "the ports were read back as up": [each["state"] for each in outcome.run["actions"]]
            == ["undone"],
            "the routes were found missing": outcome.status_of("routing") == "not-back",
            "throughput stayed low": outcome.level("restored") < 0.85,
        },
    ),
}
