"""A twin-port optic carries two links, and both go down when it is pulled."""

from datetime import timedelta

import pytest

from drills.changes.services import gate
from drills.changes.services.may_i import may_i
from drills.runbooks.services.runbooks import find_runbook, save_runbook
from tests import world
from topology.core.optics import guessed_twins
from topology.services.overlays import add_overlay
from topology.services.state import state_of
from topology.services.whatif import what_if

TWINS = b"Hostname,Port,Optic\nspine4,1,osfp-1\nspine4,2,osfp-1\n"
# Both ends of both cables, as only that shows ports 1 and 2 of a spine to share nothing.
SINGLES = "".join(
    f"spine{spine},{leaf},s{spine}-{leaf}\nleaf{leaf},up{spine},l{leaf}-{spine}\n"
    for spine in (1, 2, 3, 5)
    for leaf in (1, 2)
).encode()
TWINS += SINGLES
RESEAT = """
name: reseat
title: Reseat an optic
purpose: maintenance
steps:
  - {kind: action, id: isolate, operation: isolate, title: Disable it}
  - {kind: task, title: Reseat it, instruction: "Pull the optic, and push it home."}
  - {kind: undo, of: isolate, title: Enable it}
  - {kind: wait-stable, title: Wait}
"""


def replacing(people, fabric, *targets, **values):
    plan = {"runbook": find_runbook("replace-optic"), "change_class": "cabling", **values}
    return world.draft(people, fabric, targets=list(targets), **plan)


def optic_checks(change):
    return [check for check in gate.readiness_of(change).checks if check.subject == "Optic"]


def four_lanes(people, routing):
    document = world.hall(routing) | {"routing": routing}
    for link in document["links"]:
        link["lanes"] = 4
    return world.import_fabric(people.author, document)


@pytest.fixture
def ndr(people):
    return four_lanes(people, "adaptive")


def capacity_for(fabric, *targets, **options):
    answer = may_i(fabric, targets, timedelta(hours=1), **options)
    return next(check for check in answer.checks if check.subject == "Capacity")


def test_replacing_one_link_of_a_shared_optic_is_refused(people, ndr, page):
    add_overlay(people.author, ndr, TWINS, "optics.csv")
    ndr.refresh_from_db()
    change = replacing(people, ndr, "link:spine4:1")
    with pytest.raises(gate.GateError, match=r"also leaf2:up4 ↔ spine4:2.*Target optic:osfp-1"):
        world.approve(people, change)
    assert optic_checks(replacing(people, ndr, "link:spine5:1")) == []

    whole = replacing(people, ndr, "optic:osfp-1")
    assert gate.readiness_of(whole).answer == "go"
    both = "leaf1:up4 ↔ spine4:1\nleaf2:up4 ↔ spine4:2"
    assert both in next(step["instruction"] for step in whole.steps if step["kind"] == "action")
    assert both in page(people.approver).get(whole.get_absolute_url()).text


def test_with_no_optic_recorded_an_ndr_ports_neighbour_is_named(people, fabric, ndr):
    [check] = optic_checks(replacing(people, ndr, "link:spine4:4"))
    assert (check.status, "also carry leaf3:up4 ↔ spine4:3." in check.reason) == ("note", True)
    assert optic_checks(replacing(people, fabric, "link:spine4:4")) == []


def test_a_neighbours_host_is_emptied_too_but_its_link_is_not_acted_on(people, ndr):
    change = replacing(people, ndr, "link:gpu01:1", affected_hosts="empty")
    [wave] = change.wave_list
    assert (wave.targets, wave.hosts, wave.twins) == (("link:gpu01:1",), ("gpu01", "gpu02"), ())
    assert gate.readiness_of(change).answer == "go"
    assert may_i(ndr, ["gpu01:1"], timedelta(hours=1), empty_hosts=True).hosts_to_empty == [
        "gpu01",
        "gpu02",
    ]


