"""On pulses, whose `good_until` serves as a lease as well as any column."""

import pytest

from fabricops.common import clock
from fabricops.server import due_work
from fabricops.server.models import Pulse

pytestmark = pytest.mark.usefixtures("db")


def rows(*due_in_s):
    for seconds in due_in_s:
        Pulse.objects.create(process=str(seconds), at=clock.now(), good_until=clock.after(seconds))
    return Pulse.objects.all()


def test_a_claim_holds_until_its_lease_ends_and_then_cannot_write(time):
    first = due_work.claim(rows(0), 10, "good_until")
    time.advance(9)
    assert first.renew(10)
    time.advance(9)
    assert due_work.claim(rows(), 10, "good_until") is None
    time.advance(1)
    second = due_work.claim(rows(), 10, "good_until")
    assert (first.save(part="late"), first.release(), second.release(part="new")) == (
        False,
        False,
        True,
    )
    assert due_work.claim(rows(), 10, "good_until").row.part == "new"


def test_two_loops_share_the_due_rows_oldest_first(time):
    one, other = (
        due_work.claim_due(each, 10, "good_until") for each in (rows(-1, -3, 5, -2), rows())
    )
    assert [next(loop).row.process for loop in (one, other, one)] == ["-3", "-2", "-1"]
    assert [*one, *other] == []


def test_a_slow_turn_leaves_the_rest_to_the_next(time):
    slow = due_work.claim_due(rows(-2, -1), 100, "good_until")
    next(slow)
    time.advance(due_work.LONGEST_TURN_S + 1)
    assert list(slow) == []
    assert [held.row.process for held in due_work.claim_due(rows(), 100, "good_until")] == ["-1"]


def test_waits_double_and_the_last_repeats():
    waits_s = due_work.doubling(5, 30)
    assert [due_work.backoff_s(waits_s, failures) for failures in (1, 2, 3, 4, 99)] == [
        5,
        10,
        20,
        30,
        30,
    ]
