"""Slurm's topology.yaml: several named topologies, of which trees and blocks say something about the network."""

from typing import Any, NamedTuple

from fabricops.common.errors import InputError
from fabricops.common.hostlists import expand_hosts
from topology.core.fabric import Topology
from topology.core.formats import slurm
from topology.core.formats.fields import flag_of, name_of, optional
from topology.core.formats.reading import InputFile, Notes
from topology.core.wording import some

# For each type: the key of its list, and each field of an item with its name in topology.conf.
TYPES = {
    "tree": ("switches", {"switch": "switchname", "children": "switches", "nodes": "nodes"}),
    "block": ("blocks", {"block": "blockname", "nodes": "nodes"}),
}


class SlurmTopology(NamedTuple):
    name: str
    is_default: bool
    # Empty for a flat topology, a ring or a torus.
    type: str
    entries: list[slurm.Entry]

    def nodes(self) -> set[str]:
        nodes: set[str] = set()
        for _, settings in self.entries:
            hosts = expand_hosts(settings.get("nodes", ""))
            nodes.update(hosts)
            slurm.check_size(len(nodes))
        return nodes


def read(source: InputFile, notes: Notes) -> Topology:
    if not isinstance(source.document, list):
        raise InputError("not Slurm's topology.yaml: it must be a list of topologies")
    topologies = [_topology(item, number) for number, item in enumerate(source.document, 1)]
    # Slurm uses the first one that is the default.
    usable = sorted(
        (each for each in topologies if each.type), key=lambda each: not each.is_default
    )
    if not usable:
        raise InputError(
            "none of its topologies is a 'tree' or a 'block'; the others name no switches"
        )
    chosen = [usable[0]]
    other = next((each for each in usable if each.type != usable[0].type), None)
    if other:
        tree, blocks = (usable[0], other) if other.type == "block" else (other, usable[0])
        if blocks.nodes() <= tree.nodes():
            chosen = [tree, blocks]
    unused = [each.name for each in topologies if each not in chosen]
    if unused:
        notes.warnings.append(
            f"Of its topologies, {some(each.name for each in chosen)} was read, and not {some(unused)}."
        )
    return slurm.build(
        [entry for each in chosen for entry in each.entries], source.fabric_name, notes
    )


def _topology(item: object, number: int) -> SlurmTopology:
    try:
        if not isinstance(item, dict):
            raise InputError("it must be a mapping with the key 'topology'")
        name = name_of(item.get("topology"), "topology")
        type = next((key for key in TYPES if key in item), "")
        entries = _entries(name, type, item[type]) if type else []
        return SlurmTopology(name, bool(optional(flag_of, item, "cluster_default")), type, entries)
    except InputError as error:
        raise InputError(f"entry {number}: {error}") from None


def _entries(name: str, type: str, body: Any) -> list[slurm.Entry]:
    key, fields = TYPES[type]
    items = body.get(key) if isinstance(body, dict) else None
    if (
        not isinstance(items, list)
        or not items
        or not all(isinstance(item, dict) for item in items)
    ):
        raise InputError(f"its '{type}' lists no '{key}'; the file may be truncated")
    entries = []
    own_key = next(iter(fields))
    for number, item in enumerate(items, 1):
        settings = {
            fields[field]: _host_list(item[field], field) for field in fields if item.get(field)
        }
        settings[fields[own_key]] = name_of(item.get(own_key), own_key)
        entries.append((f"{name}, {key}, entry {number}", settings))
    return entries


def _host_list(value: object, key: str) -> str:
    parts = value if isinstance(value, list) else [value]
    if not all(isinstance(part, str) for part in parts):
        raise InputError(f"'{key}' must be a host list, such as gpu[01-08]")
    return ",".join(map(str, parts))
