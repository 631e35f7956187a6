"""Telling the management network from the data network, in sources that hold both."""

import re

from topology.core.formats.reading import Notes
from topology.core.inference import names
from topology.core.inference.wiring import DraftDevice, DraftFabric
from topology.core.wording import counted, some

OUT_OF_BAND = re.compile(
    r"(?<![a-z])(oob|ipmi|bmc|console|pdu)(?![a-z])|out.of.band", re.IGNORECASE
)
MANAGEMENT = re.compile(r"mgmt|management", re.IGNORECASE)
MANAGEMENT_PORT = re.compile(
    r"(mgmt|management|ma|bmc|ipmi|idrac|ilo|console|oob|fxp)[ 0-9/_-]*", re.IGNORECASE
)


def is_management_device(name_or_role: str) -> bool:
    """A management host may well be on the data network; a management switch is not."""
    return bool(
        OUT_OF_BAND.search(name_or_role)
        or (MANAGEMENT.search(name_or_role) and names.SWITCH_WORDS.search(name_or_role))
    )


def is_management_end(device: str, port: str, is_switch: bool | None = None) -> bool:
    if is_management_device(device) or MANAGEMENT_PORT.fullmatch(port):
        return True
    return port == "eth0" and bool(names.is_switch(device) if is_switch is None else is_switch)


def note_management_links(count: int, notes: Notes) -> None:
    if count:
        notes.inferences.append(
            f"Left out, as management, console or placeholder connections: {counted(count, 'link')}."
        )


def describe(node: DraftDevice, function: str) -> None:
    """Take what a stated function or role says about a device, and leave the rest to inference."""
    role = names.stated_role(function)
    if role:
        node.set_role(role)
    elif node.is_switch is None:
        node.is_switch = names.is_switch(function)


def note_uncabled(declared: set[str], wiring: DraftFabric, notes: Notes) -> None:
    uncabled = declared - wiring.nodes.keys()
    if uncabled:
        notes.inferences.append(f"Left out, as they have no data cable: {some(uncabled)}.")
