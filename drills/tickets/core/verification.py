"""Checking a bundle: its hashes, whether its files agree, and its result worked out again."""

import json
import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import msgspec

from drills.exercises.core.verdict import Grounds, judge_samples
from drills.telemetry.core.recovery import Recovery, Thresholds
from drills.tickets.core.bundle import DIGEST_FILE, FORMAT, MANIFEST, Manifest, digest_line, sha256
from drills.tickets.core.measurement import (
    THROUGHPUT_FILE,
    BundleMeasurement,
    MeasuredOutage,
    measure_outages,
    read_samples,
)
from fabricops.audit.core.chain import ChainEntry, hash_of
from fabricops.common.errors import InputError

PLAN_ACTIONS = ("change.created", "change.edited")
MALFORMED = (
    msgspec.MsgspecError,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    ArithmeticError,
    RecursionError,
)


class Verification(msgspec.Struct, kw_only=True):
    intact: bool = False
    problems: list[str] = []
    digest: str = ""
    change: int | None = None
    edition: int | None = None
    simulated: bool | None = None
    files: int = 0
    outcome: str | None = None
    recorded_verdict: str | None = None
    # Both are recomputed from the samples. Only a drill has a verdict.
    verdict: str | None = None
    outages: list[MeasuredOutage] = []


def verify(
    files: Mapping[str, bytes], archive_problems: list[str], expected_digest: str = ""
) -> Verification:
    if not archive_problems and not {MANIFEST, DIGEST_FILE} & files.keys():
        raise InputError(f"This is no bundle: it has no {MANIFEST}.")
    checker = _Checker(files, Verification(problems=list(archive_problems), files=len(files)))
    checker.run(MANIFEST, checker.hashes)
    if expected_digest and checker.result.digest != expected_digest.strip().lower().removeprefix(
        "sha256:"
    ):
        checker.result.problems.append("The bundle's digest is not the one that was given.")
    checker.run("audit.json", checker.trail)
    checker.run("change.json", checker.plan)
    checker.run("approvals.json", checker.approvals)
    checker.run("measurement.json", checker.measurement)
    checker.result.intact = not checker.result.problems
    return checker.result


