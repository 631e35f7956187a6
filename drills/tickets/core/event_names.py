"""The names of the audit log's events, which a webhook chooses from."""

# Any kind of record may also have these.
RECORD_VERBS = ("created", "updated", "deleted")
VERBS_BY_SUBJECT = {
    "action": (
        "applied arrived_late asked_again final intended left needless restored sent undo_failed undoing "
        "undone unknown withdrawn"
    ),
    "alert": "ended received silenced",
    "assessment": "made",
    "baseline": "approved retired taken",
    "bundle": "made",
    "case": "closed dismissed opened raised reopened revised",
    "change": (
        "approval_lapsed approved cancelled closed consented created edited finished linked not_reserved overridden "
        "rechecked recurrence_refused recurrence_set released replanned reserved "
        "reviewed risk_raised started stood_down submitted"
    ),
    "connector": "test_requested",
    "delivery": "replayed",
    "drill": "action_added action_done action_edited action_overdue action_reassigned judged reviewed trace_uploaded",
    "fabric": "analysed archived at_risk confirmed imported reanalysed revised unarchived",
    "fault": "cleared reported",
    "job": "confirmed ended listed",
    "livesource": "created requested",
    "monitoring": "tested",
    "probe": "finished retired skipped started",
    "restore": "confirmed held",
    "run": (
        "abort_explained abort_requested acknowledged baseline checked finished finished_again handed_off "
        "hold_requested "
        "holding output_kept overrun_allowed page_failed page_sent paged prompt_answered recovering "
        "resume_requested rollback_acknowledged rollback_failed rolling_back running stable started "
        "read step_added"
    ),
    "runbook": "saved",
    "silence": "failed lifted removed set",
    "slo": "budget_spent budget_unknown budget_within burning",
    "source": "failed loss_accepted paused recovered resumed retired",
    "template": "approved retired",
    "ticket": (
        "attached confirmed created decision_refused failing linked not_linked recovered replaced "
        "unlinked window_refused"
    ),
    "token": "revoked",
    "tooloutput": "stored withdrawn",
    "user": "created logged_in login_failed password_changed refused updated",
    "webhook": "disabled rotated",
}
EVENTS = frozenset(
    f"{subject}.{verb}" for subject, verbs in VERBS_BY_SUBJECT.items() for verb in verbs.split()
)
