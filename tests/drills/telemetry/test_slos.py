from urllib.parse import parse_qsl

import pytest

from drills.telemetry.models import Slo, Source
from drills.telemetry.services.slos import read_due_slos, save_slo
from fabricops.audit.models import Event
from tests.drills.telemetry.monitoring import matrix
from tests.servers import http_server

VALUES = {"name": "mfu", "kind": "mfu", "query": "train_mfu", "threshold": 0.4, "period_days": 2}


class StandIn:
    """Answers every minute with `value`, or everything with `reply`."""

    value, reply = 0, None

    def __init__(self):
        self.asked = []

    def __call__(self, request):
        form = dict(parse_qsl(request.body.decode()))
        self.asked.append(
            minutes := range(int(float(form["start"])), int(float(form["end"])) + 1, 60)
        )
        return self.reply or (200, matrix([(at, self.value) for at in minutes]))


@pytest.fixture
def server(people, fabric):
    with http_server(stand_in := StandIn()) as url:
        source = Source.objects.create(name="prom", url=url)
        save_slo(people.approver, Slo(), {**VALUES, "fabric": fabric, "source": source})
        yield stand_in


def read():
    read_due_slos()
    return Slo.objects.get()


def test_history_is_read_once_and_then_only_what_is_new(server, time):
    assert Slo.objects.get().budget.state == "unknown"
    assert (read().budget.left, read().budget.measured_minutes) == (1, 2880)
    time.advance(600)
    server.value = 1
    slo = read()
    assert [len(minutes) for minutes in server.asked] == [1440, 1440, 16]
    assert (slo.budget.bad_minutes, slo.budget.measured_minutes) == (10, 2880)
    time.advance(60)
    read()
    assert list(
        Event.objects.filter(action="slo.burning")
        .order_by("id")
        .values_list("data__severity", flat=True)
    ) == [
        "page",
        "ticket",
    ]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((200, matrix([])), ""),
        ((200, matrix([(1773133200, "NaN")])), ""),
        ((200, " " * 9 * 2**20), "too long"),
        ((502, "<html>Bad gateway</html>"), "HTTP 502"),
        ((422, '{"status": "error", "error": "too many samples"}'), "too many samples"),
    ],
    ids=["empty", "NaN", "over-long", "not-json", "refused"],
)
def test_a_useless_reply_is_unknown(server, reply, cause):
    server.reply = reply
    slo = read()
    assert slo.budget.state == "unknown"
    assert cause in slo.series.last_error


def test_an_old_result_is_not_trusted(server, time):
    assert read().budget.state == "within"
    server.reply = (503, "")
    time.advance(601)
    assert read().budget.state == "unknown"


def test_another_threshold_is_measured_afresh(server, people, api):
    url = f"/api/v1/slos/{read().pk}/"
    assert api(people.author).patch(url, {"threshold": 0.1}).status_code == 403
    assert (
        api(people.approver).patch(url, {"threshold": 0.5}).json()["budget"]["state"] == "unknown"
    )
    server.value = 1
    assert read().budget.bad_minutes == 2880
    assert api(people.approver).delete(url).status_code == 204


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"objective": 0.9}, "could never fire"),
        ({"threshold": None}, "turns bad"),
        ({"query": "train_mfu{"}, "not PromQL"),
        ({"source": None}, "source"),
        ({"preset": "workbook"}, "within the period"),
        (
            {"custom_burns": [{"severity": "page", "factor": 2, "short_s": 600, "long_s": 60}]},
            "longer than",
        ),
    ],
)
def test_an_slo_that_could_not_work_is_refused(server, people, api, values, cause):
    refused = api(people.approver).patch(f"/api/v1/slos/{Slo.objects.get().pk}/", values)
    assert refused.status_code == 400
    assert cause in refused.json()["detail"]


def test_the_form(server, people, fabric, page):
    typed = {
        **VALUES,
        "name": "new",
        "fabric": fabric.pk,
        "source": Source.objects.get().pk,
        "preset": "default",
    }
    client = page(people.approver)
    assert (
        "at least 0.4 in 99.9% of minutes"
        in client.post("/slos/new/", {**typed, "objective": "99.9%"}, follow=True).text
    )
    assert client.post("/slos/new/", {"name": "empty"}).status_code == 400


def test_the_page_asks_before_it_deletes(server, people, page):
    slo, client = Slo.objects.get(), page(people.approver)
    assert f'data-confirm="Delete {slo}?' in client.get(slo.get_absolute_url()).text
    assert (client.post(f"{slo.get_absolute_url()}delete/").url, Slo.objects.count()) == (
        "/slos/",
        0,
    )
