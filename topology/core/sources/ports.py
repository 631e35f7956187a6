"""From the ports that a source saw to the state of the design's links."""

from collections.abc import Iterable
from typing import NamedTuple

from topology.core.fabric import Link
from topology.core.names import Resolver
from topology.core.observation import ObservedPort

# Tools give one rate in several ways, such as 56 and 54.5 for FDR. A lost lane costs far more.
SLOW_BELOW = 0.9


class LinkTrouble(NamedTuple):
    # None for a link that counts as down.
    gbps: float | None
    note: str


class LinkStates(NamedTuple):
    """Links are references, as the design spells them."""

    seen: set[str]
    # Those of them whose rate was seen too.
    rated: set[str]
    troubles: dict[str, LinkTrouble]
    # Names that mean no one device of the design.
    strangers: set[str]


def link_states(names: Resolver, ports: Iterable[ObservedPort]) -> LinkStates:
    """The worse end of a link decides. A port with no cable in the design is down all the time, and is left out."""
    states = LinkStates(set(), set(), {}, set())
    devices: dict[str, str | None] = {}
    for port in ports:
        if port.device not in devices:
            devices[port.device] = names.reported(port.device)
        device = devices[port.device]
        if device is None:
            states.strangers.add(port.device)
            continue
        spellings = (port.port, *port.other_names)
        link = next(filter(None, (names.link_at(device, spelling) for spelling in spellings)), None)
        if link is not None:
            _note(states, link, port, f"{device}:{port.port}")
    return states


def _note(states: LinkStates, link: Link, port: ObservedPort, end: str) -> None:
    name = link.failure_name
    states.seen.add(name)
    if port.gbps:
        states.rated.add(name)
    trouble, known = _trouble(link, port, end), states.troubles.get(name)
    if trouble and (known is None or (trouble.gbps or 0) < (known.gbps or 0)):
        states.troubles[name] = trouble


def _trouble(link: Link, port: ObservedPort, end: str) -> LinkTrouble | None:
    if port.trouble:
        return LinkTrouble(None, f"{end}: {port.trouble}")
    if not port.is_up:
        return LinkTrouble(None, f"{end} is down")
    if port.gbps and link.gbps and port.gbps < SLOW_BELOW * link.gbps:
        return LinkTrouble(port.gbps, f"{end} runs at {port.gbps:g} of {link.gbps:g} Gb/s")
    return None
