"""Many single failures on top of one state: work out one of each orbit, and share it with the others."""

from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple, Protocol

import msgspec

from topology.core import refs
from topology.core.capacity.analysis import CapacityAnalysis, Routed
from topology.core.capacity.storage import Reach
from topology.core.capacity.symmetry import (
    Cable,
    Classes,
    Shape,
    SymmetryStep,
    Touched,
    moved_cable,
    orbits,
)
from topology.core.capacity.updates import CableUpdates
from topology.core.capacity.wiring import Wiring, WiringState
from topology.core.failures import Scenario
from topology.core.figures import Figures

# With fewer different failures than this there is time to work each out afresh, which gives narrower brackets.
MIN_CABLES_TO_UPDATE = 120

# Failures that are updated together, with their cables.
Batch = dict[Shape, list[int]]


class Analyser(Protocol):
    def __call__(
        self, state: WiringState, *, routed_gbps: Routed | None = None
    ) -> CapacityAnalysis: ...


class Failure(NamedTuple):
    shape: Shape
    touched: Touched
    devices: Collection[int]
    links: Collection[int]


class Shared(NamedTuple):
    figures: Figures
    limiting_cable: Cable | None
    is_tied: bool


class Sweep:
    """A result depends on the state alone, never on which names were asked for, or in what order.

    Threads may share one: at worst two work out the same entry, and store the same value.
    """

    def __init__(
        self, wiring: Wiring, base: Scenario, analyse: Analyser, designed: Reach | None
    ) -> None:
        self.wiring, self.analyse, self.designed = wiring, analyse, designed
        self.state = state = wiring.state(base)
        # With one feed down already, the other takes more with it.
        self.domains_down = wiring.failures.down(base.failed).domains
        self.before = analyse(state)
        # Lost storage is counted from the design's paths, which a symmetry of this state need not keep.
        self.classes = Classes(state, designed.kinds if designed else None)
        self.orbits_by_kind: dict[str, dict[Shape, tuple[Shape, list[SymmetryStep]]]] = {}
        self.shared: dict[str, dict[Shape, Shared]] = {}
        self.batches_by_kind: dict[str, dict[Shape, Batch]] = {}
        self.updated: dict[str, dict[Shape, Figures | None]] = {}

    def figures(self, name: str) -> Figures:
        failure = self._failure(name)
        shape = failure.shape
        if not shape.dead and not shape.cables:
            return self.before.figures
        kind = self._kind(shape) or refs.kind_of(name)
        shared = self.shared.setdefault(kind, {})
        if shape not in shared:
            shared.update(self._work_out(kind, *self._orbits(kind)[shape]))
        figures, cable, is_tied = shared[shape]
        if is_tied:
            # Parts of equal size are told apart by their hosts' names, which no symmetry keeps.
            return self.analyse(self.state.without(failure.devices, failure.links)).figures
        if cable is None:
            return figures
        limiting_link = self.wiring.link_name(
            self.classes.link(cable, failure.touched, failure.links)
        )
        return msgspec.structs.replace(figures, limiting_link=limiting_link)

    def _failure(self, name: str) -> Failure:
        link = self.wiring.failures.link_indexes.get(name)
        if link is not None:
            return Failure(*self.classes.link_shape(link), (), (link,))
        down = self.wiring.failures.down(
            [name] if refs.is_device(name) else [name, *self.domains_down]
        )
        devices = [self.wiring.numbers[device] for device in down.devices]
        return Failure(*self.classes.shape(devices, down.links), devices, down.links)

    @staticmethod
    def _kind(shape: Shape) -> str | None:
        if len(shape.dead) + len(shape.cables) > 1:
            return None
        return "device" if shape.dead else "link"

    def _orbits(self, kind: str) -> dict[Shape, tuple[Shape, list[SymmetryStep]]]:
        if kind not in self.orbits_by_kind:
            classes = self.classes
            if kind == "link":
                shapes = dict.fromkeys(classes.link_shape(link)[0] for link in classes.first_links)
            elif kind == "device":
                shapes = dict.fromkeys(
                    Shape(((twin_class, 0),), ()) for twin_class in range(len(classes.members))
                )
            else:
                names = sorted(
                    name for name in self.wiring.failures.domains if refs.kind_of(name) == kind
                )
                shapes = dict.fromkeys(self._failure(name).shape for name in names)
            # Each kind has its own search: racks may be regular where firmware is not.
            images = (
                classes.symmetries
                if kind in ("link", "device")
                else classes.symmetries_keeping(list(shapes))
            )
            self.orbits_by_kind[kind] = orbits(shapes, images)
        return self.orbits_by_kind[kind]

    def _work_out(self, kind: str, first: Shape, steps: list[SymmetryStep]) -> dict[Shape, Shared]:
        devices, links, touched = self.classes.example(first)
        figures = self._update(kind, first)
        is_tied = self.before.network.is_tied
        if figures is None:
            analysis = self.analyse(
                self.state.without(devices, links), routed_gbps=self._routed_gbps
            )
            figures, is_tied = analysis.figures, analysis.network.is_tied
        name = figures.limiting_link
        cable = (
            self.classes.cable(self.wiring.failures.link_indexes[name], touched) if name else None
        )
        orbit = {first: Shared(figures, cable, is_tied)}
        for origin, image, shape in steps:
            cable = orbit[origin].limiting_cable
            orbit[shape] = Shared(figures, cable and moved_cable(cable, image), is_tied)
        return orbit

    def _update(self, kind: str, first: Shape) -> Figures | None:
        if first.dead:
            return None
        if kind not in self.batches_by_kind:
            self.batches_by_kind[kind] = self._batches(kind)
        updated = self.updated.setdefault(kind, {})
        if first not in updated and (batch := self.batches_by_kind[kind].get(first)):
            updated.update(zip(batch, self._updates.without(list(batch.values())), strict=True))
        return updated.get(first)

    @cached_property
    def _updates(self) -> CableUpdates:
        return CableUpdates(self.state, self.before, self.designed)

    @cached_property
    def _routed_gbps(self) -> Routed | None:
        """Saves looking for a good routing after each failure, where there are enough to pay for setting it up."""
        different = {first for first, _ in self._orbits("device").values()}
        return self._updates.routed_gbps if len(different) >= MIN_CABLES_TO_UPDATE else None

    def _batches(self, kind: str) -> dict[Shape, Batch]:
        """For each failure of this kind whose figures are updated, the batch that it is updated in."""
        firsts = dict.fromkeys(first for first, _ in self._orbits(kind).values())
        cables = {
            first: self.classes.example(first)[1]
            for first in firsts
            if first.cables and not first.dead
        }
        if len(cables) < MIN_CABLES_TO_UPDATE:
            return {}
        covered = sorted(
            (first for first in cables if self._updates.covers(cables[first])),
            key=cables.__getitem__,
        )
        size = self._updates.batch
        runs = (covered[start : start + size] for start in range(0, len(covered), size))
        batches = [{first: cables[first] for first in run} for run in runs]
        return {first: batch for batch in batches for first in batch}
