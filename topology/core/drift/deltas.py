"""A fabric file, packed as what it adds to an earlier one. This is a stored form, so it must stay readable."""

import zlib
from typing import NamedTuple

import msgspec

# In compact JSON, this stands between one device or link and the next.
SEPARATOR = "},{"
# A run of the base's entries, as its start and its stop; or an entry that the base lacks.
Piece = tuple[int, int] | str


class Delta(NamedTuple):
    pieces: list[Piece]

    @property
    def new_characters(self) -> int:
        return sum(len(piece) for piece in self.pieces if isinstance(piece, str))

    def packed(self) -> bytes:
        return zlib.compress(msgspec.msgpack.encode(self.pieces), 3)


def delta_between(base: str, document: str) -> Delta:
    places = {entry: place for place, entry in enumerate(base.split(SEPARATOR))}
    pieces: list[Piece] = []
    for entry in document.split(SEPARATOR):
        place, last = places.get(entry), pieces[-1] if pieces else None
        if place is None:
            pieces.append(entry)
        elif isinstance(last, tuple) and last[1] == place:
            pieces[-1] = last[0], place + 1
        else:
            pieces.append((place, place + 1))
    return Delta(pieces)


def unpacked(base: str, packed: bytes) -> str:
    entries = base.split(SEPARATOR)
    pieces = msgspec.msgpack.decode(zlib.decompress(packed), type=list[Piece])
    return SEPARATOR.join(
        piece if isinstance(piece, str) else SEPARATOR.join(entries[piece[0] : piece[1]])
        for piece in pieces
    )
