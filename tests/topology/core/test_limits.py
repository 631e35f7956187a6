from itertools import combinations, repeat
from unittest.mock import patch

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.topology.core.planner.fabrics import (
    clos,
    designed,
    failing,
    of_role,
    plain_rule,
    uneven_fabrics,
)
from topology.core import limits
from topology.core.limits import maintenance_limits


def limit_for(role, engine, **options):
    return next(limit for limit in maintenance_limits(engine, **options) if limit.role == role)


def test_a_limit_on_twin_spines_is_proven():
    engine = designed("rail-optimised", 128)
    limit = limit_for("spine", engine, floor=0.8)
    assert limit.text.startswith(
        "At most 3 spines out at once: proven for any choice. With spine[01-04] out,"
    )
    assert limit_for("spine", engine, floor=0.8, reserve="spine").most_out == 2
    assert limit_for("leaf", engine).most_out == 0


def test_present_faults_use_up_the_limit():
    assert limit_for("spine", clos(), floor=0.5, present=failing("device:spine1")).most_out == 1


def test_a_limit_with_too_many_choices_is_proven_by_groups():
    limit = limit_for("spine", designed("fat-tree", 512, radix=16, gpus_per_node=1))
    assert (limit.most_out, len(limit.breaking)) == (2, 3)


def test_a_limit_stops_where_its_proof_does(monkeypatch):
    monkeypatch.setattr(limits, "MAX_EVALUATIONS", 70)
    limit = limit_for("spine", designed("fat-tree", 512, radix=16, gpus_per_node=1))
    assert (limit.most_out, limit.breaking) == (1, ())
    assert "ask about the very switches" in limit.text


@settings(derandomize=True, deadline=None, max_examples=15)
@given(uneven_fabrics(), st.sampled_from([0.2, 0.5]))
def test_a_limit_that_rests_on_groups_holds_for_every_choice(engine, floor):
    assume(engine.healthy.routable)
    # Endless choices cannot be counted.
    with patch.object(limits, "_choices", lambda *_: repeat([])):
        limit = limit_for("spine", engine, floor=floor)
    is_safe, spines = plain_rule(engine, floor), of_role(engine, "spine")
    for count in range(1, limit.most_out + 1):
        assert all(is_safe(frozenset(choice)) for choice in combinations(spines, count))


@settings(derandomize=True, deadline=None, max_examples=15)
@given(uneven_fabrics(), st.sampled_from([0.2, 0.5]))
def test_a_proven_limit_holds_for_every_choice_and_no_more(engine, floor):
    assume(engine.healthy.routable)
    limit, is_safe = limit_for("spine", engine, floor=floor), plain_rule(engine, floor)
    for count in range(1, limit.most_out + 1):
        assert all(
            is_safe(frozenset(choice)) for choice in combinations(of_role(engine, "spine"), count)
        )
    assert len(limit.breaking) == limit.most_out + 1
    assert not is_safe(frozenset(limit.breaking))
