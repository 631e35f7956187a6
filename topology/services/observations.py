"""Puts what a live source saw into its fabric's state."""

from datetime import datetime

from django.db import transaction
from django.db.models import Q

from fabricops.accounts.models import User
from fabricops.common import clock
from fabricops.common.calls import explained
from fabricops.common.errors import InputError
from fabricops.common.hooks import Hook
from topology.core import refs
from topology.core.formats import Reading
from topology.core.observation import SourceObservation
from topology.core.sources.ports import LinkStates, link_states
from topology.core.wording import counted, listed, some
from topology.models import Capture, DesignStep, Fabric, LiveSource
from topology.services import overlays, revising
from topology.services.design import steps_of
from topology.services.fabrics import lock_fabric
from topology.services.port_faults import close_port_faults, open_port_faults
from topology.services.reading import against_earlier, require_same_fabric
from topology.services.revisions import PartialCaptureError, create_fabric, take_capture
from topology.services.state import FabricState, state_of
from topology.services.tables import take_tables

FORMAT, FILENAME = "netbox", "NetBox"

LEAST_COVERED = 0.9

# Given the source, the text and when the read began, a callback says what it saw.
TOOL_OUTPUT_SEEN: Hook[[LiveSource, str, datetime], str] = Hook()


# What a read of NetBox does to a fabric. NetBox says what somebody wrote down, and not what works
# now.


def store(fabric: Fabric, reading: Reading) -> None:
    capture = revising.new_capture(against_earlier(reading, fabric), FILENAME, fabric.name)
    here = Q(revisions__fabric=fabric) | Q(design_steps__fabric=fabric)
    last = Capture.objects.filter(here, format=capture.format).order_by("id").last()
    if last and (last.snapshot_id, last.down) == (capture.snapshot_id, capture.down):
        _verify(fabric, last)
    else:
        _put_in_use(fabric, capture, reading)


@transaction.atomic
def _verify(fabric: Fabric, unchanged: Capture) -> None:
    """NetBox vouches for its own data only, not for a capture that came from elsewhere."""
    fabric = lock_fabric(fabric.pk)
    if fabric.newest.capture == unchanged and not fabric.doubt:
        fabric.verified_at = clock.now()
        fabric.save(update_fields=["verified_at"])


def _put_in_use(fabric: Fabric, capture: Capture, reading: Reading) -> None:
    """NetBox never displaces a capture from elsewhere: that would clear the faults which it showed."""
    steps = steps_of(fabric)
    if fabric.newest.capture.is_from_netbox:
        kind = DesignStep.Kind.CAPTURE
    elif any(step.capture and step.capture.is_from_netbox for step in steps):
        kind = DesignStep.Kind.ADDITION
    else:
        revising.store_for_comparing(fabric, capture)
        return
    require_same_fabric(reading, fabric)
    revising.revise(
        None, fabric, "Read NetBox", steps=[*steps, DesignStep(kind=kind, capture=capture)]
    )


def take_observation(
    actor: User | None,
    source: LiveSource,
    seen: SourceObservation,
    began_at: datetime,
    filename: str = "",
) -> str:
    """Says what was seen. Of a partial read, the faults that it shows are kept, and then it raises."""
    filename = filename or source.name
    if source.fabric_id is None:
        _make_fabric(source, seen)
    state = _state(source)
    links = link_states(state.engine.names, seen.ports)
    is_accepted = (
        source.loss_accepted_until is not None and clock.now() <= source.loss_accepted_until
    )
    true_at, sentences = seen.true_at or began_at, []
    try:
        if not is_accepted:
            _require_whole(source, state, seen, links)
        if seen.capture:
            sentences.append(
                _take_capture(actor, state.fabric, seen.capture, filename, is_accepted, true_at)
            )
    except PartialCaptureError:
        open_port_faults(state, source.name, links, true_at)
        raise
    if seen.ports:
        if seen.capture:
            state = _state(source)
            links = link_states(state.engine.names, seen.ports)
        sentences.append(_describe(state, links))
        open_port_faults(state, source.name, links, true_at)
        close_port_faults(state, source.name, links)
        source.links_covered = (
            len(links.seen) if is_accepted else max(source.links_covered, len(links.seen))
        )
    sentences += _take_the_rest(source, state, seen, began_at)
    if not sentences:
        raise InputError("It gave nothing about the fabric.")
    return " ".join(sentences)


