from drills.simulator import demo_telemetry
from drills.telemetry.models import Alert, Baseline, Rule, Slo, ToolOutput
from drills.telemetry.services.rules import prometheus_rules
from tests import world


def test_the_demo_is_marked_simulated_and_blocks_nothing(people, fabric, page, time):
    demo_telemetry.add(people.admin, people.author, people.approver, fabric)
    time.advance(3600)
    budgets = {slo.name: slo.budget for slo in Slo.objects.all()}
    assert budgets["demo-drops"].state == "spent"
    assert [burn.severity for burn in budgets["demo-bus-bandwidth"].firing] == ["page"]
    assert "fabricops-slo" not in prometheus_rules()
    assert Alert.objects.get().provenance == "simulated"
    client, details = (
        page(people.admin),
        [*Slo.objects.all(), Baseline.objects.get(), ToolOutput.objects.first()],
    )
    for url in [
        "/slos/",
        "/alerts/",
        "/baselines/",
        "/tool-outputs/",
        *(each.get_absolute_url() for each in details),
    ]:
        assert "status-simulated" in client.get(url).text, url
    for url in ["/rules/", "/sources/", Rule.objects.first().get_absolute_url()]:
        assert client.get(url).status_code == 200
    assert world.start(people, world.draft(people, fabric)).state == "running"
