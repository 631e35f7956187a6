"""How triage's words are shown."""

from django import template
from django.utils.safestring import SafeString

from drills.triage.core.cases import REMEDIES
from fabricops.common.hostlists import fold_hosts
from fabricops.web.templatetags.display import badge

register = template.Library()
register.filter("folded", fold_hosts)

# For each word, the shared word whose colour it takes.
LIKE = {
    **dict.fromkeys(
        ["sustained", "failing", "cordon", "reboot", "replace-host", "mend-subnet-manager"],
        "failed",
    ),
    **dict.fromkeys(
        ["spike", "stuck", "port-down", "replace-cable", "mend-host", "restart-exporter"], "stale"
    ),
    "investigate": "unknown",
    "quiet": "healthy",
}
LABELS = {"mend-host": "fix host", "mend-subnet-manager": "fix subnet manager"}


@register.filter
def triage_badge(word: str, label: str = "") -> SafeString:
    return badge(LIKE.get(word, word), label or LABELS.get(word) or word.replace("-", " "))


@register.filter
def remedy_button(remedy: str) -> str:
    return REMEDIES[remedy].button
