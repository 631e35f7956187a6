"""`fabricops generate`: build a fabric from nodes, radix and oversubscription."""

from collections import Counter
from typing import Any

import click
from msgspec.structs import replace

from fabricops.common.terminal import print_json, print_table
from fabricops.common.units import format_gbps, format_share
from topology.cli.output import reserve_stdout
from topology.core.fabric import STATED_ROUTINGS
from topology.core.formats.fabric_file import to_document
from topology.core.generate import KINDS, Design, generate, parse_ratio, wear
from topology.core.generate.compare import DesignSummary, compare_designs


@click.command("generate")
@click.argument("kind", type=click.Choice(KINDS, case_sensitive=False))
@click.option("--nodes", type=int, required=True, help="How many compute nodes.")
@click.option("--radix", default=64, show_default=True, help="Ports on each switch.")
@click.option(
    "--oversubscription", default="1:1", show_default=True, metavar="RATIO", help="At the leaves."
)
@click.option(
    "--core-oversubscription",
    default="1:1",
    show_default=True,
    metavar="RATIO",
    help="Between pods.",
)
@click.option(
    "--gpus-per-node", default=8, show_default=True, help="Each GPU has a port of its own."
)
@click.option("--gbps", default=400.0, show_default=True, help="The rate of every link.")
@click.option("--dual-tor", is_flag=True, help="Give each GPU two ports, on different leaves.")
@click.option("--nodes-per-rack", default=4, show_default=True)
@click.option("--nodes-per-pod", type=int, help="By default, as many as the radix allows.")
@click.option("--routing", type=click.Choice(STATED_ROUTINGS), default="ecmp", show_default=True)
@click.option("--name", help="The fabric's name.")
@click.option(
    "--worn", "seed", type=int, metavar="SEED", help="Remove 0.5% of switch links and halve 0.1%."
)
@click.option(
    "--compare",
    multiple=True,
    metavar="RATIO",
    help="Compare with another oversubscription. Repeatable.",
)
@click.option(
    "--json", "as_json", is_flag=True, help="Print the fabric file, or the comparison, as JSON."
)
def command(
    oversubscription: str,
    core_oversubscription: str,
    name: str | None,
    seed: int | None,
    compare: tuple[str, ...],
    as_json: bool,
    **fields: Any,
) -> None:
    """Build a leaf-spine, fat-tree or rail-optimised fabric."""
    design = Design(
        oversubscription=parse_ratio(oversubscription),
        core_oversubscription=parse_ratio(core_oversubscription),
        **fields,
    )
    if compare:
        if seed is not None:
            raise click.UsageError("--compare judges new fabrics; leave out --worn.")
        _compare(
            [design, *(replace(design, oversubscription=parse_ratio(ratio)) for ratio in compare)],
            as_json,
        )
        return
    fabric = generate(design, name)
    if seed is not None:
        fabric = wear(fabric, seed)
    if as_json:
        print_json(to_document(fabric))
    else:
        print_table(
            [
                *Counter(device.role for device in fabric.devices).items(),
                ("cables", len(fabric.links)),
            ]
        )


def _compare(designs: list[Design], as_json: bool) -> None:
    reserve_stdout()
    summaries = compare_designs(designs)
    if as_json:
        print_json({"designs": summaries})
        return
    columns = [_column(summary) for summary in summaries]
    labels = max(columns, key=len)
    print_table([label, *(column.get(label, "-") for column in columns)] for label in labels)


def _column(summary: DesignSummary) -> dict[str, object]:
    column: dict[str, object] = {
        "Oversubscription": f"{summary.design.oversubscription:g}:1",
        "Leaves / spines / cores": f"{summary.leaves} / {summary.spines} / {summary.cores}",
        "Switches": summary.switches,
        "Cables": summary.cables,
        "Bisection, Gb/s": summary.healthy.bisection_gbps,
        "All-to-all (ECMP), Gb/s a node": format_gbps(summary.healthy.alltoall_ecmp_gbps),
    }
    for part, impact in summary.one_failure.items():
        harmed = impact.figures.hosts_lost + impact.figures.hosts_degraded
        column[f"Left after one {part}"] = format_share(impact.share) + (
            f", {harmed} hosts harmed" if harmed else ""
        )
    for limit in summary.limits:
        if limit.role != "leaf":
            column[f"Most {limit.role}s out at once"] = limit.most_out
    return column
