"""The states of a run and of its actions."""

RUN_TRANSITIONS = {
    "running": {"holding", "rolling-back", "completed"},
    "holding": {"running", "rolling-back"},
    "rolling-back": {"recovering", "rollback-failed"},
    # Not an end: the undo is tried again until it is read back, or a person answers for it.
    "rollback-failed": {"recovering", "aborted"},
    # These two roll back again if an action arrives after its undo.
    "recovering": {"aborted", "rolling-back"},
    "completed": set[str](),
    "aborted": {"rolling-back"},
}
END_STATES = ("completed", "aborted")
# In these a run may still take a step forward.
FORWARD_STATES = ("running", "holding")
