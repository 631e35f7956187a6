"""Bytes to text, for every file that users bring."""

from charset_normalizer import from_bytes

# Latin-1 takes the five bytes that Windows-1252 lacks, so there is always a match.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]


def decode_text(content: bytes) -> str:
    """What a byte-order mark says; otherwise UTF-8; otherwise Windows-1252."""
    # With an empty sample the first encoding that fits is taken. Judging by how the text looks misreads short files.
    return str(
        from_bytes(
            content, cp_isolation=ENCODINGS, steps=1, chunk_size=0, preemptive_behaviour=False
        ).best()
    )
