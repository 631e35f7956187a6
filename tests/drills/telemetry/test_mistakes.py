"""Settings that cannot work are named when they are saved, and what was stored by mistake can be taken back."""

import pytest
from django.core.exceptions import ValidationError

from drills.changes.services import approval
from drills.telemetry.models import Rule, Source
from drills.telemetry.services.baselines import baseline_from_outputs
from drills.telemetry.services.comparing import compare
from drills.telemetry.services.outputs import store_output
from fabricops.common.errors import ConflictError, InputError
from tests import world
from tests.drills.telemetry.monitoring import matrix
from tests.drills.telemetry.tools.samples import perftest
from tests.servers import http_server

REASON = {"reason": "Of the other hall."}


@pytest.fixture
def source(db):
    return Source.objects.create(name="site", url="http://127.0.0.1:9")


def test_a_prometheus_that_wants_a_token_is_named_when_it_is_saved(people, api, page):
    replies = [(401, "Unauthorized")]
    with http_server(lambda request: replies[-1]) as url:
        saved = api(people.admin).post("/api/v1/sources/", {"name": "site", "url": url})
        assert (saved.status_code, saved.json()["last_error"]) == (
            201,
            "Prometheus answered HTTP 401: it wants a token.",
        )
        shown = page(people.admin).post("/sources/new/", {"name": "other", "url": url}, follow=True)
        assert "other cannot be read. Prometheus answered HTTP 401" in shown.text
        replies.append((200, matrix([(1, 1)])))
        path = f"/api/v1/sources/{saved.json()['id']}/"
        assert api(people.author).post(f"{path}test/").json()["last_error"] == ""
        edited = api(people.admin).patch(path, {"token_variable": "FABRICOPS_TOKEN_ABSENT"})
        assert "is not set" in edited.json()["last_error"]
        assert edited["ETag"] == api(people.admin).get(path)["ETag"]


@pytest.mark.parametrize(
    "plan", [{"query": "sum(("}, {"freshness_query": "up{"}, {"signals": {"errors": "sum(("}}]
)
def test_a_plan_with_malformed_promql_is_refused(people, fabric, source, plan):
    with pytest.raises(ValidationError, match="is not PromQL"):
        world.draft(people, fabric, **{"source": source, "query": "tokens", **plan})


def test_an_mfu_in_per_cent_is_refused(people, fabric, source, api):
    values = {
        "name": "mfu",
        "kind": "mfu",
        "fabric": fabric.pk,
        "source": source.pk,
        "query": "mfu",
        "threshold": 38,
    }
    assert (
        "0.38"
        in api(people.approver).post("/api/v1/slos/", values).json()["fields"]["threshold"][0]
    )


def test_a_condition_with_no_query_is_not_dropped(people, fabric, page):
    rule = {
        "name": "Hot",
        "fabric": fabric.pk,
        "severity": "page",
        "for_s": 60,
        "least_series": 1,
        "hours": 1,
    }
    rule |= {"c0-query": "errors", "c0-threshold": 1, "c1-direction": "above"}
    assert (
        "Give this condition a query"
        in page(people.author).post("/rules/new/", rule | {"c1-threshold": 0}).text
    )
    assert not Rule.objects.exists()
    assert page(people.author).post("/rules/new/", rule).status_code == 302


def test_a_withdrawn_output_retires_its_baseline_and_that_holds_its_plan(people, fabric, api, page):
    mistaken, later = (
        store_output(people.author, fabric, perftest(gbps).encode(), "bw.txt")
        for gbps in (390, 300)
    )
    baseline = baseline_from_outputs(people.author, fabric, [mistaken])
    change = world.draft(people, fabric, driver="manual", baseline=baseline)
    path = f"/api/v1/tool-outputs/{mistaken.pk}/withdraw/"
    assert api(people.viewer).post(path, REASON).status_code == 403
    assert [api(people.author).post(path, REASON).status_code for _ in range(2)] == [200, 409]
    for row in (mistaken, baseline, change):
        row.refresh_from_db()
    assert (baseline.state, compare(baseline, [later]).verdict) == ("retired", "unknown")
    assert "baseline has been retired" in page(people.author).get(change.get_absolute_url()).text
    assert REASON["reason"] in page(people.viewer).get(mistaken.get_absolute_url()).text
    with pytest.raises(InputError, match="was withdrawn"):
        baseline_from_outputs(people.author, fabric, [mistaken])
    with pytest.raises(ConflictError, match="is retired"):
        world.draft(people, fabric, baseline=baseline)


def test_a_prometheus_is_retired_only_once_nothing_reads_it(people, fabric, source, api, page):
    change = world.draft(people, fabric, source=source, query="tokens")
    assert (
        f"still read by {change}"
        in api(people.admin).post(f"/api/v1/sources/{source.pk}/retire/", REASON).text
    )
    approval.cancel(people.author, change, "Not needed.")
    assert page(people.admin).post(f"/sources/{source.pk}/retire/", REASON).status_code == 302
    rule = {
        "name": "Hot",
        "fabric": fabric.pk,
        "source": source.pk,
        "conditions": [{"query": "up", "threshold": 1}],
    }
    assert "source" in api(people.author).post("/api/v1/rules/", rule).json()["fields"]
