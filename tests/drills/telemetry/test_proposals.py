import pytest

from drills.changes.services import gate
from drills.telemetry.core.comparison import Proposal, propose
from drills.telemetry.core.recovery import Normal
from drills.telemetry.services.baselines import baseline_from_outputs
from tests import world
from tests.drills.telemetry.samples import benchmark, trace_baseline


@pytest.mark.parametrize(
    ("band", "level", "step_s", "expected"),
    [
        (5, 1, 1, (0.9, 5, 0.05)),
        (15, 0.8, 15, (0.56, 45, 0.15)),
        (5, 1.1, 1, (0.9, 5, 0.05)),
        (25, 0, 1, (0.01, 5, 0.25)),
    ],
)
def test_two_bands_under_the_predicted_level(band, level, step_s, expected):
    assert propose(Normal(100, band, 1), level, step_s) == Proposal(*expected)


def test_more_noise_proposes_more_room(people, fabric, api):
    def proposed(baseline):
        change = world.draft(people, fabric, baseline=baseline)
        return api(people.viewer).get(f"/api/v1/changes/{change.pk}/").json()["proposal"]

    quiet, noisy = (
        proposed(trace_baseline(people.author, fabric, values))
        for values in ([100] * 20, [95, 105] * 10)
    )
    assert (quiet["band_share"], noisy["band_share"]) == (0.05, 0.16)
    assert noisy["abort_below"] < quiet["abort_below"]
    assert proposed(baseline_from_outputs(people.author, fabric, [benchmark(fabric, 390)])) is None


def test_one_tick_takes_the_proposal(people, fabric, page):
    change = world.draft(
        people,
        fabric,
        abort_below=0.8,
        baseline=trace_baseline(people.author, fabric, [95, 105] * 10),
    )
    client, url = page(people.author), change.get_absolute_url()
    assert "may abort a sound run" in client.get(url).text
    form = client.get(f"{url}edit/").context["form"]
    typed = {field.name: field.value() for field in form if field.value() not in (None, False)}
    assert client.post(f"{url}edit/", {**typed, "use_proposal": "on"}).status_code == 302
    change.refresh_from_db()
    assert (change.abort_below, change.band_share) == (change.proposal.abort_below, 0.16)
    assert "Abort threshold" not in [check.subject for check in gate.readiness_of(change).checks]
