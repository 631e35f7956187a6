"""A live source that runs ibqueryerrors, so that a sick cable gets its case with no upload."""

from collections import Counter
from collections.abc import Collection, Iterator
from datetime import datetime, timedelta
from typing import Annotated, Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from msgspec import Meta

from drills.changes.core.readings import ReadingResult, links_of
from drills.changes.models import Change
from drills.changes.services import readings
from drills.changes.services.transitions import lock
from drills.runbooks.models import Evidence, Run
from drills.telemetry.models import Provenance, ToolOutput
from drills.telemetry.services.outputs import read_output, store_report
from drills.triage.core.link_errors import errors_on, judge_rises
from drills.triage.services.records import LATEST_READS, RECENT_DAYS
from fabricops.audit.services import record
from fabricops.celery import publish
from fabricops.common import clock
from fabricops.common.errors import InputError
from fabricops.server.duties import delete_in_batches
from topology.core.names import Resolver
from topology.core.observation import SourceObservation
from topology.core.sources.command import adapter_flags
from topology.core.sources.kind import SourceFabric, SourceKind
from topology.core.sources.shell import ShellSettings, SshHost, output_of
from topology.core.wording import counted
from topology.models import Fabric, LiveSource
from topology.services.sources import are_read_since
from topology.services.state import in_utc, state_of

# Sweeps that are closer together give a bad link no time to show it.
LEAST_APART_S = 60
AGAIN = "Read the counters again in a minute."

PROGRAM = "ibqueryerrors"
# Its exit status when a port has errors.
FOUND_ERRORS = 1


# Sweeps of the error counters from before and after maintenance, as evidence until the change is
# closed.


def note_source_sweep(output: ToolOutput) -> None:
    for change in output.fabric.changes.filter(
        state__in=["running", "review"], run__simulated=False
    ):
        with transaction.atomic():
            note_sweep(lock(change), output)


def note_sweep(change: Change, output: ToolOutput) -> None:
    """Call it with the change locked."""
    run, moment = change.run, readings.open_moment(change)
    if run is None or not moment:
        return
    state = state_of(change.fabric)
    links = {
        link.failure_name for link in links_of(state.engine, readings.targets_of(change, state))
    }
    if moment == "before" and output.captured_at >= run.started_at:
        _note_before(run, output, errors_on(output.report, state.engine.names, links))
    elif moment == "after" and output.captured_at >= readings.work_ended_at(run):
        _note_after(run, output, _judge(run, output, state.engine.names, links))


def _note_before(run: Run, output: ToolOutput, errors: int) -> None:
    title = f"Error counters before the work, by {_origin_of(output)}"
    detail = f"The links of the targets count {counted(errors, 'error')} so far."
    values = {
        "detail": detail,
        "at": clock.now(),
        "provenance": _provenance_of(output),
        "data": {"output": output.pk},
    }
    _, is_new = Evidence.objects.update_or_create(
        run=run, kind=Evidence.Kind.ERRORS_BEFORE, title=title, defaults=values
    )
    if is_new:
        record(output.created_by, "run.read", run, f"Errors before the work. {detail}")


def _judge(run: Run, output: ToolOutput, names: Resolver, links: Collection[str]) -> ReadingResult:
    """Pulling a cable and training a link count errors too, so only a rise after the work refutes it."""
    sweeps = run.fabric.tool_outputs.filter(
        read_by=output.read_by, filename=output.filename, withdrawn_at=None
    )
    sweeps = sweeps.exclude(health="unknown")
    first = (
        sweeps.filter(captured_at__gte=readings.work_ended_at(run)).order_by("captured_at").first()
    )
    if first and (output.captured_at - first.captured_at).total_seconds() >= LEAST_APART_S:
        finding = judge_rises(first.report, output.report, names, links)
        return ReadingResult(finding.ok, f"{finding.text} {_span(first.captured_at, output)}")
    noted = [each.data["output"] for each in run.evidence.filter(kind=Evidence.Kind.ERRORS_BEFORE)]
    before = sweeps.filter(pk__in=noted).first()
    if before is None:
        return ReadingResult(None, f"They were not read before the work. {AGAIN}")
    finding = judge_rises(before.report, output.report, names, links)
    text = f"{finding.text} {_span(before.captured_at, output)}"
    return (
        ReadingResult(True, text)
        if finding.ok
        else ReadingResult(None, f"{text} The work itself may be the cause. {AGAIN}")
    )


