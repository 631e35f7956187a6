"""Everything that a fabric can be written as."""

import json
import re
from collections.abc import Callable
from typing import NamedTuple

from fabricops.common.spreadsheet import write_csv
from topology.core.fabric import Link, Topology
from topology.core.formats.fabric_file import to_document


class Writer(NamedTuple):
    label: str
    # `{name}` stands for the fabric's name.
    filename_pattern: str
    content_type: str
    write: Callable[[Topology], str]

    def filename(self, fabric: Topology) -> str:
        """Safe in a Content-Disposition header."""
        name = re.sub(r"[^A-Za-z0-9_-]+", "-", fabric.name).strip("-")[:80]
        return self.filename_pattern.format(name=name or "fabric")


def write_json(fabric: Topology) -> str:
    """One device or cable a line, so that a diff shows just what changed."""
    encode = json.JSONEncoder(ensure_ascii=False).encode
    parts = []
    for key, value in to_document(fabric).items():
        listed = isinstance(value, list) and value
        text = "[\n    " + ",\n    ".join(map(encode, value)) + "\n  ]" if listed else encode(value)
        parts.append(f'  "{key}": {text}')
    return "{\n" + ",\n".join(parts) + "\n}\n"


def write_yaml(fabric: Topology) -> str:
    import yaml

    dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)

    def inline(value: object) -> str:
        """In a list of one, since a bare scalar gets a document-end marker."""
        text = yaml.dump(
            [value],
            Dumper=dumper,
            default_flow_style=True,
            sort_keys=False,
            allow_unicode=True,
            width=2**30,
        )
        return text.strip()[1:-1]

    lines = []
    for key, value in to_document(fabric).items():
        listed = isinstance(value, list) and value
        lines += (
            [f"{key}:", *(f"  - {inline(entry)}" for entry in value)]
            if listed
            else [f"{key}: {inline(value)}"]
        )
    return "\n".join(lines) + "\n"


def write_cables(fabric: Topology) -> str:
    kinds = sorted({kind for link in fabric.links for kind in link.needs})
    header = [
        "label",
        "a_device",
        "a_port",
        "a_role",
        "a_rack",
        "b_device",
        "b_port",
        "b_role",
        "b_rack",
        "gbps",
    ]

    def row(link: Link) -> list[object]:
        cells: list[object] = [
            f"{_port_label(link.a, link.a_port)} ↔ {_port_label(link.b, link.b_port)}"
        ]
        for name, port in ((link.a, link.a_port), (link.b, link.b_port)):
            device = fabric.devices_by_name[name]
            cells += [name, port, device.role, "; ".join(device.needs.get("rack", ()))]
        gbps = int(link.gbps) if link.gbps and link.gbps == int(link.gbps) else link.gbps
        return [*cells, gbps, *("; ".join(link.needs.get(kind, ())) for kind in kinds)]

    return write_csv(header + [f"needs {kind}" for kind in kinds], map(row, fabric.links))


def _port_label(device: str, port: str) -> str:
    return f"{device}-port{port:0>2}" if port.isdecimal() else f"{device}-{port}"


def _write_slurm(fabric: Topology) -> str:
    from topology.core.formats.slurm_writer import write

    return write(fabric)


def _write_dot(fabric: Topology) -> str:
    from topology.core.formats.dot import write

    return write(fabric)


WRITERS = {
    "fabric": Writer("Fabric file (JSON)", "{name}.json", "application/json", write_json),
    "yaml": Writer(
        "Fabric file (YAML)", "{name}.yaml", "application/yaml; charset=utf-8", write_yaml
    ),
    "slurm": Writer(
        "Slurm topology.conf", "topology.conf", "text/plain; charset=utf-8", _write_slurm
    ),
    "dot": Writer("DOT", "{name}.dot", "text/vnd.graphviz; charset=utf-8", _write_dot),
    "cables": Writer(
        "Cable and port map (CSV)", "{name}-cables.csv", "text/csv; charset=utf-8", write_cables
    ),
}
