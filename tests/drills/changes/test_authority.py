"""An approval, a vote, a consent or an override counts only while it stands, and every reader agrees."""

import csv
import io
import zipfile
from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps

from benchmarks.load.history import count_queries
from drills.changes.models import ApprovalPolicy, Change, Ownership, Period
from drills.changes.services import approval, gate, planning, running, standard
from drills.changes.services.consents import give_consent, missing_consents
from drills.changes.services.inbox import changes_to_review, templates_to_review
from drills.changes.services.policies import save_rule
from drills.changes.services.rechecking import RECHECK_S, recheck_due
from drills.changes.services.transitions import recheck_soon
from drills.runbooks.services.runbooks import find_runbook
from drills.simulator.playback import play
from drills.tickets.services.export import export_period
from fabricops.accounts.models import Team, User
from fabricops.accounts.services import save_user
from fabricops.accounts.sign_on import admit
from fabricops.audit.models import Event
from fabricops.common import clock
from fabricops.common.errors import ConflictError
from tests import world
from topology.models import Job
from topology.services.faults import report_fault
from topology.services.jobs import save_job

GREEN = "✓</span> approve"


def fresh(change):
    return Change.objects.get(pk=change.pk)


def edit_user(people, user, **values):
    save_user(people.admin, User.objects.get(pk=user.pk), values)


def approve(user, change):
    return approval.review(user, change, "approve", plan_hash=change.plan_hash)


def add_freeze(people):
    start, end = world.window().values()
    save_rule(
        people.admin,
        Period(),
        {"name": "Launch", "kind": "freeze", "starts_at": start, "ends_at": end},
    )


def exported_approvers(time):
    output = io.BytesIO()
    export_period(None, world.START, world.START + timedelta(days=1), output)
    [row] = csv.DictReader(
        io.StringIO(zipfile.ZipFile(output).read("changes.csv").decode("utf-8-sig"))
    )
    return row["approved_by"]


@pytest.fixture
def approved(people, fabric, bench):
    return world.approve(people, world.draft(people, fabric, **bench.plan))


@pytest.fixture
def reboot(people, fabric, bench):
    plan = {"runbook": find_runbook("spine-firmware"), **bench.plan}
    return world.approve(people, world.draft(people, fabric, **plan))


@pytest.fixture
def template(people, fabric, bench):
    model = world.draft(people, fabric, targets=["link:spine4:1"], **bench.plan)
    values = {"name": "Reseat", "allowed_targets": ["link"], "max_risk": "medium"}
    return standard.approve_template(
        people.approver, standard.propose_template(people.author, model, values)
    )


@pytest.mark.parametrize("loss", [{"is_active": False}, {"role": "operator"}])
def test_a_consent_ends_with_its_givers_role(people, reboot, page, loss):
    give_consent(people.second, reboot, "operation:reboot", "Reboot it.")
    assert gate.may_go_now(reboot).answer == "go"
    edit_user(people, people.second, **loss)
    assert "Nobody has agreed to the reboot" in gate.may_go_now(fresh(reboot)).explain()
    assert list(changes_to_review(people.approver)) == [reboot]
    assert "✓</span> agreed" not in page(people.viewer).get(reboot.get_absolute_url()).text
    recheck_due()
    assert fresh(reboot).new_objection == "no-go"
    give_consent(people.approver, reboot, "operation:reboot", "I agree too.")
    recheck_due()
    assert (gate.may_go_now(fresh(reboot)).answer, fresh(reboot).new_objection) == ("go", "")


def test_a_consent_is_for_one_owners_job_and_ends_when_its_giver_leaves_the_team(
    people, fabric, time
):
    team = Team.objects.create(name="lab", function="application", contact="#lab")
    team.members.add(people.viewer)
    job = save_job(
        people.author, Job(fabric=fabric), {"name": "train", "owner": "lab", "hosts": "gpu01"}
    )
    plan = {
        "targets": ["leaf1"],
        "affected_hosts": "expose",
        "sacrificial_jobs": ["train"],
        "driver": "manual",
    }
    change = world.draft_drill(people, fabric, **plan)
    give_consent(people.viewer, change, "job:train", "End it.")
    assert missing_consents(change) == []
    save_job(people.author, job, {"owner": "others"})
    assert [each.owner for each in missing_consents(change)] == ["others"]
    save_job(people.author, job, {"owner": "lab"})
    team.members.clear()
    assert [each.owner for each in missing_consents(change)] == ["lab"]
    time.advance(1)
    edit_user(people, people.viewer, teams=[team])
    assert [each.owner for each in missing_consents(change)] == ["lab"]


