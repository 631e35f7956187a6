"""Preview, add, replace and remove overlays: what people know of a fabric that its captures do not
say.
"""

import json
from collections.abc import Mapping, Sequence

import msgspec

from fabricops.accounts.models import Role, User
from fabricops.common.errors import ConflictError, InputError
from fabricops.common.hostlists import expand_host_lists
from topology.core.aliases import Alias, AliasOverlay
from topology.core.fabric import Instance, Service
from topology.core.failures import NVLINK
from topology.core.formats.columns import ColumnMappingError
from topology.core.inference.host_roles import SUBNET_MANAGER
from topology.core.overlay import columns_of
from topology.core.overlay.corrections import FILENAME, Correction, as_overlay, service_as_overlay
from topology.core.overlay.editor import Tolerance
from topology.core.overlay.preview import OverlayPreview, preview_overlay
from topology.core.wording import counted, listed, some
from topology.models import Fabric, Overlay, Revision, Upload
from topology.services import uploads
from topology.services.design import design_of, steps_of
from topology.services.engines import engine_of
from topology.services.reading import File
from topology.services.revising import revise
from topology.services.revision_drafts import overlay_files

MANAGERS_FILENAME = "subnet-managers.json"

NVLINK_FILENAME = "nvlink-domains.json"


def add_overlay(
    actor: User,
    fabric: Fabric,
    content: bytes,
    filename: str,
    columns: Mapping[str, str] | None = None,
    *,
    replaces: Overlay | None = None,
    skip_unknown: bool = False,
) -> Revision:
    """Add racks, power, firmware, roles and other domains from a partial fabric file or an inventory."""
    actor.require(Role.OPERATOR)
    new = Overlay(filename=filename[:255], content=content, columns=dict(columns or {}))
    overlays, position = _placed(fabric, new, replaces)
    _preview(
        fabric, overlays, position, Tolerance.UNKNOWN_NAMES if skip_unknown else Tolerance.NONE
    )
    summary = (
        f"Replaced the added file {replaces} with {new}" if replaces else f"Added the file {new}"
    )
    return _with_overlays(actor, fabric, overlays, summary)


def preview(
    fabric: Fabric,
    content: bytes,
    filename: str,
    columns: Mapping[str, str] | None = None,
    *,
    replaces: Overlay | None = None,
) -> OverlayPreview:
    """What adding it would do. Names that match nothing are listed, and not refused."""
    new = Overlay(filename=filename[:255], content=content, columns=dict(columns or {}))
    return _preview(fabric, *_placed(fabric, new, replaces), Tolerance.UNKNOWN_NAMES)


def hold_overlay(actor: User, fabric: Fabric, file: File, replaces: Overlay | None) -> Upload:
    """Keeps a file for its preview. What a choice of columns cannot mend is refused here."""
    actor.require(Role.OPERATOR)
    if column_choices(fabric, file) is None:
        preview(fabric, *file, replaces=replaces)
    return uploads.hold(actor, [file], fabric=fabric, is_overlay=True)


def column_choices(fabric: Fabric, file: File) -> ColumnMappingError | None:
    return columns_of(engine_of(fabric.revision).fabric, *file)


def file_of(upload: Upload) -> File:
    return uploads.submission_of(upload).files[0]


def map_columns(upload: Upload, columns: Mapping[str, str]) -> None:
    """Only unclear columns are refused. The preview shows any other fault."""
    assert upload.fabric
    try:
        preview(upload.fabric, *file_of(upload), columns)
    except InputError as error:
        if isinstance(error, ColumnMappingError):
            raise
    Upload.objects.filter(pk=upload.pk).update(columns=columns)


def save_overlay(
    actor: User, upload: Upload, replaces: Overlay | None, skip_unknown: bool
) -> Revision:
    assert upload.fabric
    file = file_of(upload)
    revision = add_overlay(
        actor, upload.fabric, *file, upload.columns, replaces=replaces, skip_unknown=skip_unknown
    )
    uploads.discard(upload)
    return revision


def correct_roles(actor: User, fabric: Fabric, corrections: Sequence[Correction]) -> Revision:
    return add_overlay(actor, fabric, as_overlay(corrections), FILENAME)


def subnet_managers(fabric: Fabric) -> dict[str, Instance]:
    services = engine_of(fabric.revision).fabric.services
    return {
        each.device: each
        for service in services
        if service.name == SUBNET_MANAGER
        for each in service.instances
    }


def set_subnet_managers(actor: User, fabric: Fabric, devices: Sequence[str]) -> Revision:
    """These replace the known ones. One that stays keeps its priority."""
    known = subnet_managers(fabric)
    listed = expand_host_lists(text for text in devices if "[" in text)
    names = dict.fromkeys([*(text for text in devices if "[" not in text), *listed])
    service = Service(SUBNET_MANAGER, tuple(known.get(name, Instance(name)) for name in names))
    return add_overlay(actor, fabric, service_as_overlay(service), MANAGERS_FILENAME)


