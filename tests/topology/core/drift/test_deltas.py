from hypothesis import given, settings
from hypothesis import strategies as st

from topology.core.drift.deltas import SEPARATOR, delta_between, unpacked

# Few entries, so that they repeat, and some that hold a part of the separator.
documents = st.lists(st.sampled_from(["a", "b", "ü", "", "}", ",{", "},"]), max_size=12).map(
    SEPARATOR.join
)


@settings(derandomize=True, database=None, deadline=None)
@given(documents, documents)
def test_any_document_comes_back_from_its_delta_on_any_base(base, document):
    assert unpacked(base, delta_between(base, document).packed()) == document
