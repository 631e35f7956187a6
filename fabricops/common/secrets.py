"""Secrets: where they are kept, and how they are recognised in text."""

import json
import os
import re
from collections.abc import Iterable
from functools import cache
from typing import Annotated
from urllib.parse import quote

import msgspec

from fabricops.common.errors import InputError

Span = tuple[int, int]

REMOVED = "removed"
KEY_NAME = r"(?:m|sm|sa|vs|cc|am|b|n2n)_?key"
KEY_VALUE = re.compile(rf"(?i)(?<![a-z0-9])({KEY_NAME}[ \t:=.]{{1,60}})(?:0x[0-9a-f]+|\d+)")
KEY_OPTION = re.compile(
    r"(\b(?:perfquery|sminfo|ibqueryerrors|smpquery|ibportstate|ibnetdiscover|iblinkinfo)\b[^\n]{0,200}? -y ?)\w+"
)
# Programs that take a password after a one-letter option.
PASSWORD_OPTION = re.compile(
    r"(\bsshpass -p ?|\bipmitool\b[^\n]{0,200}? -P ?|\bsnmp(?:get|set|walk)\b[^\n]{0,200}? -c ?"
    r"|\bcurl\b[^\n]{0,200}? (?:-u|--user) ?['\"]?[^\s:]{1,100}:)[^\s\"']+"
)
# A job script run with `set -x`, or one that prints its environment, leaves these in the log.
VARIABLE = re.compile(r"((?:TOKEN|SECRET|PASSWORD|API_KEY|ACCESS_KEY|_JWT)(?:_[A-Z_]{1,30})?=)\S+")
NAME = r"(?i:password|passwd|passphrase|secret|(?<!/)token|(?:api|access|secret)[-_]?key)"
QUOTED = re.compile(
    rf"""({NAME}["']?[ \t]{{0,9}}[:=][ \t]{{0,9}}(["']))[^\n]{{1,4000}}?(?<!\\)(?=\2)"""
)
UNQUOTED = re.compile(
    rf"""({NAME}[ \t]{{0,9}}[:=][ \t]{{0,9}}|--\w[\w-]{{0,30}}?{NAME} |--{NAME} )(?!-)[^\s"']+"""
)
HEADER = re.compile(r"""(?i)((?:authorization|cookie)["']?: {0,9}["']?)[^\n"']+""")
# With none of these in a text, the four patterns above need not read it.
TELLING_WORDS = ("pass", "secret", "token", "key", "jwt", "authorization", "cookie")
# To its end, or as far as it looks like a key if it was cut off.
PRIVATE_KEY = re.compile(
    r"(-BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z -]{0,20})"
    r"(?:(?:\s|\\[nr])++(?:[A-Za-z0-9+/=]{16,}+|[\w+/=]++(?=(?:\s|\\[nr])++-)|[\w-]++: [^\n\\]*+))+"
)
# Shapes that the library lacks: FabricOps's own, Hugging Face's, GitLab's and NVIDIA's.
OTHER_TOKENS = re.compile(
    r"\b(fo_(?=[\w-]{43})|hf_(?=[A-Za-z0-9]{30})|glpat-|github_pat_|nvapi-)[\w-]{20,}"
)
# The library's patterns are slow, so they see only lines that have a long word or an address, a piece at a time.
PIECE = re.compile(r"[^\n]{1,1000}\S{0,2000}")
SUSPECT = re.compile(r"[A-Za-z0-9+/]{16}|://")

# Something short, a plain word, an option, a file's path, an address, or a placeholder.
PLAIN_ARGUMENT = re.compile(r".{0,5}|[a-z]{1,11}|--[a-z-]+|/[\w./-]+|[\d.]+\.\d+|\{\w+\}")

PREFIX = "FABRICOPS_TOKEN_"
EXCERPT_CHARACTERS = 300
# Room for a secret that begins within the excerpt to be seen whole.
SCANNED_CHARACTERS = 5000

SecretName = Annotated[str, msgspec.Meta(pattern=rf"\A{PREFIX}\w+\Z")]

# Those that an admin pasted into the settings of a connector which this process has loaded.
_pasted: set[str] = set()


# The usual shapes of secrets, for text in which nobody has said what is secret.


