"""A submitted plan in the words that its ticket gets."""

from datetime import timedelta

from django.conf import settings

from drills.changes.models import Change
from fabricops.common.units import format_share
from fabricops.web.templatetags.display import when
from topology.core import refs
from topology.services.engines import engine_of
from topology.templatetags.references import host_list

LONGEST_PART = 2_000
# What ServiceNow's fields for plans hold.
LONGEST_FIELD = 4_000
CUT_SHORT = "… (the rest is in the whole plan)"


def mark(change: Change) -> str:
    return "SIMULATED. " if change.simulated else ""


def plan_note(change: Change) -> str:
    """What an approver in the ticket decides on."""
    prediction = change.predicted
    shares = [wave.impact.share for wave in prediction.waves] if prediction else []
    known = [share for share in shares if share is not None]
    least = min(known, default=None) if known == shares else None
    parts = {
        "Plan hash": change.plan_hash,
        "Title": change.title,
        "Scope": f"{host_list(change.scope)} on {change.fabric}; waves: {len(change.waves)}",
        "Window": "; ".join(f"{when(start)} to {when(end)}" for start, end in change.windows),
        "Risk": f"{change.risk}; least capacity left (modelled): {format_share(least)}",
        "Hypothesis": change.hypothesis,
        "The work": change.work,
        "Success measures": change.success_measures,
        "Abort": _abort(change),
        "Rollback": f"{change.rollback_owner}: {change.rollback_steps}",
        "The whole plan": _address(change),
    }
    heading = (
        f"Version {change.version} of the plan. Only a decision after this note counts for it."
    )
    return "\n".join([heading, *_lines(parts)])


def field_heading(change: Change) -> str:
    return f"{mark(change)}From FabricOps, version {change.version} of the plan ({change.plan_hash[:12]})."


def field_texts(change: Change) -> dict[str, str]:
    waves = {
        f"Wave {number}": host_list(wave.subjects)
        + (f", affecting {_hosts(wave.hosts)}" if wave.hosts else "")
        for number, wave in enumerate(change.wave_list, 1)
    }
    rollback = timedelta(minutes=change.rollback_minutes)
    plans = {
        "implementation_plan": {
            "Runbook": change.definition.title,
            "Target version": change.target_version,
            "Prechecks": change.prechecks,
            "The work": change.work,
            **waves,
        },
        "backout_plan": {
            "Owner": str(change.rollback_owner),
            "Takes": f"{change.rollback_minutes:g} minutes",
            "Last safe time to reverse": "; ".join(
                when(end - rollback) for _, end in change.windows
            ),
            "Abort": _abort(change),
            "Steps": change.rollback_steps,
        },
        "test_plan": {"Hypothesis": change.hypothesis, "Success measures": change.success_measures},
    }
    top = [field_heading(change), f"The whole plan: {_address(change)}"]
    return {
        part: _cut("\n".join([*top, *_lines(lines)]), LONGEST_FIELD)
        for part, lines in plans.items()
    }


def configuration_items(change: Change) -> list[str]:
    """The devices worked on: both ends of a link, and all that a target such as a power feed takes down."""
    engine = engine_of(change.revision)
    failures = engine.failures
    targets = [name for name in change.scope if name in failures]
    devices = set(failures.down(targets).devices)
    for index in failures.down(filter(refs.is_link, targets)).links:
        link = engine.fabric.links[index]
        devices |= {link.a, link.b}
    return sorted(devices)


def _hosts(names: tuple[str, ...]) -> str:
    return host_list([refs.device_ref(name) for name in names])


def _abort(change: Change) -> str:
    return f"under {format_share(change.abort_below)} of the baseline. {change.abort_conditions}".strip()


def _address(change: Change) -> str:
    return f"{settings.SITE_URL}{change.get_absolute_url()}"


def _lines(parts: dict[str, str]) -> list[str]:
    return [f"{name}: {_cut(text, LONGEST_PART)}" for name, text in parts.items() if text]


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - len(CUT_SHORT)] + CUT_SHORT
