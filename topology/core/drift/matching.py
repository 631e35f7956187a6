"""A design held against an actual fabric. An import asks several questions of one pair, and
matches it once.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, cached_property

from topology.core.fabric import Link, Topology
from topology.core.names import Resolver
from topology.core.spellings import is_named_by_guid, port_key

# A device's name in the design, and a port in one spelling.
End = tuple[str, str]
# Hosts place their leaves, those the spines, and those the cores.
PLACING_ROUNDS = 3

Ends = tuple[End, End]
Keys = Callable[[Ends], Iterable[Hashable]]


# Which device and port of the design each one of the actual fabric is.


class Identities:
    """By GUID where there is one, since names change and repeat; otherwise by name; otherwise by place."""

    def __init__(self, design: Topology, actual: Topology) -> None:
        self.design, self.actual = design, actual
        self.port_key = cache(port_key)
        self.design_name: dict[str, str] = {}
        # A plan may have a director as one device, with ports such as L16/U2/20, where a capture has its chips.
        self.inside: dict[str, tuple[str, str]] = {}
        self._names = Resolver(design)
        self._free = set(design.devices_by_name)
        self._match_by_guid()
        self._match_by_name()
        self._match_chips()
        recognised = set(self.design_name)
        for _ in range(PLACING_ROUNDS):
            self._match_by_place()
        # Renamed with no GUID to tell by, or replaced.
        self.known_by_place = self.design_name.keys() - recognised
        self.by_guid = {
            guid: self.design_ends(link)[side]
            for link in design.links
            for side, guid in enumerate((link.a_guid, link.b_guid))
            if guid
        }
        self.by_guid |= self._replaced_adapters()

    def design_ends(self, link: Link) -> tuple[End, End]:
        return (link.a, self.port_key(link.a_port)), (link.b, self.port_key(link.b_port))

    def actual_ends(self, link: Link) -> tuple[End, End]:
        return self._end(link.a, link.a_port, link.a_guid), self._end(
            link.b, link.b_port, link.b_guid
        )

    def is_inside_one_device(self, link: Link) -> bool:
        return (
            link.a in self.inside
            and link.b in self.inside
            and self.inside[link.a][0] == self.inside[link.b][0]
        )

    def is_replaced(self, name: str) -> bool:
        """The actual device stands where one of the design stood, and is other hardware."""
        planned, found = (
            self.design.devices_by_name[self.design_name[name]],
            self.actual.devices_by_name[name],
        )
        return bool(planned.guids and found.guids) and set(planned.guids).isdisjoint(found.guids)

    def _end(self, device: str, port: str, guid: str | None) -> End:
        if guid in self.by_guid:
            return self.by_guid[guid]
        if device in self.inside:
            whole, chip = self.inside[device]
            return whole, self.port_key(f"{chip}/{port}")
        if device not in self.design_name:
            # No name has a control character, so a new device cannot be mistaken for the design's of the same name.
            return f"\0{device}", self.port_key(port)
        planned = self.design.devices_by_name[self.design_name[device]]
        return planned.name, self.port_key(planned.port_aliases.get(port, port))

    def _match(self, name: str, design_name: str | None) -> None:
        if name not in self.design_name and design_name in self._free:
            self.design_name[name] = design_name
            self._free.remove(design_name)

    def _match_best_first(self, votes: Counter[tuple[str, str]]) -> None:
        for name, design_name in sorted(votes, key=lambda pair: (-votes[pair], pair)):
            self._match(name, design_name)

    def _unmatched(self) -> list[str]:
        return [
            name
            for name in self.actual.devices_by_name
            if name not in self.design_name and name not in self.inside
        ]

    def _match_by_guid(self) -> None:
        owner = {guid: device.name for device in self.design.devices for guid in device.guids}
        pairs = (
            (device.name, owner[guid])
            for device in self.actual.devices
            for guid in device.guids
            if guid in owner
        )
        self._match_best_first(Counter(pairs))

    def _match_by_name(self) -> None:
        for name in self._unmatched():
            self._match(name, name)
        for name in self._unmatched() if self._free else ():
            for spelling in (name, *reversed(self.actual.devices_by_name[name].former_names)):
                self._match(name, self._names.device(spelling))

    def _match_chips(self) -> None:
        for name in self._unmatched() if self._free else ():
            for chassis in self.actual.devices_by_name[name].needs.get("chassis", ()):
                whole = self._names.device(chassis)
                if whole in self._free:
                    self.inside[name] = whole, name.removeprefix(f"{chassis}/")
        self._free -= {whole for whole, _ in self.inside.values()}

    def _match_by_place(self) -> None:
        """A device is in another's place if most of its cables to known devices end where that one's did."""
        unmatched = self._unmatched()
        if not (unmatched and self._free):
            return
        occupant = {end: name for name in self._free for end in self._far_ends(self.design, name)}
        votes: Counter[tuple[str, str]] = Counter()
        for name in unmatched:
            far_ends = self._far_ends(self.actual, name)
            known = [
                (self.design_name[peer], port)
                for peer, port in far_ends
                if peer in self.design_name
            ]
            is_switch = self.actual.devices_by_name[name].is_switch
            for design_name, count in Counter(
                occupant[end] for end in known if end in occupant
            ).items():
                if (
                    2 * count > len(known)
                    and self.design.devices_by_name[design_name].is_switch == is_switch
                ):
                    votes[name, design_name] = count
        self._match_best_first(votes)

    def _replaced_adapters(self) -> dict[str, End]:
        """A new adapter that has only its factory name is the one whose cable it is on, if that one has gone."""
        seen: set[str | None] = set()
        strangers = {}
        for link in self.actual.links:
            seen.update((link.a_guid, link.b_guid))
            for side, (port, guid) in enumerate(
                ((link.a_port, link.a_guid), (link.b_port, link.b_guid))
            ):
                if guid and guid not in self.by_guid and is_named_by_guid(port, [guid]):
                    strangers[self.actual_ends(link)[1 - side]] = guid
        replaced = {}
        for link in self.design.links if strangers else ():
            ends = self.design_ends(link)
            for side, guid in enumerate((link.a_guid, link.b_guid)):
                if guid and guid not in seen and ends[1 - side] in strangers:
                    replaced[strangers[ends[1 - side]]] = ends[side]
        return replaced

    def _far_ends(self, fabric: Topology, name: str) -> Iterator[End]:
        for _, peer, index in fabric.graph.edges(name, keys=True):
            link = fabric.links[index]
            yield peer, self.port_key(link.b_port if link.a == name else link.a_port)


# Pairs the design's cables with the actual ones, from the closest likeness to the loosest.


class CablePairs:
    def __init__(self, design: Topology, actual: Topology, identities: Identities) -> None:
        self.missing = [(link, identities.design_ends(link)) for link in design.links]
        self.added = [
            (link, identities.actual_ends(link))
            for link in actual.links
            if not identities.is_inside_one_device(link)
        ]
        hosts = {device.name for device in design.devices if not device.is_switch}
        # Where two sources have no port name of a host in common, they name its ports differently ("1", "mlx5_0").
        design_ends = {end for _, ends in self.missing for end in ends}
        hosts -= {end[0] for _, ends in self.added for end in ends if end in design_ends}
        self.same = self._pair(
            lambda ends: [frozenset((end[0], "") if end[0] in hosts else end for end in ends)]
        )
        # Between the same two devices, on other ports. Those that kept one port are paired first.
        self.moved = self._pair(lambda ends: [(ends[0], ends[1][0]), (ends[1], ends[0][0])])
        self.moved += self._pair(lambda ends: [frozenset(device for device, _ in ends)])
        # A port that leads to another device than it should.
        self.miscabled = self._pair(lambda ends: ends[:1], lambda ends: ends)
        self.miscabled += self._pair(lambda ends: ends)

    def _pair(self, design_keys: Keys, actual_keys: Keys | None = None) -> list[tuple[Link, Link]]:
        """Takes the pairs that share a key out of `missing` and `added`."""
        waiting: dict[Hashable, list[int]] = defaultdict(list)
        for index in reversed(range(len(self.added))):
            for key in (actual_keys or design_keys)(self.added[index][1]):
                waiting[key].append(index)
        pairs, unpaired = [], []
        taken: set[int] = set()
        for link, ends in self.missing:
            found = _first_free([waiting.get(key, []) for key in design_keys(ends)], taken)
            if found is None:
                unpaired.append((link, ends))
            else:
                taken.add(found)
                pairs.append((link, self.added[found][0]))
        self.missing = unpaired
        self.added = [cable for index, cable in enumerate(self.added) if index not in taken]
        return pairs


def _first_free(queues: list[list[int]], taken: set[int]) -> int | None:
    for queue in queues:
        while queue:
            index = queue.pop()
            if index not in taken:
                return index
    return None


class Match:
    def __init__(self, design: Topology, actual: Topology) -> None:
        self.identities = Identities(design, actual)

    @cached_property
    def cables(self) -> CablePairs:
        return CablePairs(self.identities.design, self.identities.actual, self.identities)


# By the ids of both fabrics, which each match keeps alive.
_shared: ContextVar[dict[tuple[int, int], Match] | None] = ContextVar("matches", default=None)


def match(design: Topology, actual: Topology) -> Match:
    shared, key = _shared.get(), (id(design), id(actual))
    if shared is None:
        return Match(design, actual)
    if key not in shared:
        shared[key] = Match(design, actual)
    return shared[key]


@contextmanager
def sharing_matches() -> Iterator[None]:
    token = _shared.set({})
    try:
        yield
    finally:
        _shared.reset(token)
