from collections.abc import Iterable, Mapping
from functools import lru_cache

from django import template
from django.urls import reverse
from django.utils.http import urlencode

from fabricops.common.hostlists import fold_hosts
from fabricops.web.templatetags.display import badge
from topology.core.globs import as_pattern
from topology.core.verdict import Impact
from topology.models import Fabric
from topology.services.state import FabricState, state_of, states_of
from topology.views.tabs import tabs_of

register = template.Library()

TONE_BY_SEVERITY = {"critical": "failed", "warning": "medium"}


@register.simple_tag(takes_context=True)
def fabric_state(context: template.Context) -> FabricState:
    """The view's own, if it has one, so that the banner and the page below it tell of the same moment."""
    state = context.get("state")
    return state if isinstance(state, FabricState) else state_of(context["fabric"])


@register.filter
def states(fabrics: Iterable[Fabric]) -> list[FabricState]:
    return states_of(list(fabrics))


@register.filter
def verdict_in(impact: Impact, state: FabricState) -> str:
    return state.shown(impact).verdict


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
def chips(
    context: template.RequestContext, parameter: str, counts: Mapping[str, int]
) -> dict[str, object]:
    """Links that narrow the page's list to one value of the parameter, or widen it to all."""
    asked = context.request.GET
    kept = {name: str(text) for name, text in asked.items() if name not in (parameter, "page")}
    narrow = [
        (value, count, urlencode(kept | {parameter: value})) for value, count in counts.items()
    ]
    return {
        "chips": narrow and [("", sum(counts.values()), urlencode(kept)), *narrow],
        "chosen": asked.get(parameter, ""),
    }


@register.inclusion_tag("topology/tabs.html", takes_context=True)
def fabric_tabs(context: template.RequestContext) -> dict[str, object]:
    request = context["request"]
    tabs, pages = tabs_of(context["fabric"], request.user, request.resolver_match.url_name)
    return {"tabs": tabs, "pages": pages}
