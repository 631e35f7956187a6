import pytest

from drills.telemetry.models import Source
from tests.drills import bench as bench_module


@pytest.fixture
def bench(db, monkeypatch):
    """A scripted device behind the connector `bench`, and a source that follows it. Pass `**bench.plan` to a plan."""
    device = bench_module.Device()
    monkeypatch.setattr(bench_module, "device", device)
    bench_module.build_in(monkeypatch, "bench", bench_module.BenchDriver)
    monkeypatch.setattr("drills.telemetry.services.series.read_prometheus", bench_module.read)
    monkeypatch.setattr("drills.runbooks.services.watching.series_gone", bench_module.series_gone)
    device.plan = {
        "driver": "bench",
        "source": Source.objects.create(name="bench", url="http://127.0.0.1:9"),
        "query": "throughput",
    }
    return device
