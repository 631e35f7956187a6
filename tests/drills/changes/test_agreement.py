"""Whatever happens in whatever order, every way of asking agrees, and none says go under the floor."""

import re
from collections import Counter
from contextlib import suppress

import pytest
from django.db import transaction
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from drills.changes.services import gate
from drills.runbooks.models import Action, Run
from drills.runbooks.services import control
from fabricops.common.errors import FabricOpsError
from fabricops.common.units import format_share
from tests import world
from tests.topology.steps import capture, hall_without, renamed
from topology.core.formats import read_bytes
from topology.models import Fabric, Job
from topology.services import fabrics, faults, jobs, revisions

SPINES = 12
MOST_OUT = 3
PAPERWORK = ("Plan", "Approval", "Window", "Baseline")
# Spines are known here by a number, which is their GUID. Few are used, so that the moves meet.
spines = st.integers(1, 6)


def guid(number):
    return f"0x{number:016x}"


def test_every_way_of_asking_agrees_with_the_true_fabric(people, bench, time, page, api):
    browser, client, answers = page(people.viewer), api(people.viewer), Counter()

    class Hall(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.savepoint = transaction.savepoint()
            bench.out.clear()
            self.names = {number: f"spine{number}" for number in range(1, SPINES + 1)}
            self.unplugged, self.reported, self.lacking = set(), {}, set()
            self.pk = capture(people.author, self.as_captured()).pk

        def teardown(self):
            transaction.savepoint_rollback(self.savepoint)

        @property
        def fabric(self):
            return Fabric.objects.get(pk=self.pk)

        @property
        def taken_out(self):
            """By what the device was really sent."""
            orders = (action.order for action in Action.objects.filter(pk__in=bench.out))
            return {int(target.ports[0].guid, 16) for order in orders for target in order.targets}

        def as_captured(self):
            self.lacking = self.unplugged | self.taken_out
            document = hall_without(
                *(f"spine{number}" for number in self.lacking), spines=SPINES, leaves=2
            )
            for device in document["devices"]:
                if device["role"] == "spine":
                    device["guids"] = [guid(int(device["name"].removeprefix("spine")))]
            return renamed(
                document, **{f"spine{number}": name for number, name in self.names.items()}
            )

        def capture(self):
            fabrics.confirm_topology(
                people.author, capture(people.author, self.as_captured(), self.fabric)
            )

        @rule(spine=spines, asked=spines)
        def unplug_or_plug_in(self, spine, asked):
            self.unplugged ^= {spine}
            self.capture()
            self.check(asked)

        @rule(chosen=st.sets(spines, max_size=3), asked=spines)
        def unplug_or_plug_in_and_poll(self, chosen, asked):
            lacked, known = self.lacking, self.lacking | self.reported.keys() | self.taken_out
            chosen = chosen - self.taken_out
            self.unplugged ^= chosen
            reading = read_bytes(world.as_file(self.as_captured()), "poll")
            try:
                answers[revisions.take_capture(None, self.fabric, reading, "poll").outcome] += 1
                self.lacking -= self.taken_out - lacked
            except revisions.PartialCaptureError:
                assert len(self.lacking - known) > 1
                # The source had missed them.
                self.unplugged, self.lacking = self.unplugged ^ chosen, lacked
                answers["a partial capture"] += 1
            self.check(asked)

        @rule(spine=spines, other=spines, asked=spines)
        def rename_or_swap(self, spine, other, asked):
            if {spine, other} & (self.unplugged | self.taken_out):
                return
            if spine == other:
                self.names[spine] += "x"
            else:
                self.names[spine], self.names[other] = self.names[other], self.names[spine]
            self.capture()
            self.check(asked)

        @rule(spine=spines, asked=spines)
        def report_or_clear(self, spine, asked):
            if spine in self.reported:
                faults.clear_fault(people.author, self.reported.pop(spine))
            else:
                self.reported[spine] = faults.report_fault(
                    people.author, self.fabric, self.names[spine].upper()
                )
            self.check(asked)

        @rule(chosen=st.sets(spines, min_size=1, max_size=2), asked=spines)
        def start_a_run(self, chosen, asked):
            with suppress(FabricOpsError):
                change = world.draft(
                    people, self.fabric, targets=[self.names[each] for each in chosen], **bench.plan
                )
                run = world.start(people, change)
                world.play_confirming(
                    run, time, people.author, until=lambda run: world.is_out(run) or run.hold_reason
                )
                assert len(self.truly_down) <= MOST_OUT
                answers["a run"] += 1
            self.check(asked)

        @initialize(chosen=st.sets(spines, max_size=2), unplugged=st.sets(spines, max_size=3))
        def begin(self, chosen, unplugged):
            """Hypothesis leaves rules out at random, and these two must meet."""
            if chosen:
                self.start_a_run(chosen, asked=1)
            self.unplug_or_plug_in_and_poll(unplugged, asked=1)

        @precondition(lambda self: Run.objects.filter(finished_at=None).exists())
        @rule(asked=spines)
        def abort(self, asked):
            run = Run.objects.filter(finished_at=None).first()
            control.abort(people.author, run)
            world.play_confirming(run, time, people.author)
            answers["an abort"] += 1
            self.check(asked)

        @rule(asked=spines)
        def start_or_end_a_job(self, asked):
            if job := self.fabric.jobs.filter(ended_at=None).first():
                jobs.end_job(people.author, job)
            else:
                jobs.save_job(
                    people.author,
                    Job(fabric=self.fabric),
                    {"name": "a", "owner": "b", "hosts": "GPU[12-13]"},
                )
            leaf = client.get(
                f"/api/v1/fabrics/{self.pk}/may-i/?targets=leaf1&empty_hosts=true"
            ).json()
            assert job or leaf["answer"] == "no-go"
            self.check(asked)

        @property
        def truly_down(self):
            return self.unplugged | self.reported.keys() | self.taken_out

        def check(self, asked):
            name, url = self.names[asked], f"/fabrics/{self.pk}/"
            # What a capture lacked stays down until another shows it, even if a run has brought it back.
            share = 1 - len(self.truly_down | self.lacking | {asked}) / SPINES
            impacts = [
                client.get(f"/api/v1{url}{route}/?fail={name}").json()["impact"]
                for route in ("whatif", "map")
            ]
            assert impacts[0] == impacts[1]
            assert impacts[0]["bisection_share"] == pytest.approx(share)
            assert (
                f"Bisection <b>{format_share(share)}" in browser.get(f"{url}map/?fail={name}").text
            )
            answer = client.get(f"/api/v1{url}may-i/?targets={name}&for=4h").json()["answer"]
            shown = browser.get(f"{url}may-i/?targets={name}&duration=4h&wait=1").text
            assert (
                re.search(r'<h2[^>]*><span class="status.*?</span> (\S+)</span>', shown)[1]
                == answer
            )
            checks = gate.may_go_now(
                world.draft(people, self.fabric, targets=[name], **bench.plan)
            ).checks
            assert any(check.blocks and check.subject not in PAPERWORK for check in checks) == (
                answer != "go"
            )
            if answer == "go":
                assert len(self.truly_down | {asked}) <= MOST_OUT
                assert impacts[0]["verdict"] == "degraded"
            elif not Run.objects.filter(finished_at=None).exists():
                assert impacts[0]["verdict"] == "drain-jobs"
            answers[answer] += 1

    seeded = settings(
        max_examples=8, stateful_step_count=12, derandomize=True, deadline=None, database=None
    )
    options = settings(seeded, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
    run_state_machine_as_test(Hall, settings=options)
    assert answers.keys() == {
        "go",
        "no-go",
        "a run",
        "an abort",
        "unchanged",
        "faults-changed",
        "a partial capture",
    }
