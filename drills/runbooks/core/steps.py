"""The steps that a run follows, and the guards that watch it. Both are stored with the run, and hashed in its plan."""

from typing import Literal, get_args

import msgspec

from drills.runbooks.core.driver import Scalar
from drills.telemetry.core.recovery import Thresholds

# What must be back in the envelope before a drill passes.
Aspect = Literal["links", "counters", "routing", "affinity", "workload"]
ASPECTS: tuple[Aspect, ...] = get_args(Aspect)
# The connector that hands a wave to the operator's own automation.
AUTOMATION = "automation"


class BaseStep(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="kind"):
    title: str
    # From 1, where the step belongs to a wave.
    wave: int | None = None
    # A step that takes longer counts as drift from its runbook.
    expected_s: float | None = None
    # How many steps back a person's confirmation also covers this one.
    confirmed_with: int = 0


class TakeBaseline(BaseStep, frozen=True, kw_only=True, tag="baseline"):
    seconds: float


class DriverStep(BaseStep, frozen=True, kw_only=True):
    connector: str
    operation: str
    targets: tuple[str, ...]
    arguments: dict[str, Scalar] = {}
    instruction: str = ""
    # The labels of what a person who does it must type.
    record: tuple[str, ...] = ()


class Act(DriverStep, frozen=True, kw_only=True, tag="action"):
    """Changes something through a driver. Whatever ends the run, it is undone, unless it `needs` a consent."""

    id: str
    # It acts on the hosts that its wave affects, and not on the wave's targets.
    on_hosts: bool = False
    needs: Literal["job-owner-consent", "written-approval"] | None = None
    # The name of a check that must pass just before the action is sent; until then the run holds.
    precondition: str | None = None
    undo_instruction: str = ""
    # How long each may take to be read back. Without a timeout the action has until the last safe time.
    timeout_s: float | None = None
    undo_timeout_s: float = 60

    @property
    def is_outage(self) -> bool:
        return not self.on_hosts and self.needs is None

    @property
    def is_read_back(self) -> bool:
        """From the device. Otherwise someone's word is taken for it."""
        return self.connector not in ("manual", AUTOMATION)


class Verify(DriverStep, frozen=True, kw_only=True, tag="check"):
    """A reading that must be as expected. Through the manual connector, a person looks."""

    # A glob that a line of the output must match.
    expect: str = ""
    within_s: float = 0
    proves: tuple[Aspect, ...] = ()
    # If set, each target is read by itself, and must run this version.
    version: str = ""


class Undo(BaseStep, frozen=True, kw_only=True, tag="undo"):
    of: str


class Watch(BaseStep, frozen=True, kw_only=True, tag="watch"):
    seconds: float


class Settle(BaseStep, frozen=True, kw_only=True, tag="wait-stable"):
    """Waits until throughput is stable: at the baseline, or while something is out, at any useful level."""


class Task(BaseStep, frozen=True, kw_only=True, tag="task"):
    """A person does something, and confirms it."""

    instruction: str
    # The labels of what they must type.
    record: tuple[str, ...] = ()
    # The run aborts if it is still unconfirmed after this long.
    timeout_s: float | None = None


class Decide(BaseStep, frozen=True, kw_only=True, tag="decision"):
    """The decision owner says go on, or stop."""

    question: str


class Handoff(BaseStep, frozen=True, kw_only=True, tag="handoff"):
    """A member of the team must acknowledge."""

    team: str
    message: str


Step = TakeBaseline | Act | Verify | Undo | Watch | Settle | Task | Decide | Handoff


class RuleGuard(msgspec.Struct, frozen=True, omit_defaults=True):
    name: str
    for_s: float
    # The id of the series that holds the rule's query, as it was at the start, and its answers.
    series: int
    # A query for the series that it watches, which must stay as many as at the start. Empty if the rule sets a number.
    judged: str = ""


class Guards(msgspec.Struct, frozen=True, kw_only=True):
    # The run aborts once throughput has been under this share of the baseline for `abort_after_s`.
    abort_below: float
    abort_after_s: float
    stale_after_s: float
    settle_timeout_s: float
    thresholds: Thresholds
    # The run's own baseline must reach this, or the fabric was not healthy to begin with.
    least_baseline: float | None = None
    # Throughput of no more than this is an idle cluster, and the run goes on without its guard. A drill has None.
    idle_below: float | None = None
    # Step time may reach this multiple of its baseline, and errors this much above theirs.
    step_time_limit: float = 2
    errors_limit: float = 10
    expected_alarms: tuple[str, ...] = ()
    rules: tuple[RuleGuard, ...] = ()
