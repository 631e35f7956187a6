"""The gate's answer: a list of checks, each with its reason and its remedy."""

from collections.abc import Collection, Iterable
from typing import Literal

import msgspec

# "cordon" and "wave" come just before those actions of a wave.
Stage = Literal["submit", "approve", "start", "cordon", "wave"]
# A note informs, and never blocks.
Status = Literal["no-go", "unknown", "overridden", "note", "go"]
Answer = Literal["go", "no-go", "unknown"]
WORKING = "A worker is working this out."


class Check(msgspec.Struct, frozen=True):
    subject: str
    status: Status
    reason: str
    remedy: str = ""
    overridable: bool = True

    @property
    def blocks(self) -> bool:
        return self.status in ("no-go", "unknown")

    @property
    def signature(self) -> str:
        """An override covers one finding in these very words, so it lapses if things get worse."""
        return f"{self.subject}: {self.reason}"


class Readiness(msgspec.Struct, frozen=True):
    answer: Answer
    stage: Stage
    checks: list[Check]

    @property
    def blockers(self) -> list[Check]:
        return [check for check in self.checks if check.blocks]

    @property
    def pending(self) -> list[Check]:
        return [check for check in self.checks if check.reason == WORKING]

    @property
    def objections(self) -> list[Check]:
        """Those that block or were overridden, and are not pending."""
        return [check for check in self.checks if check.status not in ("go", "note") and check.reason != WORKING]

    @property
    def overridable(self) -> list[Check]:
        return [check for check in self.blockers if check.overridable]

    @property
    def notes(self) -> list[Check]:
        """Those about the whole plan, which the many about single waves must not bury."""
        return [check for check in self.checks if check.status == "note" and not check.subject.startswith("Wave ")]

    @property
    def wave_notes(self) -> list[Check]:
        return [check for check in self.checks if check.status == "note" and check.subject.startswith("Wave ")]

    @property
    def passed(self) -> list[Check]:
        return [check for check in self.checks if check.status == "go"]

    def explain(self) -> str:
        reasons = (f"{check.signature} {check.remedy}".strip() for check in self.blockers)
        return "\n".join([f"The gate says {self.answer}.", *reasons])


def being_worked_out(subject: str) -> Check:
    return Check(subject, "unknown", WORKING, overridable=False)


def conclude(stage: Stage, checks: Iterable[Check], overridden: Collection[str]) -> Readiness:
    judged = [
        msgspec.structs.replace(check, status="overridden")
        if check.blocks and check.overridable and check.signature in overridden
        else check
        for check in checks
    ]
    order = ["no-go", "unknown", "overridden", "note", "go"]
    judged.sort(key=lambda check: order.index(check.status))
    statuses = {check.status for check in judged}
    return Readiness("no-go" if "no-go" in statuses else "unknown" if "unknown" in statuses else "go", stage, judged)
