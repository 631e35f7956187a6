import io
from importlib import import_module

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from django.test import Client

from fabricops.accounts.models import User
from fabricops.accounts.services import create_with_generated_password, save_user, set_password
from fabricops.accounts.sign_on import _create
from fabricops.audit.models import Event
from fabricops.common.errors import ConflictError

NEW = "a much better password"


def log_in(name, password):
    browser = Client()
    browser.post("/login/", {"username": name, "password": password})
    return browser


def summaries(user):
    return list(Event.objects.about(user).values_list("summary", flat=True))


@pytest.mark.parametrize("by_the_release", [False, True])
def test_enabling_a_user_again_revives_no_token_and_no_login(people, api, page, by_the_release):
    script, browser, author = api(people.author), page(people.author), people.author
    if by_the_release:
        User.objects.filter(pk=author.pk).update(is_active=False)
        author.refresh_from_db()
    else:
        save_user(people.admin, author, {"is_active": False})
    save_user(people.admin, author, {"is_active": True})
    assert (script.get("/api/v1/runs/").status_code, browser.get("/runs/").status_code) == (
        401,
        302,
    )
    assert (
        api(author).get("/api/v1/runs/").status_code
        == page(author).get("/runs/").status_code
        == 200
    )


def test_another_edit_ends_nothing(people, api, page):
    script, browser = api(people.author), page(people.author)
    save_user(people.admin, people.author, {"is_active": True, "role": "approver"})
    assert script.get("/api/v1/runs/").status_code == browser.get("/runs/").status_code == 200


def test_the_first_password_opens_only_the_page_that_changes_it(people, api):
    first = create_with_generated_password("root", "admin", must_change=True)
    browser, reader_of_the_log = log_in("root", first), log_in("root", first)
    for path in ("/", "/account/tokens/new/", "/metrics"):
        assert browser.get(path)["Location"] == "/account/password/"
    assert browser.post("/api/v1/tokens/", {"name": "kept"}).status_code == 403
    assert api(User.objects.get(username="root")).get("/api/v1/runs/").status_code == 200

    def change_to(password):
        values = {"old_password": first, "new_password1": password, "new_password2": password}
        return browser.post("/account/password/", values).status_code

    assert (change_to(first), change_to(NEW)) == (400, 302)
    assert browser.get("/").status_code == 200
    assert reader_of_the_log.get("/")["Location"].startswith("/login/")


def test_the_command_changes_it_too_and_is_logged(people, monkeypatch):
    create_with_generated_password("root", "admin", must_change=True)
    typed = iter([NEW, "mistyped", NEW, NEW])
    monkeypatch.setattr("getpass.getpass", lambda prompt: next(typed))
    with pytest.raises(CommandError, match="differ"):
        call_command("changepassword", "root")
    call_command("changepassword", "root", stdout=io.StringIO())
    assert log_in("root", NEW).get("/").status_code == 200
    assert "Set the password of root, on the command line" in summaries(
        User.objects.get(username="root")
    )


@pytest.mark.parametrize(
    ("since", "must_change"), [("nothing", True), ("the demo", False), ("a change", False)]
)
def test_an_upgrade_finds_the_first_password(db, since, must_change):
    create_with_generated_password("admin", "admin")
    if since == "the demo":
        create_with_generated_password("author", "operator")
    if since == "a change":
        set_password(admin := User.objects.get(), admin, NEW)
    import_module(
        "fabricops.accounts.migrations.0003_first_password_and_logins"
    ).mark_first_password(apps, None)
    assert User.objects.get(username="admin").must_change_password == must_change


def test_the_log_says_what_changed_about_a_user(people, api):
    admin, path = api(people.admin), f"/api/v1/users/{people.author.pk}/"
    admin.post("/api/v1/teams/", {"name": "noc", "function": "network", "contact": "#noc"})
    admin.patch(path, {"role": "approver", "password": NEW, "teams": ["noc"], "username": "author"})
    admin.patch(path, {"is_active": False, "username": "carol", "email": "carol@example.org"})
    admin.patch(path, {"role": "approver"})
    assert summaries(people.author)[-3:] == [
        "Updated author: role from operator to approver; teams from none to noc; new password",
        "Updated carol: name from author to carol; new e-mail address; disabled, which ends their logins and tokens",
        "Updated carol",
    ]


def test_the_log_has_logins_and_one_wrong_password_in_five_minutes(people):
    set_password(people.author, people.author, NEW)
    for name, password in (
        ("author", "wrong"),
        ("author", "worse"),
        ("nobody", "wrong"),
        ("author", NEW),
    ):
        log_in(name, password)
    events = Event.objects.filter(action__startswith="user.log")
    assert [(each.action, each.actor_name, each.data["address"]) for each in events] == [
        ("user.login_failed", "", "127.0.0.1"),
        ("user.logged_in", "author", "127.0.0.1"),
    ]


def test_a_viewer_gets_no_address_but_their_own(people, api, page):
    for user in (people.author, people.viewer):
        save_user(people.admin, user, {"email": f"{user}@mail.example"})
    paths = [
        "/people/",
        "/people/?export=csv",
        "/api/v1/users/",
        f"/api/v1/users/{people.author.pk}/",
    ]
    viewer, operator = page(people.viewer), page(people.approver)
    for path in [*paths, "/api/v1/events/", "/api/v1/events/feed/"]:
        assert "author@mail.example" not in viewer.get(path).text
    assert all("author@mail.example" in operator.get(path).text for path in paths)
    assert "viewer@mail.example" in viewer.get("/api/v1/users/").text


@pytest.mark.parametrize("name", ["Émile", "ÉMILE"])
def test_no_user_is_added_beside_one_whose_name_differs_only_in_case(people, page, api, name):
    User.objects.create_user("émile")
    values, client = {"username": name, "role": "viewer"}, api(people.admin)
    assert "already a user émile" in page(people.admin).post("/people/new/", values).text
    assert client.post("/api/v1/users/", values).status_code == 400
    assert client.patch(f"/api/v1/users/{people.viewer.pk}/", values).status_code == 400
    with pytest.raises(CommandError, match="already a user émile"):
        call_command("createsuperuser", interactive=False, username=name, email="them@example.org")
    with pytest.raises(ConflictError, match="Another account"):
        _create({"iss": "https://idp.invalid", "sub": name}, "viewer")
    assert not User.objects.filter(username=name).exists()


def test_stored_twins_still_log_in_and_can_be_edited_and_told_apart(people, page):
    twin = User.objects.create(username="Author")
    save_user(people.admin, twin, {"password": NEW, "role": "operator"})
    assert log_in("Author", NEW).get("/").context["user"] == twin
    assert page(people.admin).get(f"/people/{twin.pk}/").status_code == 200
    save_user(people.admin, twin, {"username": "author2"})
    assert save_user(people.admin, twin, {"username": "Author2"}).username == "Author2"
