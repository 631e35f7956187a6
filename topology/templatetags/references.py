"""Filters for references to a fabric's parts. Every template has them."""

from collections.abc import Collection

from django import template

from fabricops.common.hostlists import fold_hosts
from topology.core import refs

register = template.Library()
register.filter("device_ref", refs.device_ref)


@register.filter
def host_list(parts: Collection[str]) -> str:
    """The references in a line, with the devices among them folded."""
    others = [part for part in parts if not refs.is_device(part)]
    return ", ".join(filter(None, [fold_hosts(refs.devices_in(parts)), *others]))
