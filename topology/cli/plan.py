"""`fabricops plan`: the fewest safe waves for a set of targets."""

import click
import msgspec

from fabricops.common.errors import InputError
from fabricops.common.hostlists import fold_hosts
from fabricops.common.terminal import json_option, print_json, print_table, printable, progress_bars
from fabricops.common.units import format_share
from topology.cli.files import fabric_input, floor_option, routing_option
from topology.cli.output import print_warnings
from topology.core import refs
from topology.core.capacity.engine import Engine
from topology.core.failures import INTACT
from topology.core.formats import Reading
from topology.core.inventory_gaps import gap_warnings, inventory_gaps
from topology.core.planner import ImpossiblePlanError, Wave, WavePlan, plan_waves
from topology.core.verdict import notes
from topology.core.wording import counted


@click.command("plan")
@fabric_input
@routing_option
@click.option(
    "--targets",
    multiple=True,
    required=True,
    metavar="GLOB",
    help="spine*, spine[01-04], link:leaf01:5…",
)
@floor_option
@click.option(
    "--reserve",
    metavar="KIND_OR_ROLE",
    help="Keep the floor even with one more failure of this kind.",
)
@click.option(
    "--fail",
    "down",
    multiple=True,
    metavar="NAME",
    help="Something that is down already. Repeatable.",
)
@click.option("--canary", is_flag=True, help="Take the first target first, and alone.")
@click.option(
    "--empty-hosts", is_flag=True, help="Plan to cordon and empty the hosts that a wave would harm."
)
@click.option("--minutes-per-device", default=30.0, show_default=True)
@json_option
def command(
    reading: Reading,
    targets: tuple[str, ...],
    floor: float,
    reserve: str | None,
    down: tuple[str, ...],
    canary: bool,
    empty_hosts: bool,
    minutes_per_device: float,
    as_json: bool,
) -> None:
    """Split targets into the fewest waves that keep the hosts, storage, services and the floor."""
    engine = Engine(reading.fabric)
    names = engine.names.expand(targets)
    gaps = inventory_gaps(engine.failures, names)
    warnings = [*reading.warnings, *gap_warnings(gaps), *notes(engine.fabric, engine.healthy)]
    print_warnings(warnings)
    try:
        with progress_bars():
            plan = plan_waves(
                engine,
                names,
                floor=floor,
                reserve=reserve,
                present=INTACT.failing(engine.names.expand(down)) if down else INTACT,
                canary=canary,
                empty_hosts=empty_hosts,
                minutes_per_device=minutes_per_device,
            )
    except ImpossiblePlanError as error:
        hint = " Add --empty-hosts to plan that." if error.hosts_to_empty else ""
        if error.cause == "routing-not-stated":
            hint = " Add --routing static or --routing adaptive."
        raise InputError(printable(f"{error}{hint}")) from error
    if as_json:
        print_json(_as_dict(plan) | {"warnings": warnings})
    else:
        _print(plan)


def _names(wave: Wave) -> list[str]:
    return [refs.label_of(target) for target in wave.targets]


def _as_dict(plan: WavePlan) -> dict[str, object]:
    details = [
        msgspec.structs.asdict(wave) | {"impact": wave.impact.as_dict()} for wave in plan.waves
    ]
    return msgspec.structs.asdict(plan) | {
        "waves": list(map(_names, plan.waves)),
        "details": details,
    }


def _print(plan: WavePlan) -> None:
    print_table(
        [
            (
                f"{number} (canary)" if plan.canary and number == 1 else number,
                format_share(wave.impact.share),
                format_share(wave.worst_share),
                fold_hosts(_names(wave)),
                fold_hosts(wave.hosts_to_empty) or "-",
            )
            for number, wave in enumerate(plan.waves, 1)
        ],
        header=("Wave", "Left", "At worst", "Targets", "Empty first"),
    )
    bound = (
        "the fewest possible"
        if len(plan.waves) == plan.lower_bound
        else f"at least {plan.lower_bound} are needed"
    )
    click.echo(
        f"\n{counted(len(plan.waves), 'wave')} ({bound}), {plan.duration_minutes:g} minutes."
    )
