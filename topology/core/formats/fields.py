"""The values that a fabric file and an overlay share, checked one at a time."""

import math
import re
from collections.abc import Callable, Collection, Mapping
from difflib import get_close_matches
from typing import Any, TypeVar, cast, get_args

from fabricops.common.errors import InputError
from topology.core.fabric import Domain, Instance, Needs, Role, Routing, RoutingEngine, Service
from topology.core.spellings import as_guid

T = TypeVar("T")

FORMAT_NUMBER = 1
MAX_NAME_LENGTH = 255
MIN_GBPS, MAX_GBPS = 0.001, 10_000_000
RESERVED_KINDS = ("device", "link")
TOP_KEYS = frozenset(
    {
        "format",
        "name",
        "routing",
        "routing_engine",
        "detours",
        "devices",
        "links",
        "domains",
        "services",
    }
)
# Ignoring one of these would hide a risk, so a near miss is read as it if the value has its shape.
RISK_KEYS = {
    "needs": dict,
    "routing": str,
    "detours": bool | str,
    "links": list,
    "domains": list,
    "services": list,
}

NOT_TEXT = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")

RATE = re.compile(
    r"([0-9]+(?:[.,][0-9]+)?(?:e\+?[0-9]{1,2})?) ?(?:g|gb|gbe|gbps|gb/s|gbit/s)?", re.IGNORECASE
)


def name_of(value: object, key: str) -> str:
    if isinstance(value, int | float) and not isinstance(value, bool):
        value = str(value)
    if not isinstance(value, str):
        raise InputError(
            f"'{key}' is missing" if value is None else f"'{key}' must be one value, as text"
        )
    name = value.strip()
    if not name:
        raise InputError(f"'{key}' is empty")
    if len(name) > MAX_NAME_LENGTH:
        raise InputError(f"'{key}' is over {MAX_NAME_LENGTH} characters long")
    if not name.isprintable() and NOT_TEXT.search(name):
        raise InputError(f"'{key}' has a control character: {name!r}")
    return name


def optional(read: Callable[[Any, str], T], entry: Mapping[str, Any], key: str) -> T | None:
    value = entry.get(key)
    return None if value is None or value == "" else read(value, key)


def names_of(value: object, key: str) -> tuple[str, ...]:
    """One name, or a list of them."""
    if isinstance(value, list | tuple):
        return tuple(dict.fromkeys(name_of(item, key) for item in value))
    return (name_of(value, key),)


def name_pairs_of(value: object, key: str) -> dict[str, str]:
    if not isinstance(value, dict):
        raise InputError(f"'{key}' must map names to names, as in {{etp1: Ethernet0}}")
    return {name_of(alias, key): name_of(name, key) for alias, name in value.items()}


def choice_of(value: object, key: str, choices: Collection[str]) -> str:
    name = name_of(value, key).lower()
    if name not in choices:
        raise InputError(
            f"'{key}' is '{value}', but must be one of {', '.join(choices)}.{suggestion(name, choices)}"
        )
    return name


def role_of(value: object, key: str) -> Role:
    return cast(Role, choice_of(value, key, get_args(Role)))


def routing_of(value: object, key: str) -> Routing:
    return cast(Routing, choice_of(value, key, get_args(Routing)))


def routing_engine_of(value: object, key: str) -> RoutingEngine:
    return cast(RoutingEngine, choice_of(value, key, get_args(RoutingEngine)))


def flag_of(value: object, key: str) -> bool:
    if isinstance(value, bool):
        return value
    return choice_of(value, key, ("true", "false", "yes", "no", "on", "off")) in (
        "true",
        "yes",
        "on",
    )


def count_of(value: object, key: str) -> int:
    text = name_of(value, key)
    if not re.fullmatch(r"[0-9]{1,6}(\.0+)?", text):
        raise InputError(f"'{key}' is '{text}', but must be a whole number under a million")
    return int(float(text))


def gbps_of(value: object, key: str) -> float:
    text = name_of(value, key)
    if re.match(r"[0-9]+,[0-9]{3}\b", text):
        raise InputError(
            f"'{key}' is '{text}', which can be read in two ways; write it without the comma"
        )
    gbps = float(match[1].replace(",", ".")) if (match := RATE.fullmatch(text)) else math.nan
    if not MIN_GBPS <= gbps <= MAX_GBPS:
        raise InputError(
            f"'{key}' is '{text}', but must be a rate in Gb/s from {MIN_GBPS} to {MAX_GBPS:,}"
        )
    return gbps


def guid_of(value: object, key: str) -> str:
    guid = as_guid(name_of(value, key))
    if guid:
        return guid
    raise InputError(f"'{key}' is '{value}', but must be a GUID such as 0x0002c90300200001")


def guids_of(value: object, key: str) -> tuple[str, ...]:
    return tuple(guid_of(name, key) for name in names_of(value, key))


def kind_of(value: object, key: str) -> str:
    kind = name_of(value, key)
    if kind.lower() in RESERVED_KINDS:
        raise InputError(f"'{kind}' cannot be a kind of domain: {kind}:NAME already names a {kind}")
    if ":" in kind:
        raise InputError(f"the kind '{kind}' has a colon, which would make KIND:NAME ambiguous")
    return kind


