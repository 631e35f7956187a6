"""What else goes down when an optic is pulled: a twin-port one carries two links."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from drills.changes.core.readiness import Check
from topology.core.fabric import Link
from topology.core.failures import FailureIndex
from topology.core.graphs import connected_groups
from topology.core.optics import guessed_twins, optics_of

MOST_CABLES_NAMED = 8


def cable_labels(failures: FailureIndex, names: Collection[str]) -> dict[str, str]:
    """Both ends of each cable, for the names that are a link, or that carry a few links and nothing else."""
    links, labels = failures.fabric.links, {}
    for name in names:
        if name in failures.link_indexes:
            labels[name] = links[failures.link_indexes[name]].label
        elif name in failures.domains:
            down = failures.down([name])
            if not down.devices and 0 < len(down.links) <= MOST_CABLES_NAMED:
                cables = (links[index].label for index in sorted(down.links))
                labels[name] = "\n".join([f"{name}, which carries:", *cables])
    return labels


def check_optics(failures: FailureIndex, targets: Collection[str]) -> Iterator[Check]:
    """For a wave that may pull its targets' optics. Its capacity counts their twins as out."""
    known = [name for name in targets if name in failures]
    links, out = failures.fabric.links, failures.down(known).links
    for link in (
        links[failures.link_indexes[name]] for name in known if name in failures.link_indexes
    ):
        for optic in optics_of(link):
            if optic in failures and (others := sorted(failures.down([optic]).links - out)):
                labels = ", ".join(links[index].label for index in others[:MOST_CABLES_NAMED])
                reason = f"{optic} carries {link.label}, and also {labels}, which the plan leaves in service."
                yield Check(
                    "optic",
                    "no-go",
                    reason,
                    f"Target {optic} in place of the link.",
                    facts=(optic, link.label, labels),
                )


def sharing_optics(failures: FailureIndex, targets: Collection[str]) -> list[set[str]]:
    """The groups of links that go out together: targets on one recorded optic, and each with its possible twins."""
    by_index = {
        failures.link_indexes[name]: name for name in targets if name in failures.link_indexes
    }
    together = []
    for index, name in by_index.items():
        recorded = [optic for optic in optics_of(failures.fabric.links[index]) if optic in failures]
        mates = [by_index[mate] for mate in failures.down(recorded).links if mate in by_index]
        together.append([name, *mates, *guessed_twins(failures, [name])])
    return [group for group in connected_groups(together) if len(group) > 1]


class Twins(NamedTuple):
    # The recorded optics of a link that also carry other links, and those links.
    optics: list[str]
    known: list[Link]
    # At an end whose optic is not recorded: the links that may share one, by their port numbers.
    guessed: list[Link]


def twins_of(failures: FailureIndex, link: Link) -> Twins:
    links, own = failures.fabric.links, failures.link_indexes[link.failure_name]
    shared = [
        optic
        for optic in optics_of(link)
        if optic in failures and failures.down([optic]).links - {own}
    ]
    known = failures.down(shared).links - {own}
    guessed = [
        links[failures.link_indexes[name]] for name in guessed_twins(failures, [link.failure_name])
    ]
    return Twins(shared, [links[index] for index in sorted(known)], guessed)
