"""Which failures are the same but for names, found from the fabric's symmetries."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from topology.core.capacity.idle import idle_ports
from topology.core.capacity.wiring import Ints, WiringState, comparable
from topology.core.fabric import MAY_BE_STATIC

Hashes = NDArray[np.uint64]

# A few random symmetries nearly always reach whatever all of them can. One that is missed only costs time.
ATTEMPTS = 3

# A class of twins, and which of the members that a failure touches. ANY_OTHER is a member that it does not.
End = tuple[int, int]
ANY_OTHER = -1
# Two ends and a rate, which is -1 where it is missing.
Cable = tuple[End, End, float]
# For each class, the members that a failure touches.
Touched = dict[int, list[int]]


# Random symmetries of a coloured graph. Hashing only guides the search: each one found is checked
# edge by edge.


def symmetries(colours: Ints, a: Ints, b: Ints, edge_colours: Ints) -> list[Ints]:
    """Permutations of the nodes that keep every colour. Each edge is listed once, and its colour is above 0."""
    ends = np.r_[a, b], np.r_[b, a]
    graph = sparse.csr_array((np.tile(edge_colours, 2), ends), shape=(len(colours),) * 2)
    hashed = sparse.csr_array(
        (mix(graph.data.astype(np.uint64)), graph.indices, graph.indptr), shape=graph.shape
    )
    refined = _refine(hashed, mix(colours.astype(np.uint64)))
    if not len(_repeated(refined)):
        return []
    random = np.random.default_rng(0)
    reference = _random_order(hashed, refined, random)
    found = []
    for _ in range(ATTEMPTS):
        image = np.empty(len(colours), dtype=np.intp)
        image[reference] = _random_order(hashed, refined, random)
        if (colours[image] == colours).all() and not (graph[image][:, image] != graph).nnz:
            found.append(image)
    return found


def _random_order(graph: sparse.csr_array, colours: Hashes, random: np.random.Generator) -> Ints:
    """Single out one of the nodes that look alike, at random, until none do."""
    while len(alike := _repeated(colours)):
        colours = colours.copy()
        colours[random.choice(np.flatnonzero(colours == alike[0]))] ^= np.uint64(1)
        colours = _refine(graph, colours)
    return colours.argsort()


def _refine(graph: sparse.csr_array, colours: Hashes) -> Hashes:
    """Colour each node by its neighbours' colours, until that tells no more nodes apart."""
    repeats = len(_repeated(colours))
    while True:
        mixed = mix(colours)
        colours = mix(mixed + graph @ mixed)
        before, repeats = repeats, len(_repeated(colours))
        if repeats >= before:
            return colours


def _repeated(colours: Hashes) -> Hashes:
    ordered = np.sort(colours)
    return ordered[1:][ordered[1:] == ordered[:-1]]


