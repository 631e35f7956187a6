"""Questions whose answers are computed when asked, and remembered where they cannot change."""

from collections import Counter
from collections.abc import Sequence

import msgspec
from django.db.models import QuerySet

from fabricops.common.errors import InputError
from topology.core.capacity.sharing import Pattern
from topology.core.drift import Drift, compare
from topology.core.failures import Scenario
from topology.core.formats.summary import RoleGroup, role_groups
from topology.core.formats.writers import WRITERS
from topology.core.generate import Design
from topology.core.generate.compare import DesignSummary, compare_designs
from topology.core.inventory_gaps import domains_in_doubt
from topology.core.lint import LintFinding, lint
from topology.core.placement import PlacementRule, placement_rules
from topology.core.state import doubted_verdict
from topology.core.verdict import WORST_FIRST, Verdict
from topology.models import DomainResult, Revision
from topology.services.answers import remembered
from topology.services.engines import engine_by_digest, engine_of
from topology.services.state import FabricState, state_of


def compare_revisions(design: Revision, actual: Revision) -> Drift:
    if design.snapshot_id == actual.snapshot_id:
        return Drift((), (), {})
    return _compare(design.snapshot_id, actual.snapshot_id)


def ranked_failures(revision: Revision, state: FabricState | None = None) -> QuerySet[DomainResult]:
    """Each single failure of the design alone, worst first."""
    is_doubted = bool((state or state_of(revision.fabric)).doubts)
    return revision.analysis.results.as_shown(
        is_doubted=is_doubted, names_in_doubt=_domains_in_doubt(revision.snapshot_id)
    )


def count_by_shown_verdict(revision: Revision, state: FabricState) -> list[tuple[Verdict, int]]:
    """From the sweep's own counts, which spares reading every row."""
    counts = Counter(revision.analysis.count_by_verdict)
    doubted = counts
    if not state.doubts:
        rows = revision.analysis.results.filter(name__in=_domains_in_doubt(revision.snapshot_id))
        doubted = Counter(rows.values_list("verdict", flat=True))
    shown = counts - doubted
    for verdict, count in doubted.items():
        shown[doubted_verdict(verdict)] += count
    return [(verdict, shown[verdict]) for verdict in WORST_FIRST if shown[verdict]]


def roles_of(revision: Revision) -> list[RoleGroup]:
    return _roles(revision.snapshot_id)


def lint_revision(revision: Revision) -> list[LintFinding]:
    return _lint(revision.snapshot_id)


def export(revision: Revision, to: str) -> tuple[str, str, str]:
    """The content, file name and content type."""
    if to not in WRITERS:
        raise InputError(f"'{to}' is not a format to write; choose from {', '.join(WRITERS)}.")
    writer = WRITERS[to]
    # The stored topology keeps the name that the fabric had then.
    fabric = msgspec.structs.replace(engine_of(revision).fabric, name=revision.fabric.name)
    return writer.write(fabric), writer.filename(fabric), writer.content_type


def placement(
    state: FabricState, nodes: int, against: str, pattern: Pattern, keep: float
) -> list[PlacementRule]:
    return _placement(state.revision.snapshot_id, state.present, nodes, against, pattern, keep)


@remembered
def summarise_designs(designs: Sequence[Design], floor: float) -> list[DesignSummary]:
    return compare_designs(designs, floor)


@remembered
def _placement(
    digest: str, present: Scenario, nodes: int, against: str, pattern: Pattern, keep: float
) -> list[PlacementRule]:
    return placement_rules(
        engine_by_digest(digest),
        nodes,
        against=against,
        pattern=pattern,
        keep=keep,
        present=present,
    )


@remembered
def _compare(design_digest: str, actual_digest: str) -> Drift:
    return compare(engine_by_digest(design_digest).fabric, engine_by_digest(actual_digest).fabric)


@remembered
def _domains_in_doubt(digest: str) -> list[str]:
    return domains_in_doubt(engine_by_digest(digest).failures)


@remembered
def _roles(digest: str) -> list[RoleGroup]:
    return role_groups(engine_by_digest(digest).fabric)


@remembered
def _lint(digest: str) -> list[LintFinding]:
    return lint(engine_by_digest(digest).fabric)
