"""Keeps from every reader those values of a connector's settings that may be secrets. Their names stay in view."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from fabricops.common.errors import InputError
from fabricops.common.secrets import secret_spans

HIDDEN = "(hidden)"
# Any value in these may be a secret, whatever its name.
PRIVATE_SECTIONS = ("headers", "environment")
SECRET_NAME = re.compile(r"(?i)(?:pass(?:word|wd|phrase)|secret|token|(?:api|access)[-_]?key)\Z")
# The name of the variable that holds a secret, or a placeholder that a plan fills.
REFERENCE = re.compile(r"FABRICOPS_TOKEN_\w+|\{\w+\}")
# The same in a command, where a shell may fill it, and a scheme such as Bearer may come first.
REFERENCE_IN_A_COMMAND = re.compile(
    rf"(?:\w+ )?(?:{REFERENCE.pattern}|\$\{{?[A-Z0-9_]+\}}?|\$\(.*)"
)
HARMLESS_NAME = re.compile(
    r"(?i)accept.*|content-type|user-agent|lang|lc_\w+|tz|term|home|.*path|.*conf(?:ig)?"
)
# Masking a shorter one would garble what devices answer.
SHORTEST_MASKED = 6


def hidden(node: Any, *, is_private: bool = False) -> Any:
    if isinstance(node, dict):
        return {
            name: hidden(value, is_private=is_private or _is_private(str(name), value))
            for name, value in node.items()
        }
    if _is_words(node) and not is_private:
        return _hidden_words(tuple(node))
    if isinstance(node, list):
        return [hidden(item, is_private=is_private) for item in node]
    if is_private:
        return HIDDEN
    return _hidden_words((node,))[0] if isinstance(node, str) else node


def without_programs(settings: dict[str, Any]) -> dict[str, Any]:
    """A live source's settings, less the words of a command that an admin wrote."""
    return {
        name: HIDDEN if value and name in ("command", "prefix") else value
        for name, value in settings.items()
    }


def _is_private(name: str, value: Any) -> bool:
    if name in PRIVATE_SECTIONS:
        return True
    return (
        isinstance(value, str) and bool(SECRET_NAME.search(name)) and not REFERENCE.fullmatch(value)
    )


def _is_words(node: Any) -> bool:
    return isinstance(node, list) and all(isinstance(item, str) for item in node)


def _hidden_words(words: tuple[str, ...]) -> list[str]:
    """Only the secret is hidden, so that an approver still sees the command."""
    shown = []
    for word, secrets in zip(words, _secrets_by_word(words), strict=True):
        longest_first = "|".join(map(re.escape, sorted(secrets, key=len, reverse=True)))
        shown.append(re.sub(longest_first, HIDDEN, word) if secrets else word)
    return shown


# The executor compares a connector's settings before each call.
@lru_cache(1024)
def _secrets_by_word(words: tuple[str, ...]) -> list[list[str]]:
    """They are read as one line, since `--password` makes a secret of the next word."""
    spans, offset, found = secret_spans(" ".join(words)), 0, []
    for word in words:
        own = [
            (start - offset, end - offset)
            for start, end in spans
            if offset <= start < offset + len(word)
        ]
        # After an option, the whole word is the secret, spaces and all.
        secrets = [word[start:end] if start or not offset else word for start, end in own]
        found.append(
            [
                secret
                for secret in secrets
                if secret and not REFERENCE_IN_A_COMMAND.fullmatch(secret)
            ]
        )
        offset += len(word) + 1
    return found


def with_stored_values(edited: Any, stored: Any) -> Any:
    """An edit of what was shown. Each value that is still hidden keeps what is stored in its place."""
    return _restored(edited, stored, hidden(stored), "settings")


def _restored(edited: Any, stored: Any, shown: Any, name: str) -> Any:
    if isinstance(edited, dict):
        stored, shown = (each if isinstance(each, dict) else {} for each in (stored, shown))
        return {
            key: _restored(value, stored.get(key), shown.get(key), key)
            for key, value in edited.items()
        }
    if isinstance(edited, list):
        stored, shown = (
            dict(enumerate(each)) if isinstance(each, list) else {} for each in (stored, shown)
        )
        return [
            _restored(item, stored.get(index), shown.get(index), name)
            for index, item in enumerate(edited)
        ]
    if not (isinstance(edited, str) and HIDDEN in edited):
        return edited
    # A word that has moved must not take the value of the one that stood there.
    if stored is None or edited != shown:
        raise InputError(
            f"No value is stored for {name} in that place. Give one in place of {HIDDEN}."
        )
    return stored


def likely_secrets(settings: dict[str, Any]) -> Iterator[str]:
    """To be masked in what a device answers. Not `LC_ALL: C` or `Accept: text/plain`, which would garble it."""
    found = list(_pasted(settings))
    for section in PRIVATE_SECTIONS:
        values = settings.get(section)
        if isinstance(values, dict):
            found += [
                str(value) for name, value in values.items() if not HARMLESS_NAME.fullmatch(name)
            ]
    return (secret for secret in found if len(secret) >= SHORTEST_MASKED and secret != HIDDEN)


def _pasted(node: Any) -> Iterator[str]:
    """The secrets in commands and requests."""
    if isinstance(node, dict):
        for name, value in node.items():
            if isinstance(value, str) and _is_private(str(name), value):
                yield value
            elif name != "arguments":
                yield from _pasted(value)
    elif isinstance(node, str) or _is_words(node):
        words = (node,) if isinstance(node, str) else tuple(node)
        yield from (secret for secrets in _secrets_by_word(words) for secret in secrets)
    elif isinstance(node, list):
        for item in node:
            yield from _pasted(item)