def mix(values: Hashes) -> Hashes:
    values = (values + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    values = (values ^ (values >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
    return values ^ (values >> np.uint64(32))


# Which failures are the same but for names.
#
# Twins can be exchanged freely, so a failure is known by its shape: what it takes from each class
# of twins. Shapes that a checked symmetry carries onto each other form an orbit, and have the same
# figures.


class Shape(NamedTuple):
    dead: tuple[End, ...]
    # Without the dead devices' cables.
    cables: tuple[Cable, ...]


class SymmetryStep(NamedTuple):
    """`image` carries the classes of `origin` to those of `shape`."""

    origin: Shape
    image: list[int]
    shape: Shape


def moved_cable(cable: Cable, image: list[int]) -> Cable:
    (class_a, member_a), (class_b, member_b), gbps = cable
    a, b = (image[class_a], member_a), (image[class_b], member_b)
    return (a, b, gbps) if a < b else (b, a, gbps)


def moved(shape: Shape, image: list[int]) -> Shape:
    dead = sorted((image[twin_class], member) for twin_class, member in shape.dead)
    return Shape(tuple(dead), tuple(sorted(moved_cable(cable, image) for cable in shape.cables)))


def orbits(
    shapes: Collection[Shape], images: list[list[int]]
) -> dict[Shape, tuple[Shape, list[SymmetryStep]]]:
    """For each shape, the first of its orbit, and the steps that reach all the others from that one."""
    found: dict[Shape, tuple[Shape, list[SymmetryStep]]] = {}
    for first in shapes:
        if first in found:
            continue
        steps: list[SymmetryStep] = []
        found[first] = first, steps
        pending = [first]
        for origin in pending:
            for image in images:
                shape = moved(origin, image)
                if shape in shapes and shape not in found:
                    found[shape] = first, steps
                    steps.append(SymmetryStep(origin, image, shape))
                    pending.append(shape)
    return found


class Classes:
    """The classes of twins of one state, over all its devices: storage hosts too can hold a fabric together."""

    def __init__(self, state: WiringState, kinds: Ints | None = None) -> None:
        """A symmetry carries a device only to one of the same kind."""
        self.state, self.kinds = state, kinds
        wiring = state.wiring
        self.firsts, class_of = np.unique(state.twins(), return_inverse=True)
        self.class_of: list[int] = class_of.tolist()
        self.members: list[list[int]] = [[] for _ in self.firsts]
        for device, twin_class in enumerate(self.class_of):
            self.members[twin_class].append(device)
        self.a: list[int] = wiring.a.tolist()
        self.b: list[int] = wiring.b.tolist()
        self.gbps: list[float] = comparable(state.gbps).tolist()
        self.link_up: list[bool] = state.link_up.tolist()
        is_first = np.isin(np.arange(len(class_of)), self.firsts)
        self.first_links: list[int] = np.flatnonzero(
            state.link_up & is_first[wiring.a] & is_first[wiring.b]
        ).tolist()

    def link_shape(self, link: int) -> tuple[Shape, Touched]:
        """The same as `shape`, for the commonest failure, and quicker."""
        if not self.link_up[link]:
            return Shape((), ()), {}
        a, b = self.a[link], self.b[link]
        if self.class_of[a] > self.class_of[b]:
            a, b = b, a
        class_a, class_b = self.class_of[a], self.class_of[b]
        cable = (class_a, 0), (class_b, 0), self.gbps[link]
        return Shape((), (cable,)), {class_a: [a], class_b: [b]}

    def shape(self, devices: Iterable[int], links: Iterable[int]) -> tuple[Shape, Touched]:
        dead = {device for device in devices if self.state.device_up[device]}
        cut = [
            link
            for link in links
            if self.link_up[link] and self.a[link] not in dead and self.b[link] not in dead
        ]
        touched: Touched = {}
        for device in sorted(dead) + sorted(
            {end for link in cut for end in (self.a[link], self.b[link])}
        ):
            touched.setdefault(self.class_of[device], []).append(device)
        dead_ends = sorted(self._end(device, touched) for device in dead)
        return Shape(
            tuple(dead_ends), tuple(sorted(self.cable(link, touched) for link in cut))
        ), touched

    def cable(self, link: int, touched: Touched) -> Cable:
        a, b = self._end(self.a[link], touched), self._end(self.b[link], touched)
        return min(a, b), max(a, b), self.gbps[link]

    def link(self, cable: Cable, touched: Touched, avoiding: Collection[int]) -> int:
        """The inverse of `cable`."""
        a, b = self._device(cable[0], touched), self._device(cable[1], touched)
        for link in self.state.wiring.links_between[(a, b) if a < b else (b, a)]:
            if self.link_up[link] and self.gbps[link] == cable[2] and link not in avoiding:
                return link
        raise AssertionError("Twins have the same cables")

    def example(self, shape: Shape) -> tuple[list[int], list[int], Touched]:
        """The dead devices and links of one failure that has this shape."""
        ends = [*shape.dead, *(end for cable in shape.cables for end in cable[:2])]
        touched = {
            twin_class: self.members[twin_class][: member + 1]
            for twin_class, member in sorted(ends)
        }
        links: list[int] = []
        for cable in shape.cables:
            links.append(self.link(cable, touched, links))
        return [self._device(end, touched) for end in shape.dead], links, touched

    @cached_property
    def symmetries(self) -> list[list[int]]:
        return self.symmetries_keeping([])

    def symmetries_keeping(self, shapes: Sequence[Shape]) -> list[list[int]]:
        """Each shape joins the graph as a node, so that the search prefers symmetries that map them to each other."""
        state, count = self.state, len(self.firsts)
        rates: dict[tuple[int, int], list[float]] = defaultdict(list)
        for link in self.first_links:
            a, b = self.class_of[self.a[link]], self.class_of[self.b[link]]
            rates[min(a, b), max(a, b)].append(self.gbps[link])
        edges: dict[tuple[int, int], Hashable] = {
            pair: tuple(sorted(gbps)) for pair, gbps in rates.items()
        }
        for node, shape in enumerate(shapes, count):
            ends = [*shape.dead, *(end for cable in shape.cables for end in cable[:2])]
            edges.update(
                {
                    (twin_class, node): times
                    for twin_class, times in Counter(end[0] for end in ends).items()
                }
            )
        traits = [
            state.wiring.tier,
            state.device_up,
            state.counted,
            state.lost_a_port() & state.counted,
        ]
        if state.wiring.fabric.routing in MAY_BE_STATIC:
            traits.extend(counts.astype(np.intp) for counts in idle_ports(state))
        if self.kinds is not None:
            traits.append(self.kinds)
        nodes = zip(
            map(len, self.members), *(trait[self.firsts].tolist() for trait in traits), strict=True
        )
        colours = _numbered([*nodes, *(len(shape.dead) for shape in shapes)])
        pairs = np.array(list(edges), dtype=np.intp).reshape(-1, 2).T
        found = symmetries(colours, pairs[0], pairs[1], _numbered(edges.values()))
        return [image[:count].tolist() for image in found]

    def _end(self, device: int, touched: Touched) -> End:
        members = touched.get(self.class_of[device], [])
        return self.class_of[device], members.index(device) if device in members else ANY_OTHER

    def _device(self, end: End, touched: Touched) -> int:
        twin_class, member = end
        if member != ANY_OTHER:
            return touched[twin_class][member]
        if twin_class not in touched:
            return self.members[twin_class][0]
        return next(
            device for device in self.members[twin_class] if device not in touched[twin_class]
        )


def _numbered(values: Iterable[Hashable]) -> Ints:
    numbers: dict[Hashable, int] = {}
    return np.array(
        [numbers.setdefault(value, len(numbers) + 1) for value in values], dtype=np.intp
    )
