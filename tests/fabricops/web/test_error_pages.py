"""What a person sees when a request cannot be served."""

import pytest
from django.test import Client

from fabricops.audit import views


def test_a_press_that_was_lost_with_the_login_is_explained(people):
    client = Client()
    login = client.post("/account/tokens/1/revoke/")["Location"]
    client.force_login(people.viewer)
    response = client.get(login.partition("?next=")[2])
    assert (response.status_code, "press it again" in response.text) == (405, True)


def test_a_form_that_is_out_of_date_is_refused_in_our_own_words(people):
    client = Client(enforce_csrf_checks=True)
    client.force_login(people.viewer)
    response = client.post("/account/")
    assert (response.status_code, "Load its page afresh" in response.text) == (403, True)


def test_a_crash_gives_a_page_that_promises_nothing(people, page, monkeypatch):
    monkeypatch.setattr(views, "check_chain", lambda: 1 / 0)
    client = page(people.viewer)
    client.raise_request_exception = False
    response = client.get("/events/check/")
    assert (response.status_code, "look whether it took effect" in response.text) == (500, True)


@pytest.mark.parametrize(
    "query", ["since=0001-01-01T00:00:00%2B05:00", "until=9999-12-31T23:59:59-05:00"]
)
def test_a_time_at_the_end_of_the_calendar_is_refused(people, api, page, query):
    assert api(people.viewer).get(f"/api/v1/events/?{query}").status_code == 400
    assert "Check the year." in page(people.viewer).get(f"/events/?{query}").text
