"""Queries and timings for the usual exporters."""

import json
import random
import time as system_time

import pytest

from drills.telemetry.core import promql
from drills.telemetry.core.prometheus import Prometheus
from drills.telemetry.core.recovery import Marks, Thresholds, TracePoint, measure_recovery
from drills.telemetry.core.throughput import EXPORTERS, counter_query, timings_for
from tests import servers
from tests.drills.telemetry.monitoring import matrix


@pytest.mark.parametrize("exporter", EXPORTERS.values())
def test_each_preset_is_a_rise_between_two_scrapes_of_one_metric(exporter):
    selector = exporter.selector('cluster="a"')
    query = counter_query(selector, 15)
    promql.check_query(query)
    assert promql.is_of_raw_counters(query) and not promql.averaging_window_s(query)
    assert [sorted(each) for each in promql.selectors(query)] == [sorted(selector)]


def test_the_raw_metrics_of_a_query_keep_their_escapes_and_leave_out_the_past():
    query = r'sum(rate(a{x=~"b\\.c\""}[1m])) / sum(rate(a[5m] offset 1d)) or d{y!="1"} # e'
    assert promql.selectors(query) == [r'a{x=~"b\\.c\""}', 'd{y!="1"}']
    assert (promql.averaging_window_s(query), promql.is_of_raw_counters(query)) == (300, False)


def scraped(scrape_s, offsets, marks, until):
    """What `counter_query` gives, for exporters whose rate falls at once from 100 to 70, and comes back at once."""

    def sent(at):
        return 100 * at - 30 * (min(max(at, marks.fault_at), marks.repair_at) - marks.fault_at)

    for count in range(int(until / scrape_s)):
        lasts = [(count * scrape_s - offset) // scrape_s * scrape_s + offset for offset in offsets]
        rates = [(sent(last) - sent(last - scrape_s)) / scrape_s for last in lasts]
        yield TracePoint(max(lasts), sum(rates) / len(rates))


@pytest.mark.parametrize("scrape_s", [1, 2, 3, 5, 10, 15, 30, 60])
@pytest.mark.parametrize(("exporters", "most_steps"), [(1, 1), (20, 2)])
def test_the_derived_timings_see_an_instant_step_however_the_scrapes_fall(
    scrape_s, exporters, most_steps
):
    timings, chance = timings_for(scrape_s), random.Random(1)
    thresholds = Thresholds(hold_s=timings.hold_s, min_samples=timings.min_samples)
    for _ in range(20):
        fault_at = timings.baseline_s + chance.uniform(0, scrape_s)
        marks = Marks(fault_at, fault_at + timings.observe_s, sample_span_s=scrape_s)
        offsets = [chance.uniform(0, scrape_s) for _ in range(exporters)]
        samples = list(
            scraped(scrape_s, offsets, marks, marks.repair_at + timings.settle_timeout_s)
        )
        found = measure_recovery(samples, marks, thresholds)
        assert (found.degraded.outcome, found.restored.outcome, found.band) == (
            "stable",
            "stable",
            pytest.approx(5),
        )
        assert max(found.degraded.seconds, found.restored.seconds) <= most_steps * scrape_s


@pytest.mark.parametrize("ahead_s", [0, 90, -90])
def test_samples_are_dated_by_our_clock(ahead_s):
    def answer(request):
        if request.path.endswith("/query"):
            return 200, json.dumps({"data": {"result": [system_time.time() + ahead_s, "0"]}})
        return 200, matrix([(1000 + ahead_s, 995 + ahead_s)])

    with servers.http_server(answer) as url:
        offset_s = Prometheus(url).measure_clock_offset()
        [sample] = Prometheus(url, clock_offset_s=ahead_s).samples("x", 1000, 1000, 1)
    assert (offset_s, sample.at) == (pytest.approx(ahead_s, abs=10), 995)