def without_secret_shapes(text: str) -> str:
    for pattern in _prefixed_patterns(text):
        text = pattern.sub(rf"\g<1>{REMOVED}", text)
    return PIECE.sub(_without_known_shapes, text)


def secret_spans(text: str) -> list[Span]:
    """Where a short text has them, in order. They may overlap."""
    spans = [
        (found.end(1), found.end())
        for pattern in _prefixed_patterns(text)
        for found in pattern.finditer(text)
    ]
    if SUSPECT.search(text):
        spans += [_secret_in(found) for shape in _known_shapes() for found in shape.finditer(text)]
    return sorted(spans)


def _prefixed_patterns(text: str) -> list[re.Pattern[str]]:
    """Those that are worth trying. The secret is what follows each one's first group."""
    patterns = [PRIVATE_KEY, KEY_VALUE, KEY_OPTION, PASSWORD_OPTION, OTHER_TOKENS]
    lowered = text.lower()
    if any(word in lowered for word in TELLING_WORDS):
        patterns += [QUOTED, UNQUOTED, VARIABLE, HEADER]
    return patterns


def _without_known_shapes(piece: re.Match[str]) -> str:
    text = piece[0]
    if SUSPECT.search(text):
        for shape in _known_shapes():
            text = shape.sub(_without_match, text)
    return text


def _without_match(found: re.Match[str]) -> str:
    start, end = _secret_in(found)
    return f"{found.string[found.start() : start]}{REMOVED}{found.string[end : found.end()]}"


def _secret_in(found: re.Match[str]) -> Span:
    """A pattern's last group is the secret, unless it is only the prefix that the secret begins with."""
    group = found.lastindex or 0
    secret = found[group if found.start(group) > found.start() else 0].lstrip("=:").strip("\"' \t")
    start = found.start() + found[0].rfind(secret)
    return start, start + len(secret)


@cache
def _known_shapes() -> list[re.Pattern[str]]:
    """Only the patterns of detect-secrets. Its scanner would send what it finds to the issuer, to verify it.

    Its entropy detectors have no pattern, and would take GUIDs and digests for secrets.
    """
    # It takes a third of a second to load, and most commands read no log.
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
    from detect_secrets.plugins.base import RegexBasedDetector

    # Artifactory's pattern backtracks for seconds on one long line.
    kinds = get_mapping_from_secret_type_to_class()
    detectors = [make() for kind, make in kinds.items() if not kind.startswith("Artifactory")]
    return [
        shape
        for each in detectors
        if isinstance(each, RegexBasedDetector)
        for shape in each.denylist
    ]


# Settings name a secret; only the environment holds it.


def also_mask(values: Iterable[str]) -> None:
    _pasted.update(values)


def secret(name: str) -> str:
    value = os.environ.get(name, "").strip()
    if value:
        return value
    raise InputError(f"The environment variable {name} is not set for this process.")


def masked(text: str) -> str:
    """Without any secret, whether it stands plain or as JSON or a URL would spell it."""
    return masked_lines([text])[0]


def masked_lines(lines: list[str]) -> list[str]:
    values = {value.strip() for name, value in os.environ.items() if name.startswith(PREFIX)} - {""}
    values.update(_pasted)
    spellings = {
        form for value in values for form in (value, json.dumps(value)[1:-1], quote(value, safe=""))
    }
    for spelling in sorted(spellings, key=len, reverse=True):
        lines = [line.replace(spelling, "***") for line in lines]
    return lines


def without_echoes(text: str, words: Iterable[str]) -> str:
    """A program that fails often repeats its arguments. Any that is not plainly harmless may be a secret."""
    values = {word.partition("=")[2] or word for word in words}
    for value in sorted(values, key=len, reverse=True):
        if not PLAIN_ARGUMENT.fullmatch(value):
            text = text.replace(value, "***")
    return text


def printable(data: bytes) -> str:
    """PostgreSQL takes no NUL. It is not masked yet, since a secret that is a common word would hide the state."""
    return data.decode(errors="replace").replace("\0", "")


def excerpt(text: str) -> str:
    # Masked first, so that the cut cannot leave half a secret.
    beginning = masked(text).strip()[:SCANNED_CHARACTERS]
    return " ".join(without_secret_shapes(beginning).split())[:EXCERPT_CHARACTERS]