def _take_the_rest(
    source: LiveSource, state: FabricState, seen: SourceObservation, began_at: datetime
) -> list[str]:
    sentences = []
    if seen.masters:
        sentences.append(_take_masters(state, seen.masters))
    if seen.tables:
        sentences.append(take_tables(source, state, seen.tables))
    if seen.tool_output:
        sentences += TOOL_OUTPUT_SEEN.call(source, seen.tool_output, began_at)
    return sentences


def _state(source: LiveSource) -> FabricState:
    return state_of(Fabric.objects.get(pk=source.fabric_id or 0))


def _make_fabric(source: LiveSource, seen: SourceObservation) -> None:
    if seen.unanswered:
        raise InputError(f"No fabric is made from a part of it. {explained(seen.unanswered)}")
    if seen.capture is None:
        raise InputError(
            "This source gives no cables, so it cannot make a fabric. Edit it, and choose one."
        )
    source.fabric = create_fabric(None, seen.capture, source.name, source.name).fabric
    LiveSource.objects.filter(pk=source.pk).update(fabric=source.fabric)


def _require_whole(
    source: LiveSource, state: FabricState, seen: SourceObservation, links: LinkStates
) -> None:
    """What is known to be out need not answer."""
    engine = state.engine
    seen_down = [name for name, trouble in links.troubles.items() if trouble.gbps is None]
    out = engine.failures.down([*state.present.failed, *seen_down]).links
    silent = {}
    for name, cause in seen.unanswered.items():
        device = engine.names.reported(name)
        if device is None or not out.issuperset(engine.failures.links_of[device]):
            silent[name] = cause
    if silent:
        raise PartialCaptureError(
            f"{counted(len(silent), 'switch')} did not answer. {explained(silent)}"
        )
    if seen.capture is None:
        accounted = len(links.seen | {engine.fabric.links[index].failure_name for index in out})
        expected = min(source.links_covered, len(engine.fabric.links))
        if accounted < LEAST_COVERED * expected:
            raise PartialCaptureError(
                f"It covers {counted(len(links.seen), 'link')}, and once covered {expected:,}."
            )
        if seen.ports and not links.seen:
            raise InputError(
                f"None of its ports has a cable in the topology. {_strangers(links)}".strip()
            )


def _take_capture(
    actor: User | None,
    fabric: Fabric,
    capture: Reading,
    filename: str,
    is_accepted: bool,
    seen_at: datetime,
) -> str:
    size = f"{counted(len(capture.fabric.devices), 'device')} and {counted(len(capture.fabric.links), 'link')}."
    if capture.format == FORMAT:
        store(fabric, capture)
        return size
    taken = take_capture(actor, fabric, capture, filename, accept_loss=is_accepted, seen_at=seen_at)
    return f"{size} {taken.message}"


def _describe(state: FabricState, links: LinkStates) -> str:
    total = counted(len(state.engine.fabric.links), "link")
    covered = (
        f"Ports of {len(links.seen):,} of {total}; {len(links.troubles):,} down, slow or flapping."
    )
    return f"{covered} {_strangers(links)}".strip()


def _strangers(links: LinkStates) -> str:
    return f"Not in the design: {some(links.strangers)}." if links.strangers else ""


def _take_masters(state: FabricState, guids: tuple[str, ...]) -> str:
    names, masters = state.engine.names, []
    for guid in guids:
        device = names.device_with_guid(guid)
        if device is None:
            raise InputError(
                f"The master subnet manager, {guid}, is not in the topology of {state.fabric}."
            )
        masters.append(device)
    overlays.add_seen_managers(state.fabric, masters)
    return (
        f"The master subnet manager runs on {listed({refs.device_ref(name) for name in masters})}."
    )
