"""Errors injected in ibsim, read by the real ibqueryerrors, and traced to their cables."""

from contextlib import ExitStack
from datetime import timedelta

from drills.telemetry.services.outputs import store_output
from drills.triage.services.assessing import assess
from fabricops.common import clock
from tests import world
from tests.lab.test_ibsim_capture import Simulator, eventually
from tests.topology.core.formats.captures import rail_lab


def test_injected_errors_are_traced_to_the_right_cables(people, tmp_path):
    lab = rail_lab(first_guid=0x0002C90300100000)
    with ExitStack() as stack:
        simulator = Simulator(lab, tmp_path, stack)
        fabric = world.import_revision(
            people.author, None, simulator.output(["ibnetdiscover"]), "live.txt"
        ).fabric

        def inject(chip, port, counter, value):
            simulator.type(
                f'PerformanceSet "{lab[chip].label}"[{port}] PortCounters.{counter}={value}'
            )
            eventually(
                lambda: f"[{counter} == {value}".encode() in simulator.output(["ibqueryerrors"])
            )

        def capture(days_ago):
            at = clock.now() - timedelta(days=days_ago)
            return store_output(
                people.author, fabric, simulator.output(["ibqueryerrors"]), "errors", captured_at=at
            )

        assert capture(days_ago=3).health == "healthy"
        inject("gpu03 mlx5_1", 1, "SymbolErrorCounter", 65535)
        inject("leaf1-1", 2, "PortXmitWait", 987654)
        for days_ago, errors in ((2, 15), (1, 120), (0, 1234)):
            inject("leaf2-1", 6, "SymbolErrorCounter", errors)
            inject("spine2", 3, "PortRcvErrors", errors)
            capture(days_ago)

        assess(people.author, fabric)
        found = {
            frozenset(case.title.rpartition(": ")[0].split(" ↔ ")): case.recommendation
            for case in fabric.cases.all()
        }

        simulator.output(["ibqueryerrors", "--clear-errors"])
        store_output(
            people.author, fabric, simulator.output(["ibqueryerrors", "--switch"]), "switches"
        )
        assess(people.author, fabric)
        assert fabric.cases.filter(closed_at=None).count() == 2
        assert capture(days_ago=0).health == "healthy"
        assess(people.author, fabric)
        assert not fabric.cases.filter(closed_at=None).exists()

    assert found == {
        frozenset({"leaf2-1:6", "spine2:3"}): "replace-cable",
        frozenset({"gpu03:mlx5_1", "leaf1-2:3"}): "investigate",
    }