def test_what_is_safe_only_without_the_neighbour_is_unknown_until_the_optics_are_recorded(
    people, ndr
):
    # Of the 16 uplinks of leaf1 and leaf2, these are three, and with their neighbours six.
    targets = "spine1:1", "spine2:1", "spine3:2"
    assert capacity_for(ndr, "spine4:2").status == "go"
    doubted = capacity_for(ndr, *targets)
    assert (doubted.status, "twin-port optic" in doubted.remedy) == ("unknown", True)
    add_overlay(
        people.author,
        ndr,
        TWINS,
        "optics.csv",
    )
    ndr.refresh_from_db()
    assert capacity_for(ndr, *targets).status == "go"


def record(people, fabric, rows):
    add_overlay(people.author, fabric, f"Hostname,Port,Optic\n{rows}".encode(), "optics.csv")
    fabric.refresh_from_db()


def test_a_recorded_twin_counts_wherever_a_guessed_one_does(people, ndr):
    targets = "spine1:1", "spine2:1", "spine3:2"
    record(people, ndr, "".join(f"spine{n},{port},o{n}\n" for n in (1, 2, 3) for port in (1, 2)))
    pulled = capacity_for(ndr, *targets)
    assert (pulled.status, "pulls_optics: false" in pulled.remedy) == ("no-go", True)
    assert capacity_for(ndr, "spine1:1").status == "go"
    record(people, ndr, "leaf1,1,o\nleaf1,3,o\n")
    assert may_i(ndr, ["gpu01:1"], timedelta(hours=1), empty_hosts=True).hosts_to_empty == [
        "gpu01",
        "gpu03",
    ]
    answer = what_if(ndr, ["gpu01:1"])
    assert (answer.impact.figures.hosts_lost, "gpu03:1" in answer.notes[0]) == (2, True)


@pytest.mark.parametrize(
    "rows",
    [
        "spine1,1,lone\n",
        "leaf1,up1,far\nleaf2,up1,other\n",
        "leaf1,up1,far\nleaf1,up2,far\n",
        "leaf1,up1,far\nspine1,1,lone\n",
    ],
)
def test_a_record_of_one_port_or_of_the_far_end_does_not_end_the_guess(people, ndr, rows):
    record(people, ndr, rows)
    assert guessed_twins(state_of(ndr).engine.failures, ["link:spine1:1"]) == ("link:leaf2:up1",)


def test_a_what_if_counts_the_neighbour_except_on_ethernet(people, ndr):
    answer = what_if(ndr, ["gpu01:1"])
    assert (answer.impact.figures.hosts_lost, "gpu02:1" in answer.notes[0]) == (2, True)
    assert what_if(four_lanes(people, "ecmp"), ["gpu01:1"]).impact.figures.hosts_lost == 1


def test_other_changes_are_judged_with_the_neighbour_out(people, ndr):
    world.approve(people, replacing(people, ndr, "link:spine4:4"))
    [work] = state_of(ndr).planned
    assert work.waves[0].failed == {"link:leaf4:up4", "link:leaf3:up4"}


def test_the_planner_keeps_the_links_of_one_optic_in_one_wave(people, ndr):
    add_overlay(people.author, ndr, TWINS, "optics.csv")
    ndr.refresh_from_db()
    change = replacing(people, ndr, "link:spine4:1", "link:spine5:1", "link:spine4:2", canary=True)
    assert [len(wave.targets) for wave in change.wave_list] == [2, 1]
    assert optic_checks(change) == []


@pytest.mark.parametrize(
    ("statement", "statuses"), [("", ["note", "no-go", "note"]), ("pulls_optics: false", [])]
)
def test_any_maintenance_may_pull_the_optic_unless_its_runbook_says_not(
    people, ndr, statement, statuses
):
    add_overlay(people.author, ndr, TWINS, "optics.csv")
    ndr.refresh_from_db()
    runbook = save_runbook(people.author, RESEAT + statement)
    changes = [
        world.draft(people, ndr, runbook=runbook, targets=[link])
        for link in ("link:spine4:4", "link:spine4:1")
    ]
    assert [check.status for each in changes for check in optic_checks(each)] == statuses
