from drills.runbooks.models.connectors import Connector
from drills.runbooks.models.evidence import Evidence, Page, Signal
from drills.runbooks.models.journal import Action, Prompt, QueuedJob, StepRecord
from drills.runbooks.models.runbooks import Runbook
from drills.runbooks.models.runs import Run

__all__ = [
    "Action",
    "Connector",
    "Evidence",
    "Page",
    "Prompt",
    "QueuedJob",
    "Run",
    "Runbook",
    "Signal",
    "StepRecord",
]
