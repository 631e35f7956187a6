"""Clients that ask for pages with no pause, while drills run."""

import random
import statistics
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import httpx

from benchmarks.load.sites import FilledSite
from lab.client import Crew, Person

CLIENTS, RUNS = 20, 5


class CrowdReport(NamedTuple):
    requests: int
    median_s: float
    errors: list[str]
    verdicts: list[str]


class DemoCrew(Crew):
    def __init__(self, filled: FilledSite) -> None:
        people = (Person(filled.site.client(name)) for name in ("admin", "author", "approver"))
        self.admin, self.operator, self.approver = people


def crowd(filled: FilledSite, addresses: list[str]) -> CrowdReport:
    crew, ended = DemoCrew(filled), threading.Event()
    times: list[float] = []
    errors: list[str] = []

    def browse(seed: int) -> None:
        choices = random.Random(seed)
        with filled.browser() as browser:
            while not ended.is_set():
                address = choices.choice(addresses)
                try:
                    times.append(browser.get(address).raise_for_status().elapsed.total_seconds())
                except httpx.HTTPError as error:
                    errors.append(f"{address}: {error!r}")

    plan = {
        "fabric": 1,
        "hypothesis": "It holds.",
        "abort_below": 0.5,
        "rollback_owner": "author",
        "observe_s": 60,
    }
    drills = [
        crew.operator.post("drills/", targets=[f"spine{100 * n}"], **plan)["id"]
        for n in range(1, RUNS + 1)
    ]
    with ThreadPoolExecutor(CLIENTS + RUNS) as threads:
        runs = list(threads.map(crew.start, drills))
        browsing = [threads.submit(browse, seed) for seed in range(CLIENTS)]
        try:
            list(threads.map(crew.finish, runs))
        finally:
            ended.set()
    for client in browsing:
        client.result()
    verdicts = [crew.operator.get(f"drills/{drill}/")["verdict"] for drill in drills]
    return CrowdReport(len(times) + len(errors), statistics.median(times), errors, verdicts)
