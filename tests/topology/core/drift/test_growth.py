"""However a capture differs, the design stays a valid fabric, loses nothing, and accounts for every cable."""

import random

import pytest
from msgspec.structs import replace

from tests.topology.core.formats.captures import rail_lab
from topology.core.drift import compare
from topology.core.drift.growth import grow
from topology.core.drift.renames import follow, renames_between
from topology.core.failures import FailureIndex
from topology.core.formats.fabric_file import from_document, to_document

SEEDS = 25


def disturb(lab, dice):
    one, other = dice.sample([chip for chip in lab.chips if lab.ports[chip]], 2)
    switch = dice.choice([chip for chip in lab.chips if chip.is_switch and chip is not one])
    port = dice.choice(list(lab.ports[one]))
    far = lab.ports[one][port][0]
    match dice.randrange(8):
        case 0:
            lab.unplug(one, port)
        case 1:
            lab.remove(one)
        case 2:
            one.description = f"new{dice.randrange(1000)}" + ("" if one.is_switch else " mlx5_0")
        case 3 if one.is_switch == other.is_switch:
            one.description, other.description = other.description, one.description
        case 4:
            one.guid = one.system = dice.getrandbits(60) << 4
        case 5:
            lab.unplug(one, port)
            lab.cable(one, far)
        case 6:
            lab.unplug(one, port)
            lab.cable(one, switch, a_port=port)
        case 7:
            adapter = lab.chip(f"gpu{dice.randrange(20):02} mlx5_{dice.randrange(2, 9)}")
            adapter.guid = adapter.system = dice.getrandbits(60) << 4
            lab.cable(adapter, switch)


def captured(lab, has_guids):
    fabric = lab.read().fabric
    if has_guids:
        return fabric
    devices = tuple(replace(device, guids=()) for device in fabric.devices)
    return replace(
        fabric,
        devices=devices,
        links=tuple(replace(link, a_guid=None, b_guid=None) for link in fabric.links),
    )


@pytest.mark.parametrize("has_guids", [True, False])
def test_any_capture_leaves_a_sound_design(has_guids):
    for seed in range(SEEDS):
        dice, lab = random.Random(seed), rail_lab(spines=3)
        design = captured(lab, has_guids)
        assert grow(design, design, states_roles=False) == (design, [])
        for _ in range(3):
            for _ in range(3):
                disturb(lab, dice)
            capture = captured(lab, has_guids)
            grown, conflicts = grow(design, capture, states_roles=False)
            assert from_document(to_document(grown)) == grown, seed
            renames, failures = renames_between(design, grown), FailureIndex(grown)
            for before, after in zip(
                (*design.devices, *design.links),
                (*grown.devices[: len(design.devices)], *grown.links),
                strict=False,
            ):
                assert (
                    failures.canonical(follow(before.failure_name, [renames])) == after.failure_name
                ), seed
            strange = compare(grown, capture).counts.keys() & {
                "added-link",
                "miscabled-link",
                "added-device",
            }
            assert conflicts or not strange, seed
            design = grown
