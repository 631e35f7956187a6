"""Lets the pages of lower apps show the measured record beside the model."""

from typing import Any

from drills.exercises.services.coverage import measured_records
from topology.models import Fabric


def measured_record(fabric: Fabric, kind: str) -> dict[str, Any]:
    return {"kind": kind, "records": measured_records(fabric, kind) if kind else []}
