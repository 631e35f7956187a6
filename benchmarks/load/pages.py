"""Each page's time and queries on two sites."""

import statistics
import time
from functools import cache
from typing import NamedTuple

import httpx

from benchmarks.load.sites import FilledSite
from lab.client import Person
from lab.crawl import crawl, kind_of

ROUNDS = 9
# It reads the whole audit log on purpose, and is neither a list nor a detail.
CHAIN_CHECK = "/events/check/"
FIRMWARE_CHANGE = "/changes/2/"


class PageCost(NamedTuple):
    address: str
    demo_s: float
    large_s: float
    # The first request to each site, for which no answer is remembered.
    first_s: tuple[float, float]
    queries: tuple[int, int]

    @property
    def ratio(self) -> float:
        return self.large_s / self.demo_s

    @property
    def first_ratio(self) -> float:
        return self.first_s[1] / self.first_s[0]


def compare_pages(demo: FilledSite, large: FilledSite) -> list[PageCost]:
    """The large site holds the demo's objects under the same numbers. Where a name differs, a like page serves."""
    with demo.browser() as small, large.browser() as big:
        for browser in (small, big):
            _wait_until_settled(browser, "/fabrics/1/findings/")
        first_small, first_big = cache(small.get), cache(big.get)
        by_kind = {
            kind_of(address): address for address, _ in crawl(lambda each: first_big(each).text)
        }
        pairs = [
            (address, address if first_big(address).is_success else by_kind[kind_of(address)])
            for address, _ in crawl(lambda each: first_small(each).text)
            if address != CHAIN_CHECK
        ]
        rounds = [
            [(_seconds(small, one), _seconds(big, other)) for _ in range(ROUNDS)]
            for one, other in pairs
        ]
    counts = (
        site.count_queries([pair[side] for pair in pairs])
        for side, site in enumerate((demo, large))
    )
    return [
        PageCost(
            other,
            *map(statistics.median, zip(*times, strict=True)),
            (first_small(one).elapsed.total_seconds(), first_big(other).elapsed.total_seconds()),
            queries,
        )
        for (one, other), times, queries in zip(
            pairs, rounds, zip(*counts, strict=True), strict=True
        )
    ]


def gate_after_a_fault(filled: FilledSite) -> tuple[float, float]:
    """The seconds until the page of the change to every spine opens, and until its gate has filled in."""
    operator = Person(filled.site.client("author"))
    fault = operator.post("faults/", fabric=1, name="link:spine01:1")
    with filled.browser() as browser:
        started = time.perf_counter()
        opens_s = _seconds(browser, FIRMWARE_CHANGE)
        _wait_until_settled(browser, FIRMWARE_CHANGE)
        filled_s = time.perf_counter() - started
    operator.client.delete(f"faults/{fault['id']}/").raise_for_status()
    return opens_s, filled_s


def _wait_until_settled(browser: httpx.Client, address: str) -> None:
    """A page that waits for a worker asks for itself again."""
    while 'hx-get=""' in browser.get(address).raise_for_status().text:
        time.sleep(2)


def _seconds(browser: httpx.Client, address: str) -> float:
    started = time.perf_counter()
    browser.get(address).raise_for_status()
    return time.perf_counter() - started
