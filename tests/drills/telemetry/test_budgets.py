import pytest

from drills.telemetry.core.recovery import TracePoint
from drills.telemetry.core.slos import DAY_S, PRESETS, measure_budget

NOW = 100 * DAY_S


def budget(bad=(), measured=range(1000), preset="default"):
    """Both are in minutes ago."""
    minutes = [
        TracePoint(NOW - ago * 60, float(ago in bad)) for ago in sorted(measured, reverse=True)
    ]
    return measure_budget(minutes, NOW, 0.99, 30 * DAY_S, PRESETS[preset])


@pytest.mark.parametrize(
    ("bad", "state", "left"), [(0, "within", 1), (9, "within", 0.1), (10, "spent", 0)]
)
def test_the_budget_is_a_share_of_the_measured_minutes(bad, state, left):
    found = budget(range(bad))
    assert (found.state, found.left) == (state, left)


@pytest.mark.parametrize("measured", [[], range(700), range(16, 2000), range(0, 3000, 3)])
def test_too_little_data_is_unknown(measured):
    found = budget(measured=measured)
    assert (found.state, found.left) == ("unknown", None)


def test_a_whole_periods_budget_is_spent_whatever_is_missing():
    assert budget(range(100, 540), range(100, 540)).state == "spent"


@pytest.mark.parametrize(
    ("bad", "severities"),
    [
        (range(8), []),
        (range(9), ["page"]),
        (range(20), ["page", "ticket"]),
        (range(5, 25), ["ticket"]),
        (range(30, 90), []),
    ],
)
def test_a_burn_needs_both_windows(bad, severities):
    assert [burn.severity for burn in budget(bad).firing] == severities


def test_a_blip_among_few_samples_does_not_page():
    assert budget(range(2), range(2)).firing == []


def test_the_workbook_pages_for_a_slower_burn():
    slow = range(0, 360, 10)
    assert [burn.factor for burn in budget(slow, preset="workbook").firing] == [6]
    assert [burn.severity for burn in budget(slow).firing] == ["ticket"]
