from drills.changes.models.changes import Change, Claim, PlanVersion
from drills.changes.models.policies import ApprovalPolicy, Ownership, Template
from drills.changes.models.reviews import Consent, Override, Review
from drills.changes.models.schedule import Period, Recurrence, Reservation

__all__ = [
    "ApprovalPolicy",
    "Change",
    "Claim",
    "Consent",
    "Override",
    "Ownership",
    "Period",
    "PlanVersion",
    "Recurrence",
    "Reservation",
    "Review",
    "Template",
]
