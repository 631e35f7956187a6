"""Lets pages and the report say whether something that a person gave still stands."""

from django import template

from drills.changes.services.authority import LAPSE_IN_WORDS, Grant, lapse_of
from drills.changes.services.requirements import template_state

register = template.Library()
register.filter("template_state", template_state)


@register.filter
def why_void(grant: Grant) -> str:
    """Empty while it stands."""
    return LAPSE_IN_WORDS.get(lapse_of(grant), "")
