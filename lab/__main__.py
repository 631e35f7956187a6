"""`python -m lab`"""

import subprocess
import sys
import textwrap
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from xml.etree import ElementTree

import click

from lab.client import Crew, crew_of
from lab.clos import collectives
from lab.clos import drills as frr
from lab.command import log_folder, logs_option
from lab.infiniband import drills as ibsim
from lab.processes import CHECKOUT, UnavailableError
from lab.scenario import Scenario, Testbed
from lab.site import Site, running_site

LABS = {"frr": frr, "ibsim": ibsim}
# A cordon needs no fabric, so these are the drivers' tests against the real scheduler.
SCHEDULERS = ("slurm", "kubernetes")
COLLECTIVES = "collectives"
AS_EXPECTED = "as expected"
NAMES = [*(name for lab in LABS.values() for name in lab.SCENARIOS), COLLECTIVES, *SCHEDULERS]


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
@click.option(
    "--keep",
    is_flag=True,
    help="Leave the labs up to practise on, until Ctrl-C. Runs only what is named.",
)
@logs_option
def main(names: tuple[str, ...], keep: bool, logs: Path | None) -> None:
    """Have FabricOps run drills on real software: those named, or all. Needs Linux and root."""
    chosen = names or (() if keep else NAMES)
    results: dict[str, str] = {}
    with log_folder(logs) as folder, ExitStack() as serving, ExitStack() as kept:
        # Only drills need a site, and an idle one would take CPU from the collectives that are being timed.
        if keep or any(name in lab.SCENARIOS for lab in LABS.values() for name in chosen):
            site = serving.enter_context(running_site(folder))
            crew = serving.enter_context(crew_of(site))
        for label, lab in LABS.items():
            scenarios = {
                name: scenario for name, scenario in lab.SCENARIOS.items() if name in chosen
            }
            if not (scenarios or keep):
                continue
            click.echo(f"Building the {label} lab")
            (folder / label).mkdir()
            try:
                testbed = kept.enter_context(lab.testbed(crew, folder / label))
            except UnavailableError as error:
                results |= dict.fromkeys(scenarios or [label], f"not run: {error}")
                continue
            results |= {
                name: _play(crew, testbed, scenario) for name, scenario in scenarios.items()
            }
            if keep:
                _leave_a_draft(site, crew, testbed, next(iter(lab.SCENARIOS.values())))
            else:
                kept.close()
        if COLLECTIVES in chosen:
            results[COLLECTIVES] = _compare_collectives(folder / COLLECTIVES)
        results |= {name: _test_driver(name, folder) for name in SCHEDULERS if name in chosen}
        click.echo("".join(f"\n{name:14}{result}" for name, result in results.items()))
        if keep:
            _wait_for_interrupt(site, crew, folder)
    sys.exit(any(result != AS_EXPECTED for result in results.values()))


def _play(crew: Crew, testbed: Testbed, scenario: Scenario) -> str:
    click.secho(f"\n{scenario.title}", bold=True)
    outcome = testbed.play(crew, scenario)
    click.echo(textwrap.indent(str(outcome), "  "))
    unmet = "; ".join(scenario.unmet(outcome))
    return f"WRONG. Expected: {unmet}" if unmet else AS_EXPECTED


def _compare_collectives(folder: Path) -> str:
    click.secho("\nMPI jobs through failures, against the job model", bold=True)
    folder.mkdir()
    wrong = []
    try:
        for comparison in collectives.compare(folder):
            click.echo(f"  {comparison}")
            if comparison.is_too_hopeful:
                wrong.append(f"{comparison.workload}, {comparison.fault}, {comparison.job}")
    except UnavailableError as error:
        return f"not run: {error}"
    return f"WRONG. The model was too hopeful: {'; '.join(wrong)}" if wrong else AS_EXPECTED


def _test_driver(scheduler: str, folder: Path) -> str:
    click.secho(f"\nCordon and undo on {scheduler}", bold=True)
    tests, report = f"tests/lab/test_{scheduler}_driver.py", folder / f"{scheduler}.xml"
    if subprocess.run(
        [sys.executable, "-m", "pytest", "-v", f"--junitxml={report}", tests], cwd=CHECKOUT
    ).returncode:
        return "WRONG. Its tests failed."
    skipped = ElementTree.parse(report).find(".//skipped")
    return AS_EXPECTED if skipped is None else f"not run: {skipped.get('message')}"


def _leave_a_draft(site: Site, crew: Crew, testbed: Testbed, scenario: Scenario) -> None:
    testbed.make_ready()
    drill = testbed.draft(crew, scenario)
    click.echo(
        f"  Prometheus: {testbed.prometheus_url}\n  A draft to submit: {site.url}/changes/{drill}/"
    )


def _wait_for_interrupt(site: Site, crew: Crew, folder: Path) -> None:
    click.echo(f"FabricOps is serving at {site.url}/; logs and settings are in {folder}")
    for user, password in crew.passwords.items():
        click.echo(f"Log in as {user} with password {password}")
    click.echo("Ctrl-C removes everything.")
    with suppress(KeyboardInterrupt):
        # Not signal.pause(), which sleeps on if another thread takes the signal.
        while True:
            time.sleep(0.5)


if __name__ == "__main__":
    main(prog_name="python -m lab")