def test_a_consent_is_refused_for_a_version_that_was_not_shown(people, reboot, page, api):
    client, address = page(people.second), f"/changes/{reboot.pk}/consent/"
    link = f"{address}?subject=operation%3Areboot&plan_hash={reboot.plan_hash}"
    assert link.replace("&", "&amp;") in client.get(reboot.get_absolute_url()).text
    body = {"subject": "operation:reboot", "statement": "Yes.", "plan_hash": reboot.plan_hash}
    edited = planning.edit_change(people.author, reboot, {"targets": ["spine5"]})
    assert client.get(link).status_code == client.post(address, body).status_code == 409
    assert api(people.second).post(f"/api/v1{address}", body).status_code == 409
    assert (
        api(people.second).post(f"/api/v1{address}", {**body, "plan_hash": ""}).status_code == 400
    )
    reply = api(people.second).post(f"/api/v1{address}", {**body, "plan_hash": edited.plan_hash})
    assert [(each["version"], each["lapse"]) for each in reply.json()["consents"]] == [(2, "")]


def test_a_template_lapses_with_its_voter_until_someone_else_approves(people, template, page, api):
    change = standard.raise_standard(people.author, template, ["link:spine5:2"])
    edit_user(people, people.approver, is_active=False)
    assert gate.may_go_now(fresh(change)).answer == "no-go"
    with pytest.raises(ConflictError, match="lapsed"):
        standard.raise_standard(people.author, template, ["link:spine5:3"])
    shown = api(people.viewer).get(f"/api/v1/templates/{template.pk}/").json()
    assert (shown["state"], shown["approvers"]) == ("lapsed", [])
    assert all(
        GREEN not in page(people.author).get(each).text
        for each in ("/templates/", template.get_absolute_url())
    )
    assert templates_to_review(people.second) == [template]
    standard.approve_template(people.second, template)
    assert gate.may_go_now(fresh(change)).answer == "go"


@pytest.mark.parametrize(
    ("field", "lost", "back"), [("is_active", False, True), ("role", "operator", "admin")]
)
def test_coming_back_revives_nothing_that_someone_gave(
    people, reboot, template, time, field, lost, back
):
    give_consent(people.approver, reboot, "operation:reboot", "Reboot it.")
    time.advance(1)
    edit_user(people, people.approver, **{field: lost})
    edit_user(people, people.approver, **{field: back})
    assert "It needs 1 approval" in gate.may_go_now(fresh(reboot)).explain()
    assert missing_consents(fresh(reboot))
    assert templates_to_review(people.approver) == [template]
    recheck_due()
    give_consent(
        people.approver,
        approve(people.approver, fresh(reboot)),
        "operation:reboot",
        "Still my view.",
    )
    standard.approve_template(people.approver, template)
    assert (gate.may_go_now(fresh(reboot)).answer, templates_to_review(people.second)) == ("go", [])


def test_a_promotion_ends_nothing(people, approved, time):
    time.advance(1)
    edit_user(people, people.approver, role="admin")
    assert gate.may_go_now(fresh(approved)).answer == "go"


def test_a_standard_change_waits_for_the_team_that_owns_its_targets(people, template):
    team = Team.objects.create(name="east", function="network", contact="#east")
    team.members.add(people.second)
    Ownership.objects.create(team=team, patterns=["link:spine[5-8]:*"])
    assert standard.raise_standard(people.author, template, ["link:spine4:2"]).state == "approved"
    change = standard.raise_standard(people.author, template, ["link:spine5:3"])
    assert (change.state, list(changes_to_review(people.second))) == ("submitted", [change])
    assert "an approver from east" in gate.may_go_now(change).explain()
    assert approve(people.admin, change).state == "submitted"
    assert gate.may_go_now(approve(people.second, change)).answer == "go"


def test_an_override_ends_with_its_admins_role(people, approved):
    add_freeze(people)
    edit_user(people, people.second, role="admin")
    approval.override(User.objects.get(username="second"), approved, "It is agreed.")
    assert gate.may_go_now(approved).answer == "go"
    edit_user(people, people.second, role="approver")
    assert gate.may_go_now(fresh(approved)).answer == "no-go"


