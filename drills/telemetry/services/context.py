"""The context of a measurement: what its tool says, and what FabricOps knew of the fabric at the time."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from django.db.models import Q
from msgspec.structs import replace

from drills.telemetry.core.context import BaselineContext, context_of, differences
from drills.telemetry.models import Baseline, ToolOutput
from fabricops.common.errors import InputError
from fabricops.common.hooks import Hook
from topology.models import Fabric, Revision
from topology.services.engines import engine_of

# The titles of the real work that had something out of a fabric at a moment.
WORK_UNDER_WAY: Hook[[Fabric, datetime], Iterable[str]] = Hook()


def fabric_context(
    fabric: Fabric, revision: Revision, at: datetime, own: BaselineContext | None = None
) -> BaselineContext:
    faults = fabric.faults.filter(Q(cleared_at=None) | Q(cleared_at__gt=at), opened_at__lte=at)
    return replace(
        own or BaselineContext(),
        routing=engine_of(revision).fabric.routing,
        maintenance=sorted({*map(str, faults), *WORK_UNDER_WAY.gather(fabric, at)}),
        topology_revision=revision.number,
    )


def output_context(output: ToolOutput) -> BaselineContext:
    return fabric_context(
        output.fabric, output.revision, output.captured_at, context_of(output.report.context)
    )


def shared_context(outputs: Sequence[ToolOutput]) -> BaselineContext:
    """Refuses to pool runs of different shapes. Where versions or settings vary, it keeps them all."""
    contexts = [output_context(output) for output in outputs]
    shapes = [
        BaselineContext(
            each.node_count, each.rank_placement, topology_revision=each.topology_revision
        )
        for each in contexts
    ]
    for output, shape in zip(outputs, shapes, strict=True):
        unlike = differences(shapes[0], shape)
        if unlike:
            raise InputError(
                f"{outputs[0]} and {output} cannot share a baseline: {'; '.join(unlike)}."
            )
    return replace(
        contexts[0],
        message_sizes=sorted({size for each in contexts for size in each.message_sizes}),
        software_versions=_all_values([each.software_versions for each in contexts]),
        settings=_all_values([each.settings for each in contexts]),
        maintenance=sorted({name for each in contexts for name in each.maintenance or ()}),
    )


def changed_since(baseline: Baseline, at: datetime) -> list[str]:
    """How the fabric differs from when the baseline was taken."""
    return differences(
        baseline.circumstances, fabric_context(baseline.fabric, baseline.fabric.revision, at)
    )


def foreign_hosts(baseline: Baseline) -> set[str]:
    """Those that it was measured on, and that its fabric does not have."""
    hosts = {each.name for each in baseline.distribution_list if each.scope == "host"}
    hosts.update(
        host for output in baseline.outputs.all() for host in output.report.context.rank_placement
    )
    then, now = engine_of(baseline.revision).names, engine_of(baseline.fabric.revision).names
    return {host for host in hosts if not (now.reported(host) or then.reported(host))}


def _all_values(tables: Iterable[dict[str, str]]) -> dict[str, str]:
    values: dict[str, set[str]] = {}
    for table in tables:
        for name, value in table.items():
            values.setdefault(name, set()).add(value)
    return {name: " or ".join(sorted(found)) for name, found in values.items()}
