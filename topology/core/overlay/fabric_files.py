"""Overlays that are written as a fabric file, or as Slurm's topology."""

import re
from functools import partial
from typing import Any

from fabricops.common.errors import InputError
from fabricops.common.tables import is_workbook
from topology.core.formats import fields, slurm, slurm_yaml
from topology.core.formats.fabric_file import DEVICE_KEYS, LINK_KEYS
from topology.core.formats.fields import name_of, names_of, optional
from topology.core.formats.reading import InputFile
from topology.core.overlay.editor import Editor
from topology.core.wording import some

# The others come only from captures.
KEYS = (DEVICE_KEYS | {"guid"}) - {"former_names", "port_aliases"}

CONF = re.compile(r"^[ \t]*+(?:Switch|Block)Name *+=", re.IGNORECASE | re.MULTILINE)
YAML = re.compile(r"^(?:- +| {2})topology *+:", re.MULTILINE)
OPENS_A_LIST = re.compile(r"(?:\s*+(?:#[^\n]*+|---))*+\s*+- ")


# An overlay that is written as a fabric file with parts left out.


def apply_partial_file(document: object, editor: Editor) -> None:
    entries = fields.Entries(document, editor.notes.warnings)
    top = entries.top
    if not top.keys() & (fields.TOP_KEYS - {"format", "name"}):
        raise InputError(
            "nothing to add: it has none of devices, links, domains, services, routing and detours"
        )
    entries.each(top.get("devices"), "devices", KEYS, partial(_change_devices, editor))
    entries.each(top.get("links"), "links", LINK_KEYS, partial(_change_links, editor))
    for domain in entries.domains():
        editor.add_domain(domain)
    for service in entries.services():
        editor.set_service(service)
    editor.refuse_unmatched()
    editor.settings["routing"] = optional(fields.routing_of, top, "routing")
    editor.settings["routing_engine"] = optional(fields.routing_engine_of, top, "routing_engine")
    editor.settings["detours"] = optional(fields.flag_of, top, "detours")


def _change_devices(editor: Editor, entry: dict[str, Any]) -> None:
    key = next((key for key in ("name", "guid", "guids") if entry.get(key)), "name")
    listed = entry.get(key)
    # A host list may be far longer than any one name.
    patterns = (
        [listed.strip()]
        if isinstance(listed, str) and listed.isprintable()
        else names_of(listed, key)
    )
    needs = fields.stated_needs(entry.get("needs"))
    values = {
        "role": optional(fields.role_of, entry, "role"),
        "gpus": optional(fields.count_of, entry, "gpus"),
        "pod": optional(name_of, entry, "pod"),
        "owner": optional(name_of, entry, "owner"),
    }
    names = [name for pattern in patterns for name in editor.find_devices(pattern)]
    editor.refuse_unmatched()
    independent_of = optional(fields.kinds_of, entry, "independent_of") or ()
    for name in names:
        kinds = tuple(sorted({*editor.devices[name].independent_of, *independent_of}))
        editor.change_device(name, needs, independent_of=kinds, **values)
    aliases = optional(names_of, entry, "aliases") if entry.get("aliases") else None
    port_aliases = optional(fields.name_pairs_of, entry, "port_aliases")
    if aliases or port_aliases:
        _add_aliases(editor, names, aliases or (), port_aliases or {})


def _add_aliases(
    editor: Editor, names: list[str], aliases: tuple[str, ...], port_aliases: dict[str, str]
) -> None:
    if len(set(names)) > 1:
        editor.ambiguous(f"an alias is for one device, and this names {some(set(names))}")
    elif names:
        editor.add_aliases(names[0], aliases, port_aliases)


def _change_links(editor: Editor, entry: dict[str, Any]) -> None:
    a_port, b, b_port = (optional(name_of, entry, key) for key in ("a_port", "b", "b_port"))
    needs = fields.stated_needs(entry.get("needs"))
    gbps, lanes = optional(fields.gbps_of, entry, "gbps"), optional(fields.count_of, entry, "lanes")
    for index in editor.find_links(name_of(entry.get("a"), "a"), a_port, b, b_port):
        editor.change_link(index, needs, gbps=gbps, lanes=lanes)
    editor.refuse_unmatched()


# Slurm's topology.conf or topology.yaml as an overlay: its blocks become domains of the hosts.


def is_slurm_topology(source: InputFile) -> bool:
    return not is_workbook(source.content) and (bool(CONF.search(source.text)) or _is_yaml(source))


def apply_blocks(source: InputFile, editor: Editor) -> None:
    read = slurm_yaml.read if _is_yaml(source) else slurm.read
    # What the reader infers is about switches, which are not taken from here.
    inferred = list(editor.notes.inferences)
    hosts = [device for device in read(source, editor.notes).devices if "block" in device.needs]
    editor.notes.inferences[:] = inferred
    if not hosts:
        raise InputError(
            "it names no block. As an added file, a Slurm topology gives only its blocks"
        )
    for host in hosts:
        for name in editor.find_devices(host.name):
            editor.change_device(name, {"block": host.needs["block"]})
    editor.refuse_unmatched()


def _is_yaml(source: InputFile) -> bool:
    return bool(OPENS_A_LIST.match(source.text) and YAML.search(source.text))
