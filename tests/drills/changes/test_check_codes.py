"""Checks and overrides are known by their codes and facts, and never by their wording."""

from importlib import import_module

import msgspec
import pytest

from drills.changes.core.readiness import Check, conclude
from drills.changes.services import approval, gate
from tests import world

key_of = import_module("drills.changes.migrations.0015_override_keys").key_of


def test_an_override_outlasts_new_wording_but_not_new_facts():
    check = Check("capacity", "no-go", "Half is left.", wave=2, facts=("floor", "50%"))

    def answer(**changed):
        return conclude("start", [msgspec.structs.replace(check, **changed)], {check.key}).answer

    assert answer(reason="50% would be left.", subject="Bandwidth") == "go"
    assert answer(facts=("floor", "40%")) == answer(wave=3) == answer(code="load") == "no-go"
    assert answer(status="unknown") == "unknown"


def test_words_alone_make_no_check_pending_or_about_a_wave():
    readiness = conclude(
        "start", [Check("ticket", "note", "A worker is working this out.", subject="Wave 1")], ()
    )
    assert (readiness.pending, readiness.wave_notes, len(readiness.notes)) == ([], [], 1)


def test_an_override_stores_the_key_that_its_sentence_would_have_been_given(people, fabric):
    change = world.draft(people, fabric, targets=["ups:a"])
    granted = approval.override(people.admin, change, "Needed.")
    granted.refresh_from_db()
    assert granted.keys == [key_of(finding) for finding in granted.findings]
    assert gate.readiness_of(change).answer == "go"


@pytest.mark.parametrize(
    ("released", "key"),
    [
        (
            "Wave 2 capacity: Part-way, with only s1 and s2 out, together with change 3 and change 4, if s5 also "
            "fails, the all-to-all rate (limited by a:1) would be at most 62.5% of healthy, under the floor of 75%.",
            [
                "capacity",
                2,
                "no-go",
                "floor",
                "s1 and s2",
                "change 3 and change 4",
                "s5",
                "62.5%",
                "75%",
            ],
        ),
        (
            "Wave 1 capacity: 1,024 hosts would be cut off (gpu[1-1024]).",
            ["capacity", 1, "no-go", "hosts-lost", "", "", "", "1024: gpu[1-1024]"],
        ),
        ("Wave 1 jobs: llm (ml): gpu1 would go down.", ["jobs", 1, "no-go", "llm", "ml"]),
        (
            "Wave 1 jobs: llm (): A link on its paths has no rate.",
            ["jobs", 1, "unknown", "llm", ""],
        ),
        (
            "Wave 1 dns: No dns would be left.",
            ["service", 1, "no-go", "dns", "service-lost", "", "", ""],
        ),
        (
            "Topology: Revision 2 was last known true at 2026-01-01 00:00 UTC, over 30 days ago.",
            ["topology", None, "unknown", "stale", "30"],
        ),
        (
            "Freeze: 'Launch' lasts from 2026-01-01 00:00 UTC to 2026-01-02 00:00 UTC.",
            ["freeze", None, "no-go", "Launch", "2026-01-01 00:00 UTC", "2026-01-02 00:00 UTC"],
        ),
        (
            "Redundancy: leaf1 would hang on one upper switch. That would freeze change 7, which is unrelated.",
            ["redundancy", None, "no-go", "7", "own", "upper-switch", "leaf1"],
        ),
        (
            "Wave 1 capacity: Only 20 of the 1,024 combinations with overlapping changes could be judged.",
            ["capacity", 1, "unknown", "combinations", "1024"],
        ),
        ("Weather: It rains.", None),
    ],
)
def test_a_finding_that_the_release_stored_gets_its_key(released, key):
    assert key_of(released) == key
