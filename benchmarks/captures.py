"""What a day of five-minute captures of 16,384 GPUs costs, in a SQLite database of its own."""

import gc
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from benchmarks.formats import three_tiers
from fabricops.common import clock
from lab.site import Site
from tests.topology.core.formats.captures import Lab
from topology.core.formats import read_bytes

PODS, CAPTURES, EVENTS, TIMED = 128, 288, 20, 5
MOST_MB, MOST_TIMES_PARSING = 7, 1.5


def link_events(lab: Lab) -> Iterator[None]:
    """Changes one link at each turn: three go, two slow down, and those five return, over and over."""
    chance = random.Random(1)
    while True:
        cables = chance.sample(lab.each_port(), 5)
        for number, (chip, port, far, far_port, _, speed) in enumerate(cables):
            lab.unplug(chip, port)
            if number % 2:
                lab.cable(chip, far, 1, speed, port, far_port)
            yield
        for chip, port, far, far_port, width, speed in cables:
            lab.cable(chip, far, width, speed, port, far_port)
            yield


def printed(lab: Lab) -> bytes:
    """The tool does not find an adapter whose cable is out."""
    found = Lab()
    found.chips, found.ports = [chip for chip in lab.chips if lab.ports[chip]], lab.ports
    return found.ibnetdiscover().encode()


def database_mb() -> float:
    from django.db import connection

    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT (page_count - freelist_count) * page_size"
            " FROM pragma_page_count(), pragma_freelist_count(), pragma_page_size()"
        )
        return float(cursor.fetchone()[0]) / 1e6


def simulate(time_of_day: clock.ManualClock) -> None:
    from topology.models import Analysis
    from topology.services.revisions import create_fabric, take_capture

    lab = three_tiers(PODS)
    events, content = link_events(lab), printed(lab)
    reading = replace(read_bytes(content, "poll"), captured_at=clock.now())
    fabric = create_fabric(None, reading, "poll").fabric
    before_mb = database_mb()
    eventful = set(random.Random(1).sample(range(TIMED, CAPTURES), EVENTS))
    outcomes: Counter[str] = Counter()
    ratios: dict[str, list[float]] = {}
    for number in range(CAPTURES):
        time_of_day.advance(300)
        if number in eventful:
            next(events)
            content = printed(lab)
        # The others are the text before them again, which is not parsed anew.
        is_timed = number < TIMED or number in eventful
        if is_timed:
            gc.collect()
        start = time.process_time()
        reading = read_bytes(content, "poll") if is_timed else reading
        parsing_s = time.process_time() - start
        outcome = take_capture(
            None, fabric, replace(reading, captured_at=clock.now()), "poll"
        ).outcome
        outcomes[outcome] += 1
        if is_timed:
            ratios.setdefault(outcome, []).append((time.process_time() - start) / parsing_s)
    sweeps = Analysis.objects.exclude(state=Analysis.State.DEFERRED).count() - 1
    print(
        f"{CAPTURES} captures of {len(reading.fabric.links):,} links: {dict(outcomes)}; sweeps started: {sweeps}"
    )
    print(f"The database grew by {database_mb() - before_mb:.2f} MB (target: under {MOST_MB})")
    for outcome, each in ratios.items():
        target = f" (target: at most {MOST_TIMES_PARSING})" if outcome == "unchanged" else ""
        print(
            f"{outcome}: {statistics.median(each):.2f} times its parsing, the median of {len(each)}{target}"
        )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        environment = Site(Path(folder)).environment | {
            "DJANGO_SETTINGS_MODULE": "fabricops.settings"
        }
        subprocess.run(
            [sys.executable, "-c", f"import {__name__}; {__name__}.inside()"],
            env=environment,
            check=True,
        )


def inside() -> None:
    """In a process that has the site's settings."""
    import django
    from django.core.management import call_command

    django.setup()
    call_command("migrate", verbosity=0)
    with clock.stopped_at(datetime.now(UTC)) as stopped:
        simulate(stopped)
