import pytest
from django.test import Client
from rest_framework.test import APIClient

from fabricops.accounts.models import Token, User
from fabricops.accounts.services import issue_token
from fabricops.audit.models import Event
from fabricops.common import clock


def bearing(secret):
    return APIClient(headers={"Authorization": f"Bearer {secret}"})


def works(secret):
    return bearing(secret).get("/api/v1/changes/").status_code == 200


@pytest.fixture
def robot(people, api):
    api(people.admin).post(
        "/api/v1/users/", {"username": "robot", "role": "operator", "is_service": True}
    )
    return User.objects.get(username="robot")


def test_only_a_hash_is_kept(people, api):
    secret = api(people.viewer).post("/api/v1/tokens/", {"name": "mine"}).json()["secret"]
    assert works(secret)
    assert secret not in str([*Token.objects.values(), *Event.objects.values()])
    assert secret not in bearing(secret).get("/api/v1/tokens/").text


def test_a_token_ends_by_time_by_revocation_and_with_its_owner(people, api, time):
    client = api(people.viewer)
    short, revoked, last = (
        client.post("/api/v1/tokens/", {"name": "x", "days": days}).json() for days in (1, 9, 9)
    )
    time.advance(86_400)
    assert api(people.author).delete(f"/api/v1/tokens/{revoked['id']}/").status_code == 404
    assert api(people.admin).delete(f"/api/v1/tokens/{revoked['id']}/").status_code == 204
    assert [works(each["secret"]) for each in (short, revoked, last)] == [False, False, True]
    api(people.admin).patch(f"/api/v1/users/{people.viewer.pk}/", {"is_active": False})
    assert not works(last["secret"])


def test_scopes(people, api):
    assert api(people.admin, "read").get("/api/v1/tokens/").status_code == 200
    assert api(people.admin, "read").post("/api/v1/tokens/", {"name": "more"}).status_code == 403
    assert api(people.admin, "calendar").get("/api/v1/tokens/").status_code == 401


def test_a_token_cannot_make_one_that_outlives_it(people, api):
    api(people.viewer).post("/api/v1/tokens/", {"name": "longer", "days": 3650})
    assert len(set(Token.objects.values_list("expires_at"))) == 1


def test_an_admin_makes_tokens_for_service_accounts_alone(people, robot, api, page):
    made = api(people.admin).post("/api/v1/tokens/", {"name": "ci", "user": "robot"}).json()
    assert (made["user"], works(made["secret"]), Event.objects.last().actor_name) == (
        "robot",
        True,
        "admin",
    )
    assert (
        api(people.admin).post("/api/v1/tokens/", {"name": "x", "user": "approver"}).status_code
        == 403
    )
    assert (
        api(people.approver).post("/api/v1/tokens/", {"name": "x", "user": "robot"}).status_code
        == 403
    )
    page(people.admin).post(
        "/account/tokens/new/", {"name": "page", "scope": "read", "days": 1, "user": robot.pk}
    )
    assert robot.tokens.count() == 2


@pytest.mark.parametrize(
    "values", [{"role": "approver"}, {"password": "a long pass phrase"}, {"is_service": False}]
)
def test_a_service_account_cannot_be_made_a_person(people, robot, api, values):
    assert api(people.admin).patch(f"/api/v1/users/{robot.pk}/", values).status_code == 400


def test_a_service_account_cannot_log_in(people, robot):
    for user, status in ((robot, 200), (people.viewer, 302)):
        user.set_password("a long pass phrase")
        user.save()
        assert (
            Client()
            .post("/login/", {"username": user, "password": "a long pass phrase"})
            .status_code
            == status
        )


def test_tokens_stop_when_the_provider_has_not_vouched_for_their_owner_for_long(people, time):
    owner = User.objects.filter(pk=people.viewer.pk)
    owner.update(oidc_issuer="https://login.example", oidc_subject="7", confirmed_at=clock.now())
    secret, local = (issue_token(user, "x")[1] for user in (people.viewer, people.author))
    time.advance(29 * 86_400)
    offspring = bearing(secret).post("/api/v1/tokens/", {"name": "y"}).json()["secret"]
    time.advance(2 * 86_400)
    assert [works(each) for each in (secret, offspring, local)] == [False, False, True]
    owner.update(confirmed_at=clock.now())
    assert works(secret)
