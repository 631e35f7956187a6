"""Bringing switches to a version: what each runs, and the step that reads it back."""

from datetime import datetime
from typing import Literal

import msgspec

from drills.runbooks.core.steps import Act, Step, Undo, Verify
from drills.runbooks.core.versions import label_for
from topology.core.wording import listed

READING = "version"
# How long a switch that is back in service may take to answer with its new version.
ANSWERS_WITHIN_S = 120


class KnownVersion(msgspec.Struct, frozen=True, omit_defaults=True):
    # Empty if it is not known.
    version: str
    source: Literal["design", "connector", "run"]
    read_at: datetime | None = None
    # The switch that it was read from.
    identity: str = ""


class SwitchProgress(msgspec.Struct, frozen=True):
    switch: str
    # When the plan was saved. Empty if it was not known.
    current: str
    source: Literal["design", "connector", "run"]
    # `skipped` had the target already. `failed` did not show it when the run read it.
    status: Literal["skipped", "planned", "done", "failed"]
    read_back: str = ""
    # Of what was read back: measured, or typed in.
    provenance: str = ""


def version_check(
    targets: tuple[str, ...], version: str, connector: str, wave: int | None = None
) -> Verify:
    return Verify(
        title=f"Read the version of {listed(targets)}",
        wave=wave,
        connector=connector,
        operation=READING,
        targets=targets,
        instruction=f"Read the version on each switch, and type it as it is shown. It must be {version}.",
        within_s=ANSWERS_WITHIN_S,
        version=version,
        record=tuple(map(label_for, targets)) if connector == "manual" else (),
    )


def check_of_skipped(targets: tuple[str, ...], version: str, connector: str) -> Verify:
    """What the plan knew of them may be old, or only an inventory's word. None is booting."""
    return msgspec.structs.replace(
        version_check(targets, version, connector),
        title=f"Read the version of {listed(targets)}, which the plan skips",
        within_s=0,
    )


def with_version_check(wave: list[Step], check: Verify) -> list[Step]:
    """Once the switches are back, since one that is managed in band cannot answer before. Their hosts wait for it."""
    outage_ids = {step.id for step in wave if isinstance(step, Act) and step.is_outage}
    undos = [
        index for index, step in enumerate(wave) if isinstance(step, Undo) and step.of in outage_ids
    ]
    at = undos[-1] + 1 if undos else len(wave)
    while at < len(wave) and isinstance(wave[at], Verify):
        at += 1
    return [*wave[:at], check, *wave[at:]]
