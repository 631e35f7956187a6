"""A plan of waves, or the reason why there is none."""

from collections.abc import Callable, Sequence

import msgspec

from fabricops.common.errors import FabricOpsError, InputError
from topology.core.capacity.engine import Engine
from topology.core.failures import INTACT, Scenario
from topology.core.planner.bounds import lower_bound
from topology.core.planner.checker import Checker
from topology.core.planner.search import StuckError, Waves, fewest_waves
from topology.core.safety.reasons import explain
from topology.core.safety.rule import Cause, Rule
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
    # The least share in any state that was judged: partly out, and with the reserved failure.
    worst_share: float | None
    # False if the states of the partly-out wave were sampled.
    exhaustive: bool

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

    def __init__(self, message: str, target: str, cause: Cause | None, hosts_to_empty: tuple[str, ...] = ()) -> None:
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
    minutes_per_device: float = 30,
    advance: Callable[[int], None] | None = None,
) -> WavePlan:
    """`targets` are failure names. With `canary`, the first of them goes first and alone.

    `advance` is told how many more targets have a wave.
    """
    if not 0 < len(targets) <= MAX_TARGETS:
        raise InputError(f"A plan takes from 1 to {MAX_TARGETS:,} targets, not {len(targets):,}.")
    if not 0 < minutes_per_device <= MAX_MINUTES_PER_DEVICE:
        raise InputError(f"Minutes per device must be above 0 and at most {MAX_MINUTES_PER_DEVICE:,}.")
    names = list(dict.fromkeys(map(engine.failures.canonical, targets)))
    rule = Rule(engine, names, floor=floor, reserve=reserve, present=present)
    checker = Checker(rule, names, empty_hosts=empty_hosts, advance=advance)
    try:
        waves, at_least = _search(checker, names, canary=canary)
    except StuckError as stuck:
        raise _refusal(checker, stuck.target) from None
    return WavePlan(
        waves=tuple(_describe(checker, wave) for wave in waves),
        lower_bound=at_least,
        duration_minutes=len(waves) * minutes_per_device,
        floor=floor,
        reserve=reserve,
        canary=canary,
    )


def _search(checker: Checker, targets: list[str], *, canary: bool) -> tuple[Waves, int]:
    first, *rest = targets
    if not checker.fits([first]):
        raise StuckError(first)
    checker.note_placed([first])
    if not rest:
        return [[first]], 1
    if not canary:
        return fewest_waves(checker, targets, lower_bound(checker, targets))
    waves, at_least = fewest_waves(checker, rest, lower_bound(checker, rest))
    return [[first], *waves], at_least + 1


def _describe(checker: Checker, wave: list[str]) -> Wave:
    rule, whole = checker.rule, checker.whole(wave)
    rule.renew_thorough_evaluations()
    return Wave(
        targets=tuple(sorted(wave)),
        hosts_to_empty=tuple(sorted(whole.emptied)),
        impact=rule.judge(whole, reserve_failures=()).impact,
        worst_share=checker.outcome(wave).impact.share,
        exhaustive=checker.partial(wave).exhaustive,
    )


def _refusal(checker: Checker, target: str) -> ImpossiblePlanError:
    rule = checker.rule
    outcome = rule.for_showing(rule.judge(checker.whole([target])))
    verdict = "can never go" if outcome.answer == "no-go" else "cannot be shown to be safe"
    message = f"{listed([target])} {verdict}, even alone. {explain(outcome, rule.floor)}"
    hosts = checker.hosts_harmed([target])
    if hosts and not outcome.state.emptied:
        if rule.judge(Scenario(failed=frozenset([target]), emptied=hosts)).answer == "go":
            message += f" It can go if you cordon and empty its {counted(len(hosts), 'host')} first."
            return ImpossiblePlanError(message, target, outcome.cause, tuple(sorted(hosts)))
        message += " Emptying its hosts first would not be enough."
    return ImpossiblePlanError(message, target, outcome.cause)
