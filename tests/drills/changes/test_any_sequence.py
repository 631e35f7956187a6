"""No sequence of moves runs an unapproved plan, or goes under the floor without an override."""

from collections import Counter
from contextlib import suppress

from django.db import transaction
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from drills.changes.models import Change
from drills.changes.services import approval, planning, running
from drills.runbooks.models import Action, Run
from drills.runbooks.services import control
from drills.runbooks.services.executor import advance_run
from fabricops.common.errors import FabricOpsError
from tests import world
from topology.services.faults import clear_fault, report_fault

SPINES = [f"spine{number}" for number in range(1, 9)]
# Each spine is an eighth of the capacity, and the floor is 75%.
MOST_OUT = 2
QUICK = {"baseline_s": 1, "hold_s": 0.5, "step_s": 0.1, "observe_s": 8, "abort_below": 0.05}
targets = st.lists(st.sampled_from(SPINES), min_size=1, max_size=3, unique=True)
indexes = st.integers(0, 2)


def test_no_sequence_of_moves_gets_past_approval_or_the_floor(people, fabric, time):
    reached = Counter()
    users = st.sampled_from(
        [people.approver, people.author, people.admin, people.second, people.viewer]
    )

    class Moves(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.savepoint = transaction.savepoint()
            # The test's own account of who wrote and who approved what, apart from the product's.
            self.writers, self.approved, self.overridden, self.seen = {}, {}, set(), set()

        def teardown(self):
            transaction.savepoint_rollback(self.savepoint)

        def change(self, index):
            return Change.objects.get(pk=sorted(self.writers)[index])

        @initialize(scopes=st.tuples(targets, targets, targets))
        def plan(self, scopes):
            self.writers = {
                world.draft(people, fabric, targets=scope, **QUICK).pk: {people.author}
                for scope in scopes
            }

        @rule(index=indexes, user=users, scope=targets)
        def edit(self, index, user, scope):
            with suppress(FabricOpsError):
                before = self.change(index)
                if (
                    planning.edit_change(user, before, {"targets": scope}).plan_hash
                    != before.plan_hash
                ):
                    self.writers[before.pk].add(user)
                    self.approved.pop(before.pk, None)
                    self.overridden.discard(before.pk)

        @rule(index=indexes, user=users, then_start=st.booleans())
        def submit_and_approve(self, index, user, then_start):
            change = self.change(index)
            with suppress(FabricOpsError):
                approval.submit(people.author, change)
            with suppress(FabricOpsError):
                approval.review(user, self.change(index), "approve", plan_hash=change.plan_hash)
                self.approved[change.pk] = (user, change.plan_hash)
            if then_start:
                self.start(index, people.author)

        @rule(index=indexes, user=users)
        def start(self, index, user):
            with suppress(FabricOpsError):
                running.start(user, self.change(index))
            self.tick()

        @rule(index=indexes, user=users, decision=st.sampled_from(["request-changes", "reject"]))
        def refuse(self, index, user, decision):
            with suppress(FabricOpsError):
                self.approved.pop(
                    approval.review(user, self.change(index), decision, "No.").pk, None
                )

        @rule(index=indexes, user=users)
        def override(self, index, user):
            with suppress(FabricOpsError):
                self.overridden.add(
                    approval.override(user, self.change(index), "Needed.").change_id
                )
                assert user == people.admin

        @rule(spine=st.sampled_from(SPINES))
        def break_or_mend(self, spine):
            if fault := fabric.faults.filter(cleared_at=None).first():
                clear_fault(people.author, fault)
            else:
                report_fault(people.author, fabric, f"device:{spine}")

        @precondition(lambda self: Run.objects.filter(finished_at=None).exists())
        @rule(index=indexes)
        def abort(self, index):
            with suppress(FabricOpsError):
                if run := self.change(index).run:
                    control.abort(people.author, run)

        @rule()
        def tick(self):
            for _ in range(2):
                time.advance(3)
                for run in Run.objects.filter(finished_at=None):
                    advance_run(run.pk)
                    self.check_what_was_just_taken_out()

        def check_what_was_just_taken_out(self):
            for action in Action.objects.exclude(pk__in=self.seen):
                self.seen.add(action.pk)
                out = {name for each in Action.objects.out() for name in each.step.targets}
                out.update(fabric.faults.filter(cleared_at=None).values_list("name", flat=True))
                assert len(out) <= MOST_OUT or action.run.change.pk in self.overridden
                reached["at the floor" if len(out) >= MOST_OUT else "above it"] += 1

        @invariant()
        def only_approved_plans_have_run(self):
            for change in Change.objects.exclude(run=None):
                approver, plan_hash = self.approved[change.pk]
                assert approver.role in ("approver", "admin")
                assert approver not in self.writers[change.pk]
                assert (plan_hash, change.steps) == (change.plan_hash, change.run.steps)

    seeded = settings(
        max_examples=25, stateful_step_count=18, derandomize=True, deadline=None, database=None
    )
    options = settings(seeded, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
    run_state_machine_as_test(Moves, settings=options)
    assert reached["at the floor"] and reached["above it"]
