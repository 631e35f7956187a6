from topology.models.analyses import Analysis, DomainResult, Insights, SweepPart
from topology.models.answers import StoredAnswer
from topology.models.conditions import Fault, Job
from topology.models.fabrics import Fabric
from topology.models.revisions import Capture, Overlay, Revision, Snapshot
from topology.models.sources import NetBoxSource, Upload, UploadedFile

__all__ = [
    "Analysis",
    "Capture",
    "DomainResult",
    "Fabric",
    "Fault",
    "Insights",
    "Job",
    "NetBoxSource",
    "Overlay",
    "Revision",
    "Snapshot",
    "StoredAnswer",
    "SweepPart",
    "Upload",
    "UploadedFile",
]
