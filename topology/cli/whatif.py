"""`fabricops whatif`: what one set of failures leaves."""

from pathlib import Path

import click
import msgspec

from fabricops.common.terminal import json_option, print_json, print_table
from fabricops.common.units import format_gbps, format_share
from topology.cli.files import FILE, fabric_input, floor_option, routing_option
from topology.cli.output import format_bracket, print_warnings
from topology.core.capacity.engine import Engine, Explanation
from topology.core.capacity.tables import Routes, problems_of, with_routes
from topology.core.failures import Scenario
from topology.core.figures import Figures
from topology.core.formats import Reading
from topology.core.formats.infiniband.forwarding import read_tables
from topology.core.formats.reading import InputFile, file_content
from topology.core.inventory_gaps import gap_warnings, inventory_gaps
from topology.core.optics import describe_twins, possible_twins
from topology.core.verdict import Impact, kept_routes_share, notes, storage_tables_share
from topology.core.wording import some


@click.command("whatif")
@fabric_input
@routing_option
@click.option(
    "--fail", "failed", multiple=True, metavar="NAME", help="A device, DEVICE:PORT or KIND:NAME."
)
@click.option(
    "--slow",
    multiple=True,
    metavar="link:DEVICE:PORT=GBPS",
    help="A link that runs at another rate.",
)
@click.option(
    "--tables",
    multiple=True,
    type=FILE,
    help="Forwarding tables, from dump_fts, ibroute or OpenSM. Repeatable.",
)
@floor_option
@json_option
def command(
    reading: Reading,
    failed: tuple[str, ...],
    slow: tuple[str, ...],
    tables: tuple[Path, ...],
    floor: float,
    as_json: bool,
) -> None:
    """Show what is left of a fabric after some failures. Repeat --fail and --slow for several."""
    engine = Engine(reading.fabric)
    scenario = Scenario(
        failed=frozenset(engine.names.expand(failed) if failed else ()),
        slow_gbps=engine.names.slow_rates(slow),
    )
    impact = engine.impact(scenario, floor, thorough=True)
    explanation = engine.explain(scenario)
    gaps = inventory_gaps(engine.failures, scenario.failed)
    warnings = [*reading.warnings, *gap_warnings(gaps), *notes(engine.fabric, engine.healthy)]
    twins = possible_twins(engine.failures, scenario.failed)
    at_worst = engine.impact(scenario.failing(twins), floor, thorough=True) if twins else None
    if at_worst:
        left = f"Then {format_share(at_worst.share)} of the capacity is left, and the verdict is {at_worst.verdict}."
        warnings.append(f"{describe_twins(engine.failures, scenario.failed)} {left}")
    routes = None
    if tables:
        routes = engine.follow(
            read_tables(InputFile(file_content(path), str(path)) for path in tables), scenario
        )
        impact = with_routes(impact, routes)
        warnings += problems_of(routes)
    if as_json:
        extras: dict[str, object] = {
            "healthy": engine.healthy,
            "explanation": msgspec.to_builtins(explanation),
            "inventory_gaps": gaps,
            "warnings": warnings,
        }
        if at_worst:
            extras["with_twin_optics"] = {"links": twins, **at_worst.as_dict()}
        if routes:
            extras |= {"alltoall_tables_gbps": routes.gbps, "tables": msgspec.to_builtins(routes)}
        print_json(impact.as_dict() | extras)
    else:
        routing = (
            "routing not stated"
            if engine.fabric.routing == "not-stated"
            else f"{engine.fabric.routing} routing"
        )
        verdict = f"{impact.verdict} by the file" if gaps else impact.verdict
        click.echo(f"Verdict: {verdict} (modelled; floor {format_share(floor)}; {routing})")
        for gap in gaps:
            click.echo(f"Unknown: {gap.reason}")
        click.echo()
        print_table(_figure_rows(impact, engine.healthy), ["", "Now", "Healthy", "Share left"])
        click.echo()
        print_table(_explanation_rows(explanation))
        if routes:
            _print_routes(routes)
    print_warnings(warnings)


