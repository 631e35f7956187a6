"""The kinds of live source. An app above adds its own with `register`."""

from typing import Any

from topology.core.sources.command import COMMAND
from topology.core.sources.kind import PUSH, SourceKind
from topology.core.sources.lldp import LLDP
from topology.core.sources.netbox import NETBOX
from topology.core.sources.ufm import UFM

KINDS: dict[str, SourceKind[Any]] = {kind.code: kind for kind in (COMMAND, UFM, LLDP, NETBOX, PUSH)}


def register(kind: SourceKind[Any]) -> None:
    KINDS[kind.code] = kind
