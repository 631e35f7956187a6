"""From slow pairs to the cable or the host that they share."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from msgspec import Struct

from drills.triage.core.host_pairs import HostPair
from topology.core.fabric import Link
from topology.core.graphs import hops_from
from topology.core.names import Resolver

End = tuple[str, str]  # a host and a rail
MOST_NAMED = 6


class Suspect(Struct, frozen=True):
    # Failure names. One means that the cable is found; more, that the probes cannot tell which.
    links: list[str]
    pairs: list[HostPair]
    text: str
    # Set where the host as a whole is suspected, and no one cable.
    host: str = ""

    @property
    def ends(self) -> set[End]:
        """Those that all its pairs share, or else all of them."""
        each = [set(_ends(pair)) for pair in self.pairs]
        if self.host:
            return {end for ends in each for end in ends if end[0] == self.host}
        return set.intersection(*each) or set.union(*each)


class Outcomes:
    def __init__(self, names: Resolver, is_slow: Mapping[HostPair, bool]) -> None:
        """`is_slow` has the pairs that gave a figure."""
        self.names, self.is_slow = names, is_slow
        self.pairs_at: dict[End, list[HostPair]] = {}
        for pair in is_slow:
            for end in _ends(pair):
                self.pairs_at.setdefault(end, []).append(pair)
        self.proven = {end for pair, slow in is_slow.items() if not slow for end in _ends(pair)}

    def doubtful_ends(self) -> list[End]:
        """Never fast, and slow with a host that was fast with another."""
        return [
            end
            for end, pairs in self.pairs_at.items()
            if end not in self.proven
            and any(other in self.proven for pair in pairs for other in _ends(pair))
        ]

    def second_opinions(self, idle: Sequence[str]) -> list[HostPair]:
        """A host's own cable is told from its switch's uplinks by a neighbour on that switch."""
        opinions = []
        for host, rail in self.doubtful_ends():
            if not any(map(self._is_local, self.pairs_at[host, rail])):
                near = [
                    other
                    for other in idle
                    if other != host and self._is_local(HostPair(host, other, rail))
                ]
                if near:
                    opinions.append(
                        HostPair(
                            host,
                            min(near, key=lambda other: (other, rail) not in self.proven),
                            rail,
                        )
                    )
        return opinions

    def suspects(self) -> Iterator[Suspect]:
        unexplained = [pair for pair, slow in self.is_slow.items() if slow]
        for host, ends in self._slow_ends().items():
            for suspect in self._of_host(host, ends):
                yield suspect
                unexplained = [pair for pair in unexplained if pair not in suspect.pairs]
        if unexplained:
            yield _suspect(self._shared_cables(unexplained), unexplained)

    def _slow_ends(self) -> dict[str, list[End]]:
        """By host, those that were slow even with a neighbour."""
        found: dict[str, list[End]] = {}
        for end in self.doubtful_ends():
            pairs = self.pairs_at[end]
            local = [pair for pair in pairs if self._is_local(pair)]
            if local and (len(pairs) > 1 or any(other in self.proven for other in _ends(local[0]))):
                found.setdefault(end[0], []).append(end)
        return found

    def _of_host(self, host: str, ends: list[End]) -> list[Suspect]:
        cables: list[str] = [link.failure_name for end in ends for link in self._cables(end)]
        if len(cables) > 1 and len(cables) == len(self._cables((host, ""))):
            pairs = [pair for end in ends for pair in self.pairs_at[end]]
            text = f"{host} is slow with every host that it met, even a neighbour: {_named(pairs)}."
            return [Suspect(cables, pairs, text, host)]
        return [_suspect(self._cables(end), self.pairs_at[end]) for end in ends]

    def _shared_cables(self, pairs: list[HostPair]) -> list[Link]:
        shared = self._may_cross(pairs[0])
        for pair in pairs[1:]:
            if shared:
                shared = {
                    name: link for name, link in self._may_cross(pair).items() if name in shared
                }
        return list(shared.values())

    def _cables(self, end: End) -> list[Link]:
        host, rail = end
        # A round can outlast a rename.
        device = self.names.device(host)
        ports = self.names.ports(device) if device else {}
        return [
            self.names.fabric.links[index] for port, index in ports.items() if rail in ("", port)
        ]

    def _switches(self, end: End) -> set[str]:
        device = self.names.device(end[0]) or end[0]
        return {link.peer_of(device) for link in self._cables(end)}

    def _is_local(self, pair: HostPair) -> bool:
        near, far = map(self._switches, _ends(pair))
        return bool(near) and near == far

    def _may_cross(self, pair: HostPair) -> dict[str, Link]:
        """The cables on its shortest paths, but for those of a host that was fast with another."""
        links = [
            link for end in _ends(pair) if end not in self.proven for link in self._cables(end)
        ]
        fabric = self.names.fabric
        switches = fabric.switch_graph
        sources, sinks = (
            [name for name in self._switches(end) if name in switches] for end in _ends(pair)
        )
        out, back = hops_from(switches, sources), hops_from(switches, sinks)
        hops = min((out[switch] for switch in sinks if switch in out), default=0)
        crossed = [
            index
            for near in out
            for far in switches.neighbors(near)
            if out[near] + 1 + back.get(far, hops) == hops
            for index in fabric.graph[near][far]
        ]
        links += [fabric.links[index] for index in sorted(crossed)]
        return {link.failure_name: link for link in links}


def _ends(pair: HostPair) -> tuple[End, End]:
    return (pair.host, pair.rail), (pair.peer, pair.rail)


def failing_hosts(failed: Collection[HostPair], worked: Collection[HostPair]) -> Iterator[Suspect]:
    """Those on which the benchmark fails with several peers, and works with none, though it works for such a peer."""
    working = {end for pair in worked for end in _ends(pair)}
    pairs_at: dict[End, list[HostPair]] = {}
    for pair in failed:
        for end in set(_ends(pair)) - working:
            pairs_at.setdefault(end, []).append(pair)
    by_host: dict[str, list[HostPair]] = {}
    for end, pairs in sorted(pairs_at.items()):
        peers = {other for pair in pairs for other in _ends(pair)} - {end}
        if len(peers) > 1 and peers & working:
            by_host.setdefault(end[0], []).extend(pairs)
    for host, pairs in by_host.items():
        rails = ", ".join(sorted({pair.rail for pair in pairs} - {""}))
        where = f" on {rails}" if rails else ""
        yield Suspect(
            [],
            pairs,
            f"{host} failed every benchmark{where}, while its peers did not: {_named(pairs)}.",
            host,
        )


def _named(pairs: list[HostPair]) -> str:
    names = list(dict.fromkeys(f"{pair.host} to {pair.peer}" for pair in pairs))
    more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
    return "; ".join(names[:MOST_NAMED]) + more


def _suspect(links: list[Link], pairs: list[HostPair]) -> Suspect:
    slow = _named(pairs)
    named = ", ".join(link.label for link in links[:MOST_NAMED]) + (
        ", …" if len(links) > MOST_NAMED else ""
    )
    if len(links) == 1:
        text = f"Only the link {named} explains these slow pairs: {slow}."
    elif links:
        text = f"These pairs are slow: {slow}. They share {len(links)} cables, and probes cannot tell which: {named}."
    else:
        text = f"These pairs are slow, and no one cable explains them: {slow}."
    return Suspect([link.failure_name for link in links], pairs, text)
