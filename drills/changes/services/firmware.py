"""What the switches of a campaign run: before it, and as read back."""

from datetime import timedelta
from typing import Literal

import msgspec
from django.db.models import QuerySet

from drills.changes.core.firmware import READING, KnownVersion, SwitchProgress, version_check
from drills.changes.models import Change
from drills.runbooks.core.versions import designed_version, identity_of, is_version
from drills.runbooks.models import Evidence
from drills.runbooks.services.connectors import load_driver, require_bound
from drills.runbooks.services.versions import READ_AT_ONCE, Said, read_versions
from fabricops.common import clock
from fabricops.common.errors import InputError
from topology.core.refs import is_device, label_of
from topology.core.wording import listed
from topology.services.state import FabricState, state_of

READ_FOR_AT_MOST_S = 60


def still_to_do(change: Change, state: FabricState, targets: list[str]) -> list[str]:
    """Notes on the change what each target runs now. One whose version is not known is never skipped."""
    if not change.target_version:
        change.versions_before = {}
        return targets
    if change.is_drill:
        raise InputError("A drill has no target version.")
    others = [name for name in targets if not is_device(name)]
    if others:
        raise InputError(f"A target version is for devices, and not for {listed(others)}.")
    known = _known_versions(change, state, targets)
    change.versions_before = msgspec.to_builtins(known)
    left = [name for name in targets if not is_version(known[name].version, change.target_version)]
    # A run reads the skipped switches. With none left there is no run, so the design's word is too little.
    left = left or [name for name in targets if known[name].source == "design"]
    if not left:
        raise InputError(
            f"Nothing is left to do: every target already runs {change.target_version}."
        )
    return left


def can_read_versions(change: Change) -> bool:
    try:
        return (
            bool(change.target_version) and load_driver(change.driver).operation(READING).is_reading
        )
    except InputError:
        return False


def ask_connector(change: Change) -> dict[str, object]:
    """For `Change.versions_before`. A switch that does not answer becomes unknown."""
    if not can_read_versions(change):
        raise InputError(
            f"This takes a target version, and device access with the reading '{READING}'."
        )
    require_bound(change.driver, change.fabric)
    engine, driver, began = state_of(change.fabric).engine, load_driver(change.driver), clock.now()
    targets = list(engine.names.expand(change.targets))
    step = version_check((), change.target_version, change.driver)
    found: dict[str, Said] = {}
    for first in range(0, len(targets), READ_AT_ONCE):
        if clock.seconds_since(began) > READ_FOR_AT_MOST_S:
            raise InputError(
                f"Only {first} of {len(targets)} switches answered in {READ_FOR_AT_MOST_S} s."
            )
        found |= read_versions(driver, step, engine.failures, targets[first : first + READ_AT_ONCE])
    if not any(said.version for said in found.values()):
        raise InputError(f"No switch gave its version. {found[targets[0]].error}")
    devices = engine.fabric.devices_by_name
    return {
        name: msgspec.to_builtins(
            KnownVersion(said.version, "connector", began, identity_of(devices[label_of(name)]))
        )
        for name, said in found.items()
    }


def progress_of(change: Change) -> list[SwitchProgress]:
    """Each switch of the campaign, in the order of its waves. Those that were skipped come last."""
    if not change.target_version:
        return []
    before = msgspec.convert(change.versions_before, dict[str, KnownVersion])
    own = _read_back(change).filter(run__in=change.runs.all()).prefetch_related("run")
    read = {each.data["device"]: each for each in own}
    scope, rows = dict.fromkeys(change.scope), []
    # A switch that was renamed before its run is read back under its new name.
    for name in dict.fromkeys([*scope, *read, *sorted(before)]):
        known = before.get(name, KnownVersion("", "design"))
        row = SwitchProgress(
            label_of(name), known.version, known.source, "planned" if name in scope else "skipped"
        )
        seen = read.get(name)
        # What a start that touched nothing has read is "before" to the plan that was made from it.
        if seen and (known.source, known.read_at) != ("run", seen.at):
            passed: Literal["skipped", "done"] = "done" if _is_of_a_wave(seen) else "skipped"
            outcome = {"read_back": seen.data["version_read"], "provenance": seen.provenance}
            row = msgspec.structs.replace(row, status=passed if seen.ok else "failed", **outcome)
        rows.append(row)
    return rows


def _is_of_a_wave(seen: Evidence) -> bool:
    return seen.step_index is not None and "wave" in seen.run.steps[seen.step_index]


def _read_back(change: Change) -> QuerySet[Evidence]:
    return Evidence.objects.filter(
        run__fabric=change.fabric_id, data__has_key="version_read"
    ).order_by("id")


def _known_versions(
    change: Change, state: FabricState, targets: list[str]
) -> dict[str, KnownVersion]:
    """The newest reading of each switch, for as long as a capture would count. Failing that, the design's word."""
    oldest = clock.now() - timedelta(days=change.fabric.max_topology_age_days)
    readings = list(msgspec.convert(change.versions_before, dict[str, KnownVersion]).items())
    for data, at in _read_back(change).filter(at__gte=oldest).values_list("data", "at"):
        readings.append(
            (data["device"], KnownVersion(data["version_read"], "run", at, data["identity"]))
        )
    dated = sorted(
        ((known.read_at, name, known) for name, known in readings if known.read_at),
        key=lambda row: row[0],
    )
    newest = {name: known for at, name, known in dated if at >= oldest}
    found = {}
    for name in targets:
        device, read = state.engine.fabric.devices_by_name[label_of(name)], newest.get(name)
        is_current = read is not None and read.identity == identity_of(device)
        found[name] = (
            read if read and is_current else KnownVersion(designed_version(device), "design")
        )
    return found
