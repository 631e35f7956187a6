"""From the ports' byte counters to the load on each cut, now and at its peak on each day."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from functools import cache
from typing import NamedTuple

import numpy as np

from drills.overview.core.questions import Labelled
from drills.triage.core.ports import PortName, cable_at, device_at, labelled_port
from topology.core.capacity.wiring import Floats
from topology.core.cuts import DOWN, UP, Cuts, Tier
from topology.core.headroom import DIRECTIONS, Direction, Flow
from topology.core.names import Resolver

DAY_S = 86_400
WEEK_S = 7 * DAY_S
STEP_S = 300

# By a cut's key, and then by the number of a day in UTC: the most that went up, and down.
Peaks = dict[str, dict[int, list[float | None]]]
# The first and the last moment.
Span = tuple[float, float]


class LinkEnds:
    """Says which end of which link a series is of. It remembers, since one read meets each port several times."""

    def __init__(self, cuts: Cuts, names: Resolver, host_label: str) -> None:
        self.cuts, self.names, self.host_label = cuts, names, host_label
        self._of_port = cache(self._find)

    def of(self, labels: dict[str, str]) -> tuple[int, bool] | None:
        """The link's index, and whether this is its lower end."""
        return self._of_port(labelled_port(labels, self.host_label))

    def _find(self, port: PortName) -> tuple[int, bool] | None:
        link = cable_at(self.names, port)
        index = self.cuts.failures.link_indexes[link.failure_name] if link else -1
        lower_end = self.cuts.lower_ends.get(index)
        return (index, device_at(self.names, port) == lower_end) if lower_end else None


class LinkLoads:
    """`gbps[link, direction, step]`, which is NaN where neither end of the link was read."""

    def __init__(self, cuts: Cuts, span: Span) -> None:
        self.cuts, self.start = cuts, span[0]
        self.gbps = np.full((len(cuts.gbps), 2, round((span[1] - span[0]) / STEP_S) + 1), np.nan)

    def add(self, series: Labelled, ends: LinkEnds, *, is_sent: bool) -> None:
        """Where both ends of a link report, or two exporters do, the higher figure counts."""
        for labels, samples in series:
            end = ends.of(labels)
            if end is None:
                continue
            index, is_lower_end = end
            known = self.gbps[index, UP if is_lower_end == is_sent else DOWN]
            for at, value in samples:
                step = round((at - self.start) / STEP_S)
                if value >= 0 and 0 <= step < len(known) and not known[step] >= value:
                    known[step] = value

    @property
    def has_every_link(self) -> bool:
        return not np.isnan(self.gbps[list(self.cuts.lower_ends)]).any()

    @property
    def first_read_at(self) -> datetime | None:
        steps = np.flatnonzero(~np.isnan(self.gbps).all(axis=(0, 1)))
        return (
            datetime.fromtimestamp(self.start + STEP_S * int(steps[0]), UTC) if len(steps) else None
        )

    def by_cut(self) -> Floats:
        """As `gbps`, with a row for each cut. It is NaN only where no link of the cut was read."""
        flat = self.gbps.reshape(len(self.gbps), -1)
        sums = self.cuts.links_in @ np.nan_to_num(flat)
        sums[self.cuts.links_in @ ~np.isnan(flat) == 0] = np.nan
        return sums.reshape(len(sums), *self.gbps.shape[1:]).round(3)


class Now(NamedTuple):
    measured: set[tuple[Tier, Direction]]
    flows: dict[str, list[Flow]]


def load_now(loads: LinkLoads, link_gbps: Floats) -> Now:
    """`loads` is of one moment, and `link_gbps` what each link could carry then. The flows have no peak yet."""
    cuts, sums = loads.cuts, loads.by_cut()[:, :, 0]
    unread = cuts.links_in @ np.where(np.isnan(loads.gbps[:, :, 0]), link_gbps[:, None], 0)
    now = Now(set(), {})
    for row in np.flatnonzero(~np.isnan(sums).all(axis=1)).tolist():
        cut = cuts.all[row]
        now.flows[cut.key] = [
            Flow(_known(sums[row, way]), _known(unread[row, way]), None) for way in (UP, DOWN)
        ]
        now.measured.update(
            (cut.tier, DIRECTIONS[way]) for way in (UP, DOWN) if not np.isnan(sums[row, way])
        )
    return now


def raise_peaks(peaks: Peaks, loads: LinkLoads) -> None:
    """A cut's links are added up at each moment first: they need not all be at their busiest at once."""
    sums = loads.by_cut()
    days = (loads.start + STEP_S * np.arange(sums.shape[2])) // DAY_S
    for day in np.unique(days).astype(int).tolist():
        highest = np.fmax.reduce(sums[:, :, days == day], axis=2)
        for row, way in np.argwhere(~np.isnan(highest)).tolist():
            pair = peaks.setdefault(loads.cuts.all[row].key, {}).setdefault(day, [None, None])
            pair[way] = max(pair[way] or 0, float(highest[row, way]))


def of_the_last_week(peaks: Peaks, now: float) -> Peaks:
    first_day = (now - WEEK_S) // DAY_S
    kept = {
        key: {day: pair for day, pair in days.items() if day >= first_day}
        for key, days in peaks.items()
    }
    return {key: days for key, days in kept.items() if days}


def with_peaks(flows: Mapping[str, list[Flow]], peaks: Peaks) -> Iterator[tuple[str, list[Flow]]]:
    for key, days in peaks.items():
        now = flows.get(key, [Flow(None, None, None)] * 2)
        highest = map(_highest, zip(*days.values(), strict=True))
        yield (
            key,
            [
                Flow(flow.now_gbps, flow.unread_gbps, peak)
                for flow, peak in zip(now, highest, strict=True)
            ],
        )


def _highest(values: Iterable[float | None]) -> float | None:
    return max((value for value in values if value is not None), default=None)


def _known(value: float) -> float | None:
    return None if np.isnan(value) else float(value)
