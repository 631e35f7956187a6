"""A plan of waves, or the reason why there is none."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from itertools import chain

import msgspec

from fabricops.common import progress
from fabricops.common.errors import FabricOpsError, InputError
from topology.core import refs
from topology.core.capacity.engine import Engine
from topology.core.failures import INTACT, FailureIndex, Scenario, whole_boxes
from topology.core.graphs import connected_groups
from topology.core.planner.bounds import lower_bound
from topology.core.planner.checker import Checker
from topology.core.planner.search import StuckError, Waves, fewest_waves
from topology.core.safety.reasons import explain
from topology.core.safety.reserve import states_in_a_search
from topology.core.safety.rule import Cause, SafetyRule, worst_of
from topology.core.verdict import Impact
from topology.core.wording import counted, listed

MAX_TARGETS = 20_000
MAX_MINUTES_PER_DEVICE = 100_000


class Wave(msgspec.Struct, frozen=True):
    targets: tuple[str, ...]
    # To be cordoned and emptied before the wave.
    hosts_to_empty: tuple[str, ...]
    # With the whole wave out, on top of the present faults.
    impact: Impact
    # Proven to be left in every state: partly out, and with the reserved failure.
    worst_share: float | None
    # Every partly-out state was judged or bounded. No other wave is planned.
    exhaustive: bool = True

    @property
    def scenario(self) -> Scenario:
        return Scenario(failed=frozenset(self.targets), emptied=frozenset(self.hosts_to_empty))


class WavePlan(msgspec.Struct, frozen=True):
    waves: tuple[Wave, ...]
    # No plan (with the same canary) has fewer waves.
    lower_bound: int
    # The devices of a wave are worked on side by side.
    duration_minutes: float
    floor: float
    reserve: str | None
    # Whether the first wave is a canary.
    canary: bool


class ImpossiblePlanError(FabricOpsError):
    """A target cannot go even alone. `hosts_to_empty` is set where emptying them first would let it."""

    code = "impossible"

    def __init__(
        self, message: str, target: str, cause: Cause | None, hosts_to_empty: tuple[str, ...] = ()
    ) -> None:
        super().__init__(message)
        self.target, self.cause, self.hosts_to_empty = target, cause, hosts_to_empty


def plan_waves(
    engine: Engine,
    targets: Sequence[str],
    *,
    floor: float,
    reserve: str | None = None,
    present: Scenario = INTACT,
    canary: bool = False,
    empty_hosts: bool = False,
    whole_domains: bool = True,
    together: Iterable[Collection[str]] = (),
    minutes_per_device: float = 30,
) -> WavePlan:
    """`targets` are failure names. With `canary`, the first of them goes first and alone.

    Each group in `together` is of links that must share a wave. So do the chips of a box. Both are judged to be out
    whole even if only some of them are targets. With `whole_domains`, a host is emptied with its whole NVLink domain.
    """
    if not 0 < len(targets) <= MAX_TARGETS:
        raise InputError(f"A plan takes from 1 to {MAX_TARGETS:,} targets, not {len(targets):,}.")
    if not 0 < minutes_per_device <= MAX_MINUTES_PER_DEVICE:
        raise InputError(
            f"Minutes per device must be above 0 and at most {MAX_MINUTES_PER_DEVICE:,}."
        )
    progress.report("Checking the first target", 0, 1)
    named = dict.fromkeys(map(engine.failures.canonical, targets))
    boxes = engine.failures.boxes
    groups = list(together)
    names = whole_boxes(boxes, chain(named, *groups))
    groups += {boxes[name].chips for name in names if name in boxes}
    if empty_hosts and whole_domains:
        groups += _in_one_nvlink_domain(engine.failures, names)
    new_rule = partial(SafetyRule, engine, names, floor=floor, reserve=reserve, present=present)
    companions = _companions(names, connected_groups(map(list, groups)))
    following = {name for others in companions.values() for name in others}
    names = [name for name in names if name not in following]
    by_tables = states_in_a_search(engine, reserve)
    for table_states in (0, by_tables):
        rule = new_rule(table_states=table_states)
        checker = Checker(
            rule, names, empty_hosts=empty_hosts, whole_domains=whole_domains, companions=companions
        )
        try:
            waves, at_least = _search(checker, names, canary=canary)
            break
        except StuckError as stuck:
            # Where the static bound leaves it open, the tables of each state may settle it.
            is_open = checker.outcome([stuck.target]).cause in ("bracket", "routing-not-stated")
            if table_states or not (is_open and by_tables):
                raise _refusal(checker, stuck.target) from None
    described = []
    for done, wave in enumerate(waves):
        progress.report("Working out what each wave leaves", done, len(waves))
        described.append(_describe(checker, wave, named))
    return WavePlan(
        waves=tuple(described),
        lower_bound=at_least,
        duration_minutes=len(waves) * minutes_per_device,
        floor=floor,
        reserve=reserve,
        canary=canary,
    )


def _in_one_nvlink_domain(failures: FailureIndex, targets: list[str]) -> Iterable[list[str]]:
    """The hosts and host links of each domain. In one wave, they have it emptied only once."""
    by_domain = defaultdict(list)
    for name in targets:
        hosts = list(refs.devices_in([name]))
        if name in failures.link_indexes:
            link = failures.fabric.links[failures.link_indexes[name]]
            hosts = [link.a, link.b]
        for domain in failures.nvlink.of(hosts):
            by_domain[domain].append(name)
    return by_domain.values()


def _companions(targets: list[str], together: Iterable[Collection[str]]) -> dict[str, list[str]]:
    """The search places the first of each group, and the others follow it."""
    place = {name: number for number, name in enumerate(targets)}
    groups = (sorted(group, key=place.__getitem__) for group in together)
    return {first: others for first, *others in groups}


def _search(checker: Checker, targets: list[str], *, canary: bool) -> tuple[Waves, int]:
    first, *rest = targets
    if not checker.fits([first]):
        raise StuckError(first)
    if not rest:
        return [[first]], 1
    if not canary:
        return fewest_waves(checker, targets, lower_bound(checker, targets))
    waves, at_least = fewest_waves(checker, rest, lower_bound(checker, rest))
    return [[first], *waves], at_least + 1


def _describe(checker: Checker, wave: list[str], named: Collection[str]) -> Wave:
    rule, whole = checker.rule, checker.whole(wave)
    rule.renew_thorough_evaluations()
    return Wave(
        targets=tuple(sorted(name for name in whole.failed if name in named)),
        hosts_to_empty=tuple(sorted(whole.emptied)),
        impact=rule.judge(whole, reserve_failures=()).impact,
        worst_share=checker.outcome(wave).impact.share,
    )


def _refusal(checker: Checker, target: str) -> ImpossiblePlanError:
    rule = checker.rule
    outcome = rule.for_showing(worst_of(checker.partial([target]).outcomes()))
    if outcome.answer == "go":
        outcome = checker.at_the_gate([target])
    verdict = "can never go" if outcome.answer == "no-go" else "cannot be shown to be safe"
    message = f"{listed([target])} {verdict}, even alone. {explain(outcome, rule.floor)}"
    hosts = checker.hosts_harmed([target])
    if hosts and not outcome.state.emptied:
        if rule.judge(outcome.state.emptying(hosts)).answer == "go":
            message += (
                f" It can go if you cordon and empty its {counted(len(hosts), 'host')} first."
            )
            return ImpossiblePlanError(message, target, outcome.cause, tuple(sorted(hosts)))
        message += " Emptying its hosts first would not be enough."
    return ImpossiblePlanError(message, target, outcome.cause)
