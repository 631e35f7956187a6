"""Says whether a set of targets may be one wave."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from topology.core.failures import Scenario
from topology.core.safety.assessment import rule_of_gate
from topology.core.safety.overlaps import Overlaps
from topology.core.safety.partial import Partial
from topology.core.safety.reserve import evaluation_budget
from topology.core.safety.rule import Outcome, SafetyRule, worst_of
from topology.core.verdict import TOLERANCE

NO_GOS_KEPT = 200


class Checker:
    def __init__(
        self,
        rule: SafetyRule,
        targets: Sequence[str],
        *,
        empty_hosts: bool,
        whole_domains: bool = True,
        companions: Mapping[str, Collection[str]] = {},
    ) -> None:
        """`companions` gives for a target the others that go whenever it does."""
        self.companions, self.whole_domains = companions, whole_domains
        self.rule, self.failures = rule, rule.engine.failures
        self.hosts_of = {
            target: self.hosts_harmed([target]) if empty_hosts else frozenset()
            for target in targets
        }
        # With every host emptied nothing is harmed, so the floor bounds the hosts out of service too.
        spare_hosts = math.floor(len(rule.engine.fabric.hosts) * (1 - rule.floor + TOLERANCE))
        self.most_emptied = max(spare_hosts, *map(len, self.hosts_of.values()))
        self.budget = evaluation_budget(rule.engine) // 4
        self._outcomes: dict[frozenset[str], Outcome] = {}
        self._no_gos: list[tuple[Counter[str], Outcome]] = []

    @property
    def may_search_on(self) -> bool:
        return self.rule.evaluations < self.budget and len(self._outcomes) < 20 * self.budget

    def all_out(self, wave: Collection[str]) -> frozenset[str]:
        if not self.companions:
            return frozenset(wave)
        return frozenset(wave).union(*(self.companions.get(target, ()) for target in wave))

    def hosts_harmed(self, wave: Collection[str]) -> frozenset[str]:
        """The hosts that the wave takes down or takes a port from, with the rest of their NVLink domains."""
        down, fabric = self.failures.down(self.all_out(wave)), self.failures.fabric
        ends = {
            end for index in down.links for end in (fabric.links[index].a, fabric.links[index].b)
        }
        hosts = {
            name for name in ends | down.devices if fabric.devices_by_name[name].role == "compute"
        }
        whole = self.failures.nvlink.whole(hosts) if self.whole_domains else frozenset(hosts)
        return whole - self.rule.present.emptied

    def emptied(self, wave: Collection[str]) -> frozenset[str]:
        return frozenset[str]().union(*(self.hosts_of[target] for target in wave))

    def partial(self, wave: Collection[str]) -> Partial:
        return Partial(self.rule, [self.all_out(wave)], self.emptied(wave))

    def whole(self, wave: Collection[str]) -> Scenario:
        return Scenario(failed=self.all_out(wave), emptied=self.emptied(wave))

    def fits(self, wave: Collection[str]) -> bool:
        return not self.empties_too_many(wave) and self.outcome(wave).answer == "go"

    def may_fit(self, wave: Collection[str]) -> bool:
        """A guess, from fewer of the reserved failures and of the partial states. It seldom errs towards no."""
        if self.empties_too_many(wave) or self._known_no_go(frozenset(wave)):
            return False
        return all(outcome.answer == "go" for outcome in self.partial(wave).guesses())

    def cannot_fit(self, wave: Collection[str]) -> bool:
        """Stronger than not fitting, which may only mean that the answer is unknown."""
        return self.empties_too_many(wave) or self.outcome(wave).answer == "no-go"

    def empties_too_many(self, wave: Collection[str]) -> bool:
        return len(self.emptied(wave)) > self.most_emptied

    def outcome(self, wave: Collection[str]) -> Outcome:
        """The first state that is not a go, or else the worst."""
        key = frozenset(wave)
        if key not in self._outcomes:
            self._outcomes[key] = self._known_no_go(key) or self._judge(key)
        return self._outcomes[key]

    def _known_no_go(self, wave: frozenset[str]) -> Outcome | None:
        """A wave passes through each of its parts, so one that holds a no-go is a no-go."""
        twins, emptied = (
            Counter(map(self.rule.likeness.twin, self.all_out(wave))),
            self.emptied(wave),
        )
        return next(
            (
                found
                for part, found in self._no_gos
                if found.state.emptied == emptied and part <= twins
            ),
            None,
        )

    def _judge(self, wave: frozenset[str]) -> Outcome:
        if len(wave) == 1 and self.rule.thorough_left <= 0:
            # A target is refused only after the best effort to show that it can go.
            self.rule.renew_thorough_evaluations()
        outcomes = []
        for outcome in self.partial(wave).outcomes(seeks_no_go=False):
            outcomes.append(outcome)
            if outcome.answer != "go":
                break
        worst = worst_of(outcomes)
        if worst.answer == "no-go":
            self._no_gos.append((Counter(map(self.rule.likeness.twin, worst.state.failed)), worst))
            del self._no_gos[:-NO_GOS_KEPT]
        if worst.answer == "go" and self.rule.engine.affordable_checks:
            return self.at_the_gate(wave)
        return worst

    def at_the_gate(self, wave: Collection[str]) -> Outcome:
        """The gate builds a subnet manager's tables where it can, and would hold back a wave that fails by them."""
        rule, whole = self.rule, self.whole(wave)
        gate = rule_of_gate(
            rule.engine, whole, floor=rule.floor, reserve=rule.reserve, present=rule.present
        )
        search = Overlaps(gate, whole, {}, 1, seeks_lowest=False)
        search.run()
        # Tables are dear, so a search may try fewer waves with them.
        cost = evaluation_budget(rule.engine) // (4 * rule.engine.affordable_checks)
        rule.evaluations += gate.evaluations * max(1, cost)
        return gate.for_showing(worst_of(case.outcome for case in search.cases))
