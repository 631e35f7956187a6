"""Damaged files give a fabric that can be stored, or a clear error; never anything else."""

import random
import re

import pytest

from fabricops.common.errors import InputError
from tests.topology.core.formats.captures import read_text
from tests.topology.core.formats.samples import FABRIC, INVENTORY, OVERLAY, PLAN, TEXTS, workbook
from topology.core.drift import compare
from topology.core.formats import FORMATS, read_bytes
from topology.core.formats.fabric_file import from_document, to_document
from topology.core.formats.writers import WRITERS
from topology.core.lint import lint
from topology.core.overlay import apply_overlay

ROUNDS = 200
BASE = read_text(FABRIC).fabric
FILES = {name: text.encode() for name, text in TEXTS.items()} | {
    "fabric.json": WRITERS["fabric"].write(BASE).encode(),
    "cables.csv": WRITERS["cables"].write(BASE).encode(),
    "plan.xlsx": workbook({"plan": [line.split(",") for line in PLAN.splitlines()]}),
}
ODD = [
    b"",
    b"0",
    b"-1",
    b"9" * 5000,
    b"1e999",
    b"null",
    b"true",
    b"[]",
    b"{}",
    b"[[1]]",
    b"\\ud800",
    b"\xff",
    b"\xc2\xb2",
]
ODD += [bytes([byte]) for byte in b"\0\r\n\t\x1b \"'\\:,;*&#[]{}()=/"]


def damaged(content, chance):
    pieces = re.findall(rb"[\w.]+|[\s\S]", content)
    for _ in range(chance.choice([1, 1, 2, 4])):
        start = chance.randrange(len(pieces))
        end = start + chance.choice([0, 1, 1, 1, 1, 5, 40, 10_000])
        other = chance.randrange(len(pieces))
        pieces[start:end] = chance.choice(
            [[chance.choice(ODD)], [pieces[other]], pieces[other : other + 30]]
        )
    return b"".join(pieces)


def check(read, content, name):
    try:
        fabric = read(content, name).fabric
    except InputError as error:
        assert str(error).startswith(name)
        return
    assert from_document(to_document(fabric)) == fabric
    assert not compare(fabric, fabric).differences
    lint(fabric)


@pytest.mark.parametrize("name", FILES)
def test_damaged_sources(name):
    chance = random.Random(name)
    for _ in range(ROUNDS):
        check(read_bytes, damaged(FILES[name], chance), name)


@pytest.mark.parametrize(
    ("name", "text"), [("inventory.csv", INVENTORY), ("overlay.yaml", OVERLAY), ("whole", FABRIC)]
)
def test_damaged_overlays(name, text):
    chance = random.Random(name)
    for _ in range(ROUNDS):
        check(
            lambda content, name: apply_overlay(BASE, content, name),
            damaged(text.encode(), chance),
            name,
        )


@pytest.mark.parametrize("format", FORMATS)
def test_any_file_read_as_any_format(format):
    for name, content in FILES.items():
        check(lambda content, name: read_bytes(content, name, format), content, name)
