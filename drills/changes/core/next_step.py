"""The one thing that a change needs next, from the person who is looking at it."""

from typing import Literal

import msgspec

from drills.changes.core.readiness import Readiness

NextStep = Literal[
    "wait-for-checks",
    "edit",
    "submit",
    "approve",
    "consent",
    "wait-for-approval",
    "wait-for-consent",
    "wait-for-window",
    "unblock",
    "start",
    "follow-the-run",
    "review-afterwards",
    "wait-for-review",
    "read-the-report",
    "capture",
    "close",
    "none",
]


class Offers(msgspec.Struct, frozen=True):
    """What the services would let this person do to the change now."""

    edit: bool = False
    cancel: bool = False
    approve: bool = False
    # Request changes, or reject.
    send_back: bool = False
    consent: bool = False
    review_afterwards: bool = False
    # Paste a capture, for what no reading has proved since the work.
    capture: bool = False
    close: bool = False


def next_step(
    state: str,
    readiness: Readiness | None,
    offers: Offers,
    *,
    awaits_review: bool,
    has_report: bool,
) -> NextStep:
    if state == "running":
        return "follow-the-run"
    if readiness:
        return _before_the_run(readiness, offers)
    if awaits_review:
        return "review-afterwards" if offers.review_afterwards else "wait-for-review"
    if has_report:
        return "read-the-report"
    if offers.capture:
        return "capture"
    return "close" if state == "review" else "none"


def _before_the_run(readiness: Readiness, offers: Offers) -> NextStep:
    if offers.approve:
        return "approve"
    if offers.consent and readiness.stage != "submit":
        return "consent"
    blockers = [check for check in readiness.blockers if not (check.is_pending or check.only_waits)]
    if blockers and readiness.stage == "submit":
        return "edit"
    if blockers:
        return (
            "wait-for-consent" if all(check.code == "consent" for check in blockers) else "unblock"
        )
    if readiness.pending:
        return "wait-for-checks"
    if readiness.answer != "go":
        return "wait-for-window"
    if readiness.stage == "approve":
        return "wait-for-approval"
    return "submit" if readiness.stage == "submit" else "start"