def test_patterns_that_match_nothing_are_named(people, fabric, template, page, api):
    team = Team.objects.create(name="east", function="network", contact="#east")
    patterns = [
        "spine",
        "link",
        "power",
        "link:*",
        "gpu*",
        "power:a*",
        "spine[7-9]",
        "spnie*",
        "storage",
    ]
    reply = api(people.admin).post("/api/v1/ownerships/", {"team": team.pk, "patterns": patterns})
    assert reply.json()["unmatched"] == ["spine9", "spnie*", "storage"]
    assert (
        "matches nothing</span> spine9, spnie*, storage"
        in page(people.admin).get("/policies/").text
    )
    template.allowed_targets = ["link", "optic"]
    template.save()
    assert "matches nothing" not in page(people.approver).get(template.get_absolute_url()).text
    template.allowed_targets = ["lnik"]
    template.save()
    assert api(people.viewer).get(f"/api/v1/templates/{template.pk}/").json()["unmatched"] == [
        "lnik"
    ]
    assert (
        "matches nothing</span> lnik" in page(people.approver).get(template.get_absolute_url()).text
    )


@pytest.mark.parametrize("cause", ["disabled", "policy"])
def test_a_change_that_loses_its_approval_goes_back_to_the_approvers(people, approved, page, cause):
    if cause == "disabled":
        edit_user(people, people.approver, is_active=False)
    else:
        save_rule(people.admin, ApprovalPolicy.for_risk(approved.risk), {"approvals": 2})
    assert GREEN not in page(people.viewer).get("/changes/").text
    recheck_due()
    assert (fresh(approved).state, list(changes_to_review(people.second))) == (
        "submitted",
        [approved],
    )
    assert "It needs 1 approval" in Event.objects.get(action="change.approval_lapsed").summary
    assert gate.may_go_now(approve(people.second, fresh(approved))).answer == "go"


def test_a_change_whose_approver_is_back_can_be_approved_again(people, approved, page, time):
    time.advance(1)
    edit_user(people, people.approver, is_active=False)
    recheck_due()
    edit_user(people, people.approver, is_active=True)
    people.approver.refresh_from_db()
    assert "Approve version 1" in page(people.approver).get(approved.get_absolute_url()).text
    assert (approve(people.approver, fresh(approved)).state, approved.reviews.count()) == (
        "approved",
        2,
    )


def test_a_later_freeze_shows_everywhere_and_reaches_the_author(
    people, fabric, approved, page, api
):
    add_freeze(people)
    recheck_due()
    client = page(people.author)
    for address in ("/changes/", "/inbox/", approved.get_absolute_url()):
        assert "✓</span> approved" not in client.get(address).text
        assert "now no-go" in client.get(address).text
    assert f"✕</span> 09:00 {approved.title}" in client.get("/calendar/").text
    entries = api(people.viewer).get("/api/v1/calendar/").json()["entries"]
    assert [each["objection"] for each in entries if each["kind"] == "change"] == ["no-go"]


def test_time_alone_turns_a_change_and_a_quiet_one_logs_nothing(people, approved, time):
    time.advance(RECHECK_S + 1)
    recheck_due()
    assert not Event.objects.filter(action="change.rechecked").exists()
    time.advance(5 * 3600)
    recheck_due()
    assert fresh(approved).new_objection == "no-go"


@pytest.mark.parametrize("cause", ["job", "fault", "older rule"])
def test_risk_rises_after_planning(people, fabric, bench, time, cause):
    save_rule(people.admin, ApprovalPolicy.for_risk("medium"), {"approvals": 2})
    target = "spine4" if cause == "older rule" else "link:spine4:1"
    change = world.draft(people, fabric, targets=[target], floor=0.5, **bench.plan)
    Change.objects.filter(pk=change.pk).update(risk="low", state="submitted")
    if cause == "older rule":
        Change.objects.filter(pk=change.pk).update(state="approved")
        change.reviews.create(
            version=change.versions.get(), reviewer=people.approver, decision="approve"
        )
    else:
        assert approve(people.approver, fresh(change)).state == "approved"
    if cause == "job":
        # Every step of this ring crosses the spines.
        job = {
            "name": "train",
            "owner": "lab",
            "hosts": ",".join(f"gpu{n:02},gpu{n + 8:02}" for n in range(1, 9)),
        }
        save_job(people.author, Job(fabric=fabric), job)
    elif cause == "fault":
        report_fault(people.author, fabric, "spine5")
    assert "It was low when planned, and is medium now" in gate.may_go_now(fresh(change)).explain()
    time.advance(RECHECK_S + 1)
    recheck_due()
    assert (fresh(change).risk, fresh(change).state, fresh(change).version) == (
        "medium",
        "submitted",
        1,
    )


