"""Parts that a cable passes through one after another, such as patch panels."""

from collections.abc import Iterable

from topology.core.fabric import Domain, Needs
from topology.core.formats.fields import name_of


def in_series(kind: str, names: Iterable[str]) -> tuple[Needs, list[Domain]]:
    """Needs under which the loss of any one of the names is fatal.

    A list under one kind would mean that any one is enough. So the second name goes under `KIND-2`, a domain that
    itself needs `KIND:NAME`, and so on.
    """
    needs: Needs = {}
    domains = []
    for place, name in enumerate(sorted({name_of(name, kind) for name in names}), 1):
        needs[kind if place == 1 else f"{kind}-{place}"] = (name,)
        if place > 1:
            domains.append(Domain(f"{kind}-{place}", name, {kind: (name,)}))
    return needs, domains