def _print_routes(routes: Routes) -> None:
    click.echo(f"\nAll-to-all by the tables, Gb/s a host: {format_gbps(routes.gbps)}\n")
    rows = [
        (busy.link, busy.towards, format_gbps(busy.full_at_gbps)) for busy in routes.busiest_links
    ]
    print_table(rows, ["Busiest links", "Towards", "Full at, Gb/s a host"])


def _figure_rows(impact: Impact, healthy: Figures) -> list[list[object]]:
    both = impact.figures, healthy
    share = format_share(impact.alltoall_share)
    adaptive = "" if impact.adaptive_share is None else format_share(impact.adaptive_share)
    rows: list[list[object]] = [
        ["Hosts surviving", *(figures.hosts_surviving for figures in both), ""],
        ["Hosts lost", *(figures.hosts_lost for figures in both), ""],
        ["Hosts degraded", *(figures.hosts_degraded for figures in both), ""],
        ["Routable", *("yes" if figures.routable else "no" for figures in both), ""],
        [
            "Bisection, Gb/s",
            *(format_bracket(figures.bisection_gbps) for figures in both),
            format_share(impact.bisection_share),
        ],
        ["All-to-all, Gb/s a host", "", "", share],
        ["  ECMP", *(format_gbps(figures.alltoall_ecmp_gbps) for figures in both), ""],
        ["  ideal", *(format_bracket(figures.alltoall_ideal_gbps) for figures in both), adaptive],
    ]
    if healthy.alltoall_static_gbps:
        static = (format_bracket(figures.alltoall_static_gbps) for figures in both)
        rows.append(
            [
                "  static",
                *static,
                "" if impact.static_share is None else format_share(impact.static_share),
            ]
        )
    if impact.figures.alltoall_kept_routes_gbps is not None:
        kept = (format_gbps(figures.alltoall_kept_routes_gbps) for figures in both)
        rows.append(["  static, routes kept", *kept, format_share(kept_routes_share(*both))])
    if healthy.storage_hosts:
        rates = (format_gbps(figures.storage_gbps) for figures in both)
        rows.append(["Storage hosts lost", *(figures.storage_lost for figures in both), ""])
        rows.append(["Storage, Gb/s", *rates, format_share(impact.storage_share)])
    if impact.storage_static_share is not None:
        rates = (format_gbps(figures.storage_static_gbps) for figures in both)
        rows.append(["  static", *rates, format_share(impact.storage_static_share)])
    if impact.figures.storage_tables_gbps is not None:
        rates = (format_gbps(figures.storage_tables_gbps) for figures in both)
        rows.append(["  static, by tables", *rates, format_share(storage_tables_share(*both))])
    return rows


def _explanation_rows(explanation: Explanation) -> list[tuple[str, object]]:
    cut, leaf, rail = explanation.cut, explanation.worst_leaf, explanation.worst_rail
    ratio = explanation.oversubscription
    rows = {
        "Smallest cut found": cut
        and f"hosts {some(cut.hosts) or 'none'}, over {some(cut.links) or 'none'}",
        "No cut is under low": explanation.proof,
        "No legal path joins": explanation.unroutable_pair
        and " and ".join(explanation.unroutable_pair),
        "ECMP is limited by": explanation.ecmp_limiting_link,
        "Static is limited by": explanation.static_limiting_link,
        "Ideal is limited by": explanation.ideal_limit and explanation.ideal_limit.summary,
        "Worst leaf": leaf and f"{leaf.name}, {format_share(leaf.share)} left",
        "Worst rail": rail and f"{rail.name}, {format_share(rail.share)} left",
        "Oversubscription": ratio and f"{round(ratio, 2):g}:1",
        "Disjoint paths left": explanation.disjoint_paths,
    }
    return [(label, value) for label, value in rows.items() if value is not None]
