from collections.abc import Iterable
from fnmatch import fnmatchcase


def is_named(name: str, patterns: Iterable[str]) -> bool:
    """A name may itself hold a character that patterns use."""
    return any(name == pattern or fnmatchcase(name, pattern) for pattern in patterns)
