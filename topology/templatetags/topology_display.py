import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from django import template
from django.urls import reverse
from django.utils.html import format_html
from django.utils.http import urlencode
from django.utils.safestring import SafeString

from fabricops.common.hostlists import fold_hosts
from fabricops.web.templatetags.display import badge
from topology.core.targets import as_pattern
from topology.models import Fabric

register = template.Library()

TONE_BY_SEVERITY = {"critical": "failed", "warning": "medium"}


@register.filter
def folded(names: Iterable[str]) -> str:
    return _folded(tuple(names))


# Folding the thousand hosts of a cut takes longer than the rest of its page.
_folded = lru_cache(512)(fold_hosts)


@register.filter
def severity_badge(severity: str) -> str:
    return badge(TONE_BY_SEVERITY.get(severity, ""), severity)


@register.simple_tag
def domain_url(fabric: Fabric, name: str) -> str:
    return f"{reverse('domain', args=[fabric.pk])}?{urlencode({'name': name})}"


@register.simple_tag
def whatif_url(fabric: Fabric, names: Iterable[str]) -> str:
    return f"{reverse('whatif', args=[fabric.pk])}?{urlencode({'fail': ', '.join(map(as_pattern, names))})}"


@register.inclusion_tag("topology/chips.html", takes_context=True)
def chips(context: template.RequestContext, parameter: str, counts: Mapping[str, int]) -> dict[str, object]:
    """Links that narrow the page's list to one value of the parameter, or widen it to all."""
    asked = context.request.GET
    kept = {name: str(text) for name, text in asked.items() if name not in (parameter, "page")}
    narrow = [(value, count, urlencode(kept | {parameter: value})) for value, count in counts.items()]
    return {
        "chips": narrow and [("", sum(counts.values()), urlencode(kept)), *narrow],
        "chosen": asked.get(parameter, ""),
    }


@register.simple_block_tag
def tab_menu(content: str, label: str) -> str:
    """Several `tab`s behind one, which names the current page if that is among them."""
    current = re.search(r'aria-current="page"[^>]*>([^<]*)<', content)
    return format_html(
        '<div class="nav-item dropdown"><button class="nav-link dropdown-toggle{}" data-bs-toggle="dropdown" '
        'aria-expanded="false">{}</button><div class="dropdown-menu">{}</div></div>',
        " active" if current else "",
        f"{label}: {current[1]}" if current else label,
        SafeString(content.replace('class="nav-link', 'class="dropdown-item')),
    )
