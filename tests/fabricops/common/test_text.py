import pytest

from fabricops.common.text import decode_text

SHORT = [
    "é",
    "ü,1",
    "Salle é\n",
    "5 µs",
    "€",
    "a\u00a0b",
    "“r1” – Å",
    "\x1b[0mñ",
    "# coding: latin-1\nß",
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "windows-1252"])
def test_text_reads_back_however_short_it_is_or_late_its_accent(encoding):
    texts = ["", *SHORT, "leaf01,spine01\n" * 1000 + "é"]
    assert [decode_text(text.encode(encoding)) for text in texts] == texts


def test_utf_16_may_be_big_endian():
    assert decode_text("\ufeff機櫃 é".encode("utf-16-be")) == "機櫃 é"


def test_any_bytes_give_text():
    assert decode_text(bytes(range(256))) == "".join(map(chr, range(256)))
