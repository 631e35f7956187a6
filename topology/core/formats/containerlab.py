"""containerlab topology files."""

from typing import Any

from fabricops.common.errors import InputError
from topology.core.fabric import Link, Topology
from topology.core.formats import management
from topology.core.formats.fields import name_of, optional, suggestion
from topology.core.formats.reading import InputFile, Notes
from topology.core.inference import infer_fabric, names
from topology.core.inference.wiring import DraftDevice, DraftFabric

# Ends that lead out of the lab.
OUTSIDE = {"host", "mgmt-net", "macvlan"}


def read(source: InputFile, notes: Notes) -> Topology:
    document = _mapping(source.document)
    topology = _mapping(document.get("topology"))
    nodes = {
        name: _inherited(_mapping(node), topology)
        for name, node in _mapping(topology.get("nodes")).items()
    }
    if not nodes or not isinstance(topology.get("links"), list):
        raise InputError(
            "not a containerlab file with cables: it needs 'nodes' and 'links' under 'topology'"
        )
    wiring = DraftFabric(optional(name_of, document, "name") or source.fabric_name)
    left_out = 0
    for number, link in enumerate(topology["links"], 1):
        try:
            ends = _ends(_mapping(link), nodes)
            if not ends or any(
                device not in nodes or management.is_management_end(device, port, True)
                for device, port in ends
            ):
                left_out += 1
            else:
                wiring.connect(Link(*ends[0], *ends[1]))
        except InputError as error:
            raise InputError(f"links, entry {number}: {error}") from None
    for name, node in wiring.nodes.items():
        _describe(node, nodes[name])
    management.note_management_links(left_out, notes)
    management.note_uncabled(set(nodes), wiring, notes)
    return infer_fabric(wiring, notes)


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _inherited(node: dict[str, Any], topology: dict[str, Any]) -> dict[str, Any]:
    """A node's own settings come first, then its group's, its kind's and the defaults. Labels add up."""
    defaults = _mapping(topology.get("defaults"))

    def shared(section: str, name: object) -> dict[str, Any]:
        return _mapping(_mapping(topology.get(section)).get(str(name)))

    own_kind = shared("kinds", node.get("kind") or defaults.get("kind"))
    group = shared("groups", node.get("group") or own_kind.get("group") or defaults.get("group"))
    kind = shared("kinds", node.get("kind") or group.get("kind") or defaults.get("kind"))
    layers = (defaults, kind, group, node)
    settings = {key: value for layer in layers for key, value in layer.items() if value is not None}
    labels = {
        key: value for layer in layers for key, value in _mapping(layer.get("labels")).items()
    }
    return settings | {"labels": labels}


def _ends(link: dict[str, Any], nodes: dict[str, Any]) -> list[tuple[str, str]]:
    """Empty for a link with one end, such as a tunnel or a dummy interface."""
    if "endpoint" in link:
        return []
    endpoints = link.get("endpoints")
    if not isinstance(endpoints, list) or len(endpoints) != 2:
        raise InputError("'endpoints' must list two ends")
    ends = []
    for end in endpoints:
        device, port = (
            (end.get("node"), end.get("interface"))
            if isinstance(end, dict)
            else name_of(end, "endpoints").partition(":")[::2]
        )
        device = name_of(device, "node")
        if device not in nodes and device not in OUTSIDE:
            raise InputError(f"'{device}' is not among the nodes.{suggestion(device, nodes)}")
        ends.append((device, name_of(port, "interface")))
    return ends


def _describe(node: DraftDevice, settings: dict[str, Any]) -> None:
    for stated in (_mapping(settings.get("labels")).get("role"), settings.get("group")):
        if isinstance(stated, str) and node.role is None:
            management.describe(node, stated)
    # A linux container may be a host or a software router; every other kind is a network device.
    if node.is_switch is None and settings.get("kind") not in (
        None,
        "linux",
        "ext-container",
        "generic_vm",
        "k8s-kind",
    ):
        node.is_switch = True
    if node.is_switch and node.role is None and (tier := names.tier(node.name)):
        node.role = tier
