"""Against a real provider on loopback."""

from urllib.parse import parse_qs, urlsplit

import pytest
from django.test import Client

from fabricops.accounts.models import User
from fabricops.accounts.sign_on import admit
from fabricops.audit.models import Event
from fabricops.common.errors import ForbiddenError
from tests.fabricops.accounts.glewlwyd import SECRET, glewlwyd
from tests.programs import free_port


@pytest.fixture(scope="module")
def provider(tmp_path_factory):
    with glewlwyd(
        tmp_path_factory.mktemp("provider"), "http://testserver/login/oidc/callback/"
    ) as running:
        yield running


@pytest.fixture(autouse=True)
def configured(provider, settings, people):
    settings.OIDC_ISSUER = provider.issuer
    settings.OIDC_CLIENT_SECRET = SECRET
    settings.OIDC_GROUPS = {
        "viewer": ["staff"],
        "operator": ["noc"],
        "approver": ["leads"],
        "admin": [],
    }


@pytest.fixture
def visit_provider(provider):
    def callback_url(browser, subject="s1", wanted="/runs/", **claims):
        there = browser.get("/login/oidc/", {"next": wanted})["Location"]
        return provider.log_in(
            there, subject, **{"preferred_username": "oncall", "groups": ["noc"], **claims}
        )

    return callback_url


@pytest.fixture
def sign_on(visit_provider):
    def answer(**options):
        browser = Client()
        return browser.get(visit_provider(browser, **options))

    return answer


def is_in(response):
    return response.client.get("/runs/").status_code == 200


def test_a_first_login_makes_a_user_with_the_highest_role_and_no_password(sign_on):
    response = sign_on(groups=["staff", "leads", "noc", "other"], email="oncall@example.org")
    assert (response["Location"], is_in(response)) == ("/runs/", True)
    user = User.objects.get(username="oncall")
    assert (user.role, user.email, user.has_usable_password()) == (
        "approver",
        "oncall@example.org",
        False,
    )
    assert response.client.session.get_expiry_age() == 12 * 3600


def test_the_role_is_read_again_at_each_login_and_a_new_name_is_the_same_person(sign_on):
    sign_on(groups=["leads"])
    assert is_in(sign_on(groups=["staff"], preferred_username="renamed"))
    user = User.objects.exclude(oidc_subject="").get()
    assert (user.username, user.role) == ("oncall", "viewer")
    assert [event.summary for event in Event.objects.about(user)][-2:] == [
        "The groups of oncall now give the viewer role",
        "Logged in by single sign-on, from 127.0.0.1",
    ]


@pytest.mark.parametrize("groups", [[], ["other", "admin"]])
def test_someone_in_no_mapped_group_is_refused_and_not_stored(sign_on, groups):
    response = sign_on(groups=groups)
    assert (response.status_code, "in no group" in response.text, is_in(response)) == (
        403,
        True,
        False,
    )
    assert not User.objects.filter(username="oncall").exists()


def test_one_group_may_come_as_text_and_no_other_shape_gives_a_role():
    claims = {"iss": "issuer", "sub": "someone"}
    for groups in (None, "no", {"noc": 1}, [["noc"]]):
        with pytest.raises(ForbiddenError):
            admit({**claims, "groups": groups})
    user = admit(
        {
            **claims,
            "groups": "noc",
            "email": "a@example.org",
            "email_verified": False,
            "preferred_username": "a",
        }
    )
    assert (user.role, user.email) == ("operator", "")


def test_a_wrong_client_secret_is_refused(sign_on, settings, caplog):
    settings.OIDC_CLIENT_SECRET = "wrong"
    assert not is_in(sign_on())
    assert "An OIDC login failed" in caplog.text


def test_someone_who_has_left_every_group_loses_sessions_and_tokens_and_can_come_back(sign_on, api):
    earlier = sign_on()
    script = api(User.objects.get(username="oncall"))
    assert sign_on(groups=[]).status_code == 403
    assert (is_in(earlier), script.get("/api/v1/runs/").status_code) == (False, 401)
    assert is_in(sign_on())


@pytest.mark.parametrize("name", ["admin", "Admin", "ａdmin"])
def test_a_name_does_not_lead_to_a_local_account(sign_on, name):
    response = sign_on(preferred_username=name)
    assert ("Ask an admin to rename it" in response.text, is_in(response)) == (True, False)
    assert not User.objects.exclude(oidc_subject="").exists()


def test_neither_an_address_nor_another_subjects_name_leads_to_an_account(sign_on, people):
    User.objects.filter(pk=people.admin.pk).update(email="admin@example.org")
    assert sign_on(email="admin@example.org").client.get("/").context["user"].role == "operator"
    assert not is_in(sign_on(subject="s2"))


def test_a_name_that_cannot_be_used_is_told(sign_on):
    assert (
        "The username that the provider gave cannot be used"
        in sign_on(preferred_username="<b>x</b>").text
    )


def test_a_disabled_user_stays_out(sign_on):
    sign_on()
    User.objects.filter(username="oncall").update(is_active=False)
    assert "disabled your account" in sign_on().text


def test_an_admin_gives_them_neither_a_password_nor_a_role(sign_on, people, api):
    sign_on()
    path, admin = f"/api/v1/users/{User.objects.get(username='oncall').pk}/", api(people.admin)
    edits = [{"password": "a long password"}, {"role": "admin"}, {"is_active": False}]
    assert [admin.patch(path, edit).status_code for edit in edits] == [400, 400, 200]


def test_an_answer_counts_only_in_the_browser_that_asked_and_only_once(visit_provider):
    callback = visit_provider(browser := Client())
    assert not is_in(Client().get(callback))
    assert browser.get(callback).status_code == 302
    assert "did not confirm" in browser.get(callback).text


def test_a_token_of_another_issuer_is_refused(visit_provider, settings):
    callback = visit_provider(browser := Client())
    settings.OIDC_ISSUER += "/"
    assert not is_in(browser.get(callback))


def test_the_request_has_pkce_and_the_sites_own_address(client, settings):
    settings.SITE_URL = "https://fabricops.example.org"
    query = parse_qs(urlsplit(client.get("/login/oidc/")["Location"]).query)
    assert query["redirect_uri"] == ["https://fabricops.example.org/login/oidc/callback/"]
    assert (query["code_challenge_method"], query["response_type"]) == (["S256"], ["code"])


@pytest.mark.parametrize("wanted", ["https://example.org/", "//example.org/", "logout"])
def test_a_login_leads_only_to_our_own_pages(sign_on, wanted):
    assert sign_on(wanted=wanted)["Location"] == "/"


def test_with_the_provider_down_a_local_account_gets_to_the_run(client, settings, people):
    settings.OIDC_ISSUER = f"http://127.0.0.1:{free_port()}"
    people.author.set_password("a long password")
    people.author.save()
    assert "Use single sign-on" in client.get("/login/").text
    refusal = client.get("/login/oidc/?next=/runs/")
    assert (refusal.status_code, "does not answer" in refusal.text) == (502, True)
    values = {"username": "author", "password": "a long password", "next": refusal.context["next"]}
    assert client.post("/login/", values)["Location"] == "/runs/"


def test_without_a_provider_nothing_is_offered(client, settings):
    settings.OIDC_ISSUER = ""
    assert ("sign-on" in client.get("/login/").text, client.get("/login/oidc/").status_code) == (
        False,
        404,
    )
