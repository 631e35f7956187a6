"""The whole way: exported rules, a real Prometheus, a real Alertmanager, and the webhook."""

import queue
import time as real_time

import httpx

from drills.telemetry.models import Alert, Slo, Source
from drills.telemetry.services.rules import prometheus_rules
from drills.telemetry.services.slos import save_slo
from fabricops.accounts.services import issue_token
from tests.drills.telemetry import monitoring
from tests.servers import http_server, wait_for


def test_a_sustained_burn_pages_and_a_blip_does_not(people, fabric, client, tmp_path):
    now, rules = int(real_time.time()), tmp_path / "rules.yml"
    bad_minutes = {"blip": 2, "burn": 25}
    # The blip is over, so that it stays a blip however long this takes.
    past = {
        name: [
            (now - ago * 60, 50 if 0 < ago <= bad or (name, ago) == ("burn", 0) else 100)
            for ago in range(70, -1, -1)
        ]
        for name, bad in bad_minutes.items()
    }
    monitoring.backfill(tmp_path, past)
    with monitoring.prometheus(tmp_path) as url:
        shared = {
            "fabric": fabric,
            "source": Source.objects.create(name="prom", url=url),
            "kind": "throughput",
        }
        for name in bad_minutes:
            save_slo(
                people.approver, Slo(), {**shared, "name": name, "query": name, "threshold": 90}
            )
        rules.write_text(prometheus_rules())
        span = [
            f"--start={now - 4200}",
            f"--end={now}",
            f"--url={url}",
            f"--output-dir={tmp_path / 'tsdb'}",
        ]
        monitoring.promtool("tsdb", "create-blocks-from", "rules", *span, rules)

    # The test's database belongs to this thread, so each request is handed over to it.
    requests = queue.Queue()

    def has_paged():
        while not requests.empty():
            body, headers = requests.get()
            assert (
                client.post(
                    "/api/v1/alerts/webhook/", body, "application/json", headers=headers
                ).status_code
                == 200
            )
        return Alert.objects.filter(labels__slo="burn", labels__severity="page").first()

    def receive(request):
        requests.put((request.body, {"Authorization": request.headers["Authorization"]}))
        return 200, ""

    token = issue_token(people.author, "alertmanager", "write")[1]
    with (
        http_server(receive) as webhook,
        monitoring.alertmanager(tmp_path, webhook, token) as pager,
    ):
        alerting = {
            "alertmanagers": [{"static_configs": [{"targets": [pager.removeprefix("http://")]}]}]
        }
        with monitoring.prometheus(tmp_path, rule_files=[str(rules)], alerting=alerting) as url:

            def result(query):
                return httpx.get(f"{url}/api/v1/query", params={"query": query}).json()["data"][
                    "result"
                ]

            page = wait_for(has_paged)
            wait_for(lambda: result('fabricops:slo_burn_rate:5m{slo="blip"} > 14'))
            assert wait_for(lambda: result('fabricops:slo_burn_rate:1h{slo="blip"} > 0 < 14'))
            assert result('ALERTS{slo="blip", alertstate="firing"}') == []
    assert (page.name, page.status, page.labels["fabric"]) == (
        "FabricOpsBudgetBurn",
        "firing",
        "hall",
    )
    assert not Alert.objects.filter(labels__slo="blip").exists()
