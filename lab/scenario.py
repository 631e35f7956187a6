"""A drill that the product runs in a lab, and what must come of it."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from lab.client import Crew, Json


class Outcome(NamedTuple):
    """The product's own records."""

    drill: Json
    run: Json
    story: str

    def level(self, phase: str) -> float:
        """Of the `degraded` or the `restored` phase."""
        return _or_nan(self.drill["recovery"][phase]["level"] if self.drill["recovery"] else None)

    def after_onset_s(self, milestone: str) -> float:
        return _or_nan(
            {each["name"]: each["after_onset_s"] for each in self.drill["timeline"]}[milestone]
        )

    def status_of(self, aspect: str) -> str:
        return {each["aspect"]: each["status"] for each in self.drill["envelope"]}[aspect]

    def __str__(self) -> str:
        reached = [each for each in self.drill["timeline"] if each["after_onset_s"] is not None]
        timeline = ", ".join(f"{each['name']} {each['after_onset_s']:.1f} s" for each in reached)
        envelope = ", ".join(
            f"{each['aspect']} {each['status']}" for each in self.drill["envelope"]
        )
        verdict = f"Verdict: {self.drill['verdict']}"
        return "\n".join(
            [
                self.story,
                f"Timeline: {timeline}",
                f"Envelope: {envelope}",
                verdict,
                *self.drill["reasons"],
            ]
        )


def _or_nan(value: float | None) -> float:
    """What was not measured meets no claim."""
    return math.nan if value is None else value


@dataclass(frozen=True)
class Scenario:
    title: str
    plan: Json
    verdict: str
    # Each claim in words, and whether it holds.
    claims: Callable[[Outcome], Mapping[str, bool]]

    def unmet(self, outcome: Outcome) -> Iterator[str]:
        if outcome.drill["verdict"] != self.verdict:
            yield f"the verdict is {self.verdict}"
        else:
            yield from (claim for claim, holds in self.claims(outcome).items() if not holds)


class Testbed(NamedTuple):
    """A lab that the product has been told of."""

    # What all of its drills share.
    plan: Json
    prometheus_url: str
    # Mends what a drill may leave broken on purpose, and waits until the lab is healthy.
    make_ready: Callable[[], None]

    def draft(self, crew: Crew, scenario: Scenario) -> int:
        return crew.plan_drill({**self.plan, "title": scenario.title, **scenario.plan})

    def play(self, crew: Crew, scenario: Scenario) -> Outcome:
        self.make_ready()
        drill = self.draft(crew, scenario)
        run = crew.finish(crew.start(drill))
        return Outcome(crew.operator.get(f"drills/{drill}/"), run, crew.story(run["id"]))
