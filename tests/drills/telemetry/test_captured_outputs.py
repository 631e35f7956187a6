"""What a check step reads is judged by the tool's reader, and kept."""

import pytest

from drills.runbooks.core.driver import Excerpt
from drills.runbooks.services.control import answer_prompt
from drills.runbooks.services.runbooks import save_runbook
from drills.simulator import playback
from drills.telemetry.models import ToolOutput
from tests import world
from tests.drills.telemetry.runs import draft_drill, play
from tests.drills.telemetry.samples import RULE, perftest

FAILED = perftest(390) + "Completion with error at client\n"
RUNBOOK = """
format: 1
name: measure
title: Measure
purpose: drill
before: [{before}]
steps:
  - {{kind: action, id: fault, operation: isolate, title: Take it out}}
  {during}
  - {{kind: undo, of: fault, title: Restore it}}
  - {{kind: wait-stable, title: Wait}}
"""
CHECK = "{kind: check, title: Bandwidth, instruction: Run it., reading: bandwidth, within_s: 2, expect: '*RDMA_Write*'}"


@pytest.fixture
def start(people, fabric, bench):
    bench.readings["bandwidth"] = ""

    def with_check(before="", during="", **plan):
        runbook = save_runbook(people.admin, RUNBOOK.format(before=before, during=during))
        return world.start(
            people, draft_drill(people, fabric, runbook=runbook, **{**bench.plan, **plan})
        )

    return with_check


@pytest.mark.parametrize(
    ("output", "ok", "kept"),
    [
        (perftest(390), True, ["healthy"]),
        (FAILED, False, ["sick"]),
        (perftest(195), False, ["sick"]),
        ("RDMA_Write is fine", True, []),
    ],
    ids=["healthy", "sick", "half-rate", "no-tool"],
)
def test_a_sick_output_fails_a_check_that_its_pattern_would_pass(
    bench, start, time, output, ok, kept
):
    bench.readings["bandwidth"] = output
    run = play(start(before=CHECK), time, until=world.is_out)
    assert run.evidence.get(title="Bandwidth").ok is ok
    assert (
        list(ToolOutput.objects.filter(provenance="measured").values_list("health", flat=True))
        == kept
    )
    assert bool(bench.calls) is (ok is not False)


def test_an_output_that_is_cut_off_lets_nothing_go_out_until_a_person_has_looked(
    bench, start, time
):
    bench.readings["bandwidth"] = perftest(390).removesuffix(RULE)
    run = playback.play(start(before=CHECK), time, most_s=20)
    assert ("does not show whether it passed" in world.open_prompt(run).text, bench.calls) == (
        True,
        [],
    )
    assert ToolOutput.objects.get().health == "unknown"


def test_under_its_own_fault_a_check_may_expect_what_is_sick(bench, start, time):
    bench.readings["bandwidth"] = FAILED
    assert play(start(during=f"- {CHECK}"), time).evidence.get(title="Bandwidth").ok is True
    assert ToolOutput.objects.get().health == "sick"


def test_a_pasted_output_outweighs_done(people, start, time):
    run = play(
        start(before=CHECK, driver="manual"),
        time,
        until=lambda run: run.prompts.filter(purpose="check").exists(),
    )
    answer_prompt(people.author, world.open_prompt(run), "done", FAILED)
    assert "The run failed" in play(run, time).abort_reason
    assert ToolOutput.objects.get().provenance == "uploaded"


def test_an_excerpt_that_judged_itself_is_not_read_as_a_tools_output(
    bench, start, time, monkeypatch
):
    monkeypatch.setattr("tests.drills.bench.Readout", Excerpt)
    bench.readings["bandwidth"] = FAILED
    run = play(start(before=CHECK), time, until=world.is_out)
    assert (run.evidence.get(title="Bandwidth").ok, ToolOutput.objects.count()) == (True, 0)