class _Checker:
    def __init__(self, files: Mapping[str, bytes], result: Verification) -> None:
        self.files, self.result = files, result
        self.entries: list[ChainEntry] = []

    def run(self, name: str, check: Callable[[], Iterator[str]]) -> None:
        try:
            for problem in check():
                self.result.problems.append(problem)
        except MALFORMED as error:
            cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)[:200]
            self.result.problems.append(f"{name} cannot be checked: {cause}.")

    def json(self, name: str) -> Any:
        return json.loads(self.files[name])

    def logged(self, action: str) -> list[ChainEntry]:
        return [entry for entry in self.entries if entry.action == action]

    def hashes(self) -> Iterator[str]:
        listed = self.files[MANIFEST]
        self.result.digest = sha256(listed)
        if self.files.get(DIGEST_FILE) != digest_line(listed):
            yield f"{MANIFEST} or {DIGEST_FILE} was altered: they do not match."
        elif (number := self.json(MANIFEST)["format"]) > FORMAT:
            raise InputError(
                f"This bundle has format {number}, and this release reads up to {FORMAT}. Upgrade it."
            )
        manifest = msgspec.json.decode(listed, type=Manifest)
        self.result.change, self.result.edition = manifest.change, manifest.edition
        self.result.simulated = manifest.simulated
        for name, digest in manifest.files.items():
            if name not in self.files:
                yield f"{name} is missing."
            elif sha256(self.files[name]) != digest:
                yield f"{name} was altered."
        for name in sorted(self.files.keys() - {*manifest.files, MANIFEST, DIGEST_FILE}):
            yield f"{name} was added."

    def trail(self) -> Iterator[str]:
        self.entries = msgspec.convert(self.json("audit.json"), list[ChainEntry])
        hashes = {entry.position: entry.hash for entry in self.entries}
        for entry in self.entries:
            if (
                hash_of(entry) != entry.hash
                or hashes.get(entry.position - 1, entry.previous) != entry.previous
            ):
                yield f"audit.json: event {entry.id} does not fit its hash or the event before it."

    def plan(self) -> Iterator[str]:
        change, plan = self.json("change.json"), self.json("plan.json")
        self.result.outcome = change["outcome"] or None
        logged = [entry.data["plan_hash"] for entry in self.entries if entry.action in PLAN_ACTIONS]
        if not sha256(self.files["plan.json"]) == change["plan_hash"] == logged[-1]:
            yield "plan.json is not the plan whose hash change.json and the audit trail give."
        if sha256(self.files["topology.json"]) != change["revision"]["digest"]:
            yield "topology.json is not the version that change.json names."
        if not self.result.simulated == change["simulated"] == (plan["driver"] == "simulator"):
            yield f"{MANIFEST}, change.json and plan.json disagree on whether this was simulated."
        if [entry.data["outcome"] for entry in self.logged("change.closed")] != [
            *filter(None, [change["outcome"]])
        ]:
            yield "change.json gives another outcome than the audit trail."

    def approvals(self) -> Iterator[str]:
        logged = [
            (each.data["decision"], each.data["plan_hash"])
            for each in self.logged("change.reviewed")
        ]
        listed = [
            (each["decision"], each["plan_hash"]) for each in self.json("approvals.json")["reviews"]
        ]
        if sorted(listed) != sorted(logged):
            yield "approvals.json gives other reviews than the audit trail."
        reasons = [each.data["reason"] for each in self.logged("change.overridden")]
        if sorted(each["reason"] for each in self.json("overrides.json")) != sorted(reasons):
            yield "overrides.json gives other overrides than the audit trail."

    def measurement(self) -> Iterator[str]:
        stated = msgspec.json.decode(self.files["measurement.json"], type=BundleMeasurement)
        samples = read_samples(self.files[THROUGHPUT_FILE])
        self.result.recorded_verdict = stated.verdict
        yield from self._rules(stated)
        if stated.grounds:
            judged = judge_samples(samples, stated.grounds)
            self.result.verdict, recoveries = (
                judged.verdict,
                [judged.recovery] if judged.recovery else [],
            )
        else:
            marks = [outage.marks for outage in stated.outages]
            recoveries = measure_outages(samples, marks, stated)
        for outage, recovery in zip(stated.outages, recoveries, strict=True):
            self.result.outages.append(MeasuredOutage(outage.label, outage.marks, recovery))
            if not _is_same(outage.recovery, recovery):
                yield f"{THROUGHPUT_FILE} gives another time to stable throughput for {outage.label} than is recorded."
        logged = next((entry.data for entry in reversed(self.logged("drill.judged"))), {})
        recorded = None if stated.verdict == "awaiting-trace" else stated.verdict
        if recorded != self.result.verdict:
            yield f"The evidence gives the verdict {self.result.verdict}, and {stated.verdict} is recorded."
        if (recorded, stated.grounds) != (
            logged.get("verdict"),
            msgspec.convert(logged.get("grounds"), Grounds | None),
        ):
            yield "measurement.json gives another verdict, or other grounds for it, than the audit trail."

    def _rules(self, stated: BundleMeasurement) -> Iterator[str]:
        """A result counts only by the thresholds that were approved."""
        plan, guards = self.json("plan.json"), stated.grounds.guards if stated.grounds else None
        is_planned = stated.thresholds == msgspec.convert(plan, Thresholds)
        if guards:
            used = (guards.thresholds, guards.abort_below, guards.abort_after_s)
            is_planned &= used == (stated.thresholds, plan["abort_below"], plan["abort_after_s"])
        if not is_planned or (
            stated.grounds and stated.grounds.unchecked != plan.get("unchecked", [])
        ):
            yield "measurement.json judges by other rules than plan.json."


def _is_same(stated: Recovery, found: Recovery) -> bool:
    """The figures, and not the words, which a later release may put otherwise."""

    def figures(recovery: Recovery) -> list[float | None]:
        degraded, restored = recovery.degraded, recovery.restored
        return [
            recovery.baseline,
            degraded.seconds,
            degraded.level,
            restored.seconds,
            restored.level,
        ]

    outcomes = {(each.degraded.outcome, each.restored.outcome) for each in (stated, found)}
    return len(outcomes) == 1 and all(
        one is other if one is None or other is None else math.isclose(one, other)
        for one, other in zip(figures(stated), figures(found), strict=True)
    )
