"""An abort takes one press. Its reason may come with it or afterwards, and never holds it up."""

import pytest

from drills.runbooks.models import Run
from fabricops.audit.models import Event
from tests import world


@pytest.fixture
def run(people, fabric):
    return world.start(people, world.draft(people, fabric))


def test_the_page_asks_why_once_the_abort_is_in(people, run, page):
    client, address = page(people.author), run.get_absolute_url()
    assert client.post(f"{address}abort-reason/", {"reason": "Too soon."}).status_code == 409
    client.post(f"{address}abort/")
    assert "Save the reason" in client.get(address).text
    assert "Save the reason" not in page(people.viewer).get(address).text
    client.post(f"{address}abort-reason/", {"reason": "Smoke in <row> 4."})
    text = client.get(address).text
    assert ("author added: Smoke in &lt;row&gt; 4." in text, "Save the reason" in text) == (
        True,
        False,
    )
    assert Run.objects.get().abort_reason == "author aborted it."


@pytest.mark.parametrize(
    ("body", "kept"),
    [
        ('{"reason": "' + "x" * 3000 + '"}', f": {'x' * 2000}"),
        ('{"reason": ["x"]}', "."),
        ('{"reason', "."),
    ],
    ids=["long", "not text", "not JSON"],
)
def test_no_bad_reason_stops_an_abort(people, run, api, body, kept):
    answer = api(people.author).generic(
        "POST", f"/api/v1/runs/{run.pk}/abort/", body, "application/json"
    )
    assert (answer.status_code, Run.objects.get().abort_reason) == (200, f"author aborted it{kept}")


def test_the_api_takes_a_reason_afterwards(people, run, api):
    address = f"/api/v1/runs/{run.pk}/"
    api(people.author).post(f"{address}abort/")
    assert (
        api(people.viewer).post(f"{address}abort-reason/", {"reason": "Smoke."}).status_code == 403
    )
    assert (
        api(people.author).post(f"{address}abort-reason/", {"reason": "Smoke."}).status_code == 200
    )
    assert Event.objects.get(action="run.abort_explained").data == {"reason": "Smoke."}
