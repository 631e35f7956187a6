"""Filters that every template has."""

from collections.abc import Mapping
from datetime import datetime

from django import template
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString

from fabricops.common.units import format_duration, format_gbps, format_number, format_share
from fabricops.web.slots import render_slot

register = template.Library()
register.filter("share", format_share)
register.filter("duration", format_duration)
register.filter("gbps", format_gbps)
register.simple_tag(render_slot, takes_context=True, name="slot")

# Colour always comes with a symbol. A word that is not listed is neutral, so nothing is green by accident.
SYMBOLS = {
    "good": "✓",
    "bad": "✕",
    "warn": "▲",
    "unsure": "?",
    "busy": "●",
    "plain": "–",
    "simulated": "◇",
}
WORDS_BY_TONE = {
    "good": "healthy go approved passed stable completed success undone done unaffected approve low back proven",
    "bad": "outage no-go failed never rejected rollback-failed undo-failed "
    "failure killed reject high down freeze not-back left",
    "warn": "drain-jobs aborted rolling-back holding partial rolled-back changes-requested request-changes slowed "
    "medium overridden applied undoing slow emergency stale lapsed unproved",
    "unsure": "unknown inconclusive awaiting-trace",
    "busy": "degraded running recovering submitted pending sent intended review window",
    "simulated": "simulated",
}
TONES = {word: tone for tone, words in WORDS_BY_TONE.items() for word in words.split()}


@register.filter
def badge(word: str, label: str = "") -> SafeString:
    tone = TONES.get(word, "plain")
    return format_html(
        '<span class="status status-{}"><span aria-hidden="true">{}</span> {}</span>',
        tone,
        SYMBOLS[tone],
        label or word,
    )


@register.filter
def when(moment: datetime | None, precision: str = "") -> str:
    """A time in the viewer's zone, which is named. `when:"s"` adds the seconds."""
    if not moment:
        return "–"
    return timezone.localtime(moment).strftime(
        "%Y-%m-%d %H:%M:%S %Z" if precision == "s" else "%Y-%m-%d %H:%M %Z"
    )


@register.filter
def seconds(value: float | None) -> str:
    return "–" if value is None else f"{format_number(round(value, 1))} s"


@register.filter
def is_under(share: float, floor: float) -> bool:
    return round(share, 6) < floor


@register.filter
def plain(value: object) -> str:
    """A value of a JSON document, in words."""
    if isinstance(value, dict | list):
        return ", ".join(map(plain, value.values() if isinstance(value, dict) else value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "–" if value is None else str(value)


@register.filter
def item(mapping: Mapping[str, object], key: str) -> object:
    return mapping[key]


@register.filter
def pairs(mapping: Mapping[str, object]) -> list[tuple[str, object]]:
    """For users' keys: `mapping.items` would find a key named "items" first."""
    return list(mapping.items())
