"""`python -m lab.crash`"""

import secrets
import statistics
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from lab.command import log_folder, logs_option
from lab.crash.chaos import DRILLS_A_DECK
from lab.crash.trial import Report, run_trial
from lab.site import SET_UPS


@click.command()
@click.option(
    "--set-up",
    "set_ups",
    type=click.Choice(SET_UPS),
    multiple=True,
    default=SET_UPS,
    help="Both, if absent.",
)
@click.option(
    "--drills", type=click.IntRange(1), default=200, show_default=True, help="On each set-up."
)
@click.option(
    "--at-once",
    type=click.IntRange(1, 50),
    default=8,
    show_default=True,
    help="Drills side by side.",
)
@click.option(
    "--blows-every",
    type=click.IntRange(1),
    default=DRILLS_A_DECK,
    show_default=True,
    help="Each kind of blow falls once in so many drills.",
)
@click.option(
    "--seed",
    type=int,
    default=lambda: secrets.randbelow(10**6),
    help="Fixes the order of blows and aborts.",
)
@logs_option
def main(
    set_ups: tuple[str, ...],
    drills: int,
    at_once: int,
    blows_every: int,
    seed: int,
    logs: Path | None,
) -> None:
    """Run drills while processes die, disks fill and the device misbehaves. Exits 1 if the promise is broken."""
    is_broken = False
    with log_folder(logs) as folder:
        for set_up in set_ups:
            (folder / set_up).mkdir()
            with click.progressbar(
                length=drills, label=f"{set_up}, seed {seed}", show_pos=True
            ) as bar:
                report = run_trial(
                    folder / set_up,
                    set_up,
                    drills=drills,
                    halls=at_once,
                    seed=seed,
                    drills_a_deck=blows_every,
                    progress=lambda finished, bar=bar: bar.update(min(finished, drills) - bar.pos),  # type: ignore[misc]
                )
            click.echo("".join(f"  {line}\n" for line in describe(report)))
            is_broken |= bool(report.broken)
    sys.exit(is_broken)


def describe(report: Report) -> Iterator[str]:
    yield f"Drills: {report.verdicts.total()} ({_tally(report.verdicts)})"
    yield f"Blows: {len(report.struck)} ({_tally(Counter(str(each.blow) for each in report.struck))})"
    yield f"Exited unstruck, and restarted: {_tally(report.exits) or 'none'}"
    yield f"The device received {len(report.faults)} actions and {report.undos} undos"
    yield f"Actions of unknown outcome: {report.events['action.unknown']}"
    yield f"Found in place after their rollback: {report.events['action.arrived_late']}"
    failed, acknowledged = (
        report.events["run.rollback_failed"],
        report.events["run.rollback_acknowledged"],
    )
    yield f"Failed rollbacks: {failed}, of which operators took over {acknowledged}"
    yield f"The state was read {report.looks.total()} times while a fault was in place, for {len(report.looks)} faults"
    yield f"Evidence: {report.events.total()} events and {report.samples} samples"
    if report.overstays_s:
        run, longest = max(report.overstays_s.items(), key=lambda item: item[1])
        median = statistics.median(report.overstays_s.values())
        yield f"A fault outlived its deadline by {longest:.1f} s at the longest (run {run}); median {median:.1f} s"
        fault = next(fault for fault in report.faults if fault.run == run)
        assert fault.removed_at is not None
        near = [
            each for each in report.struck if fault.applied_at - 30 <= each.at <= fault.removed_at
        ]
        yield "Blows around that fault: " + ", ".join(
            f"{each.blow} at {each.at - fault.applied_at:+.1f} s" for each in near
        )
    yield from (f"BROKEN: {line}" for line in report.broken)
    if not report.broken:
        yield "No action was sent twice, no fault was hidden or left in place, and no committed evidence was lost."


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {name}" for name, count in sorted(counts.items()))


if __name__ == "__main__":
    main(prog_name="python -m lab.crash")