def test_a_high_risk_change_asks_the_team_of_a_later_job(people, fabric, approved, time):
    save_rule(
        people.admin,
        ApprovalPolicy.for_risk("high"),
        {"approvals": 1, "functions": [], "needs_owners": True},
    )
    Change.objects.filter(pk=approved.pk).update(risk="high")
    assert gate.may_go_now(fresh(approved)).answer == "go"
    Team.objects.create(name="lab", function="application", contact="#lab").members.add(
        people.second
    )
    hosts = ",".join(f"gpu{n:02},gpu{n + 8:02}" for n in range(1, 9))
    save_job(people.author, Job(fabric=fabric), {"name": "train", "owner": "lab", "hosts": hosts})
    assert "It now touches what lab owns" in gate.may_go_now(fresh(approved)).explain()
    time.advance(RECHECK_S + 1)
    recheck_due()
    assert (fresh(approved).state, approve(people.second, fresh(approved)).state) == (
        "submitted",
        "approved",
    )


def test_a_risk_that_asks_for_no_more_approval_is_a_note(people, approved):
    Change.objects.filter(pk=approved.pk).update(risk="low")
    readiness = gate.may_go_now(fresh(approved))
    assert (readiness.answer, "Risk" in [check.subject for check in readiness.notes]) == (
        "go",
        True,
    )


@pytest.mark.parametrize(("cause", "lapse"), [("disabled", "disabled"), ("sent back", "withdrawn")])
def test_a_void_approval_has_no_tick_anywhere(people, approved, page, api, time, cause, lapse):
    if cause == "disabled":
        edit_user(people, people.approver, is_active=False)
    else:
        approval.review(people.second, approved, "request-changes", "Wrong day.")
    for address in (approved.get_absolute_url(), f"/changes/{approved.pk}/report/"):
        shown = page(people.viewer).get(address).text
        assert (GREEN + "<" in shown, "void" in shown) == (False, True)
    assert (
        api(people.viewer).get(f"/api/v1/changes/{approved.pk}/").json()["reviews"][0]["lapse"]
        == lapse
    )
    assert exported_approvers(time) == ""


def test_the_record_of_a_run_keeps_who_stood_behind_it_then(people, fabric, time):
    change = approve(people.second, world.approve(people, world.draft(people, fabric)))
    edit_user(people, people.second, is_active=False)
    play(running.start(people.author, fresh(change)), time)
    edit_user(people, people.second, is_active=True)
    edit_user(people, people.approver, is_active=False)
    assert exported_approvers(time) == "approver"


def test_renaming_an_owner_voids_nothing_and_a_namesake_is_an_edit(people, approved):
    edit_user(people, people.author, username="ada")
    assert gate.may_go_now(fresh(approved)).answer == "go"
    assert planning.edit_change(people.admin, fresh(approved), {}).state == "approved"
    namesake = User.objects.create_user("author", role="operator")
    assert (
        planning.edit_change(people.admin, fresh(approved), {"rollback_owner": namesake}).state
        == "draft"
    )
    assert gate.readiness_of(fresh(approved)).answer == "go"


def test_a_press_that_was_lost_at_the_login_brings_no_form(people, approved, page):
    shown = page(people.second).get(f"/changes/{approved.pk}/review/", follow=True)
    assert shown.redirect_chain == [(approved.get_absolute_url(), 302)]
    assert "Nothing was recorded" in shown.text


@pytest.mark.parametrize("decision", ["approve", "reject", "request-changes"])
@pytest.mark.parametrize("plan_hash", ["", "0" * 64])
def test_a_decision_on_the_page_names_the_plan_that_was_shown(
    people, approved, page, decision, plan_hash
):
    body = {"decision": decision, "comment": "So.", "plan_hash": plan_hash}
    assert page(people.second).post(f"/changes/{approved.pk}/review/", body).status_code in (
        400,
        409,
    )
    assert approved.reviews.count() == 1


def test_start_is_for_the_version_that_was_shown(people, approved, page):
    address = f"/changes/{approved.pk}/start/?plan_hash={approved.plan_hash}"
    assert address in page(people.author).get(approved.get_absolute_url()).text
    world.approve(people, planning.edit_change(people.author, approved, {"targets": ["spine5"]}))
    assert page(people.author).post(address).status_code == 409


def test_no_outcome_is_preset_and_a_refusal_says_in_review(people, fabric, time, page):
    change = world.draft(people, fabric)
    assert (
        "To close it, it must be in review"
        in page(people.author).get(f"/changes/{change.pk}/close/").text
    )
    play(world.start(people, change), time)
    assert (
        '<option value="" selected>' in page(people.author).get(f"/changes/{change.pk}/close/").text
    )


