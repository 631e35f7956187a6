"""How a higher app adds a part to a lower app's page, which may neither include its templates nor load its tags.

The page says `{% slot "name" arguments %}`, and the higher app calls `fill_slot` in its `apps.py`.
"""

from collections.abc import Callable
from typing import Any

from django.template import Context
from django.utils.html import format_html_join
from django.utils.safestring import SafeString

# Takes the slot's arguments, and gives what its template needs beyond the page's own variables.
Variables = Callable[..., dict[str, Any]]

SLOTS: dict[str, dict[str, Variables]] = {}


def fill_slot(name: str, template_name: str, variables: Variables = dict) -> None:
    SLOTS.setdefault(name, {})[template_name] = variables


def render_slot(context: Context, name: str, *arguments: object) -> SafeString:
    """In the order of INSTALLED_APPS."""
    assert context.template is not None
    parts = []
    for template_name, variables in SLOTS[name].items():
        with context.push(variables(*arguments)):
            parts.append([context.template.engine.get_template(template_name).render(context)])
    return format_html_join("", "{}", parts)
