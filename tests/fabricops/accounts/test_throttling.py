import pytest
from django.test import Client

from fabricops.accounts.models import LoginTry
from fabricops.accounts.throttling import (
    MOST_FOR_A_NAME,
    MOST_FROM_AN_ADDRESS,
    MOST_TRIES,
    WINDOW_S,
    expire_tries,
)
from fabricops.common import clock

RIGHT = "the right password"


@pytest.fixture(autouse=True)
def passwords(people):
    for user in (people.author, people.approver):
        user.set_password(RIGHT)
        user.save()


def log_in(name, password=RIGHT, address="192.0.2.1", browser=None, **headers):
    values = {"username": name, "password": password}
    return (browser or Client()).post("/login/", values, REMOTE_ADDR=address, headers=headers)


def guess(name, **options):
    assert [log_in(name, "wrong", **options).status_code for _ in range(MOST_TRIES)] == [
        200
    ] * MOST_TRIES


def test_a_guesser_waits_even_with_the_right_password_and_knocking_does_not_lengthen_it(time):
    guess("author")
    time.advance(WINDOW_S - 10)
    refusals = [log_in("author") for _ in range(MOST_TRIES)]
    assert {(each.status_code, each["Retry-After"]) for each in refusals} == {(429, "10")}
    assert "Wait 10 s" in refusals[0].text
    time.advance(10)
    assert log_in("author").status_code == 302


def test_a_name_that_does_not_exist_is_treated_alike_and_is_not_stored():
    guess("nobody")
    assert log_in("nobody").status_code == 429
    assert "nobody" not in str(list(LoginTry.objects.values()))


def test_another_spelling_of_the_name_gives_no_more_tries():
    guess("author")
    assert [log_in(name).status_code for name in (" author ", "ａuthor")] == [429, 429]


def test_a_colleague_at_the_same_address_and_the_owner_elsewhere_log_in():
    guess("author")
    assert (
        log_in("approver").status_code == log_in("author", address="192.0.2.2").status_code == 302
    )
    assert log_in("author").status_code == 429


def test_the_owners_browser_logs_in_from_the_guessers_own_address_and_has_its_own_limit():
    browser = Client()
    log_in("author", browser=browser)
    browser.post("/logout/")
    guess("author")
    assert log_in("author", browser=browser).status_code == 302
    guess("author", browser=browser)
    assert log_in("author", browser=browser).status_code == 429


def test_a_browser_known_for_one_user_gets_no_tries_at_another():
    guess("author")
    log_in("approver", browser=(browser := Client()))
    assert log_in("author", browser=browser).status_code == 429


def test_guesses_from_many_addresses_are_slowed_and_the_owner_gets_in_as_before(time):
    log_in("author", address="198.51.100.1", browser=(browser := Client()))
    browser.post("/logout/")
    time.advance(WINDOW_S)
    statuses = [
        log_in("author", "wrong", f"192.0.2.{number}").status_code
        for number in range(MOST_FOR_A_NAME + 2)
    ]
    assert statuses == [200] * MOST_FOR_A_NAME + [429] * 2
    assert log_in("author", address="198.51.100.2", browser=browser).status_code == 302
    assert log_in("author", address="198.51.100.1").status_code == 302
    assert log_in("approver", address="198.51.100.3").status_code == 302
    assert log_in("author", address="198.51.100.3").status_code == 429
    time.advance(WINDOW_S)
    assert log_in("author", address="198.51.100.3").status_code == 302


def test_guesses_at_many_names_are_slowed_and_whoever_works_at_that_address_gets_in():
    log_in("author")
    statuses = [
        log_in(f"name{number}", "wrong").status_code for number in range(MOST_FROM_AN_ADDRESS)
    ]
    assert (statuses[0], statuses[-1], log_in("author").status_code) == (200, 429, 302)


def test_sessions_and_tokens_go_on(people, page, api):
    session, script = page(people.author), api(people.author)
    guess("author", address="127.0.0.1")
    assert session.get("/runs/").status_code == script.get("/api/v1/runs/").status_code == 200


def test_a_login_clears_the_mistakes_before_it():
    log_in("author", "wrong")
    log_in("author")
    guess("author")


@pytest.mark.parametrize(
    ("behind_proxy", "first", "second", "status"),
    [
        (True, "192.0.2.7", "192.0.2.8", 302),
        (True, "192.0.2.7", "192.0.2.8, 192.0.2.7", 429),
        (True, "2001:db8::1", "2001:db8::2", 429),
        (True, "::ffff:192.0.2.7", "::ffff:192.0.2.8", 302),
        (False, "192.0.2.7", "192.0.2.8", 429),
    ],
)
def test_only_the_proxys_own_word_for_the_address_counts(
    settings, behind_proxy, first, second, status
):
    settings.BEHIND_HTTPS_PROXY = behind_proxy
    guess("author", x_forwarded_for=first)
    assert log_in("author", x_forwarded_for=second).status_code == status


def test_old_tries_are_forgotten(time):
    guess("author")
    time.advance(WINDOW_S)
    log_in("approver", "wrong")
    expire_tries()
    assert set(LoginTry.objects.values_list("at", flat=True)) == {clock.now()}
