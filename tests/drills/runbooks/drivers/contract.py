"""What the executor relies on, of every driver. A driver's tests inherit `Contract`, and give it a `bench`."""

from collections.abc import Callable
from typing import NamedTuple

import msgspec
import pytest

from drills.runbooks.core.driver import Driver, Order
from fabricops.common.errors import InputError
from tests.drills.runbooks.drivers.rigs import applied, order, recorded


class Bench(NamedTuple):
    # A new object for each call, as each may happen in another process.
    driver: Callable[[], Driver]
    order: Order
    # Seen without the driver.
    is_in_place: Callable[[], bool]
    action_id: int | None = None
    # What the world does after a call, such as a person's carrying it out.
    settle: Callable[[], None] = lambda: None

    def record(self):
        return recorded(self.driver(), self.order, self.action_id)

    def call(self, method, sent):
        getattr(self.driver(), method)(sent)
        self.settle()

    def state(self, sent):
        return self.driver().probe(sent).state


class Contract:
    def test_a_dry_run_and_a_snapshot_change_nothing(self, bench):
        lines = bench.driver().describe(msgspec.structs.replace(bench.order, run_id=0))
        assert lines
        assert all(isinstance(line, str) and line for line in lines)
        assert bench.state(bench.record()) in ("absent", "waiting")
        assert not bench.is_in_place()

    def test_an_action_and_its_undo_take_effect_and_are_read_back(self, bench):
        assert not bench.driver().operation(bench.order.operation).is_reading
        sent = bench.record()
        bench.call("apply", sent)
        assert (bench.is_in_place(), bench.state(sent)) == (True, "applied")
        bench.call("undo", sent)
        assert (bench.is_in_place(), bench.state(sent)) == (False, "absent")
        assert bench.driver().probe(sent).detail

    def test_an_undo_may_be_repeated(self, bench):
        sent = bench.record()
        for method in ("apply", "undo", "undo", "undo"):
            bench.call(method, sent)
        assert (bench.is_in_place(), bench.state(sent)) == (False, "absent")

    def test_an_undo_may_come_where_the_action_never_arrived(self, bench):
        sent = bench.record()
        bench.call("undo", sent)
        assert (bench.is_in_place(), bench.state(sent)) == (False, "absent")


class DeviceContract(Contract):
    """What more holds of a driver that reaches devices. `bench.order` has at least two targets."""

    def test_an_unknown_operation_or_argument_is_refused(self, bench):
        with pytest.raises(InputError, match="no operation 'melt'"):
            bench.driver().operation("melt")
        with pytest.raises(InputError, match="no argument 'force'"):
            bench.driver().describe(order(bench.order.operation, *bench.order.targets, force=1))

    def test_an_action_that_arrives_after_its_undo_is_seen_and_undone(self, bench):
        sent = bench.record()
        bench.call("undo", sent)
        bench.call("apply", sent)
        assert bench.state(sent) == "applied"
        bench.call("undo", sent)
        assert not bench.is_in_place()

    def test_an_undo_leaves_what_an_earlier_action_set(self, bench):
        driver = bench.driver()
        earlier = applied(
            driver, msgspec.structs.replace(bench.order, targets=bench.order.targets[:1])
        )
        later = applied(driver, bench.order)
        assert bench.state(later) == "applied"
        driver.undo(later)
        assert (bench.state(earlier), bench.state(later)) == ("applied", "absent")
        driver.undo(earlier)
        assert not bench.is_in_place()
