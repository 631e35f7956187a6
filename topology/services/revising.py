"""The one way in which a topology changes: the design, the newest capture and the overlays become revisions."""

from collections.abc import Callable, Iterator, Sequence

from django.db import transaction

from fabricops.accounts.models import User
from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.common.errors import ConflictError, InputError
from topology.core.drift import Drift, compare
from topology.core.drift.captures import differ_only_in_guids, excusing, fingerprint
from topology.core.drift.growth import with_former_names
from topology.core.drift.renames import Renames, follow, renames_between
from topology.core.failures import Scenario
from topology.core.formats import Reading
from topology.core.names import Resolver
from topology.core.wording import counted, some
from topology.models import Capture, DesignStep, Fabric, Overlay, Renaming, Revision, Snapshot
from topology.services import design as designs
from topology.services import faults, snapshots
from topology.services.analysis import (
    hand_over_analysis,
    restart_if_floor_differs,
    start_analysis,
)
from topology.services.capture_times import timed
from topology.services.engines import engine_of
from topology.services.fabrics import FABRIC_CHANGED, lock_fabric, require_in_use
from topology.services.jobs import rename_hosts
from topology.services.revision_drafts import (
    Draft,
    draft_revision,
    has_topology_of,
    notes_of,
    save_capture,
    store_draft,
    store_unswept,
    stored_reading,
)

NO_DRIFT = Drift((), (), {})
RETIRING = (DesignStep.Kind.RETIREMENT, DesignStep.Kind.RESTART)


class RevisedMeanwhileError(ConflictError):
    pass


def new_capture(reading: Reading, filename: str, fabric_name: str) -> Capture:
    capture = bare_capture(reading, filename)
    capture.snapshot = Snapshot.of(reading.fabric, fabric_name)
    return capture


def bare_capture(reading: Reading, filename: str) -> Capture:
    """Without its snapshot, which a capture that changes nothing never needs."""
    taken = timed(reading).taken
    assert taken is not None
    return Capture(
        fingerprint=fingerprint(reading),
        filename=filename[:255],
        format=reading.format,
        partial=reading.partial,
        captured_at=reading.captured_at,
        captured_until=reading.captured_until,
        taken_from=taken.earliest,
        taken_until=taken.latest,
        zone=taken.zone,
        down=list(reading.down),
        **notes_of(reading),
    )


def revise(
    actor: User | None,
    fabric: Fabric,
    summary: str,
    *,
    steps: Sequence[DesignStep] | None = None,
    overlays: Sequence[Overlay] | None = None,
    withdrawn: Sequence[DesignStep] = (),
) -> Fabric:
    """Put these steps and overlays in use, saving whichever are new. None keeps those that the fabric has."""
    steps = designs.steps_of(fabric) if steps is None else steps
    overlays = list(fabric.overlays.all()) if overlays is None else overlays
    return Revised(fabric, steps, overlays, withdrawn).commit(actor, summary)


def store_for_comparing(fabric: Fabric, capture: Capture) -> Revision:
    """A revision that no decision uses."""
    new = draft_revision(
        fabric,
        capture,
        capture.snapshot.topology,
        list(fabric.overlays.all()),
        [],
        keeps_own_rates=False,
    )
    rows = snapshots.packed(fabric, [capture.snapshot, new.snapshot])
    with transaction.atomic():
        fabric = lock_fabric(fabric.pk)
        snapshots.store(rows)
        revision = store_unswept(None, fabric, new)
        summary = f"Read {capture} as {revision}, which is not in use"
        record(None, "fabric.imported", fabric, summary, revision=revision.pk)
    return revision


