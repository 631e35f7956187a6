from django import template

from drills.changes.models import Change
from drills.changes.services.readings import open_moment

register = template.Library()


@register.filter
def capture_moment(change: object) -> str:
    """A run may have no change."""
    return open_moment(change) if isinstance(change, Change) else ""
