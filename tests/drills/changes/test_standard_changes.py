import pytest

from drills.changes.services import gate, planning, standard
from fabricops.common.errors import ConflictError, ForbiddenError
from tests import world


@pytest.fixture
def proposed(people, fabric, bench):
    model = world.draft(
        people, fabric, targets=["link:spine4:1"], change_class="cabling", **bench.plan
    )
    values = {
        "name": "Replace an optic",
        "allowed_targets": ["link"],
        "max_targets": 1,
        "max_risk": "medium",
    }
    return standard.propose_template(people.admin, model, values)


@pytest.fixture
def template(people, proposed):
    return standard.approve_template(people.approver, proposed)


def test_a_template_needs_someone_elses_approval(people, proposed):
    with pytest.raises(ConflictError, match="not approved"):
        standard.raise_standard(people.author, proposed, ["link:spine5:2"])
    with pytest.raises(ForbiddenError):
        standard.approve_template(people.admin, proposed)


def test_one_field_raises_an_approved_change_in_the_page_and_the_api(people, template, page, api):
    shown = page(people.author).post(
        f"/templates/{template.pk}/raise/", {"targets": "link:spine5:2"}, follow=True
    )
    assert (shown.context["change"].state, shown.context["readiness"].answer) == ("approved", "go")
    reply = (
        api(people.author)
        .post(f"/api/v1/templates/{template.pk}/raise/", {"targets": ["link:spine5:3"]})
        .json()
    )
    assert (reply["kind"], reply["state"], reply["work"]) == ("standard", "approved", "Flash it.")


@pytest.mark.parametrize(
    ("targets", "reason"),
    [
        (["spine5"], "not for device:spine5"),
        (["link:spine5:[1-2]"], "allows 1 target"),
        (["link:gpu01:1"], "the risk is high"),
    ],
)
def test_what_the_template_does_not_cover_stays_a_draft(people, template, targets, reason):
    change = standard.raise_standard(people.author, template, targets)
    assert change.state == "draft"
    assert reason in gate.readiness_of(change).explain()


def test_an_edit_or_a_retired_template_ends_the_approval(people, template):
    first, second = (
        standard.raise_standard(people.author, template, [f"link:spine5:{n}"]) for n in (1, 2)
    )
    edited = planning.edit_change(people.author, first, {"abort_below": 0.01})
    assert "differs from the template" in gate.readiness_of(edited).explain()
    standard.retire_template(people.approver, template)
    second.refresh_from_db()
    assert "template is not approved" in gate.may_go_now(second).explain()
