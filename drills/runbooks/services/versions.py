"""Reading each device's version back. Nothing but the target lets its wave pass."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from drills.runbooks.core.driver import Driver
from drills.runbooks.core.steps import Verify
from drills.runbooks.core.targets import order_for
from drills.runbooks.core.versions import LONGEST_VERSION, identity_of, is_version, label_for
from drills.runbooks.models import Evidence, Prompt, StepRecord
from drills.runbooks.services.connectors import driver_of
from drills.runbooks.services.lease import Lease, StopError
from drills.telemetry.core.tools.redaction import without_secrets
from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.common.calls import for_each
from fabricops.common.secrets import without_secret_shapes
from topology.core.failures import FailureIndex
from topology.core.refs import label_of
from topology.services.engines import engine_of

# So many in one tick, side by side, so that the guards have their turn.
READ_AT_ONCE = 16


class Said(NamedTuple):
    # Empty if it could not be read.
    version: str
    error: str = ""


def read_versions(
    driver: Driver, step: Verify, failures: FailureIndex, targets: Sequence[str]
) -> dict[str, Said]:
    """One order for each device, so that no answer can be taken for another's."""
    orders = {
        name: order_for(msgspec.structs.replace(step, targets=(name,)), failures)
        for name in targets
    }

    def read(name: str) -> Said:
        try:
            readout = driver.read(orders[name])
        except Exception as error:
            return Said("", without_secret_shapes(str(error))[:LONGEST_VERSION])
        output = without_secrets(readout.output.replace("\0", "?")).strip()
        if readout.ok and len(output) <= LONGEST_VERSION:
            return Said(output)
        return Said("", f"The answer is not a version: {output[:LONGEST_VERSION]}")

    return for_each(targets, read, READ_AT_ONCE)[0]


def check_by_connector(lease: Lease, entry: StepRecord, step: Verify) -> bool:
    run = lease.run
    passed = {
        each.data.get("device") for each in run.evidence.filter(step_index=entry.index, ok=True)
    }
    unread = [name for name in step.targets if name not in passed]
    driver = driver_of(run, step.connector, step.operation)
    lease.extend(driver.deadline_s)
    said = read_versions(driver, step, engine_of(run.revision).failures, unread[:READ_AT_ONCE])
    if clock.seconds_since(entry.started_at) < step.within_s:
        # The others may still be booting.
        said = {name: each for name, each in said.items() if is_version(each.version, step.version)}
    _keep(lease, entry, step, said, "measured")
    return len(said) == len(unread)


def check_typed(lease: Lease, entry: StepRecord, step: Verify, prompt: Prompt) -> bool:
    if not prompt.answer:
        return False
    typed = lease.run.evidence.filter(
        step_index__in=[entry.index - step.confirmed_with, entry.index]
    )
    values = {
        label: value for each in typed for label, value in each.data.get("recorded", {}).items()
    }
    refusal = f"{prompt.answered_by}: {prompt.note or prompt.answer}"
    said = {name: Said(values.get(label_for(name), ""), refusal) for name in step.targets}
    _keep(lease, entry, step, said, "typed in")
    return True


def _keep(
    lease: Lease, entry: StepRecord, step: Verify, said: dict[str, Said], provenance: str
) -> None:
    """Raises StopError, once all is stored, unless each is the target."""
    if not said:
        return
    run, faults = lease.run, []
    devices = engine_of(run.revision).fabric.devices_by_name
    with lease.writing():
        for name, (version, error) in said.items():
            label, ok = label_of(name), is_version(version, step.version)
            detail = (
                f"{label} runs {version}."
                if version
                else f"The version of {label} was not read. {error}"
            )
            data = {
                "device": name,
                "version_read": version,
                "identity": identity_of(devices[label]),
            }
            facts = {"ok": ok, "detail": detail, "provenance": provenance, "data": data}
            Evidence.objects.get_or_create(
                run=run,
                step_index=entry.index,
                kind="check",
                title=f"{label} is at {step.version}",
                defaults=facts,
            )
            if not ok:
                faults.append(detail)
        if not faults:
            summary = f"{', '.join(map(label_of, said))}: at {step.version} ({provenance})"
            record(None, "run.checked", run, summary)
    if faults:
        raise StopError(f"The version must be {step.version}. {' '.join(faults[:5])}")
