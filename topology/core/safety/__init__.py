"""The one safety rule that the change gate, the planner, the risk level and the maintenance limits share."""

from topology.core.safety.assessment import Outage, SafetyAssessment, SafetyFinding, assess
from topology.core.safety.rule import WORST_ANSWER_FIRST, Answer, Cause

__all__ = [
    "WORST_ANSWER_FIRST",
    "Answer",
    "Cause",
    "Outage",
    "SafetyAssessment",
    "SafetyFinding",
    "assess",
]
