"""Two versions of a text, with the changed words marked and the rest cut short."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from topology.core.groups import grouped

WORDS_OF_CONTEXT = 6
# Matching takes quadratic time. Above this product of the two lengths, all is marked.
MOST_PAIRS = 1_000_000


class Piece(NamedTuple):
    kind: Literal["same", "removed", "added"]
    text: str


class MarkedLine(NamedTuple):
    pieces: list[Piece]
    # How many other lines changed in just the same words.
    others: int


def marked_lines(old: Sequence[str], new: Sequence[str]) -> list[MarkedLine]:
    """Only the lines that differ."""
    lines = [marked_words(*pair) for pair in _changed_lines(old, new)]
    alike = grouped(lines, lambda pieces: tuple(piece for piece in pieces if piece.kind != "same"))
    return [MarkedLine(group[0], len(group) - 1) for group in alike]


def marked_words(old: str, new: str) -> list[Piece]:
    pieces = []
    for before, after in _blocks(_words(old), _words(new)):
        if before == after:
            pieces.append(Piece("same", _shortened(before)))
            continue
        if before:
            pieces.append(Piece("removed", " ".join(before)))
        if after:
            pieces.append(Piece("added", " ".join(after)))
    return pieces


def _changed_lines(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[str, str]]:
    for before, after in _blocks(old, new):
        if len(before) == len(after):
            yield from (pair for pair in zip(before, after, strict=True) if pair[0] != pair[1])
        else:
            yield from ((line, "") for line in before)
            yield from (("", line) for line in after)


def _blocks(
    old: Sequence[str], new: Sequence[str]
) -> Iterator[tuple[Sequence[str], Sequence[str]]]:
    """Both, cut into stretches that are either equal or changed."""
    if len(old) * len(new) > MOST_PAIRS:
        yield old, new
        return
    for _, old_from, old_to, new_from, new_to in SequenceMatcher(None, old, new).get_opcodes():
        yield old[old_from:old_to], new[new_from:new_to]


def _words(text: str) -> list[str]:
    return re.findall(r"\S+|\n", text)


def _shortened(words: Sequence[str]) -> str:
    if len(words) > 2 * WORDS_OF_CONTEXT + 1:
        words = [*words[:WORDS_OF_CONTEXT], "…", *words[-WORDS_OF_CONTEXT:]]
    return " ".join(words)
