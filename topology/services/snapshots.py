"""New snapshots are stored as their differences from one that the fabric has already."""

from collections.abc import Iterable

from django.db.models.functions import Coalesce

from topology.core.drift.deltas import delta_between
from topology.models import Fabric, Snapshot

# One that differs by more than this share stands alone, and later ones rest on it.
MOST_NEW_SHARE = 0.25


def packed(fabric: Fabric, snapshots: Iterable[Snapshot]) -> list[Snapshot]:
    """The rows to store, for those that were not read from the database."""
    new = {snapshot.digest: snapshot for snapshot in snapshots if snapshot._state.adding}
    bases = _bases_of(fabric) if new else []
    rows = []
    for snapshot in new.values():
        row = _resting_on_the_nearest(bases, snapshot)
        if row is None:
            row = Snapshot(
                digest=snapshot.digest, delta=delta_between("", snapshot.document).packed()
            )
            bases.append(snapshot)
        rows.append(row)
    return rows


def store(rows: list[Snapshot]) -> None:
    Snapshot.objects.bulk_create(rows, ignore_conflicts=True)


def _resting_on_the_nearest(bases: list[Snapshot], snapshot: Snapshot) -> Snapshot | None:
    if not bases:
        return None
    deltas = {base.digest: delta_between(base.document, snapshot.document) for base in bases}
    nearest = min(deltas, key=lambda digest: deltas[digest].new_characters)
    if deltas[nearest].new_characters > MOST_NEW_SHARE * len(snapshot.document):
        return None
    return Snapshot(digest=snapshot.digest, base_id=nearest, delta=deltas[nearest].packed())


def _bases_of(fabric: Fabric) -> list[Snapshot]:
    if fabric.working_revision is None:
        return []
    # Two sources may take turns, and describe the fabric in different words.
    captured = fabric.design_steps.filter(withdrawn_at=None, is_superseded=False).order_by("-id")
    in_use = [
        fabric.revision.snapshot_id,
        fabric.newest.snapshot_id,
        *captured.values_list("capture__snapshot", flat=True)[:3],
    ]
    roots = Snapshot.objects.filter(digest__in=in_use).values(root=Coalesce("base", "digest"))
    return list(Snapshot.objects.filter(digest__in=roots))