def test_each_approver_sees_what_changed_since_their_own_review(people, approved, page):
    second = world.approve(
        people, planning.edit_change(people.author, approved, {"work": "Flash it twice."})
    )
    second.reviews.filter(version__number=2).update(reviewer=people.second)
    planning.edit_change(people.author, second, {"title": "Flash one spine"})

    def changed_for(user):
        return {
            each.field
            for each in page(user).get(approved.get_absolute_url()).context["differences"]
        }

    assert {"title", "work"} <= changed_for(people.approver)
    assert "work" not in changed_for(people.second)


def test_the_migration_names_the_owners_of_stored_plans_and_consents(people, fabric):
    save_job(
        people.author, Job(fabric=fabric), {"name": "train", "owner": "viewer", "hosts": "gpu01"}
    )
    plan = {
        "targets": ["leaf1"],
        "affected_hosts": "expose",
        "sacrificial_jobs": ["train"],
        "driver": "manual",
    }
    change = world.draft_drill(people, fabric, **plan)
    give_consent(people.viewer, change, "job:train", "End it.")
    change.consents.update(owner="")
    Change.objects.update(owner_names={})
    for operation in import_module(
        "drills.changes.migrations.0005_name_owners"
    ).Migration.operations:
        operation.code(apps, None)
    assert (missing_consents(fresh(change)), fresh(change).owner_names) == ([], change.owner_names)


def test_lists_judge_what_stands_without_a_query_for_each_row(people, fabric, reboot, page):
    team = Team.objects.create(name="east", function="network", contact="#east")
    save_rule(people.admin, ApprovalPolicy.for_risk("low"), {"approvals": 2})

    def add_rows():
        Ownership.objects.create(team=team, patterns=["gpu*"])
        change = approve(people.second, approval.submit(people.author, world.draft(people, fabric)))
        values = {"name": "Flash", "allowed_targets": ["spine"]}
        standard.approve_template(
            people.second, standard.propose_template(people.author, change, values)
        )

    client, pages = page(people.second), ["/inbox/", "/changes/", "/templates/", "/policies/"]
    addresses = [*pages, *(f"/api/v1/{name}/" for name in ("changes", "templates", "ownerships"))]
    give_consent(people.second, reboot, "operation:reboot", "Reboot it.")
    add_rows()
    before = {address: count_queries(client, address) for address in addresses}
    add_rows()
    assert {address: count_queries(client, address) for address in addresses} == before


def test_a_check_that_is_only_due_is_not_shown_as_a_turn_for_the_worse(people, fabric, page):
    change = world.approve(people, world.draft(people, fabric))
    recheck_soon(pk=change.pk)
    shown = page(people.viewer).get("/changes/").text
    assert ("approved, being checked" in shown, "now unknown" in shown) == (True, False)


def signed_on(user, days_ago):
    User.objects.filter(pk=user.pk).update(
        oidc_issuer="issuer", oidc_subject="7", confirmed_at=clock.after(-days_ago * 86_400)
    )


def sign_on_checks(change):
    return [check for check in gate.readiness_of(fresh(change)).checks if check.code == "sign-on"]


def test_an_approver_whom_the_provider_has_not_confirmed_for_long_must_log_in(
    people, approved, page, settings, time
):
    signed_on(people.approver, days_ago=3)
    assert sign_on_checks(approved) == []
    signed_on(people.approver, days_ago=29.999)
    assert [check.status for check in sign_on_checks(approved)] == ["note"]
    assert (
        "until approver has logged in" in page(people.author).get(approved.get_absolute_url()).text
    )
    time.advance(RECHECK_S + 1)
    recheck_due()
    assert list(changes_to_review(people.author)) == [approved]
    with pytest.raises(ConflictError, match="word of approver"):
        running.start(people.author, fresh(approved))
    settings.OIDC_GROUPS = {"viewer": [], "operator": [], "approver": ["leads"], "admin": []}
    admit({"iss": "issuer", "sub": "7", "groups": ["leads"]})
    recheck_due()
    assert list(changes_to_review(people.author)) == []
    assert running.start(people.author, fresh(approved)).state == "running"


def test_a_consent_needs_its_giver_confirmed_too(people, reboot):
    for needed in missing_consents(reboot):
        give_consent(people.admin, reboot, needed.subject, "Agreed.")
    signed_on(people.admin, days_ago=31)
    assert [(check.status, check.facts) for check in sign_on_checks(reboot)] == [
        ("unknown", ("admin",))
    ]


def test_the_upgrade_leaves_approvals_of_people_who_logged_in_long_ago_in_force(people, approved):
    signed_on(people.approver, days_ago=400)
    import_module("fabricops.accounts.migrations.0005_confirmed_by_the_provider").start_the_time(
        apps, None
    )
    assert sign_on_checks(approved) == []