def add_seen_managers(fabric: Fabric, devices: Sequence[str]) -> None:
    """A source saw one run on each of these. Those that are known stay: a standby does not show."""
    known = subnet_managers(fabric)
    new = {name: Instance(name) for name in devices if name not in known}
    if new:
        service = Service(SUBNET_MANAGER, tuple((known | new).values()))
        overlay = Overlay(filename=MANAGERS_FILENAME, content=service_as_overlay(service))
        revise(
            None,
            fabric,
            f"Saw a subnet manager on {listed(new)}",
            overlays=[*fabric.overlays.all(), overlay],
        )


def remove_overlay(actor: User, overlay: Overlay) -> Revision:
    actor.require(Role.OPERATOR)
    fabric = overlay.fabric
    overlays = list(fabric.overlays.all())
    if overlay not in overlays:
        raise ConflictError(f"{overlay} was removed already.")
    overlays.remove(overlay)
    return _with_overlays(actor, fabric, overlays, f"Removed the added file {overlay}")


def _placed(fabric: Fabric, new: Overlay, replaces: Overlay | None) -> tuple[list[Overlay], int]:
    """The fabric's overlays with the new one, and its position among them."""
    overlays = list(fabric.overlays.all())
    if replaces is None:
        return [*overlays, new], len(overlays)
    if replaces not in overlays:
        raise ConflictError(f"{replaces} is not an added file of {fabric}.")
    new.place = replaces.place or replaces.pk
    position = overlays.index(replaces)
    overlays[position] = new
    return overlays, position


def _preview(
    fabric: Fabric, overlays: list[Overlay], position: int, tolerance: Tolerance
) -> OverlayPreview:
    design = design_of(steps_of(fabric)[-1])
    files = overlay_files(overlays, list(fabric.renamings.all()))
    return preview_overlay(design, files, position, tolerance)


def _with_overlays(actor: User, fabric: Fabric, overlays: list[Overlay], summary: str) -> Revision:
    return revise(actor, fabric, summary, overlays=overlays).revision


# Adding aliases. Each addition is an overlay, and is removed as one.


class OtherNames(msgspec.Struct, frozen=True):
    device: str
    aliases: tuple[str, ...]
    former_names: tuple[str, ...]
    port_aliases: dict[str, str]


def other_names(fabric: Fabric) -> list[OtherNames]:
    devices = engine_of(fabric.revision).fabric.devices
    found = (
        OtherNames(each.name, each.aliases, each.former_names, each.port_aliases)
        for each in devices
    )
    return [each for each in found if each.aliases or each.former_names or each.port_aliases]


def add_aliases(
    actor: User,
    fabric: Fabric,
    aliases: Sequence[Alias],
    source: str = "",
    *,
    skip_unknown: bool = False,
) -> list[str]:
    """Returns what was skipped. `source` is the file that they were read from."""
    actor.require(Role.OPERATOR)
    overlay = AliasOverlay(engine_of(fabric.revision).names, aliases)
    if overlay.unmatched and not (skip_unknown and overlay.entries):
        unknown = f"{counted(len(overlay.unmatched), 'name')} ({some(overlay.unmatched, 10)})"
        raise InputError(
            f"{fabric} has no one device or port for {unknown}. Correct them, or skip them."
        )
    if not overlay.entries:
        raise InputError("Those are the names that the devices have already.")
    add_overlay(
        actor, fabric, overlay.content, f"aliases {source or aliases[0].alias}"[:250] + ".json"
    )
    return overlay.unmatched


# NVLink domains, as schedulers report them. They are kept in one overlay.


def note_nvlink_domains(fabric_id: int, scheduler: str, domain_by_host: Mapping[str, str]) -> None:
    """A host that is not named keeps its domain: its label is gone whenever its NVLink fabric is not ready."""
    if not domain_by_host:
        return
    fabric = Fabric.objects.get(pk=fabric_id)
    names, overlays = engine_of(fabric.revision).names, list(fabric.overlays.all())
    seen = {host: domain for name, domain in domain_by_host.items() for host in names.hosts(name)}
    old = next((overlay for overlay in overlays if overlay.is_from_schedulers), None)
    known = _domains_in(old, fabric) if old else {}
    moved = [host for host, domain in seen.items() if known.get(host) != domain]
    if not moved:
        return
    new = Overlay(
        filename=NVLINK_FILENAME, content=_as_overlay(known | seen), is_from_schedulers=True
    )
    if old:
        new.place = old.place or old.pk
        overlays[overlays.index(old)] = new
    else:
        overlays.append(new)
    revise(
        None,
        fabric,
        f"{scheduler} reports a new NVLink domain for {counted(len(moved), 'host')}",
        overlays=overlays,
    )


def _domains_in(overlay: Overlay, fabric: Fabric) -> dict[str, str]:
    """By today's names of the hosts that the fabric still has."""
    [file] = overlay_files([overlay], list(fabric.renamings.all()))
    devices = engine_of(fabric.revision).fabric.devices_by_name
    stated = {
        entry["name"]: entry["needs"][NVLINK][0] for entry in json.loads(file.content)["devices"]
    }
    today = {file.former_names.get(name, name): domain for name, domain in stated.items()}
    return {host: domain for host, domain in today.items() if host in devices}


def _as_overlay(domain_by_host: Mapping[str, str]) -> bytes:
    devices = [
        {"name": host, "needs": {NVLINK: [domain]}}
        for host, domain in sorted(domain_by_host.items())
    ]
    return json.dumps({"format": 1, "devices": devices}, indent=2).encode()
