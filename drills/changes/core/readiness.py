"""The gate's answer: a list of checks, each with its reason and its remedy."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import Literal

import msgspec

from fabricops.common.progress import Progress

# "cordon" and "wave" come just before those actions of a wave.
Stage = Literal["submit", "approve", "start", "cordon", "wave"]
# A note informs, and never blocks.
Status = Literal["no-go", "unknown", "overridden", "note", "go"]
Answer = Literal["go", "no-go", "unknown"]
Key = tuple[str | int | None, ...]
DEFAULT_DURATION = "2h"
# By each check's code.
HEADINGS = {
    "abort-threshold": "Abort threshold",
    "approval": "Approval",
    "baseline": "Baseline",
    "capacity": "Capacity",
    "classes": "Classes",
    "connector": "Device access",
    "consent": "Agreement",
    "draining": "Draining",
    "drills": "Drills",
    "error-budget": "Error budget",
    "freeze": "Freeze",
    "guards": "Guards",
    "handoff": "Handoff",
    "headroom": "Headroom",
    "inventory": "Inventory",
    "job-list": "Jobs",
    "jobs": "Jobs",
    "load": "Load",
    "maintenance-window": "Maintenance window",
    "names": "Names",
    "optic": "Optic",
    "order-of-steps": "Order of steps",
    "other-changes": "Other changes",
    "out-already": "Out already",
    "plan": "Plan",
    "queries": "Queries",
    "redundancy": "Redundancy",
    "restored-backup": "Restored backup",
    "risk": "Risk",
    "rollback": "Rollback",
    "rollback-owner": "Rollback owner",
    "service": "Service",
    "sign-on": "Single sign-on",
    "subnet-manager": "Subnet manager",
    "targets": "Targets",
    "ticket": "Ticket",
    "topology": "Topology",
    "unlisted-jobs": "Jobs",
    "window": "Window",
    "window-not-open": "Window",
}


class Check(msgspec.Struct, frozen=True):
    """Programs read its `code`, `wave` and `facts`. The subject, the reason and the remedy are for people."""

    code: str
    status: Status
    reason: str
    remedy: str = ""
    overridable: bool = True
    wave: int | None = None
    # The names and figures that it objects to. Never the present time, or a figure that moves all the time.
    facts: tuple[str, ...] = ()
    # A worker has yet to answer.
    is_pending: bool = False
    # Its code's heading, unless another is given.
    subject: str = ""
    # Only while it is pending.
    progress: Progress | None = None

    def __post_init__(self) -> None:
        if not self.subject:
            heading = HEADINGS[self.code]
            subject = f"Wave {self.wave} {heading.lower()}" if self.wave else heading
            msgspec.structs.force_setattr(self, "subject", subject)

    @property
    def blocks(self) -> bool:
        return self.status in ("no-go", "unknown")

    @property
    def only_waits(self) -> bool:
        """It blocks, but nothing is wrong: time alone will clear it."""
        return self.code == "window-not-open"

    @property
    def key(self) -> Key:
        """What an override covers. It lapses if the facts change, and outlasts a change of wording."""
        return (self.code, self.wave, self.status, *self.facts)

    @property
    def signature(self) -> str:
        return f"{self.subject}: {self.reason}"

    def without_wave(self) -> "Check":
        """For an answer that has only one."""
        if self.wave is None:
            return self
        heading = self.facts[0] if self.code == "service" else HEADINGS[self.code]
        return msgspec.structs.replace(self, wave=None, subject=heading[0].upper() + heading[1:])


class Readiness(msgspec.Struct, frozen=True):
    answer: Answer
    stage: Stage
    checks: list[Check]

    @property
    def blockers(self) -> list[Check]:
        return [check for check in self.checks if check.blocks]

    @property
    def pending(self) -> list[Check]:
        return [check for check in self.checks if check.is_pending]

    @property
    def objections(self) -> list[Check]:
        """Those that block or were overridden, and are not pending."""
        return [
            check
            for check in self.checks
            if check.status not in ("go", "note") and not check.is_pending
        ]

    @property
    def overridable(self) -> list[Check]:
        return [check for check in self.blockers if check.overridable]

    @property
    def notes(self) -> list[Check]:
        """Those about the whole plan, which the many about single waves must not bury."""
        return [check for check in self.checks if check.status == "note" and check.wave is None]

    @property
    def wave_notes(self) -> list[Check]:
        return [check for check in self.checks if check.status == "note" and check.wave is not None]

    @property
    def passed(self) -> list[Check]:
        return [check for check in self.checks if check.status == "go"]

    @property
    def doubts_topology(self) -> bool:
        """Then a check that passed may have looked at a fabric that is not the real one."""
        return any(check.code == "topology" and check.status != "go" for check in self.checks)

    def explain(self) -> str:
        reasons = (f"{check.signature} {check.remedy}".strip() for check in self.blockers)
        return "\n".join([f"The gate says {self.answer}.", *reasons])


class MayI(msgspec.Struct, frozen=True):
    answer: Answer
    fabric: str
    targets: list[str]
    # The hosts that would be emptied first, where that was asked.
    hosts_to_empty: list[str]
    until: datetime
    checks: list[Check]


def being_worked_out(
    code: str, pending: Sequence[Progress], total: int, subject: str = ""
) -> Check:
    """`pending` is how far workers are with those of the `total` questions that are still open."""
    reason = "A worker is working this out."
    questions = Progress(f"Judging {HEADINGS[code].lower()}", total - len(pending), total)
    return Check(
        code,
        "unknown",
        reason,
        overridable=False,
        is_pending=True,
        subject=subject,
        progress=questions if total > 1 else pending[0],
    )


def conclude(stage: Stage, checks: Iterable[Check], overridden: Collection[Key]) -> Readiness:
    judged = [
        msgspec.structs.replace(check, status="overridden")
        if check.blocks and check.overridable and check.key in overridden
        else check
        for check in checks
    ]
    order = ["no-go", "unknown", "overridden", "note", "go"]
    judged.sort(key=lambda check: order.index(check.status))
    statuses = {check.status for check in judged}
    if "no-go" in statuses:
        return Readiness("no-go", stage, judged)
    if "unknown" in statuses:
        return Readiness("unknown", stage, judged)
    return Readiness("go", stage, judged)
