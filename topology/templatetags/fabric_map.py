"""The map's cells. They are not templates, as a page has thousands."""

from collections.abc import Iterable
from html import escape

from django import template
from django.utils.http import urlencode
from django.utils.safestring import SafeString

from fabricops.common.units import format_gbps
from topology.core.fabric_map.condition import Cell, State
from topology.core.globs import as_pattern
from topology.core.refs import label_of

register = template.Library()
register.filter("as_pattern", as_pattern)
register.filter("label_of", label_of)

# Each state's symbol and words.
LOOKS: dict[State, tuple[str, str]] = {
    "intact": ("", "nothing lost"),
    "failed": ("✕", "taken out"),
    "fault": ("!", "down now"),
    "cut-off": ("∅", "cut off"),
    "reduced": ("▲", "links down or slow"),
    "emptied": ("–", "emptied"),
    "unknown": ("?", "rate unknown"),
}


@register.simple_tag
def legend() -> list[tuple[str, str, str]]:
    return [(state, *look) for state, look in LOOKS.items()]


@register.filter
def condition(cell: Cell) -> str:
    """In words; empty where there is nothing to say."""
    words = []
    if cell.state == "reduced":
        counts = {"down": cell.links_down, "slow": cell.links_slow}
        words = [
            f"{n} of {cell.links} links {how}" if cell.links > 1 else how
            for how, n in counts.items()
            if n
        ]
    elif cell.state != "intact":
        words = [LOOKS[cell.state][1]]
    return ", ".join(words + ["limits all-to-all"] * cell.limiting)


@register.filter
def button(cell: Cell, named: bool = False) -> SafeString:
    """A click opens it, or fails it: the map's form says which."""
    return _button(cell, str(len(cell.failures)) if len(cell.failures) > 1 else "", named)


def _button(cell: Cell, mark: str, named: bool = False) -> SafeString:
    """`mark` is shown where the state has no symbol."""
    symbol, words = LOOKS[cell.state][0], condition(cell)
    if cell.in_cut:
        words = ", ".join(filter(None, [words, "among those that limit bisection"]))
    rate = f", {format_gbps(cell.designed_gbps)} Gb/s" if cell.designed_gbps else ""
    title = escape(f"{cell.name}{rate}: {words}" if words else cell.name + rate)
    text = escape(f"{symbol} {cell.name}".strip()) if named else symbol or mark
    classes = (
        [cell.state] * (cell.state != "intact") + ["cut"] * cell.in_cut + ["limit"] * cell.limiting
    )
    return SafeString(
        f'<button name="pick" value="{escape(",".join(map(as_pattern, cell.failures)))}" title="{title}"'
        + (f' class="{" ".join(classes)}"' if classes else "")
        + (f' aria-label="{title}"' if text and not named else "")
        + f">{text}</button>"
    )


@register.filter
def buttons(cells: Iterable[Cell], named: bool = False) -> SafeString:
    return SafeString("".join(button(cell, named) for cell in cells))


@register.filter
def table_cells(cells: Iterable[Cell | None], usual_gbps: float | None = None) -> SafeString:
    def mark(gbps: float | None) -> str:
        if not gbps or not usual_gbps or gbps == usual_gbps:
            return ""
        return "↓" if gbps < usual_gbps else "↑"

    return SafeString(
        "".join(
            f"<td>{_button(cell, mark(cell.designed_gbps)) if cell else ''}</td>" for cell in cells
        )
    )


@register.simple_tag(takes_context=True)
def level_url(context: template.Context, **place: str) -> str:
    """Another level of this page, with the same failures."""
    return "?" + "&".join(filter(None, [urlencode(place), context.get("failures")]))
