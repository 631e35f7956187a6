"""What a live panel holds, and the frame in which it is read."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

import msgspec

from drills.overview.core.layout import DashboardLayout
from drills.overview.core.metrics import METRICS
from drills.overview.core.questions import MetricAnswer, MetricQuestion
from drills.triage.core.observations import Labels
from topology.core.wording import some

ROWS_SHOWN = 6
NO_DATA = "The query gives no data for this fabric now."
Origin = Literal["measured", "simulated", "none"]


class PanelRow(msgspec.Struct, frozen=True):
    label: str
    value: float
    is_over_limit: bool = False
    # Where it leads: a device's name, and for a port its cable's failure name.
    device: str | None = None
    port: str | None = None
    link: str | None = None


class PanelLine(msgspec.Struct, frozen=True):
    name: str
    # Seconds since the Unix epoch, or ranks.
    x: list[float]
    # Null where there is no data.
    y: list[float | None]


class Panel(msgspec.Struct, frozen=True, kw_only=True):
    metric: str
    title: str
    unit: str
    provenance: Origin
    at: datetime
    query: str
    # Why the present is unknown, and what to do. Both are empty where it is known.
    problem: str = ""
    remedy: str = ""
    # The one figure that stands for the panel, where there is one.
    value: float | None = None
    # The worst first.
    rows: list[PanelRow] = []
    x_axis: Literal["time", "rank"] = "time"
    lines: list[PanelLine] = []
    notes: list[str] = []


@dataclass(frozen=True)
class Meter:
    """One fabric's source at one moment."""

    ask: Callable[[MetricQuestion], MetricAnswer]
    layout: DashboardLayout
    labels: Labels
    provenance: Origin
    at: float

    def panel(self, metric: str, answer: MetricAnswer, *, is_known: bool, **contents: Any) -> Panel:
        known = METRICS[metric]
        if not is_known:
            contents.setdefault("problem", answer.problem or NO_DATA)
            contents["remedy"] = "" if answer.problem else known.remedy
        contents["notes"] = [
            *contents.get("notes", ()),
            *(f"Prometheus warns: {text}" for text in answer.warnings),
        ]
        return Panel(
            **{"metric": metric, "title": known.title, "unit": known.unit, **contents},
            provenance=self.provenance,
            at=datetime.fromtimestamp(self.at, UTC),
            query=answer.query,
        )

    def count(self, question: MetricQuestion, answer: MetricAnswer) -> int | None:
        """How many groups there are, where the answer may hold only the worst."""
        if len(answer.series) < question.most:
            return len(answer.series)
        return next(
            (int(count) for _, count in self.ask(question._replace(counted=True)).values), None
        )


def is_over_limit(metric: str, value: float) -> bool:
    limit = METRICS[metric].limit
    return limit is not None and value >= limit


def show_count(count: int | None) -> str:
    return "unknown" if count is None else f"{count:,}"


def strangers_note(names: list[str]) -> list[str]:
    """`names` has one entry for each series that was left out."""
    if not names:
        return []
    shown = some({name[:80] or "no name" for name in names}, 3)
    return [
        f"Left out: {len(names):,} series that match no device of this fabric, or more than one ({shown}). "
        "Check the host label and matchers in Monitoring."
    ]
