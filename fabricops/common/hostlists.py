"""Host lists as Slurm and ClusterShell write them: `gpu[001-016,020],login1`."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, product
from math import prod
from typing import NamedTuple

from fabricops.common.errors import InputError

MAX_HOSTS = 200_000
MAX_NAME_LENGTH = 255

TERM = re.compile(r"(?:[^\s,\[\]]++|\[[^\[\]]*+\])++")
BRACKETS = re.compile(r"\[([^\[\]]*)\]")
RANGE = re.compile(r"([0-9]{1,18})(?:-([0-9]{1,18}))?")
NUMBER = re.compile(r"([0-9]+)")
# Other names hold ClusterShell's operators, or too many numbers to read well when folded.
FOLDABLE = re.compile(r"(?:[A-Za-z_.-]++[0-9]{1,9}+){1,4}[A-Za-z_.-]*+")


class _Range(NamedTuple):
    numbers: range
    width: int


def expand_hosts(text: str, limit: int = MAX_HOSTS) -> list[str]:
    """Every name once, in the order written. The size is checked before anything is expanded."""
    return expand_host_lists([text], limit)


def expand_host_lists(texts: Iterable[str], limit: int = MAX_HOSTS) -> list[str]:
    """As `expand_hosts`, with one limit for all the lists. A name that is repeated counts each time."""
    terms = []
    count = 0
    for text in texts:
        if re.search(r"[\[\]]", BRACKETS.sub("", text)):
            raise InputError(f"the brackets of the host list '{text[:80]}' do not pair up")
        for term in TERM.finditer(text):
            words, brackets = _parse(term[0])
            count += prod(sum(len(each.numbers) for each in ranges) for ranges in brackets)
            if count > limit:
                raise InputError(f"the host list '{text[:80]}' names more than {limit:,} hosts")
            terms.append((words, brackets))
    return list(dict.fromkeys(chain.from_iterable(_names(*term) for term in terms)))


def fold_hosts(names: Iterable[str]) -> str:
    """A short, sorted host list that expands to these names.

    ClusterShell looks for the shortest list, which takes minutes when many names have several numbers.
    """
    numbers_by_words = defaultdict(list)
    others = []
    for name in set(names):
        if FOLDABLE.fullmatch(name):
            parts = NUMBER.split(name)
            numbers_by_words[tuple(parts[::2])].append(tuple(parts[1::2]))
        else:
            others.append(name)
    terms = []
    for words in sorted(numbers_by_words, key="%".join):
        for numbers in _folded(numbers_by_words[words]):
            terms.append("".join(chain.from_iterable(zip(words, (*numbers, ""), strict=True))))
    return ",".join(terms + sorted(others))


def _parse(term: str) -> tuple[list[str], list[list[_Range]]]:
    """The text around the brackets, and what is in each pair."""
    parts = BRACKETS.split(term, MAX_NAME_LENGTH)
    words = parts[::2]
    brackets = [[_range(piece, inside) for piece in inside.split(",")] for inside in parts[1::2]]
    digits = sum(
        max(max(each.width, len(str(each.numbers[-1]))) for each in ranges) for ranges in brackets
    )
    if sum(map(len, words)) + digits > MAX_NAME_LENGTH:
        raise InputError(
            f"the host list '{term[:80]}' has a name of over {MAX_NAME_LENGTH} characters"
        )
    return words, brackets


def _range(piece: str, inside: str) -> _Range:
    match = RANGE.fullmatch(piece.strip())
    if match:
        first, last = match[1], match[2] or match[1]
        if int(first) <= int(last) and str(int(last)).zfill(len(first)) == last:
            return _Range(range(int(first), int(last) + 1), len(first))
    raise InputError(f"'[{inside[:80]}]' is not a range of hosts; write it as [001-016,020]")


def _names(words: list[str], brackets: list[list[_Range]]) -> Iterable[str]:
    choices = [[words[0]]]
    for ranges, word in zip(brackets, words[1:], strict=True):
        choices.append(
            [f"{number:0{width}}{word}" for numbers, width in ranges for number in numbers]
        )
    return map("".join, product(*choices))


def _folded(rows: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """Merges the rows that differ in one place only, for each place from the last."""
    for place in reversed(range(len(rows[0]))):
        alike = defaultdict(list)
        for row in rows:
            alike[row[:place], row[place + 1 :]].append(row[place])
        rows = [
            (*before, _bracketed(numbers), *after) for (before, after), numbers in alike.items()
        ]
    return sorted(rows, key=lambda row: [_in_order(NUMBER.split(text, 1)[1]) for text in row])


def _bracketed(numbers: list[str]) -> str:
    if len(numbers) == 1:
        return numbers[0]
    runs: list[list[str]] = []
    for number in sorted(numbers, key=_in_order):
        if runs and _continues(runs[-1], number):
            runs[-1].append(number)
        else:
            runs.append([number])
    return "[" + ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else run[0] for run in runs) + "]"


def _continues(run: list[str], number: str) -> bool:
    # Slurm reads [08-100], but ClusterShell does not.
    if run[0].startswith("0") and 1 < len(run[0]) < len(number):
        return False
    return number == str(int(run[-1]) + 1).zfill(len(run[0]))


def _in_order(number: str) -> tuple[int, str]:
    return len(number), number
