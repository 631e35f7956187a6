"""The serving process reads topologies ahead of its visitors: a large one takes seconds to parse and lay out."""

from drills.overview.services.layouts import layout_by_digest
from drills.overview.services.part_search import forget_all_but, searchable
from topology.models import Fabric
from topology.services.engines import CACHED_ENGINES, engine_by_digest
from topology.services.maps import domains_by_kind
from topology.services.studies import lint_revision

# The rest of the engines' room is left to what visitors ask for.
MOST_FABRICS = CACHED_ENGINES // 2


def preload_fabrics() -> None:
    """Every step is remembered, so a turn that finds no new revision costs one query."""
    fabrics = (
        Fabric.objects.in_use().select_related("working_revision").order_by("-working_revision")
    )
    revisions = [fabric.revision for fabric in fabrics]
    forget_all_but(revision.snapshot_id for revision in revisions)
    for revision in reversed(revisions):
        searchable(revision.snapshot_id)
    for revision in revisions[:MOST_FABRICS]:
        digest = revision.snapshot_id
        engine_by_digest(digest).evaluate()
        layout_by_digest(digest)
        domains_by_kind(digest)
        lint_revision(revision)
