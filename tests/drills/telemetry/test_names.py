from drills.telemetry.services.baselines import baseline_from_outputs
from drills.telemetry.services.comparing import compare
from drills.telemetry.services.outputs import store_output
from tests import world
from tests.drills.renames import rename
from tests.drills.telemetry.tools.samples import perftest


def test_a_host_is_held_to_its_own_baseline_under_any_of_its_names(people, fabric):
    def run(host, peer, gbps):
        return store_output(
            people.author, fabric, perftest(gbps).encode(), "perftest.txt", host=host, peer=peer
        )

    runs = [
        run("GPU01.site.example", "gpu09", 396),
        run("gpu02", "gpu09", 390),
        run("gpu03", "gpu09", 390),
    ]
    baseline = baseline_from_outputs(people.author, fabric, runs)
    rename(people.author, fabric, world.hall(), gpu01="node1", gpu09="node9")
    deviations = compare(baseline, [run("node1", "NODE9", 396)]).deviations
    expected = {
        each.scope: round(each.expected)
        for each in deviations
        if each.quantity == deviations[0].quantity
    }
    assert expected["host"] == expected["path"] > expected["fabric"]
