"""A change's page shows one next step, and offers only what its services would do."""

import re

from drills.changes.services import approval, gate, planning, standard
from drills.simulator.playback import play
from tests import world
from topology.services.faults import report_fault


def shown(page, user, change):
    """The next step, and the labels of the primary buttons."""
    response = page(user).get(change.get_absolute_url())
    return response.context["next_step"], re.findall(
        r'btn btn-primary"[^>]*>\s*([^<]+?)\s*<', response.text
    )


def test_each_state_has_one_next_step(people, fabric, page, time):
    change = world.draft(people, fabric, hypothesis="")
    assert shown(page, people.author, change) == ("edit", ["Edit"])
    change = planning.edit_change(people.author, change, {"hypothesis": "It holds."})
    assert shown(page, people.author, change) == ("submit", ["Submit for approval"])
    change = approval.submit(people.author, change)
    assert shown(page, people.author, change) == ("wait-for-approval", [])
    assert shown(page, people.approver, change) == ("approve", ["Go to the approval"])
    change = approval.review(people.approver, change, "approve", plan_hash=change.plan_hash)
    assert shown(page, people.author, change) == ("start", ["Start the rehearsal"])
    page(people.author).post(f"/changes/{change.pk}/start/")
    assert shown(page, people.author, change) == ("follow-the-run", ["Live console"])
    change.refresh_from_db()
    play(change.run, time)
    assert shown(page, people.author, change) == ("close", ["Close"])
    page(people.author).post(f"/changes/{change.pk}/close/", {"outcome": "success"})
    assert shown(page, people.author, change) == ("none", [])
    assert page(people.author).get(f"/changes/{change.pk}/edit/").status_code == 409


def test_a_window_that_has_yet_to_open_is_no_go_but_not_red(people, fabric, page):
    change = world.approve(people, world.draft(people, fabric, **world.window(start_h=2)))
    assert gate.may_go_now(change).answer == "no-go"
    assert shown(page, people.author, change) == ("wait-for-window", [])
    assert "status-bad" not in page(people.author).get(change.get_absolute_url()).text
    for spine in (1, 2, 3):
        report_fault(people.author, fabric, f"device:spine{spine}")
    assert shown(page, people.author, change) == ("unblock", [])
    assert "status-bad" in page(people.author).get(change.get_absolute_url()).text


def test_approve_is_not_offered_under_a_no_go(people, fabric, page):
    change = approval.submit(people.author, world.draft(people, fabric))
    for spine in (1, 2, 3):
        report_fault(people.author, fabric, f"device:spine{spine}")
    text = page(people.approver).get(change.get_absolute_url()).text
    assert ('value="approve"' in text, 'value="reject"' in text) == (False, True)


def test_an_emergency_is_not_offered_for_closing_before_its_review(people, fabric, page, time):
    run = play(world.start(people, world.draft(people, fabric, kind="emergency")), time)
    change = run.change
    assert "/close/" not in page(people.author).get(change.get_absolute_url()).text
    assert page(people.author).get(f"/changes/{change.pk}/close/").status_code == 409
    assert shown(page, people.approver, change) == ("review-afterwards", ["Go to the review"])
    approval.review(people.approver, change, "post-review", "It was needed.")
    assert shown(page, people.author, change) == ("close", ["Close"])


def test_a_templates_author_is_not_offered_its_approval(people, fabric, page):
    model = world.draft(people, fabric)
    template = standard.propose_template(
        people.approver, model, {"name": "Flash", "allowed_targets": ["spine"]}
    )
    pages = [
        page(user).get(template.get_absolute_url()).text
        for user in (people.approver, people.second)
    ]
    assert ["/approve/" in text for text in pages] == [False, True]
