"""`fabricops whatif`: what one set of failures leaves."""

import click
import msgspec

from fabricops.common.terminal import json_option, print_json, print_table
from fabricops.common.units import format_gbps, format_share
from topology.cli.files import fabric_input, floor_option
from topology.cli.output import format_bracket, print_warnings
from topology.core.capacity.engine import Engine, Explanation
from topology.core.failures import Scenario
from topology.core.figures import Figures
from topology.core.formats import Reading
from topology.core.verdict import Impact, notes
from topology.core.wording import some


@click.command("whatif")
@fabric_input
@click.option("--fail", "failed", multiple=True, metavar="NAME", help="device:NAME, link:DEVICE:PORT or KIND:NAME.")
@click.option("--slow", multiple=True, metavar="link:DEVICE:PORT=GBPS", help="A link that runs at another rate.")
@floor_option
@json_option
def command(reading: Reading, failed: tuple[str, ...], slow: tuple[str, ...], floor: float, as_json: bool) -> None:
    """Show what is left of a fabric after some failures. Repeat --fail and --slow for several."""
    engine = Engine(reading.fabric)
    scenario = Scenario(failed=frozenset(failed), slow_gbps=engine.failures.slow_rates(slow))
    impact = engine.impact(scenario, floor, thorough=True)
    explanation = engine.explain(scenario)
    warnings = [*reading.warnings, *notes(engine.fabric, engine.healthy)]
    if as_json:
        extras = {"healthy": engine.healthy, "explanation": msgspec.to_builtins(explanation), "warnings": warnings}
        print_json(impact.as_dict() | extras)
    else:
        click.echo(
            f"Verdict: {impact.verdict} (modelled; floor {format_share(floor)}; {engine.fabric.routing} routing)\n"
        )
        print_table(_figure_rows(impact, engine.healthy), ["", "Now", "Healthy", "Share left"])
        click.echo()
        print_table(_explanation_rows(explanation))
    print_warnings(warnings)


def _figure_rows(impact: Impact, healthy: Figures) -> list[list[object]]:
    both = impact.figures, healthy
    share = format_share(impact.alltoall_share)
    return [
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
        ["  ideal", *(format_bracket(figures.alltoall_ideal_gbps) for figures in both), ""],
    ]


def _explanation_rows(explanation: Explanation) -> list[tuple[str, object]]:
    cut, leaf, rail = explanation.cut, explanation.worst_leaf, explanation.worst_rail
    ratio = explanation.oversubscription
    rows = {
        "Smallest cut found": cut and f"hosts {some(cut.hosts) or 'none'}, over {some(cut.links) or 'none'}",
        "No cut is under low": explanation.proof,
        "No legal path joins": explanation.unroutable_pair and " and ".join(explanation.unroutable_pair),
        "ECMP is limited by": explanation.ecmp_limiting_link,
        "Ideal is limited by": explanation.ideal_limit and explanation.ideal_limit.summary,
        "Worst leaf": leaf and f"{leaf.name}, {format_share(leaf.share)} left",
        "Worst rail": rail and f"{rail.name}, {format_share(rail.share)} left",
        "Oversubscription": ratio and f"{round(ratio, 2):g}:1",
        "Disjoint paths left": explanation.disjoint_paths,
    }
    return [(label, value) for label, value in rows.items() if value is not None]
