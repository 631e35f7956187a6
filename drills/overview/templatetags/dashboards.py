"""How the dashboards show numbers."""

from django import template

from drills.overview.core.metrics import SHARE
from drills.overview.core.port_panels import PortCounters
from fabricops.common.units import format_number, format_share

register = template.Library()


@register.filter
def amount(value: float, unit: str = "") -> str:
    """Three significant digits, and large numbers in full."""
    if unit == SHARE:
        return format_share(value)
    return format_number(value, 3)


@register.filter
def value_of(port: PortCounters, metric: str) -> float | None:
    return port.values.get(metric)