class Revised:
    """All that follows from the steps and the overlays. On a large fabric it takes seconds, so it holds no lock."""

    def __init__(
        self,
        fabric: Fabric,
        steps: Sequence[DesignStep],
        overlays: Sequence[Overlay],
        withdrawn: Sequence[DesignStep] = (),
    ) -> None:
        self.fabric, self.steps, self.overlays, self.withdrawn = fabric, steps, overlays, withdrawn
        # The capture that has just come, if that is the occasion.
        self.arrived = (
            steps[-1].capture
            if steps[-1].pk is None and steps[-1].kind == DesignStep.Kind.CAPTURE
            else None
        )
        self.new_steps = designs.work_out(steps, fabric.name)
        self.design = designs.design_of(steps[-1])
        self.newest = designs.newest_capture(steps)
        self.keeps_design = self._keeps_design()
        self.renames = self._renames()
        self.renamings = list(fabric.renamings.all()) if fabric.pk else []
        self.renamings.append(Renaming(revision_number=2**31, renames=self.renames))
        self.planned = self._planned()
        self.keeps_sweep = self._keeps_sweep()
        self.actual = self._as_captured(self.newest)
        self.drift = self._drift(self.actual)
        self.seen = self._seen_down()
        self.doubt = self._doubt()
        self.faults_changed = faults.DriftChange([], [])

    def commit(
        self, actor: User | None, summary: str, check: Callable[[Fabric], None] | None = None
    ) -> Fabric:
        """`check` is called under the fabric's lock, and may refuse."""
        rows = snapshots.packed(self.fabric, self._snapshots())
        with transaction.atomic():
            fabric = lock_unchanged(self.fabric) if self.fabric.pk else _create(self.fabric)
            if check:
                check(fabric)
            doubt_before = fabric.doubt
            snapshots.store(rows)
            self._save(actor, fabric)
            only_faults = (
                self.arrived and self.steps[-1].is_passing and not (doubt_before or fabric.doubt)
            )
            if not only_faults:
                self._record(actor, fabric, summary)
            cleared_by = str(self.arrived or actor or "FabricOps")
            faults.record_drift(actor, fabric, self.faults_changed, cleared_by)
            FABRIC_CHANGED.call(fabric.pk)
        return fabric

    def _record(self, actor: User | None, fabric: Fabric, summary: str) -> None:
        record(
            actor,
            "fabric.revised",
            fabric,
            f"{summary}; decisions use {fabric.revision}",
            revision=fabric.revision.pk,
            digest=fabric.revision.snapshot_id,
            newest_revision=fabric.newest.pk,
            drift=self.drift.counts,
            doubt=fabric.doubt,
        )

    def _snapshots(self) -> Iterator[Snapshot]:
        for step in self.new_steps:
            if step.capture and step.capture.pk is None:
                yield step.capture.snapshot
            design = designs.new_design_of(step)
            if design:
                yield design
        yield from (self.planned.snapshot, self.actual.snapshot)

    def _save(self, actor: User | None, fabric: Fabric) -> None:
        is_other_capture = fabric.newest_revision is None or fabric.newest.capture != self.newest
        self._save_steps(fabric)
        self._save_revisions(actor, fabric)
        _replace_overlays(fabric, self.overlays)
        # What a person has confirmed stays confirmed until another capture comes.
        if is_other_capture or fabric.doubt:
            fabric.doubt = self.doubt
            fabric.verified_at = Fabric.NEVER if self.doubt else self.newest.taken_from
        fabric.save()
        if self.renames:
            Renaming.objects.create(
                fabric=fabric, revision_number=fabric.revision.number, renames=self.renames
            )
            faults.rename_faults(fabric, self.renames)
            rename_hosts(fabric, self.fabric.revision, self.renames)
        self.faults_changed = faults.replace_drift_faults(fabric, self.seen, self.planned.failures)
        is_retiring = self.steps[-1] in self.new_steps and self.steps[-1].kind in RETIRING
        faults.match_faults(fabric, self.planned.reading.fabric, after_retiring=is_retiring)

    def _keeps_design(self) -> bool:
        if self.fabric.working_revision is None:
            return False
        stored = (
            self.fabric.design_steps.filter(withdrawn_at=None)
            .values_list("design", flat=True)
            .last()
        )
        return stored == self.steps[-1].design_id

    def _renames(self) -> Renames:
        if self.fabric.working_revision is None or self.keeps_design:
            return {}
        return renames_between(engine_of(self.fabric.revision).fabric, self.design)

    def _planned(self) -> Draft:
        source = next(step.capture for step in reversed(self.steps) if step.capture)
        if not (
            self.arrived
            and self.keeps_design
            and list(self.overlays) == list(self.fabric.overlays.all())
        ):
            return draft_revision(
                self.fabric,
                source,
                self.design,
                self.overlays,
                self.renamings,
                keeps_own_rates=False,
            )
        working = self.fabric.revision
        engine = engine_of(working)
        return Draft(
            source,
            working.overlays,
            stored_reading(source, engine.fabric),
            working.snapshot,
            engine.failures,
        )

    def _keeps_sweep(self) -> bool:
        working = self.fabric.working_revision
        if working is None or working.snapshot_id == self.planned.snapshot.digest:
            return False
        return differ_only_in_guids(engine_of(working).fabric, self.planned.reading.fabric)

    def _as_captured(self, capture: Capture) -> Draft:
        if capture.snapshot_id == self.steps[-1].design_id and not self.overlays:
            return self.planned._replace(
                capture=capture, reading=stored_reading(capture, self.design)
            )
        captured = capture.snapshot.topology
        if any(device.former_names for device in self.design.devices):
            captured = with_former_names(captured, self.design)
        # An overlay may correct the rates in the file that is the design, but not those that a later one shows.
        keeps_rates = capture.is_discovered or capture.snapshot_id != self.steps[-1].design_id
        return draft_revision(
            self.fabric,
            capture,
            captured,
            self.overlays,
            self.renamings,
            keeps_own_rates=keeps_rates,
        )

    def _drift(self, actual: Draft) -> Drift:
        if actual.snapshot.digest == self.planned.snapshot.digest:
            return NO_DRIFT
        return compare(self.planned.reading.fabric, actual.reading.fabric)

    def _seen_down(self) -> list[tuple[Capture, Scenario]]:
        """What each capture that still counts shows to be down or slow, the newest first."""
        seen = [(self.newest, self._less_runs(self.drift.scenario))]
        discovery = designs.latest_discovery(self.steps)
        # A file that somebody wrote does not mend what the fabric itself showed.
        if discovery and discovery != self.newest:
            seen.append((discovery, self._drift(self._as_captured(discovery)).scenario))
        last_of_format = {step.capture.format: step.capture for step in self.steps if step.capture}
        names = Resolver(self.planned.reading.fabric)
        for capture in last_of_format.values():
            if capture.down:
                seen.append(
                    (
                        capture,
                        Scenario(
                            frozenset(ref for name in capture.down for ref in names.find(name))
                        ),
                    )
                )
        return seen

    def _less_runs(self, seen: Scenario) -> Scenario:
        if not (self.arrived and self.arrived.out_for_runs):
            return seen
        out = [follow(name, [self.renames]) for name in self.arrived.out_for_runs]
        return excusing(
            self.planned.failures,
            seen,
            out=out,
            before=faults.open_drift(self.fabric, self.renames),
        )

    def _doubt(self) -> str:
        """Why the design, with its faults, may not be the fabric that is there."""
        reasons = ["it looks like only part of the fabric"] if self.newest.partial else []
        discovery = designs.latest_discovery(self.steps)
        if discovery and self.newest.predates(discovery):
            reasons.append(f"it was taken before {discovery}")
        if self.drift.counts.keys() & {"miscabled-link", "moved-link", "added-link"}:
            captured = self.newest.snapshot.topology
            managing = {device.name for device in captured.devices if device.role == "management"}
            conflicts = designs.grown(self.design, self.newest, self.steps).conflicts
            labels = [link.label for link in conflicts if managing.isdisjoint((link.a, link.b))]
            if labels:
                reasons.append(
                    f"it has {counted(len(labels), 'cable')} where others are expected ({some(labels, 2)})"
                )
        text = ", and ".join(reasons)
        return text and f"The newest capture, {self.newest}, is not confirmed: {text}."

    def _save_steps(self, fabric: Fabric) -> None:
        fabric.design_steps.filter(pk__in=[step.pk for step in self.withdrawn]).update(
            withdrawn_at=clock.now()
        )
        for step in self.new_steps:
            if step.capture:
                save_capture(step.capture)
            step.fabric, step.is_superseded = fabric, False
            step.save()
        superseded = set(self.steps).difference(designs.in_effect(self.steps))
        fabric.design_steps.filter(pk__in=[step.pk for step in superseded]).update(
            is_superseded=True
        )

    def _save_revisions(self, actor: User | None, fabric: Fabric) -> None:
        working = fabric.working_revision
        if not (working and has_topology_of(working, self.planned) and not self.renames):
            working = store_draft(actor, fabric, self.planned)
            if self.keeps_sweep:
                hand_over_analysis(fabric.revision, working)
            else:
                start_analysis(working, len(self.planned.failures.names()), fabric.floor)
        restart_if_floor_differs(working, fabric.floor)
        newest: Revision | None = working
        if working.capture != self.newest or self.drift.differences:
            # The same capture may have been the newest before, as when a later one is withdrawn.
            earlier = fabric.revisions.filter(capture=self.newest)
            newest = next((each for each in earlier if has_topology_of(each, self.actual)), None)
        fabric.working_revision, fabric.newest_revision = (
            working,
            newest or store_unswept(actor, fabric, self.actual),
        )


def _create(fabric: Fabric) -> Fabric:
    settings = {"technology": fabric.technology, "routing": fabric.routing}
    created, is_new = Fabric.objects.get_or_create(name=fabric.name, defaults=settings)
    if not is_new:
        raise InputError(
            f"There is already a fabric named {fabric.name}. Give another name, or import it there as a new capture."
        )
    return created


def lock_unchanged(fabric: Fabric) -> Fabric:
    """Files are read outside the transaction, on top of what the fabric then was."""
    locked = lock_fabric(fabric.pk)
    require_in_use(locked)
    watched = ("working_revision_id", "newest_revision_id")
    if any(getattr(locked, field) != getattr(fabric, field) for field in watched):
        raise RevisedMeanwhileError(f"{fabric} got a new version meanwhile. Try again.")
    return locked


def _replace_overlays(fabric: Fabric, overlays: Sequence[Overlay]) -> None:
    for overlay in overlays:
        if overlay.pk is None:
            overlay.fabric, overlay.revision_number = fabric, fabric.revision.number
            overlay.save()
    fabric.overlays.exclude(pk__in=[overlay.pk for overlay in overlays]).delete()
