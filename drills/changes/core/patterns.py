"""Name patterns: what they match, and which of them match nothing."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from fabricops.common.errors import InputError
from fabricops.common.hostlists import expand_hosts
from topology.core import refs
from topology.core.capacity.engine import Engine
from topology.core.globs import MAX_TERMS, WILDCARD, matcher


def is_named(name: str, patterns: Iterable[str]) -> bool:
    """A name may itself hold a character that patterns use."""
    return any(name == pattern or fnmatchcase(name, pattern) for pattern in patterns)


# Patterns of an ownership or a template that name nothing, and so would silently cover nothing.


def unmatched_patterns(patterns: Sequence[str], engines: Sequence[Engine]) -> list[str]:
    """Those that match nothing in any of these fabrics. Of a host list that matches in part, the other names."""
    kinds = {kind for engine in engines for kind in _kinds(engine)}

    def matches(term: str) -> bool:
        return any(map(matcher([term]), kinds)) or any(
            _names_a_part(engine, term) for engine in engines
        )

    found = []
    for pattern in patterns:
        if matches(pattern):
            continue
        terms = _terms(pattern)
        misses = [term for term in terms if not matches(term)]
        found += [pattern] if misses == terms else misses
    return found


def _terms(pattern: str) -> list[str]:
    try:
        return list(expand_hosts(pattern, MAX_TERMS))
    except InputError:
        return []


def _kinds(engine: Engine) -> set[str]:
    roles = {device.role for device in engine.fabric.devices}
    return {refs.LINK, *roles, *map(refs.kind_of, engine.failures.domains)}


def _names_a_part(engine: Engine, term: str) -> bool:
    if engine.names.find(term):
        return True
    if not WILDCARD.search(term) or "[" in term:
        return False
    # As an owner's pattern, a glob may also span a reference's parts, as `link:*` does.
    return any(map(matcher([term]), [*engine.failures.domains, *engine.failures.link_indexes]))
