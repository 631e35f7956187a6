"""Made-up states of ports, backfilled into a real Prometheus, become faults."""

import json

import pytest

from drills.telemetry.core.prometheus import Prometheus, TelemetryError
from drills.telemetry.models import Source
from drills.triage.models import Monitoring
from drills.triage.services.assessing import assess, save_monitoring
from lab.servers import http_server
from tests import world
from tests.drills.telemetry.monitoring import backfill, prometheus
from tests.topology.steps import open_faults
from topology.services.source_reads import read_source

MINUTES = range(-12, 4)
GB = 1e9 / 8


def history():
    def series(name, labels, value, minutes=MINUTES, cluster="a"):
        points = [(world.START.timestamp() + 60 * minute, value(minute)) for minute in minutes]
        return [(f'{name}{{{labels},cluster="{cluster}"}}', points)]

    def adapter(host, state=lambda _: 4, gbps=400, downs=lambda _: 7, **options):
        labels = f'instance="{host}.hall.example:9100",device="mlx5_0",port="1"'
        return [
            *series("node_infiniband_state_id", labels, state, **options),
            *series(
                "node_infiniband_rate_bytes_per_second", labels, lambda _: gbps * GB, **options
            ),
            *series("node_infiniband_link_downed_total", labels, downs, **options),
        ]

    return [
        *adapter("gpu01"),
        *adapter("gpu01", state=lambda _: 1, cluster="b"),
        *adapter("gpu02", state=lambda minute: 4 if minute > 1 else 1),
        *adapter("gpu03", gbps=10),
        *adapter("gpu04", downs=lambda minute: 20 + 3 * min(max(minute, -4), 0)),
        # Its exporter died four minutes ago, and queries still find its last samples.
        *adapter("gpu05", state=lambda _: 1, minutes=range(-12, -3)),
        *adapter("cpu77", state=lambda _: 1),
        *series("node_network_up", 'instance="gpu01:9100",device="docker0"', lambda _: 0),
        *series("ifOperStatus", 'instance="leaf2-1",ifName="9"', lambda _: 2),
    ]


@pytest.mark.system
def test_ports_that_are_down_slow_or_flapping_become_faults_with_nothing_set_up(
    people, rails, time, tmp_path
):
    backfill(tmp_path, dict(history()))
    with prometheus(tmp_path) as url:
        source = Source.objects.create(name="site", url=url)
        save_monitoring(
            people.author,
            Monitoring(),
            {"fabric": rails, "source": source, "matchers": 'cluster="a"'},
        )
        assess(None, rails)
        read_source(rails.sources.get().pk)
        lasting = ["link:gpu03:mlx5_0 at 8 Gb/s", "link:gpu04:mlx5_0 down", "link:leaf2-1:9 down"]
        assert open_faults(rails) == ["link:gpu02:mlx5_0 down", *lasting]
        assert "dropped 12 times" in rails.faults.get(name="link:gpu04:mlx5_0").note
        assert "Not in the design: cpu77" in rails.sources.get().summary
        time.advance(180)
        read_source(rails.sources.get().pk)
        assert open_faults(rails) == lasting
        time.advance(600)
        read_source(rails.sources.get().pk)
        assert (open_faults(rails), rails.sources.get().outcome) == (lasting, "failed")


def test_a_reply_that_may_be_partial_is_no_data():
    def client(warning):
        result = [{"metric": {}, "values": [[1, "4"]]}]
        reply = {"status": "success", "data": {"result": result}, "warnings": [warning]}
        return http_server(lambda _: (200, json.dumps(reply)))

    with client("PromQL info: metric might not be a counter") as url:
        assert Prometheus(url).values_at("x", 1) == {"": 4}
    with (
        client("receive series from store b: unavailable") as url,
        pytest.raises(TelemetryError, match="partial"),
    ):
        Prometheus(url).values_at("x", 1)
