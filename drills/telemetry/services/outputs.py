"""Keeping what tools printed."""

from datetime import UTC, datetime
from typing import Any

import msgspec
from django.db import transaction
from django.utils import timezone

from drills.telemetry.core.tools import READER_VERSION, ToolReport, read_tool_output
from drills.telemetry.core.tools.cabled_ports import note_missing_ports
from drills.telemetry.core.tools.link_rates import note_link_rates
from drills.telemetry.models import Provenance, ToolOutput
from fabricops.accounts.models import Role, User
from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.common.errors import ConflictError, InputError
from fabricops.common.hooks import Hook
from topology.models import Fabric, Revision
from topology.services.engines import engine_of

# Clocks differ a little between machines.
FUTURE_SLACK_S = 300
MAX_NAME_LENGTH = 255
EARLIEST = datetime(2000, 1, 1, tzinfo=UTC)

OUTPUT_WITHDRAWN: Hook[[User, ToolOutput], None] = Hook()


def read_output(
    revision: Revision,
    content: bytes,
    filename: str,
    *,
    host: str = "",
    peer: str = "",
    format: str = "",
    time_zone: str = "UTC",
) -> ToolReport:
    """What the output says, held against this fabric's links. Raises InputError."""
    report = read_tool_output(content, filename, format or None, time_zone)
    names = engine_of(revision).names
    note_link_rates(report, names, host.strip(), peer.strip())
    note_missing_ports(report, names, host.strip())
    return report


def store_output(
    actor: User | None,
    fabric: Fabric,
    content: bytes,
    filename: str,
    *,
    host: str = "",
    peer: str = "",
    format: str = "",
    provenance: str = Provenance.UPLOADED,
    captured_at: datetime | None = None,
    time_zone: str = "",
) -> ToolOutput:
    """With no actor, FabricOps itself captured it. Raises InputError if no reader recognises it."""
    if actor:
        actor.require(Role.OPERATOR)
    time_zone = (
        time_zone or (actor.time_zone if actor else "") or timezone.get_current_timezone_name()
    )
    report = read_output(
        fabric.revision, content, filename, host=host, peer=peer, format=format, time_zone=time_zone
    )
    captured_at = captured_at or _own_time(report)
    return store_report(
        actor,
        fabric,
        report,
        filename,
        host=host,
        peer=peer,
        provenance=provenance,
        captured_at=captured_at,
    )


def judgement_of(report: ToolReport) -> dict[str, Any]:
    """The columns of a stored output that a reader decides."""
    return {
        "health": report.health,
        "headline": report.findings[0].message if report.findings else "",
        "reading": msgspec.to_builtins(msgspec.structs.replace(report, text="")),
        "reader_version": READER_VERSION,
    }


def _own_time(report: ToolReport) -> datetime | None:
    """An old log is old evidence, whenever it is uploaded."""
    last_time = report.coverage.last_time
    if last_time is None or not EARLIEST.timestamp() <= last_time <= clock.now().timestamp():
        return None
    return datetime.fromtimestamp(last_time, UTC)


@transaction.atomic
def store_report(
    actor: User | None,
    fabric: Fabric,
    report: ToolReport,
    filename: str,
    *,
    host: str = "",
    peer: str = "",
    provenance: str,
    captured_at: datetime | None = None,
    read_by: str = "",
    is_news: bool = True,
) -> ToolOutput:
    """For a caller that reads the output first, outside its own transaction. Only news goes into the audit log."""
    captured_at = captured_at or clock.now()
    if captured_at < EARLIEST or captured_at > clock.after(FUTURE_SLACK_S):
        raise InputError(
            f"{filename} was captured in the future, or before 2000. Check the time and its zone."
        )
    if max(len(host), len(peer)) > MAX_NAME_LENGTH:
        raise InputError(f"A host's name has at most {MAX_NAME_LENGTH} characters.")
    output = ToolOutput.objects.create(
        fabric=fabric,
        revision=fabric.revision,
        host=host.strip(),
        peer=peer.strip(),
        filename=filename[:MAX_NAME_LENGTH],
        format=report.format,
        provenance=provenance,
        captured_at=captured_at,
        created_by=actor,
        read_by=read_by,
        text=report.text,
        **judgement_of(report),
    )
    facts = {"health": output.health, "format": output.format, "simulated": output.simulated}
    if is_news:
        record(
            actor,
            "tooloutput.stored",
            output,
            f"Stored {output} ({provenance}): {output.health}",
            **facts,
        )
    return output


@transaction.atomic
def withdraw_output(actor: User, output: ToolOutput, reason: str) -> ToolOutput:
    """For one that was stored by mistake. It stays readable, and is no longer evidence of anything."""
    actor.require(Role.OPERATOR)
    if not reason.strip():
        raise InputError("Give a reason.")
    standing = ToolOutput.objects.filter(pk=output.pk, withdrawn_at=None)
    if not standing.update(withdrawn_at=clock.now(), withdrawn_reason=reason):
        raise ConflictError(f"{output} is already withdrawn.")
    output.refresh_from_db(fields=["withdrawn_at", "withdrawn_reason"])
    record(actor, "tooloutput.withdrawn", output, f"Withdrew {output}: {reason}", reason=reason)
    OUTPUT_WITHDRAWN.call(actor, output)
    return output
