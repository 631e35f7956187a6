"""Every page on PostgreSQL, with the demo's data and with years of a 16,384-GPU site's; then many clients at once.

It needs PostgreSQL and Redis installed.
"""

import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks.load.crowd import CLIENTS, RUNS, crowd
from benchmarks.load.pages import PageCost, compare_pages, gate_after_a_fault
from benchmarks.load.sites import filled_site

TARGET_RATIO = 3


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        demo, large = (
            stack.enter_context(filled_site(Path(folder, size))) for size in ("demo", "large")
        )
        pages = sorted(compare_pages(demo, large), key=lambda page: -page.ratio)
        _print_pages(pages)
        for name, site in (("demo", demo), ("large site", large)):
            opens_s, filled_s = gate_after_a_fault(site)
            print(
                f"After a new fault, the {name}'s change opens in {opens_s:.2f} s, and is judged in {filled_s:.1f} s"
            )
        report = crowd(large, [page.address for page in pages])
        print(
            f"{CLIENTS} clients and {RUNS} runs at once: {report.requests} requests, {len(report.errors)} errors; "
            f"median {report.median_s:.2f} s; the drills ended as {', '.join(report.verdicts)}"
        )
        print(*report.errors[:10], sep="\n")


def _print_pages(pages: list[PageCost]) -> None:
    print(f"{'':<48}{'Repeat visit, ms':>24}{'First visit, ms':>24}")
    print(f"{'Page':<48}{'Demo   Large   Ratio':>24}{'Demo   Large   Ratio':>24}{'Queries':>10}")
    for page in pages:
        visits = (page.demo_s, page.large_s), page.first_s
        times = "".join(
            f"{demo * 1000:>8.0f}{large * 1000:>8.0f}{large / demo:>8.1f}" for demo, large in visits
        )
        print(f"{page.address[:47]:<48}{times}{page.queries[0]:>5}{page.queries[1]:>5}")
    slow = sum(page.ratio > TARGET_RATIO for page in pages)
    slow_at_first = sum(page.first_ratio > TARGET_RATIO for page in pages)
    grown = sum(page.queries[1] > page.queries[0] for page in pages)
    print(
        f"Of {len(pages)} pages, {slow} take over {TARGET_RATIO}× their time on the demo, and {slow_at_first} on a "
        f"first visit; {grown} ask more queries"
    )
