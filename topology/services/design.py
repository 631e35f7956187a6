"""From a fabric's steps to its design, and to the captures that say what is down."""

from collections.abc import Sequence

from django.db.models import QuerySet

from topology.core import refs
from topology.core.drift.captures import foreignness
from topology.core.drift.growth import Growth, grow, with_former_names, without
from topology.core.fabric import Topology
from topology.core.failures import FailureIndex
from topology.core.names import Resolver
from topology.models import Capture, DesignStep, Fabric, Snapshot
from topology.services.engines import topology_by_digest

Kind = DesignStep.Kind


def steps_of(fabric: Fabric) -> list[DesignStep]:
    """Those that the design and the faults rest on, however many captures have passed."""
    return list(_standing(fabric).filter(is_superseded=False)) if fabric.pk else []


def _standing(fabric: Fabric) -> QuerySet[DesignStep]:
    return fabric.design_steps.filter(withdrawn_at=None).select_related("capture")


def in_effect(steps: Sequence[DesignStep]) -> list[DesignStep]:
    """Of the passing captures in a row, only the last of each format counts."""
    kept = []
    later_formats: set[str] = set()
    for step in reversed(steps):
        if not (step.is_passing and step.capture):
            later_formats.clear()
        elif step.capture.format in later_formats:
            continue
        else:
            later_formats.add(step.capture.format)
        kept.append(step)
    return kept[::-1]


def steps_without(fabric: Fabric, capture: Capture) -> tuple[list[DesignStep], list[DesignStep]]:
    """The steps that are left, of which the later ones must be worked out again; and those that go."""
    steps = list(_standing(fabric))
    left = [step for step in steps if step.capture != capture]
    while left and left[0].capture is None:
        del left[0]
    staying = set(left)
    gone = [step for step in steps if step not in staying]
    if not gone:
        return steps_of(fabric), []
    # A passing capture may have shown parts that only the withdrawn one had put in the design.
    needed = {
        *in_effect(left),
        *_fullest([step for step in left if step.is_superseded and step.pk > gone[0].pk]),
    }
    left = [step for step in left if step in needed]
    first = min(step.pk for step in (*gone, *(step for step in left if step.is_superseded)))
    for step in left:
        if step.pk >= first:
            step.design = None
    return left, gone


def _fullest(steps: list[DesignStep]) -> list[DesignStep]:
    if not steps:
        return []
    links = dict(steps[0].fabric.revisions.values_list("capture", "counts__links").order_by("-id"))
    return [max(steps, key=lambda step: links.get(step.capture_id or 0, 0))]


def work_out(steps: Sequence[DesignStep], fabric_name: str) -> list[DesignStep]:
    """Gives each step that lacks it its design, and returns those steps. Nothing is stored."""
    unknown = []
    for index, step in enumerate(steps):
        if step.design_id is not None:
            continue
        design, before = _design_after(steps[: index + 1]), steps[index - 1] if index else None
        if before is None or design != design_of(before):
            step.design = Snapshot.of(design, fabric_name)
        elif snapshot := new_design_of(before):
            step.design = snapshot
        else:
            step.design_id = before.design_id
        step.is_passing = (
            step.is_passing and before is not None and step.design_id == before.design_id
        )
        unknown.append(step)
    return unknown


def design_of(step: DesignStep) -> Topology:
    assert step.design_id is not None
    snapshot = new_design_of(step)
    return snapshot.topology if snapshot else topology_by_digest(step.design_id)


def new_design_of(step: DesignStep) -> Snapshot | None:
    """One that has just been worked out, and may not be stored yet."""
    return step.design if DesignStep.design.is_cached(step) else None


def newest_capture(steps: Sequence[DesignStep]) -> Capture:
    newest = None
    for index, step in enumerate(steps):
        if step.kind == Kind.CAPTURE or newest is None:
            newest = step.capture
        elif step.kind == Kind.RESTART and step.capture == newest:
            # A plan, or an old capture, that was imported to be the design does not say what is there now.
            newest = latest_discovery(steps[:index]) or newest
    assert newest is not None
    return newest


def latest_discovery(steps: Sequence[DesignStep]) -> Capture | None:
    latest = None
    for step in steps:
        is_discovery = step.kind == Kind.CAPTURE and step.capture and step.capture.is_discovered
        if is_discovery and step.capture and not (latest and step.capture.predates(latest)):
            latest = step.capture
    return latest


def grown(design: Topology, capture: Capture, steps: Sequence[DesignStep]) -> Growth:
    """Only the newest capture renames, and not one that was taken before another."""
    discovery = latest_discovery(steps)
    is_current = capture == newest_capture(steps) and not (
        discovery and capture.predates(discovery)
    )
    return grow(
        design, capture.snapshot.topology, states_roles=capture.states_roles, is_current=is_current
    )


def _design_after(steps: Sequence[DesignStep]) -> Topology:
    step = steps[-1]
    if len(steps) == 1:
        assert step.capture is not None
        return step.capture.snapshot.topology
    design = design_of(steps[-2])
    if step.capture is None:
        design = _retiring(design, step.retired)
    elif step.kind == Kind.RESTART:
        design = with_former_names(step.capture.snapshot.topology, design)
    elif step.pk and not step.same_fabric and foreignness(design, step.capture.snapshot.topology):
        # What came before was the mistake: this is left once the captures that let it in are withdrawn.
        # A new step was checked on its way in.
        return step.capture.snapshot.topology
    else:
        return grown(design, step.capture, steps).design
    # A cable that was in conflict with what has gone now has room.
    return grown(design, newest_capture(steps), steps).design


def _retiring(design: Topology, parts: list[str]) -> Topology:
    """A part may have come with a capture that has since been withdrawn."""
    names, link_indexes = Resolver(design), FailureIndex(design).link_indexes
    found = [ref for part in parts for ref in names.find(part)[:1]]
    links = {link_indexes[ref] for ref in found if refs.is_link(ref)}
    return without(design, set(refs.devices_in(found)), links)
