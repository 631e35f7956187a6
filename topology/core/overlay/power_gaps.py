"""A gap in a power chain is unknown, and never a second source. Gaps are judged once every file is in."""

from collections import defaultdict

from topology.core.overlay.editor import Editor
from topology.core.wording import some

NOUNS = {"power": "feed", "ups": "UPS"}


def close_gaps(editor: Editor) -> None:
    _drop_unfed(editor)
    for kind, noun in NOUNS.items():
        assumed = _sources_of_partners(editor, kind)
        for name, sources in sorted(assumed.items()):
            editor.set_source(name, kind, sources, needs_all=True)
        if assumed:
            editor.notes.warnings.append(
                f"No {noun} is known for {some(assumed, 10)}, so each is taken to share the {noun} of the supply that "
                f"it backs up. Name its {noun}, or write 'mains' if it has none."
            )


def _drop_unfed(editor: Editor) -> None:
    dropped = set()
    for device in list(editor.devices.values()):
        supplies = device.needs.get("power", ())
        fed = tuple(name for name in supplies if name not in editor.known_power.unfed)
        if fed and fed != supplies:
            editor.change_device(device.name, {"power": fed})
            dropped |= set(supplies) - set(fed)
    if dropped:
        editor.notes.warnings.append(
            f"Not counted as backups, as no feed is connected to them: {some(dropped, 10)}."
        )


def _sources_of_partners(editor: Editor, kind: str) -> dict[str, set[str]]:
    """For each supply with no source of this kind, those that an inventory gave to the supplies beside it."""
    feeds = {name for domain in editor.domains.values() for name in domain.needs.get("power", ())}
    assumed: dict[str, set[str]] = defaultdict(set)
    for supplies in {device.needs.get("power", ()) for device in editor.devices.values()}:
        chains = (each for name in supplies for each in editor.chain_of(name))
        traced = [name for name in chains if (name, kind) in editor.known_power.traced]
        nearest = traced if kind == "ups" else set(traced) & set(supplies)
        sources = {source for name in nearest for source in editor.source_of(name, kind)}
        for name in supplies if sources else ():
            is_a_feed = kind == "power" and name in feeds
            if not is_a_feed and not editor.sources_behind(name, kind):
                editor.spend(len(sources))
                assumed[name] |= sources
    return assumed
