"""What people do to a fabric's topology: import captures, add and remove overlays, and choose the design."""

from collections.abc import Mapping, Sequence

from fabricops.accounts.models import Role, User
from fabricops.common.errors import ConflictError, InputError
from fabricops.common.hostlists import expand_hosts
from topology.core.fabric import Instance, Service
from topology.core.formats import Reading
from topology.core.generate import Design, generate
from topology.core.inference.host_roles import SUBNET_MANAGER
from topology.core.overlay import apply_overlay
from topology.core.overlay.corrections import FILENAME, Correction, as_overlay, service_as_overlay
from topology.models import Fabric, Overlay, Revision
from topology.services.engines import engine_of
from topology.services.reading import Submission
from topology.services.revising import new_capture, revise


def import_capture(actor: User, submission: Submission, fabric: Fabric | None = None, *, name: str = "") -> Revision:
    """Make a new fabric, or add a later capture to one. Its overlays carry over, and the corrections join them."""
    actor.require(Role.OPERATOR)
    reading = submission.read(fabric)
    corrections = submission.overlays(reading)
    if fabric is None:
        return create_fabric(actor, reading, submission.filename, name, corrections)
    return revise(
        actor,
        fabric,
        f"Imported {submission.filename}",
        design=fabric.design_capture,
        newest=new_capture(reading, submission.filename, fabric.name),
        overlays=[*fabric.overlays.all(), *corrections],
        reusable=[fabric.revision],
    ).newest


def create_fabric(
    actor: User | None, reading: Reading, filename: str, name: str = "", overlays: Sequence[Overlay] = ()
) -> Revision:
    """The actor is None for a scheduled read."""
    if actor:
        actor.require(Role.OPERATOR)
    name = (name or reading.fabric.name)[:100]
    capture = new_capture(reading, filename, name)
    fabric = Fabric(name=name, technology=Fabric.Technology.INFINIBAND if capture.is_discovered else "")
    return revise(actor, fabric, f"Imported {filename}", design=None, newest=capture, overlays=overlays).revision


def generate_fabric(actor: User, design: Design, name: str = "") -> Revision:
    actor.require(Role.OPERATOR)
    reading = Reading(generate(design), "generated")
    return create_fabric(actor, reading, f"a {design.kind} design for {design.nodes:,} nodes", name)


def add_overlay(
    actor: User, fabric: Fabric, content: bytes, filename: str, columns: Mapping[str, str] | None = None
) -> Revision:
    """Add racks, power, firmware, roles and other domains from a partial fabric file or an inventory."""
    actor.require(Role.OPERATOR)
    overlay = Overlay(filename=filename[:255], content=content, columns=dict(columns or {}))
    _check_names(fabric, overlay)
    return _with_overlays(actor, fabric, [*fabric.overlays.all(), overlay], f"Added the overlay {overlay}")


def correct_roles(actor: User, fabric: Fabric, corrections: Sequence[Correction]) -> Revision:
    return add_overlay(actor, fabric, as_overlay(corrections), FILENAME)


def subnet_managers(fabric: Fabric) -> dict[str, Instance]:
    services = engine_of(fabric.revision).fabric.services
    return {each.device: each for service in services if service.name == SUBNET_MANAGER for each in service.instances}


def set_subnet_managers(actor: User, fabric: Fabric, devices: Sequence[str]) -> Revision:
    """These replace the known ones. One that stays keeps its priority."""
    known = subnet_managers(fabric)
    names = dict.fromkeys(name for text in devices for name in (expand_hosts(text) if "[" in text else [text]))
    service = Service(SUBNET_MANAGER, tuple(known.get(name, Instance(name)) for name in names))
    return add_overlay(actor, fabric, service_as_overlay(service), "subnet-managers.json")


def remove_overlay(actor: User, overlay: Overlay) -> Revision:
    actor.require(Role.OPERATOR)
    fabric = overlay.fabric
    overlays = list(fabric.overlays.all())
    if overlay not in overlays:
        raise ConflictError(f"{overlay} was removed already.")
    overlays.remove(overlay)
    return _with_overlays(actor, fabric, overlays, f"Removed the overlay {overlay}")


def set_design(actor: User, fabric: Fabric, revision: Revision | None) -> Fabric:
    """From now on decisions use this revision, with the present overlays; with None, the newest capture."""
    actor.require(Role.OPERATOR)
    if revision and revision.fabric_id != fabric.pk:
        raise InputError(f"{revision} is not a revision of {fabric}.")
    newest = fabric.newest
    if revision and revision.capture == newest.capture:
        # A plan, or an old capture, that was imported to be the design does not say what is there now.
        discovered = (each for each in fabric.revisions.select_related("capture") if each.capture.is_discovered)
        newest = max(discovered, key=lambda each: each.capture.true_at, default=newest)
    return revise(
        actor,
        fabric,
        f"Marked revision {revision.number} as the design" if revision else "Stopped using a design",
        design=revision.capture if revision else None,
        newest=newest.capture,
        overlays=list(fabric.overlays.all()),
        reusable=[revision or newest, fabric.revision, newest],
    )


def _check_names(fabric: Fabric, overlay: Overlay) -> None:
    """A new overlay must match in full: in the design, or else in the newest capture."""
    content, filename, columns = overlay.file
    try:
        apply_overlay(engine_of(fabric.revision).fabric, content, filename, columns=columns)
    except InputError:
        if fabric.newest == fabric.revision:
            raise
        apply_overlay(engine_of(fabric.newest).fabric, content, filename, columns=columns)


def _with_overlays(actor: User, fabric: Fabric, overlays: list[Overlay], summary: str) -> Revision:
    design, newest = fabric.design_capture, fabric.newest.capture
    return revise(actor, fabric, summary, design=design, newest=newest, overlays=overlays).revision
