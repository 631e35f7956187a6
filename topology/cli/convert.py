"""`fabricops convert`: a fabric in another format."""

import click

from fabricops.common.terminal import json_option, print_json
from topology.cli.files import fabric_input
from topology.cli.output import print_warnings
from topology.core.formats import Reading
from topology.core.formats.writers import WRITERS


@click.command("convert")
@fabric_input
@click.option(
    "--to", "target", type=click.Choice(list(WRITERS)), default="fabric", show_default=True
)
@json_option
def command(reading: Reading, target: str, as_json: bool) -> None:
    """Write a fabric file, Slurm topology.conf, DOT or a cable map to standard output."""
    writer = WRITERS[target]
    text = writer.write(reading.fabric)
    print_warnings(reading.warnings)
    if as_json and target != "fabric":
        print_json(
            {
                "filename": writer.filename(reading.fabric),
                "content_type": writer.content_type,
                "content": text,
            }
        )
    else:
        click.echo(text.encode(), nl=False)
