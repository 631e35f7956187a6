import random
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fabricops.common.errors import InputError
from fabricops.common.hostlists import expand_host_lists, expand_hosts, fold_hosts


def test_the_order_written_is_kept():
    assert expand_hosts("b[9-10,03],a r[1-2]n[08-09],a") == [
        "b9",
        "b10",
        "b03",
        "a",
        "r1n08",
        "r1n09",
        "r2n08",
        "r2n09",
    ]


def test_folding():
    assert fold_hosts(["gpu03", "gpu01", "gpu02", "a&b"]) == "gpu[01-03],a&b"


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.sets(st.from_regex(r"[ab][012]{0,3}(-n[019]{1,2})?[x!]?", fullmatch=True), max_size=12))
def test_folding_loses_nothing(names):
    assert sorted(expand_hosts(fold_hosts(names))) == sorted(names)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("n[1-99999999999]", "more than 200,000"),
        ("a[1-999]b[1-999]c[1-999]", "more than 200,000"),
        ("n[5-1]", "not a range"),
        ("n[a-c]", "not a range"),
        ("n[1-2", "do not pair up"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(InputError, match=cause):
        expand_hosts(text)


@pytest.mark.parametrize(
    "text",
    [
        "n[8-11]",
        "n[08-11,100]",
        "r[1-2]n[01-04],r3n01",
        "a1,b[0-1]-ib0",
        "n[1,01,001]",
        "c[1-2]x[1-3]y[4,6]",
    ],
)
def test_a_folded_list_folds_to_itself(text):
    assert fold_hosts(expand_hosts(text)) == text


@pytest.mark.parametrize("gaps", [False, True])
def test_folding_takes_time_in_proportion_to_the_names(gaps):
    names = expand_hosts("c[1-30]x[1-30]y[1-30]")
    if gaps:
        names = random.Random(1).sample(names, len(names) // 2)
    started = time.process_time()
    folded = fold_hosts(names)
    assert time.process_time() - started < 1
    assert set(expand_hosts(folded)) == set(names)


def test_long_numbers_count_towards_the_length_of_a_name():
    with pytest.raises(InputError, match="over 255 characters"):
        expand_hosts("n[1-9]" + "[100000000000000000]" * 20)


def test_lists_that_are_typed_together_share_the_limit():
    with pytest.raises(InputError, match="more than 100"):
        expand_host_lists(["n[1-60]", "n[1-60]"], limit=100)
