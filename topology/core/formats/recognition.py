"""The formats that can be read, and how each is told from its content."""

import re
from typing import NamedTuple

from fabricops.common.errors import InputError
from topology.core.formats.reading import InputFile

# Banners and progress lines can run long before the first record.
HEAD_CHARACTERS = 4 * 2**20


class Format(NamedTuple):
    label: str
    # Under this package; it has `read(source, notes) -> Fabric`.
    module: str
    # How some line of such a file begins.
    sign: str = ""


FORMATS = {
    "fabric": Format("Fabric file (YAML or JSON)", "fabric_file"),
    "ibdiagnet-db-csv": Format(
        "ibdiagnet2.db_csv", "infiniband.db_csv", r"START_(?:NODES|RUN_INFO)\b"
    ),
    "ibdiagnet-net-dump": Format(
        "ibdiagnet2.net_dump", "infiniband.net_dump", r"#[ \t]*+:[ \t]*+IB#"
    ),
    "ibnetdiscover": Format(
        "ibnetdiscover",
        "infiniband.ibnetdiscover",
        r'(?:Switch|Ca)[ \t]*+[0-9]++[ \t]*+"[SH]-|vendid=0x|# Topology file: generated',
    ),
    "ibnetdiscover-ports": Format(
        "ibnetdiscover -p",
        "infiniband.port_list",
        r"(?:SW|CA)[ \t]++[0-9]++[ \t]++[0-9]++[ \t]++0x",
    ),
    "iblinkinfo": Format(
        "iblinkinfo, or iblinkinfo -l", "infiniband.iblinkinfo", r"(?:[0-9][^=\r\n]{0,200}+==\()"
    ),
    "slurm": Format(
        "Slurm topology.conf, or scontrol show topology", "slurm", r"(?i:(?:Switch|Block)Name *+=)"
    ),
    "slurm-yaml": Format("Slurm topology.yaml", "slurm_yaml"),
    "lldp": Format("LLDP neighbours from lldpd, Cumulus NVUE, SONiC or Arista", "lldp"),
    "dot": Format(
        "PTM or NVIDIA Air topology.dot",
        "dot",
        r"(?i:(?:/\*.{0,200}\*/ *)?(?:strict +)?(?:di)?graph\b[^{:,;=]{0,200}+\{)",
    ),
    "containerlab": Format("containerlab topology", "containerlab"),
    "aws": Format("aws ec2 describe-instance-topology", "aws"),
    "cables": Format("Cable plan (CSV or xlsx)", "cable_plan"),
}
DOCUMENT_KEYS = {
    "devices": "fabric",
    "links": "fabric",
    "format": "fabric",
    "topology": "containerlab",
    "instances": "aws",
}
DOCUMENT = re.compile(
    rf"""^ {{0,8}}(?:- +)?["']?({"|".join(DOCUMENT_KEYS)})["']? *:(?!\S)""",
    re.IGNORECASE | re.MULTILINE,
)
OPENS_AS_JSON = re.compile(r"\s*+(?:\[\s*+)?\{")
# Such a file may hold several JSON documents and tables, one after another, so it is told before any is parsed.
LLDP = re.compile(
    r'"(?:lldp|local-chassis|lldpNeighbors|interfaceStatuses|lineProtocolStatus|operstate|oper-status)\\?" ?:'
    r'|"type": ?"swp"|lldp\.[^\s=]{1,64}\.via=|local-chassis\.chassis\.'
    r"|/sys/class/net/[^/\s]{1,64}/(?:speed|operstate):"
    r"|LocalPort ++RemoteDevice|Interface ++Lanes ++Speed|LLDP neighbors:|\Ahostname=\S++\s*+\Z"
)
LLDP_HEAD_CHARACTERS = 2**16


def recognise(source: InputFile) -> str:
    if source.content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return "cables"
    if source.content.startswith(b"{"):
        is_lldp = _is_lldp(
            source.content[:LLDP_HEAD_CHARACTERS].replace(b"\0", b"").decode("latin-1")
        )
        return "lldp" if is_lldp else _document_format(source)
    head = source.text[:HEAD_CHARACTERS]
    if not head.strip():
        raise InputError(f"{source.filename} is empty")
    if "\0" in head[:4096]:
        raise InputError(f"{source.filename} is not a text file, an xlsx workbook or gzip")
    if _is_lldp(head[:LLDP_HEAD_CHARACTERS]):
        return "lldp"
    if OPENS_AS_JSON.match(head):
        return _document_format(source)
    return _text_format(source, head.replace("\r", "\n"))


def _text_format(source: InputFile, head: str) -> str:
    for name, format in FORMATS.items():
        if format.sign and re.search(rf"^[ \t]*+(?:{format.sign})", head, re.MULTILINE):
            return name
    if DOCUMENT.search(head) or source.filename.lower().endswith((".json", ".yaml", ".yml")):
        return _document_format(source)
    if len(
        re.findall(r"^[^,;|\t\n]*+[,;|\t]", head[:8192], re.MULTILINE)
    ) > 1 or source.filename.lower().endswith(".csv"):
        return "cables"
    raise InputError(f"its format is not recognised. It should be one of: {_labels()}")


def _is_lldp(head: str) -> bool:
    """A containerlab file may hold a switch's configuration, with the same words."""
    return bool(LLDP.search(head)) and not re.search(r"^topology:", head, re.MULTILINE)


def _document_format(source: InputFile) -> str:
    document = source.document
    if isinstance(document, list) and any(
        isinstance(entry, dict) and "topology" in entry for entry in document
    ):
        return "slurm-yaml"
    keys = {key.strip().lower() for key in document} if isinstance(document, dict) else set()
    for key, name in DOCUMENT_KEYS.items():
        if key in keys:
            return name
    # A switch's own name, in a file beside that of its neighbours.
    if "hostname" in keys:
        return "lldp"
    raise InputError(
        f"it has no 'devices', 'topology' or 'Instances' at the top. It should be one of: {_labels()}"
    )


def _labels() -> str:
    return "; ".join(format.label for format in FORMATS.values())
