import json

import pytest
from click.testing import CliRunner

from drills.telemetry.core.recovery import Marks, Thresholds, TracePoint, measure_recovery
from fabricops.cli import file_commands

BEFORE, DURING, AFTER = [100] * 20, [75] * 30, [100] * 30


def measure(before=BEFORE, during=DURING, after=AFTER, **thresholds):
    values = [*before, *during, *after]
    samples = [TracePoint(at, value) for at, value in enumerate(values) if value is not None]
    marks = Marks(len(before) - 0.5, len(before) + len(during) - 0.5)
    return measure_recovery(samples, marks, Thresholds(**thresholds))


def test_seconds_run_to_the_first_sample_from_which_the_phase_stays_inside():
    found = measure(during=[0, 0, 0, 40, *[75] * 26], after=[75, 75, *[100] * 28])
    assert (found.baseline, found.band, found.resolution_s) == (100, 5, 1)
    assert (found.degraded.outcome, found.degraded.seconds, found.degraded.level) == (
        "stable",
        4.5,
        0.75,
    )
    assert (found.degraded.lowest, found.restored.seconds) == (0, 2.5)
    assert not found.fault_within_band


def test_one_stray_sample_is_smoothed_away_and_two_are_not():
    assert measure(during=[*[75] * 10, 20, *[75] * 19]).degraded.seconds == 0.5
    assert measure(during=[*[75] * 10, 20, 20, *[75] * 18]).degraded.seconds == 12.5


def test_the_first_sample_is_not_smoothed_and_the_last_is():
    assert measure(during=[20, *[75] * 29]).degraded.seconds == 1.5
    assert measure(during=[*[75] * 29, 20]).degraded.seconds == 0.5


@pytest.mark.parametrize(("settled_samples", "outcome"), [(11, "stable"), (10, "never")])
def test_it_must_stay_for_the_whole_hold(settled_samples, outcome):
    assert (
        measure(after=[50] * (30 - settled_samples) + [100] * settled_samples).restored.outcome
        == outcome
    )


def test_a_flat_line_at_zero_is_never_stable_even_on_a_noisy_baseline():
    found = measure(before=[60, 140] * 10, during=[0] * 30)
    assert (found.degraded.outcome, found.degraded.seconds) == ("never", None)
    assert found.restored.outcome == "inconclusive"


def test_a_repair_that_leaves_capacity_missing_is_never_and_more_than_before_is_stable():
    assert measure(after=[75] * 30).restored.outcome == "never"
    assert measure(after=[130] * 30).restored.outcome == "stable"


@pytest.mark.parametrize(
    ("trace", "reason"),
    [
        ({"before": [100] * 4}, "4 samples"),
        ({"before": [0] * 20}, "no throughput"),
        ({"during": [75] * 4}, "hold has 4"),
        ({"during": [*[75] * 5, None, None, None, *[75] * 22]}, "no sample for 4 s"),
        ({"during": [*[75] * 20, *[None] * 10]}, "no sample for"),
        ({"during": [None] * 30}, "no samples"),
    ],
)
def test_missing_data_is_inconclusive(trace, reason):
    degraded = measure(**trace).degraded
    assert degraded.outcome == "inconclusive"
    assert reason in degraded.reason


def test_a_gap_of_three_steps_is_allowed():
    assert measure(during=[*[75] * 5, None, None, *[75] * 23]).degraded.outcome == "stable"


def test_a_fault_inside_the_band_is_said_to_be():
    assert measure(during=[97] * 30).fault_within_band


def test_samples_while_a_person_is_acting_belong_to_no_phase():
    samples = [TracePoint(at, 100 if at < 15 or at >= 45 else 70) for at in range(80)]
    late = measure_recovery(samples, Marks(20, 55), Thresholds())
    bracketed = measure_recovery(
        samples, Marks(20, 55, fault_asked_at=14, repair_asked_at=44), Thresholds()
    )
    assert late.degraded.outcome == "inconclusive"
    assert (bracketed.degraded.outcome, bracketed.degraded.level) == ("stable", 0.7)


@pytest.fixture
def recovery_command(tmp_path):
    trace = tmp_path / "trace.csv"
    trace.write_text(
        "t,value\n"
        + "".join(f"{at},{value}\n" for at, value in enumerate([*BEFORE, *DURING, *AFTER]))
    )
    return lambda *options: CliRunner().invoke(file_commands, ["recovery", str(trace), *options])


def test_the_command_takes_thresholds(recovery_command):
    answer = json.loads(
        recovery_command(
            "--fault-at", "20", "--repair-at", "50", "--min-level", "80%", "--json"
        ).stdout
    )
    assert (answer["baseline"], answer["degraded"]["outcome"], answer["restored"]["seconds"]) == (
        100,
        "never",
        0,
    )
    assert "75%" in recovery_command("--fault-at", "20", "--repair-at", "50").stdout


@pytest.mark.parametrize(
    ("fault", "repair", "message"),
    [
        ("50", "20", "after the fault"),
        ("20", "500", "runs from 0 to 79"),
        ("soon", "50", "'soon' is not a time"),
    ],
)
def test_the_command_refuses_wrong_times(recovery_command, fault, repair, message):
    result = recovery_command("--fault-at", fault, "--repair-at", repair)
    assert result.exit_code == 1
    assert message in result.stderr
