"""What the operator's automation is told when it asks for a wave, or gives one back."""

from typing import Literal

import msgspec

from drills.changes.core.readiness import Answer
from drills.runbooks.core.driver import Scalar

MAX_EVIDENCE_BYTES = 256 * 1024

# `busy` passes by itself, and `held` may. `out`: an earlier wave has not been given back.
State = Literal["taken", "back", "aborting", "busy", "held", "out", "stopped", "finished"]


class Handover(msgspec.Struct, frozen=True, kw_only=True):
    answer: Answer
    state: State
    reason: str
    waves: int
    # Only of a wave that was taken just now, so that no other answer can be mistaken for work to do.
    wave: int | None = None
    targets: list[str] = []
    devices: list[str] = []
    arguments: dict[str, Scalar] = {}
