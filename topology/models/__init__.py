from topology.models.analyses import Analysis, DomainResult, Insights, StoredAnswer, SweepPart
from topology.models.captures import Capture, Snapshot
from topology.models.conditions import Fault, Job, Outage
from topology.models.designs import DesignStep, Overlay, Renaming
from topology.models.fabrics import Fabric, Revision
from topology.models.history import CapacityStep, StateWatch
from topology.models.sources import LiveSource, Upload, UploadedFile

__all__ = [
    "Analysis",
    "CapacityStep",
    "Capture",
    "DesignStep",
    "DomainResult",
    "Fabric",
    "Fault",
    "Insights",
    "Job",
    "LiveSource",
    "Outage",
    "Overlay",
    "Renaming",
    "Revision",
    "Snapshot",
    "StateWatch",
    "StoredAnswer",
    "SweepPart",
    "Upload",
    "UploadedFile",
]
