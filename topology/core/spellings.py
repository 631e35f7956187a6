"""The many ways in which tools spell one GUID, host name or port."""

import re
from collections.abc import Collection

GUID = re.compile(r"(?:0x|[SH]-)?([0-9a-f]{12,16})|0x([0-9a-f]{1,16})", re.IGNORECASE)
GID_PREFIX = re.compile(r"fe80(::|(:0{1,4}){3}:)", re.IGNORECASE)
ADDRESS = re.compile(r"[0-9.]+")
ADAPTER = re.compile(r"(?:hca-([0-9]+)|mlx[45]_([0-9]+))(/[0-9]+)?", re.IGNORECASE)
# The driver numbers HCA-1, HCA-2... in the order of a directory listing, where mlx5_10 comes before mlx5_2.
MOST_ADAPTERS_IN_ORDER = 10


def as_guid(text: str) -> str | None:
    """One spelling, `0x` and sixteen digits, for the many that tools print."""
    match = GUID.fullmatch(text.replace(":", ""))
    return f"0x{(match[1] or match[2]).lower():0>16}" if match else None


def full_guid(text: str) -> str:
    """For a field that is known to hold a GUID, from which a tool may have dropped any zeros. Empty if it is none."""
    return as_guid(f"0x{text.lower().removeprefix('0x')}") or ""


def as_typed_guid(text: str) -> str | None:
    """Also in groups, as a MAC address, or as a port's GID: the subnet's prefix and then the GUID."""
    prefix = GID_PREFIX.match(text)
    if prefix:
        text = "".join(group.zfill(4) for group in text[prefix.end() :].split(":"))
    return as_guid(text) or as_guid(re.sub(r"[ ._-]", "", text))


def is_named_by_guid(name: str, guids: Collection[str]) -> bool:
    """Readers name a device so when it has no name of its own."""
    return name.endswith(tuple(guid.removeprefix("0x") for guid in guids))


def shorter_names(name: str) -> list[str]:
    """`gpu01.ib.example` may be known as `gpu01.ib` or `gpu01`. An address has no domain."""
    if "." not in name or ADDRESS.fullmatch(name) or ":" in name:
        return []
    labels = name.split(".")
    return [".".join(labels[:count]) for count in range(len(labels) - 1, 0, -1)]


def port_key(port: str) -> str:
    """Equal for `Port 01` and `1`."""
    return re.sub(r"^port ?|(?<![0-9])0+(?=[0-9])", "", port.casefold())


def same_adapter(port: str, known: Collection[str]) -> list[str]:
    """The known ports that are this one under the adapter's other name: `HCA-2` is `mlx5_1`."""
    wanted = _adapter_port(port)
    places = {name: place for name in known if (place := _adapter_port(name))}
    if wanted is None:
        return []
    if any(number >= MOST_ADAPTERS_IN_ORDER for number, _ in (wanted, *places.values())):
        places = {
            name: place
            for name, place in places.items()
            if name[:1].casefold() == port[:1].casefold()
        }
    return [name for name, place in places.items() if place == wanted]


def _adapter_port(name: str) -> tuple[int, int] | None:
    """The adapter's number from 0, and its port's from 1."""
    match = ADAPTER.fullmatch(name)
    if match is None:
        return None
    return int(match[1]) - 1 if match[1] else int(match[2]), int((match[3] or "/1")[1:])
