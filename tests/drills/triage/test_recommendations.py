import pytest

from drills.triage.core.coverage import coverage_of
from drills.triage.core.distress import diagnose_distress
from drills.triage.core.observations import Observations
from drills.triage.core.ranking import rank

HOSTS = ["a", "b", "c", "d"]
SUSTAINED, SPIKE = [4, 4, 4], [0, 4, 0]


def recommended(events, level, tried=(), sick="a", jobs=True):
    counters = {host: {"timeouts": events if host in sick else [0, 0, 0]} for host in HOSTS}
    seen = Observations(
        counters, reporting=set(HOSTS), job_levels={} if level is None else {"train": level}
    )
    ranking = rank(HOSTS, seen, {"train": HOSTS} if jobs else {}, 0.8)
    return [case.recommendation for case in diagnose_distress(ranking, {"a": tried})]


@pytest.mark.parametrize(
    ("events", "level", "expected"),
    [
        ([0, 0, 0], 0.2, []),
        (SPIKE, 1, ["observe"]),
        (SPIKE, 0.2, ["investigate"]),
        (SPIKE, None, ["investigate"]),
        (SUSTAINED, 0.2, ["cordon"]),
        (SUSTAINED, 1, ["investigate"]),
        (SUSTAINED, None, ["investigate"]),
        ([None, 4, 4], 0.2, ["investigate"]),
        ([4, 4, None], 0.2, []),
    ],
)
def test_only_sustained_distress_in_a_failing_job_is_a_cordon(events, level, expected):
    assert recommended(events, level) == expected


def test_distress_outside_the_failing_job_is_no_cordon():
    assert recommended(SUSTAINED, 0.2, jobs=False) == ["investigate"]


def test_many_sick_hosts_share_a_cause():
    assert recommended(SUSTAINED, 0.2, sick="abc") == ["investigate"] * 3


@pytest.mark.parametrize(
    ("tried", "expected"), [(["cordon"], "reboot"), (["cordon", "reboot"], "replace-host")]
)
def test_distress_that_comes_back_escalates(tried, expected):
    assert recommended(SUSTAINED, 0.2, tried) == [expected]


@pytest.mark.parametrize(
    ("labelled", "cause", "words"),
    [
        ({"a": False, "b": True}, "label-missing", "lack the node label ready"),
        ({"a": True, "b": True}, "not-scraped", "not the cause"),
        ({"a": False, "b": False}, "not-scraped", "does not tell"),
    ],
)
def test_a_label_explains_a_gap_only_if_other_nodes_have_it(labelled, cause, words):
    (gap,) = coverage_of(["a", "b"], Observations(reporting={"b"}, labelled=labelled), "ready").gaps
    assert (gap.hosts, gap.cause) == (["a"], cause)
    assert words in gap.explanation
