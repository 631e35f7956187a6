import pytest

from fabricops.common.documents import load_document
from fabricops.common.errors import InputError

LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    "text", ["v: [3.10, 010, true, null, 'no', é]", '{"v": [3.10, "010", true, null, "no", "é"]}']
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
def test_numbers_stay_text_in_any_encoding(text, encoding):
    assert load_document(text.encode(encoding), "file") == {
        "v": ["3.10", "010", True, None, "no", "é"]
    }


def test_aliases_and_merge_keys_work():
    assert load_document(b"a: &base {x: 1, y: 2}\nb:\xc2\xa0{<<: *base, y: 3}", "file")["b"] == {
        "x": "1",
        "y": "3",
    }


@pytest.mark.parametrize(
    ("text", "filename", "cause"),
    [
        (LAUGHS, "f.yaml", "aliases expand to more than"),
        ("a: &a [*a]", "f.yaml", "names no earlier anchor"),
        ("[" * 100_000, "f.yaml", "nest"),
        ("[" * 70 + "]" * 70, "f.yaml", "nested more than 64"),
        ("[" * 100_000, "f.json", "nested more than 64"),
        ("[" * 70 + "]" * 70, "f.json", "nested more than 64"),
        ('{"a": 1, "a": 2}', "f.json", "'a' is given twice"),
        ("a: 1\n---\nb: 2", "f.yaml", "more than one YAML document"),
        ("a: 1\n b: [", "f.yaml", "line 2: not valid YAML"),
        ('{"a": 1,}', "f.json", "no comma after the last item"),
        ('// note\n{"a": 1}', "f.json", "no comments"),
        ("```yaml\na: 1\n```", "f.yaml", "Markdown fence"),
        ("# nothing", "f.yaml", "empty"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals(text, filename, cause):
    with pytest.raises(InputError, match=f"^{filename}.*{cause}"):
        load_document(text.encode(), filename)


def test_size_is_limited():
    with pytest.raises(InputError, match="over the limit of 3 bytes"):
        load_document(b"a: 1", "file", max_bytes=3)
