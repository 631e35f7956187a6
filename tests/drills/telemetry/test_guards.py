"""Rules as a run's guards."""

import pytest
from django.core.exceptions import ValidationError

from drills.changes.services import gate, running, standard
from drills.telemetry.models import Rule
from drills.telemetry.services.rules import delete_rule, save_rule
from tests import world
from tests.drills.telemetry.runs import draft_drill, play
from topology.services.engines import engine_of


@pytest.fixture
def rule(people, fabric, bench):
    values = {"name": "Errors", "fabric": fabric, "source": bench.plan["source"], "for_s": 5}
    return save_rule(
        people.author, Rule(), {**values, "conditions": [{"query": "errors", "threshold": 1}]}
    )


@pytest.fixture
def drill(people, fabric, bench, rule):
    return draft_drill(people, fabric, guard_rules=["Errors"], observe_s=20, **bench.plan)


@pytest.mark.parametrize(
    ("before", "during", "reason", "calls"),
    [
        (0, 0, "", ["isolate", "undo isolate"]),
        (0, 2, "The rule Errors fired.", ["isolate", "undo isolate"]),
        (0, None, "The rule Errors has had no data for over 15 s.", ["isolate", "undo isolate"]),
        (1, 1, "The rule Errors fired.", []),
        (None, None, "The rule Errors has had no data for over 15 s.", []),
    ],
)
def test_a_rule_that_fires_or_has_no_data_stops_the_run(
    people, bench, rule, drill, time, before, during, reason, calls
):
    bench.levels[rule.logic.state] = (before, during)
    run = play(world.start(people, drill), time)
    assert (run.state, run.abort_reason, bench.calls) == (
        "aborted" if reason else "completed",
        reason,
        calls,
    )


@pytest.mark.parametrize(
    ("silent", "least_series", "state"),
    [
        ("bystander", 1, "aborted"),
        ("another port", 1, "aborted"),
        ("target", 1, "completed"),
        ("far end", 1, "completed"),
        ("bystander", 2, "completed"),
    ],
)
def test_a_rule_is_held_to_the_series_that_it_began_with(
    people, fabric, bench, rule, time, silent, least_series, state
):
    topology = engine_of(fabric.revision).fabric
    leaf = topology.cables_of("spine4")[0].peer_of("spine4")
    port_to = {
        topology.links[link].peer_of(leaf): port for port, link in topology.ports_of(leaf).items()
    }
    labels = {
        "bystander": {"instance": "spine1:9100"},
        "another port": {"instance": leaf, "port": port_to["spine1"]},
        "target": {"instance": "spine4:9100"},
        "far end": {"instance": leaf, "port": port_to["spine4"]},
    }[silent]
    rule = save_rule(people.author, rule, {"least_series": least_series})
    bench.levels[rule.logic.state], bench.silent = (0, 0), [labels]
    drill = draft_drill(people, fabric, guard_rules=["Errors"], observe_s=20, **bench.plan)
    run = play(world.start(people, drill), time)
    assert run.state == state
    assert (labels["instance"] in run.abort_reason) == (state == "aborted")


@pytest.mark.parametrize(
    "alter", [lambda user, rule: save_rule(user, rule, {"for_s": 3600}), delete_rule]
)
def test_altering_a_rule_voids_the_approval(people, rule, drill, alter):
    change = world.approve(people, drill)
    assert gate.may_go_now(change).answer == "go"
    alter(people.author, rule)
    with pytest.raises(gate.GateError, match="changed since it was saved"):
        running.start(people.author, change)


def test_a_template_keeps_the_rule_that_was_approved(people, fabric, bench, rule):
    change = world.draft(people, fabric, guard_rules=["Errors"], **bench.plan)
    values = {
        "name": "Flash",
        "allowed_targets": ["spine"],
        "max_targets": 1,
        "max_risk": change.risk,
    }
    template = standard.propose_template(people.author, change, values)
    for approver in (people.approver, people.second):
        template = (
            standard.approve_template(approver, template)
            if template.approved_at is None
            else template
        )
    first = standard.raise_standard(people.author, template, ["spine4"])
    assert (first.state, first.guard_rules) == ("approved", ["Errors"])
    save_rule(people.author, rule, {"for_s": 3600})
    assert (
        "when the template was approved"
        in gate.readiness_of(standard.raise_standard(people.author, template, ["spine4"])).explain()
    )


def test_a_guard_must_exist_and_have_a_prometheus(people, fabric, bench, rule):
    with pytest.raises(ValidationError, match="no rule named Erors"):
        world.draft(people, fabric, guard_rules=["Erors"])
    save_rule(people.author, rule, {"source": None})
    change = world.draft(people, fabric, guard_rules=["Errors"], **bench.plan)
    assert "no Prometheus to read Errors" in gate.readiness_of(change).explain()
