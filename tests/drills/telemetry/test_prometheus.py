"""The client against a real Prometheus, and against replies that a real one would not give."""

import time
from itertools import pairwise

import pytest

from drills.telemetry.core import prometheus
from drills.telemetry.core.prometheus import Prometheus, TelemetryError
from tests import servers

METRICS = 'link_gbps{link="a"} 30\nlink_gbps{link="b"} 12\nbroken NaN\n'


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with (
        servers.http_server(lambda request: (200, METRICS)) as exporter,
        servers.prometheus(tmp_path_factory.mktemp("prometheus"), exporter, interval="1s") as url,
    ):
        client = Prometheus(url)
        servers.wait_for(lambda: len(recent(client, 'link_gbps{link="a"}')) >= 3)
        yield client


def recent(client, query, **options):
    return client.samples(query, time.time() - 60, time.time(), 0.25, **options)


def test_a_value_that_is_only_repeated_counts_once(client):
    samples = recent(client, "sum(link_gbps)")
    assert {sample.value for sample in samples} == {42}
    assert len(samples) < len(recent(client, "sum(link_gbps)", freshness="vector(1)")) / 2
    assert all(earlier.at < later.at for earlier, later in pairwise(samples))


@pytest.mark.parametrize("query", ["broken", "no_such_metric", "sum(link_gbps) / 0"])
def test_empty_nan_and_infinite_are_missing(client, query):
    assert recent(client, query) == []


@pytest.mark.parametrize(
    ("query", "message"), [("link_gbps", "2 series"), ("sum(", "refused the query")]
)
def test_a_wrong_query_names_its_cause(client, query, message):
    with pytest.raises(TelemetryError, match=message):
        recent(client, query)


def test_a_range_over_the_point_limit_is_split(client):
    assert len(client.query_range("vector(1)", 1000, 26_000, 1)) == 25_001


def test_each_series_at_one_moment(client):
    values = client.values_at("sum by (link) (link_gbps)", time.time())
    assert values == {"link=a": 30, "link=b": 12}


@pytest.mark.parametrize(
    ("status", "body", "message"), [(502, "<html>", "HTTP 502"), (200, " " * 5000, "too long")]
)
def test_another_kind_of_reply_is_an_error(monkeypatch, status, body, message):
    monkeypatch.setattr(prometheus, "MAX_REPLY_BYTES", 1000)
    with (
        servers.http_server(lambda request: (status, body)) as url,
        pytest.raises(TelemetryError, match=message),
    ):
        Prometheus(url).query_range("up", 0, 1, 1)
