"""The life of a change."""

EDITABLE = ("draft", "submitted", "changes-requested", "approved")

# For each move: the states it may start from, and the one it ends in.
TRANSITIONS = {
    "edit": (EDITABLE, "draft"),
    "submit": (("draft", "changes-requested"), "submitted"),
    "approve": (("submitted", "approved"), "approved"),
    "lapse": (("approved",), "submitted"),
    "request-changes": (("submitted", "approved"), "changes-requested"),
    "reject": (("submitted", "approved"), "rejected"),
    "cancel": (EDITABLE, "cancelled"),
    "start": (("approved",), "running"),
    "stand-down": (("running",), "approved"),
    "finish": (("running",), "review"),
    "close": (("review",), "closed"),
}
# Where a move's name does not read before "it".
VERBS = {
    "request-changes": "request changes to",
    "stand-down": "pause",
    "lapse": "withdraw the approval of",
}
STATES = ("draft", *dict.fromkeys(end for _, end in TRANSITIONS.values() if end != "draft"))


def in_words(state: str) -> str:
    """As it reads after "the change is"."""
    words = {
        "draft": "a draft",
        "changes-requested": "sent back for changes",
        "review": "in review",
    }
    return words.get(state, state)


def objection_to(state: str, rechecked_answer: str, *, is_due: bool) -> str:
    """The gate's answer, if it has turned against an approved or running change. Before the start, due is unknown."""
    if state not in ("approved", "running"):
        return ""
    if rechecked_answer not in ("", "go"):
        return rechecked_answer
    return "unknown" if is_due and state == "approved" else ""


def rollback_state_of(run_state: str | None) -> str:
    """Shown in place of a change's own state, which would say "running". Empty unless a rollback is unfinished."""
    return run_state if run_state in ("rolling-back", "rollback-failed") else ""