def _note_after(run: Run, output: ToolOutput, finding: ReadingResult) -> None:
    identity: dict[str, Any] = {
        "run": run,
        "kind": Evidence.Kind.ERRORS_AFTER,
        "title": f"No new errors, by {_origin_of(output)}",
    }
    # A source reads every few minutes, and only news goes into the record.
    if output.read_by and Evidence.objects.filter(**identity, ok=finding.ok).exists():
        return
    values = {
        "ok": finding.ok,
        "detail": finding.text,
        "at": clock.now(),
        "provenance": _provenance_of(output),
    }
    Evidence.objects.update_or_create(**identity, defaults={**values, "proves": ["counters"]})
    record(
        output.created_by, "run.read", run, f"Errors after the work. {finding.text}", ok=finding.ok
    )


def _span(since: datetime, output: ToolOutput) -> str:
    return f"From {in_utc(since)} to {in_utc(output.captured_at)}."


def _origin_of(output: ToolOutput) -> str:
    return output.read_by or "pasted counters"


def _provenance_of(output: ToolOutput) -> str:
    return "measured" if output.read_by else "typed in"


class CounterSettings(ShellSettings, kw_only=True, forbid_unknown_fields=True):
    ssh_host: SshHost = ""
    adapter: Annotated[
        str,
        Meta(
            pattern=r"\A(\w[\w.-]*(:[0-9]{1,3})?)?\Z",
            description="Such as mlx5_0 or mlx5_1:2. Empty takes the first active. Add a source for each subnet.",
        ),
    ] = ""


def _read(settings: CounterSettings, place: SourceFabric) -> SourceObservation:
    words = [PROGRAM, *adapter_flags(settings.adapter)]
    text = output_of(
        settings, words, settings.deadline_s, host=settings.ssh_host, finding_status=FOUND_ERRORS
    )
    return SourceObservation(tool_output=text)


COUNTERS = SourceKind(
    PROGRAM,
    "Error counters",
    "Runs ibqueryerrors, here or over SSH. Triage opens a case for a cable whose errors rise.",
    CounterSettings,
    _read,
    main_settings=("ssh_host", "ssh_user", "sudo"),
    makes_fabric=False,
    is_live=False,
)


def keep_counters(source: LiveSource, text: str, began_at: datetime) -> str:
    """A read that shows nothing either way is kept, so that a person can see why, and has failed."""
    fabric = Fabric.objects.get(pk=source.fabric_id or 0)
    report = read_output(fabric.revision, text.encode(), PROGRAM, format=PROGRAM)
    last_health = (
        fabric.tool_outputs.filter(read_by=source.name).values_list("health", flat=True).first()
    )
    output = store_report(
        None,
        fabric,
        report,
        source.name,
        provenance=Provenance.MEASURED,
        captured_at=began_at,
        read_by=source.name,
        is_news=report.health != last_health,
    )
    _thin_out(fabric)
    publish("triage.assess", fabric.pk)
    if output.health == "unknown":
        raise InputError(output.headline)
    note_source_sweep(output)
    checked = counted(report.summary["ports_checked"] or 0, "port")
    return f"{checked} checked; {report.summary['ports_with_errors']:,} with a counter above zero."


def read_counters(fabric: Fabric, since: datetime) -> bool:
    return are_read_since(fabric.sources.filter(kind=COUNTERS.code, paused=False), since)


def failing_reads(fabric: Fabric) -> Iterator[str]:
    for source in fabric.sources.filter(kind=COUNTERS.code, paused=False):
        if source.is_failing or source.is_overdue:
            yield f"The {source} gives no fresh error counters. {source.error}".strip()


def _thin_out(fabric: Fabric) -> None:
    """Kept are a source's latest, the last of each recent day, those that a case cites, and those of a real run."""
    outputs = fabric.tool_outputs.exclude(read_by="")
    cited = {
        each.get("output_id")
        for evidence in fabric.cases.filter(kind="cable").values_list("evidence", flat=True)
        for each in evidence
    }
    is_unfinished = Q(finished_at=None) | Q(finished_at__gte=OuterRef("captured_at"))
    runs = Run.objects.filter(
        is_unfinished, fabric=fabric, simulated=False, started_at__lte=OuterRef("captured_at")
    )
    oldest = clock.now() - timedelta(days=RECENT_DAYS)
    taken: Counter[object] = Counter()
    spare = []
    for pk, read_by, at, health in outputs.filter(~Exists(runs)).values_list(
        "pk", "read_by", "captured_at", "health"
    ):
        day = (read_by, at.date(), health == "unknown")
        taken.update([read_by, day])
        is_wanted = at >= oldest and (taken[read_by] <= LATEST_READS or taken[day] == 1)
        if not is_wanted and pk not in cited:
            spare.append(pk)
    delete_in_batches(outputs.filter(pk__in=spare))
