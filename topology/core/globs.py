"""Host lists and globs, as text. What they name in a fabric is for the resolver to say."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from fnmatch import translate

from fabricops.common.errors import InputError
from fabricops.common.hostlists import expand_hosts, fold_hosts
from topology.core import refs
from topology.core.spellings import shorter_names

MAX_TERMS = 200_000
# Each glob may have to read every name in the fabric.
MAX_GLOBS = 256
MAX_GLOB_LENGTH = 600
WILDCARD = re.compile(r"[*?]")
PLAIN_NAME = re.compile(r"[\w.-]+")


class GlobIndex:
    """Spellings in order, so that a glob reads only those that begin as it does."""

    def __init__(self, spellings: Iterable[tuple[str, str]]) -> None:
        self.entries = sorted(
            (spelling.casefold(), spelling, meaning) for spelling, meaning in spellings
        )

    def matching(self, glob: str) -> list[str]:
        """Letter case matters only between names that differ in nothing else."""
        prefix = WILDCARD.split(glob.casefold())[0]
        any_case, as_typed = compile_glob(glob.casefold()), compile_glob(glob)
        alike = defaultdict(list)
        for index in range(bisect_left(self.entries, (prefix,)), len(self.entries)):
            folded, spelling, meaning = self.entries[index]
            if not folded.startswith(prefix):
                break
            if any_case.match(folded):
                alike[folded].append((spelling, meaning))
        found = []
        for group in alike.values():
            chosen = [entry for entry in group if as_typed.match(entry[0])] or group
            found += [meaning for _, meaning in chosen]
        return list(dict.fromkeys(found))


def matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    """For names that need not be a fabric's: is one among these host lists and globs, in any case or domain?"""
    terms = {term.casefold() for term in terms_in(patterns)}
    globs = [compile_glob(term) for term in terms if WILDCARD.search(term)]

    def is_named(name: str) -> bool:
        spellings = [name.casefold(), *shorter_names(name.casefold())]
        return any(each in terms or any(glob.match(each) for glob in globs) for each in spellings)

    return is_named


def terms_in(patterns: Sequence[str]) -> Iterator[str]:
    """A pattern may be a name that holds a space or a bracket, so each also stands whole."""
    for pattern in filter(None, map(str.strip, patterns)):
        yield pattern
        with suppress(InputError):
            yield from expand_hosts(pattern, MAX_TERMS)


def as_patterns(names: Collection[str]) -> list[str]:
    """Few patterns that expand to these references, and that survive being listed with commas."""
    plain = {
        name for name in names if refs.is_device(name) and PLAIN_NAME.fullmatch(refs.name_of(name))
    }
    others = [as_pattern(name) for name in sorted(names) if name not in plain]
    return [fold_hosts(refs.devices_in(plain)), *others] if plain else others


def as_pattern(name: str) -> str:
    return re.sub(r"[,\[\]]", "?", name)


def check_globs(terms: Iterable[str]) -> None:
    if sum(1 for term in terms if WILDCARD.search(term)) > MAX_GLOBS:
        raise InputError(f"The targets have more than {MAX_GLOBS} patterns with * or ?.")


def compile_glob(glob: str) -> re.Pattern[str]:
    """Brackets are ranges of a host list, never a glob's sets of characters."""
    return re.compile(translate(glob.replace("[", "[[]")))
