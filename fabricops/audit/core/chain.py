"""The audit log's hash chain. Bundles carry entries, so what is hashed here can never change."""

import hashlib
import json
from typing import Any

import msgspec

GENESIS = "0" * 64


class ChainEntry(msgspec.Struct, frozen=True):
    """An event at its place in the chain."""

    position: int
    id: int
    at: str
    actor: str
    action: str
    subject_type: str
    subject_id: int
    summary: str
    data: dict[str, Any]
    previous: str
    hash: str = ""


def canonical(document: object) -> bytes:
    return json.dumps(document, sort_keys=True, separators=(",", ":")).encode()


def hash_of(entry: ChainEntry) -> str:
    fields = msgspec.structs.asdict(entry)
    del fields["hash"]
    return hashlib.sha256(canonical(fields)).hexdigest()
