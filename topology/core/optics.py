"""Which links share an optic. A twin-port one carries two, and a capture does not say which."""

import re
from collections.abc import Collection

from topology.core import refs
from topology.core.fabric import Link
from topology.core.failures import FailureIndex
from topology.core.wording import some

# A cable's second optic is filed under `optic-2`, and falls with `optic:NAME`.
OPTIC_KIND = re.compile(r"optic(-\d+)?")
# The rate and lanes of an NDR port. Its switch has two to a cage: 1 and 2, 3 and 4, and so on.
NDR = (400, 4)
RECORD_OPTICS = (
    "Under Add racks and power, give an inventory of device, port and optic, for both ends of "
    "these cables."
)


def optics_of(link: Link) -> list[str]:
    kinds = (kind for kind in link.needs if OPTIC_KIND.fullmatch(kind))
    return [refs.domain_ref("optic", name) for kind in kinds for name in link.needs[kind]]


def possible_twins(failures: FailureIndex, names: Collection[str]) -> tuple[str, ...]:
    """The other links that go down, at worst, if the optics at both ends of the links among `names` are pulled."""
    return (*recorded_twins(failures, names), *guessed_twins(failures, names))


def recorded_twins(failures: FailureIndex, names: Collection[str]) -> tuple[str, ...]:
    return _others(failures, names, _on_their_optics(failures, names))


def guessed_twins(failures: FailureIndex, names: Collection[str]) -> tuple[str, ...]:
    """By their port numbers, at the ends whose optics are not recorded."""
    mates = {mate for link in _links(failures, names) for mate in _cage_mates(failures, link)}
    return _others(failures, names, mates - _on_their_optics(failures, names))


def describe_twins(failures: FailureIndex, names: Collection[str]) -> str:
    recorded, guessed = (
        some(link.label for link in _links(failures, twins(failures, names)))
        for twins in (recorded_twins, guessed_twins)
    )
    sentences = (
        recorded and f"Pulling a recorded twin-port optic also takes down {recorded}.",
        guessed
        and f"An optic is not recorded, and by the port numbers a twin-port one may also carry {guessed}.",
    )
    return " ".join(filter(None, sentences))


def _links(failures: FailureIndex, names: Collection[str]) -> list[Link]:
    indexes = failures.link_indexes
    return [failures.fabric.links[indexes[name]] for name in names if name in indexes]


def _others(failures: FailureIndex, names: Collection[str], links: set[int]) -> tuple[str, ...]:
    if not links:
        return ()
    out = failures.down(name for name in names if name in failures).links
    return tuple(failures.fabric.links[index].failure_name for index in sorted(links - out))


def _on_their_optics(failures: FailureIndex, names: Collection[str]) -> set[int]:
    optics = {optic for link in _links(failures, names) for optic in optics_of(link)}
    return set(failures.down(optic for optic in optics if optic in failures).links)


def _cage_mates(failures: FailureIndex, link: Link) -> set[int]:
    if (link.gbps, link.lanes) != NDR:
        return set()
    fabric, mates = failures.fabric, set()
    for name, port in ((link.a, link.a_port), (link.b, link.b_port)):
        device = fabric.devices_by_name[name]
        is_ethernet = fabric.routing == "ecmp" and not device.guids
        if not (device.is_switch and port.isdecimal()) or is_ethernet:
            continue
        beside = int(port) + 1 if int(port) % 2 else int(port) - 1
        mate = failures.link_indexes.get(refs.link_ref(name, str(beside)))
        if mate is not None and not _are_apart(failures, (link, fabric.links[mate]), name):
            mates.add(mate)
    return mates


def _are_apart(failures: FailureIndex, pair: tuple[Link, Link], switch: str) -> bool:
    """Whether the records say all about these two ports. One row may lack its twin's, or be of the far end."""
    if all(len(optics_of(link)) > 1 for link in pair):
        return True
    optics = (optic for link in pair for optic in optics_of(link) if optic in failures)
    return any(_common_ends(failures, optic) == {switch} for optic in optics)


def _common_ends(failures: FailureIndex, optic: str) -> set[str]:
    """The devices that it can be plugged into."""
    links = (failures.fabric.links[index] for index in failures.down([optic]).links)
    ends = [{link.a, link.b} for link in links]
    return set.intersection(*ends) if ends else set()
