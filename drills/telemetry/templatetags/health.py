"""How the pages show health."""

from django import template
from django.utils.safestring import SafeString

from drills.telemetry.core.context import facts_of
from fabricops.common.units import format_number
from fabricops.web.templatetags.display import badge, plain

register = template.Library()
register.filter("context_facts", facts_of)

# For each of this app's words, the shared word whose colour it takes.
LIKE = {
    **dict.fromkeys(["sick", "error", "spent", "worse", "firing"], "failed"),
    **dict.fromkeys(["warning", "unapproved", "unlike", "weak"], "stale"),
    **dict.fromkeys(["within", "better", "quiet"], "healthy"),
    "gap": "unknown",
}
# The keys of an output's summary that do not read as words.
SUMMARY_LABELS = {
    "peak_busbw_gb_per_s": "Peak bus bandwidth (GB/s)",
    "peak_gbps": "Peak bandwidth (Gb/s)",
    "typical_latency_us": "Typical latency (µs)",
    "median_step_time_s": "Median step time (s)",
    "failed": "Reported an error",
    "complete": "Ran to its end",
    "rows": "Rows of results",
    "masters": "Master subnet managers",
    "standbys": "Standby subnet managers",
    "managers": "Subnet managers",
    "infiniband_ports": "InfiniBand ports",
    "saturated": "Counters at their maximum",
    "saturated_counters": "Counters at their maximum",
    "trust": "Trust mode",
    "dscp_26_priority": "Priority of DSCP 26",
    "pfc_priorities": "Priorities with PFC counters",
    "pfc_enabled_priorities": "Priorities with PFC on",
    "ecn_enabled_priorities": "Priorities with ECN on",
    "uses_rdma": "Uses RDMA",
    "has_rdma_transport": "Has an RDMA transport",
}


@register.filter
def summary_label(key: str) -> str:
    return SUMMARY_LABELS.get(key) or key.replace("_", " ")


@register.filter
def health_badge(word: str, label: str = "") -> SafeString:
    return badge(LIKE.get(word, word), label or word)


@register.filter
def figure(value: object) -> str:
    """Four significant digits, and whole numbers in full."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return plain(value) or "none"
    return format_number(value, digits=4)
