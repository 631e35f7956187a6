"""When the readers have changed, migrating reads each stored output again, so that all places show one judgement."""

from itertools import islice

from django.db import transaction

from drills.telemetry.core.tools import READER_VERSION, ToolReport, ended
from drills.telemetry.models import ToolOutput
from drills.telemetry.services.outputs import judgement_of, read_output
from fabricops.common.errors import InputError
from fabricops.server.schema import is_migrated

BATCH = 200


def read_outputs_again(**signal: object) -> None:
    """If it is stopped, the next migration goes on from there."""
    if not is_migrated():
        return
    outdated = ToolOutput.objects.filter(reader_version__lt=READER_VERSION)
    # By revision, so that each topology is loaded once.
    waiting = iter(list(outdated.order_by("revision_id", "pk").values_list("pk", flat=True)))
    while batch := list(islice(waiting, BATCH)):
        with transaction.atomic():
            for pk in batch:
                _read_again(ToolOutput.objects.select_related("revision").get(pk=pk))


def _read_again(output: ToolOutput) -> None:
    report = _report_of(output)
    values = judgement_of(report)
    if report.health != output.health:
        values["first_health"] = output.first_health or output.health
    # Today's reader may know more shapes of secrets.
    if report.text and report.text.splitlines() != output.text.splitlines():
        values["text"] = report.text
    ToolOutput.objects.filter(pk=output.pk).update(**values)


def _report_of(output: ToolOutput) -> ToolReport:
    stored = output.report
    # A pasted text was once stored without its last line break, which now reads as a cut.
    was_cut = any(finding.code == "output-cut-off" for finding in stored.findings)
    try:
        return read_output(
            output.revision,
            output.text.encode() if was_cut else ended(output.text),
            output.filename,
            host=output.host,
            peer=output.peer,
            format=output.format,
            time_zone=stored.time_zone,
        )
    except InputError as error:
        stored.find("unreadable", "gap", str(error))
        stored.conclude()
        return stored
