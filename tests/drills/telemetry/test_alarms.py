"""A drill's expected alarms, from the webhook and from Prometheus."""

from drills.telemetry.core.alertmanager import AlertNotification, NotifiedAlert
from drills.telemetry.services.alerts import receive_alerts
from fabricops.common import clock
from tests import world
from tests.drills.telemetry.monitoring import backfill, matrix, prometheus
from tests.drills.telemetry.runs import draft_drill, play
from tests.servers import http_server


def test_only_a_real_alert_of_this_fabric_that_began_with_the_fault_counts(
    people, fabric, bench, time
):
    def tell(name, seconds_ago=0, provenance="measured", **labels):
        alert = NotifiedAlert("firing", clock.after(-seconds_ago), {"alertname": name, **labels})
        receive_alerts(people.author, AlertNotification([alert]), provenance)

    world.import_fabric(people.author, world.hall("annex", spines=2, leaves=2))
    expected = {"Fresh": True, "Old": None, "Elsewhere": False, "Pretend": False}
    with http_server(lambda request: (200, matrix([]))) as url:
        bench.plan["source"].url = url
        bench.plan["source"].save()
        drill = draft_drill(people, fabric, expected_alarms=list(expected), **bench.plan)
        run = play(world.start(people, drill), time, until=world.is_out)
        time.advance(2)
        tell("Fresh", 1)
        tell("Old", 600)
        tell("Elsewhere", fabric="annex")
        tell("Pretend", provenance="simulated")
        alarms = play(run, time).evidence.filter(kind="alarm")
    assert {each.title: each.ok for each in alarms} == expected
    assert "came 1 s later" in alarms[0].detail


def test_an_alarm_that_prometheus_raised_for_another_fabric_does_not_count(
    people, fabric, bench, time, tmp_path
):
    world.import_fabric(people.author, world.hall("annex (east)", spines=2, leaves=2))
    labels = {"Ours": ',fabric="hall"', "Unlabelled": "", "Theirs": ',fabric="annex (east)"'}
    drill = draft_drill(people, fabric, expected_alarms=list(labels), **bench.plan)
    run = play(world.start(people, drill), time, until=world.is_out)
    fired = [(int(clock.now().timestamp()) + 3, 1)]
    backfill(
        tmp_path,
        {
            f'ALERTS{{alertname="{name}",alertstate="firing"{more}}}': fired
            for name, more in labels.items()
        },
    )
    with prometheus(tmp_path) as url:
        bench.plan["source"].url = url
        bench.plan["source"].save()
        alarms = play(run, time).evidence.filter(kind="alarm")
    assert {each.title: each.ok for each in alarms} == {
        "Ours": True,
        "Unlabelled": True,
        "Theirs": False,
    }
