"""A stored plan's values as its form shows them: with their labels and units, and in the reader's time zone."""

import json
from datetime import datetime
from typing import Any

from django import template

from drills.changes.core.marking import MarkedLine, marked_lines
from drills.changes.models import Change
from drills.changes.models.plans import SHARE_FIELDS
from drills.changes.models.tuning import SETTINGS
from drills.changes.services.documents import PlanDifference
from fabricops.common.units import format_number, format_share
from fabricops.web.templatetags.display import plain, when
from topology.core.globs import as_patterns

register = template.Library()

# The parts of a plan's document that are no fields of it.
OTHER_LABELS = {"rules": "what the rules say", "connectors": "device access settings"}


@register.filter
def label_of(name: str) -> str:
    return OTHER_LABELS.get(name) or str(_field(name).verbose_name)


def in_words(name: str, value: Any) -> str:
    return "\n".join(_lines(name, value))


@register.filter
def marked(difference: PlanDifference) -> list[MarkedLine]:
    name, old, new = difference
    lines = marked_lines(_lines(name, old), _lines(name, new))
    if any(piece.kind != "same" for line in lines for piece in line.pieces):
        return lines
    # It is finer than the wording shows, and an approver must still see it.
    return marked_lines(
        [json.dumps(old, ensure_ascii=False)], [json.dumps(new, ensure_ascii=False)]
    )


def _field(name: str) -> Any:
    return SETTINGS.get(name) or Change._meta.get_field(name)


def _lines(name: str, value: Any) -> list[str]:
    if value is None:
        return []
    match name:
        case "steps":
            return [_step(step) for step in value]
        case "waves":
            return [_wave(number, wave) for number, wave in enumerate(value, 1)]
        case "fixed_waves":
            return [f"Wave {number}: {plain(names)}" for number, names in enumerate(value, 1)]
        case "pauses":
            return [f"{_time(start)} to {_time(end)}" for start, end in value]
        case "connectors":
            return [
                f"{connector}: digest {digest[:12]}" for connector, digest in sorted(value.items())
            ]
    return [_value(name, value)]


def _value(name: str, value: Any) -> str:
    if name in ("window_start", "window_end"):
        return _time(value)
    if name in SHARE_FIELDS:
        return format_share(value)
    if name in OTHER_LABELS:
        return _named(value)
    choices = Change.Driver.choices if name == "driver" else _field(name).choices
    return str(dict(choices).get(value, value)) if choices else _named(value)


def _time(stored: str) -> str:
    return when(datetime.fromisoformat(stored))


def _wave(number: int, wave: dict[str, Any]) -> str:
    targets = as_patterns([*wave.get("targets", ()), *wave.get("inspected", ())])
    hosts = f"; affects {plain(wave['hosts'])}" if wave.get("hosts") else ""
    return f"Wave {number}: {plain(targets)}{hosts}"


def _step(step: dict[str, Any]) -> str:
    wave = f"Wave {step['wave']}: " if step.get("wave") else ""
    rest = {
        name: value
        for name, value in step.items()
        if name not in ("wave", "title", "instruction", "kind")
    }
    return f"{wave}{step['title']}. {step.get('instruction', '')} {_named(rest)}"


def _named(value: Any) -> str:
    """As `plain`, but with a document's keys. They are sorted, as PostgreSQL keeps them in an order of its own."""
    if isinstance(value, dict):
        return "; ".join(f"{name}: {_named(item)}" for name, item in sorted(value.items()))
    if isinstance(value, list):
        return ", ".join(map(_named, value))
    return format_number(value, digits=12) if isinstance(value, float) else plain(value)
