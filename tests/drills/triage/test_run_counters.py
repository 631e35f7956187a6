"""What the fabric's own Prometheus measures outranks what is typed. It is real, and backfilled."""

import pytest

from drills.exercises.models import Drill
from drills.runbooks.services.runbooks import find_runbook
from drills.telemetry.models import Source
from drills.triage.models import Monitoring
from tests import world
from tests.drills.telemetry.monitoring import backfill, prometheus

pytestmark = pytest.mark.system

START = int(world.START.timestamp())
# By case: the device, and its errors a second before the drill's fault and after it.
PACES = {
    "new": ("gpu09", 0, 5),
    "old": ("gpu09", 5, 5),
    "near": ("leaf1", 5, 5),
    "flat": ("gpu09", 0, 0),
}


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("counters")
    series = {
        f'node_infiniband_symbol_error_total{{instance="{device}:9100",device="mlx5_0",port="1",case="{case}"}}': [
            (START + at, 10_000 + before * min(at, 25) + after * max(at - 25, 0))
            for at in range(-300, 900)
        ]
        for case, (device, before, after) in PACES.items()
    }
    backfill(folder, series)
    with prometheus(folder) as url:
        yield url


@pytest.mark.parametrize(
    ("case", "verdict", "said"),
    [
        ("new", "failed", "gpu09 mlx5_0 port 1"),
        ("near", "failed", "leaf1"),
        ("old", "passed", "as they did before"),
        ("flat", "passed", "None that is scraped"),
        ("absent", "passed", "None was scraped twice"),
    ],
)
def test_counters_typed_in_as_back_are_not_while_errors_rise(
    people, fabric, bench, time, url, case, verdict, said
):
    Monitoring.objects.create(
        fabric=fabric, source=Source.objects.create(name="site", url=url), matchers=f'case="{case}"'
    )
    change = world.draft_drill(people, fabric, runbook=find_runbook("lose-spine"), **bench.plan)
    run = world.play_confirming(world.start(people, change), time, people.author)
    assert said in run.evidence.get(title="Error counters in Prometheus").detail
    assert Drill.objects.get().verdict == verdict
