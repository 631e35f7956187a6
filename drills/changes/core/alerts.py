"""Which cable an alert, a log line or a label is about."""

import re
from itertools import pairwise, product

from fabricops.common.errors import InputError
from topology.core import refs
from topology.core.fabric import Link
from topology.core.globs import WILDCARD
from topology.core.names import Resolver
from topology.core.spellings import ADAPTER

MAX_ALERT_LENGTH = 2000
WORD = re.compile(r"\w[\w./:-]*\w|\w")
# Only after one of these is a bare number a port: an alert is full of other numbers.
BEFORE_A_PORT = re.compile(r"(\w+_)?(port|interface|ifname)(_?(num|number|name))?", re.IGNORECASE)
PORT_IN_ONE_WORD = re.compile(r"(?:port|p)[:_-]?([0-9]+)", re.IGNORECASE)
NUMBER = re.compile(r"[0-9/]+")
JOINT = re.compile(r"[:/_]")

End = tuple[str, str]


def links_in_alert(names: Resolver, text: str) -> list[Link]:
    """Every cable that it could mean. With more than one a person must choose: the wrong one would be pulled."""
    if len(text) > MAX_ALERT_LENGTH:
        raise InputError(f"Paste one alert, of at most {MAX_ALERT_LENGTH:,} characters.")
    named = [] if WILDCARD.search(text) else [ref for ref in names.find(text) if refs.is_link(ref)]
    ends = set(map(refs.port_of, named)) or _ends_in(names, text)
    by_link: dict[int, set[str]] = {}
    for device, port in ends:
        for index in names.links_at(device, port):
            by_link.setdefault(index, set()).add(device)
    named_at_both_ends = [index for index, devices in by_link.items() if len(devices) == 2]
    if not by_link:
        raise InputError(
            f"That names no cabled port of {names.fabric.name}. Write it as DEVICE:PORT, such as leaf01:5."
        )
    # Such an alert also pairs each device with the other's port, which is some other cable.
    is_one_cable = len(named_at_both_ends) == 1 and len({port for _, port in ends}) <= 2
    is_one_cable = is_one_cable and len({device for device, _ in ends}) == 2
    return [
        names.fabric.links[index]
        for index in sorted(named_at_both_ends if is_one_cable else by_link)
    ]


def _ends_in(names: Resolver, text: str) -> set[End]:
    ends: set[End] = set()
    devices, ports, numbers = set(), set(), set()
    for before, word in pairwise(["", *WORD.findall(text)]):
        is_number = bool(NUMBER.fullmatch(word))
        if is_number and (
            BEFORE_A_PORT.fullmatch(before) or _follows_a_device(names, text, before, word)
        ):
            numbers.add(word)
        elif is_number:
            continue
        elif joined := _joined_ends(names, word):
            ends |= joined
        elif device := names.reported(word):
            devices.add(device)
        elif number := PORT_IN_ONE_WORD.fullmatch(word):
            numbers.add(number[1])
        elif (index := names.link_with_guid(word)) is not None:
            ends.add(refs.port_of(names.fabric.links[index].failure_name))
        else:
            ports.add(word)
    # A host's port number counts within its adapter.
    adapters = {port for port in ports if ADAPTER.fullmatch(port) and "/" not in port}
    if adapters and numbers:
        ports = (ports - adapters) | {
            f"{adapter}/{number}" for adapter, number in product(adapters, numbers)
        }
    # Labels come in any order, so nothing says whose port a number is.
    pairs = product(devices, ports | numbers)
    return ends | {(device, port) for device, port in pairs if names.links_at(device, port)}


def _follows_a_device(names: Resolver, text: str, before: str, number: str) -> bool:
    """As in `leaf01 / 5` and `"leaf01"[5]`."""
    pattern = rf"{re.escape(before)}[\"']? *[/:\[] *{re.escape(number)}\b"
    return bool(before and names.reported(before) and re.search(pattern, text))


def _joined_ends(names: Resolver, word: str) -> set[End]:
    """As in `leaf01:5`, `leaf01/swp5` and `GUID_5`."""
    word = word.removeprefix(f"{refs.LINK}:")
    halves = ((word[: joint.start()], word[joint.end() :]) for joint in JOINT.finditer(word))
    return {
        (device, port)
        for name, port in halves
        for device in names.devices(name)
        if names.links_at(device, port)
    }
