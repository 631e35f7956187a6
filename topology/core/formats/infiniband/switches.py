"""Names for switch chips, and the chassis and cards that they share."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from topology.core.formats.infiniband.subnet import Chip
from topology.core.formats.reading import Notes
from topology.core.inference.wiring import DraftFabric
from topology.core.wording import counted, some

MANAGED = re.compile(
    r"MF[0-9]+;(?P<box>[^:]+):[^/]*(?:/(?P<card>[LS][0-9]+))?(?:/(?P<unit>U[0-9]+))?"
)
QLOGIC_DIRECTOR = re.compile(
    r"GUID=0x(?P<guid>[0-9a-fA-F]+) (?:(?P<card>[LS][0-9]+)(?P<unit>[A-Z])?)$"
)
# A chip of a Quantum-X800, or the router inside one.
X800 = re.compile(r"MF[0-9]+;(?P<box>[^:]+):Q3[0-9]{3}[^/]*/U[0-9]+")
FACTORY_NAME = re.compile(
    r"mellanox technologies|ports switch|^(nvidia|switch|quantum.{0,3})?$", re.IGNORECASE
)


class ChassisSlot(NamedTuple):
    box: str
    card: str = ""
    unit: str = ""


def add_switches(chips: list[Chip], wiring: DraftFabric, notes: Notes) -> dict[str, str]:
    """Returns each chip's device name, by GUID."""
    places = {chip: _place(chip.description) for chip in chips}
    uses = Counter(places.values())
    repeated = {place.box for place, count in uses.items() if count > 1}
    boxes: dict[str, list[Chip]] = defaultdict(list)
    for chip, place in places.items():
        unique = place.box and place.box not in repeated
        boxes[
            place.box
            if unique
            else f"{place.box or 'switch'}-{(chip.system_guid or chip.guid)[2:]}"
        ].append(chip)
    names = {}
    for box, members in boxes.items():
        distinct = len({places[chip] for chip in members}) == len(members)
        for chip in members:
            _, card, unit = places[chip]
            if card or len(members) > 1:
                name = (
                    "/".join(filter(None, (box, card, unit)))
                    if distinct
                    else f"{box}/{chip.guid[2:]}"
                )
            else:
                name = (
                    f"{places[chip].box or 'switch'}-{chip.guid[2:]}"
                    if box != places[chip].box
                    else box
                )
            node = wiring.node(name if name not in wiring.nodes else f"{name}-{chip.guid[2:]}")
            node.is_switch, node.guids, node.named = True, (chip.guid,), bool(places[chip].box)
            node.need("chassis", [box] if card or len(members) > 1 else [])
            node.need("line-card", [f"{box}/{card}"] if card else [])
            node.need("firmware", [chip.firmware or ""])
            names[chip.guid] = node.name
    by_guid = sum(not place.box or place.box in repeated for place in places.values())
    if by_guid:
        notes.inferences.append(
            f"Named by GUID, for want of a name of their own: {counted(by_guid, 'switch')}."
        )
    chassis = {name for node in wiring.switches() for name in node.needs.get("chassis", ())}
    if chassis:
        notes.inferences.append(
            "Chips with one name or system GUID share a chassis domain, and those on one card a line-card domain: "
            f"{some(chassis)}."
        )
    return names


def x800_box(chip: Chip) -> tuple[str, str | None] | None:
    """The Quantum-X800 that the chip is in. Boxes that nobody has named differ only in their system GUIDs."""
    match = X800.match(chip.description)
    return (match["box"], chip.system_guid) if match else None


def _place(description: str) -> ChassisSlot:
    match = MANAGED.match(description)
    if match:
        return ChassisSlot(match["box"].strip(), match["card"] or "", match["unit"] or "")
    match = QLOGIC_DIRECTOR.search(description)
    if match:
        return ChassisSlot(f"director-{match['guid'].lower()}", match["card"], match["unit"] or "")
    # Voltaire switches put the name after the model: "Voltaire 4036 # name".
    name = description.rpartition("# ")[2]
    return ChassisSlot("" if FACTORY_NAME.search(name) else name.replace(" ", "-"))
