"""What one read of a live source saw. Names are spelt as the source spells them."""

from datetime import datetime

import msgspec

from topology.core.formats import Reading
from topology.core.formats.infiniband.forwarding import Tables


class ObservedPort(msgspec.Struct, frozen=True):
    device: str
    port: str
    is_up: bool
    # The rate at which it runs, where the source says.
    gbps: float | None = None
    # Why a port that is up counts as down, such as "it dropped 12 times in 5 minutes".
    trouble: str = ""
    # What else the source calls this port.
    other_names: tuple[str, ...] = ()


class SourceObservation(msgspec.Struct, frozen=True):
    # The cables that work, from a source that discovers them.
    capture: Reading | None = None
    ports: tuple[ObservedPort, ...] = ()
    # Devices that were asked and did not answer, each with the cause. They are unknown, and not gone.
    unanswered: dict[str, str] = {}
    # The port GUID of each subnet's master subnet manager.
    masters: tuple[str, ...] = ()
    # The switches' forwarding tables.
    tables: Tables | None = None
    # What a diagnostic tool printed, for a higher app to read and keep.
    tool_output: str = ""
    # When the oldest of it was true, if that was before the read began.
    true_at: datetime | None = None