def kinds_of(value: object, key: str) -> tuple[str, ...]:
    return tuple(sorted({kind_of(name, key).casefold() for name in names_of(value, key)}))


def stated_needs(value: object) -> Needs:
    """A kind with nothing after it has an empty tuple."""
    if value is None:
        return {}
    if not isinstance(value, dict):
        raise InputError("'needs' must map kinds to names, as in {rack: r1, power: [pdu-a, pdu-b]}")
    return {
        kind_of(kind, "kind"): () if names in (None, "") else names_of(names, f"needs.{kind}")
        for kind, names in value.items()
    }


def needs_of(value: object) -> Needs:
    return {kind: names for kind, names in stated_needs(value).items() if names}


def suggestion(name: str, known: Collection[str]) -> str:
    close = get_close_matches(name[:100], known, n=1, cutoff=0.7)
    return f" Did you mean '{close[0]}'?" if close else ""


def _misspelt(key: str, value: object, absent: Collection[str]) -> str | None:
    fitting = [
        name for name, shape in RISK_KEYS.items() if name in absent and isinstance(value, shape)
    ]
    return next(iter(get_close_matches(key[:100], fitting, n=1, cutoff=0.8)), None)


class Entries:
    """Reads a document's lists, says where a fault is, and warns once of each unknown key."""

    MAX_WARNINGS = 20

    def __init__(self, document: object, warnings: list[str]) -> None:
        if not isinstance(document, dict):
            raise InputError(
                "not a fabric file: it must be a mapping with keys such as 'devices' and 'links'"
            )
        self.warnings = warnings
        self._unknown: set[tuple[str, str]] = set()
        self.top = self.known(document, TOP_KEYS, "the file")
        number = optional(count_of, self.top, "format")
        if number not in (None, FORMAT_NUMBER):
            advice = "upgrade FabricOps to read it" if number else "there is no such format"
            raise InputError(
                f"it is in format {number}, and this version reads format {FORMAT_NUMBER}; {advice}"
            )

    def known(self, entry: dict[str, Any], keys: frozenset[str], place: str) -> dict[str, Any]:
        """The entry with its keys in the usual spelling."""
        if entry.keys() <= keys:
            return entry
        spelled = {
            re.sub(r"[ -]", "_", str(key).strip().lower()): value for key, value in entry.items()
        }
        if len(spelled) < len(entry):
            raise InputError("a key is given twice, in different spellings")
        for key in sorted(spelled.keys() - keys):
            meant = _misspelt(key, spelled[key], keys - spelled.keys())
            if meant:
                spelled[meant] = spelled.pop(key)
            if (place, key) not in self._unknown and len(self._unknown) < self.MAX_WARNINGS:
                self._unknown.add((place, key))
                outcome = f"read as '{meant}'." if meant else f"ignored.{suggestion(key, keys)}"
                self.warnings.append(
                    f"The key {key[:80]!r} in {place} is not known, and was {outcome}"
                )
        return spelled

    def each(
        self, entries: object, title: str, keys: frozenset[str], read: Callable[[dict[str, Any]], T]
    ) -> list[T]:
        if entries is not None and not isinstance(entries, list | tuple):
            raise InputError(f"'{title}' must be a list")
        results = []
        for number, entry in enumerate(entries or (), 1):
            try:
                if isinstance(entry, dict):
                    results.append(read(self.known(entry, keys, title)))
                elif entry is not None:
                    raise InputError(
                        f"must be a mapping with keys such as {', '.join(sorted(keys)[:4])}"
                    )
            except InputError as error:
                label = entry.get("name") or entry.get("a") if isinstance(entry, dict) else None
                named = f" ({label[:80]})" if isinstance(label, str) and label.isprintable() else ""
                raise InputError(f"{title}, entry {number}{named}: {error}") from None
        return results

    def domains(self) -> list[Domain]:
        def read(entry: dict[str, Any]) -> Domain:
            kind, name = kind_of(entry.get("kind"), "kind"), name_of(entry.get("name"), "name")
            return Domain(kind, name, needs_of(entry.get("needs")))

        domains = self.each(
            self.top.get("domains"), "domains", frozenset({"kind", "name", "needs"}), read
        )
        refuse_repeats([domain.failure_name for domain in domains], "domains")
        return domains

    def services(self) -> list[Service]:
        def instance(entry: dict[str, Any]) -> Instance:
            return Instance(
                name_of(entry.get("device"), "device"), optional(count_of, entry, "priority")
            )

        def read(entry: dict[str, Any]) -> Service:
            listed = entry.get("instances") or []
            if isinstance(listed, list | tuple):
                listed = [item if isinstance(item, dict) else {"device": item} for item in listed]
            instances = self.each(listed, "instances", frozenset({"device", "priority"}), instance)
            refuse_repeats([instance.device for instance in instances], "instances")
            return Service(name_of(entry.get("name"), "name"), tuple(instances))

        services = self.each(
            self.top.get("services"), "services", frozenset({"name", "instances"}), read
        )
        refuse_repeats([service.name for service in services], "services")
        return services


def refuse_repeats(names: list[str], title: str) -> None:
    first: dict[str, int] = {}
    for number, name in enumerate(names, 1):
        if first.setdefault(name, number) != number:
            raise InputError(
                f"{title}, entries {first[name]} and {number}: '{name}' is listed twice"
            )
