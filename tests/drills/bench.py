"""A device that a test can make misbehave."""

from drills.runbooks.core.driver import Driver, Observation, Operation, Readout, ScheduledJob
from drills.runbooks.services.connectors import BUILT_IN_CONNECTORS
from drills.telemetry.core.recovery import TracePoint
from fabricops.common.errors import InputError


class Killed(BaseException):
    """The process died here: no handler of the product may run on."""


class Device:
    def __init__(self):
        self.out, self.calls, self.down_ports, self.jobs = set(), [], set(), []
        self.before_apply = self.after_apply = lambda: None
        self.undo_works = True
        self.readings = {"sm-masters": "1", "sm-standbys": "1", "link-state": "Active"}
        # By query: its value with nothing out, and with something out. None is no data.
        self.levels = {"throughput": (100, 80)}
        # The labels of the series that a rule loses while something is out.
        self.silent = []


device = Device()


class BenchDriver(Driver):
    def operation(self, name):
        if name in ("new-job", "port-errors"):
            raise InputError(f"no {name}")
        return Operation(is_reading=name in device.readings)

    def describe(self, order):
        return [f"bench {order.operation} {target.name}" for target in order.targets]

    def apply(self, order):
        device.before_apply()
        device.calls.append(order.operation)
        device.out.add(order.action_id)
        device.after_apply()

    def undo(self, order):
        device.calls.append(f"undo {order.operation}")
        if not device.undo_works:
            raise OSError("the switch does not answer")
        device.out.discard(order.action_id)

    def probe(self, order):
        return Observation("applied" if order.action_id in device.out else "absent")

    def read(self, order):
        return Readout(True, device.readings[order.operation])

    def ports_down(self):
        return set(device.down_ports)

    def running_jobs(self):
        return [ScheduledJob(*job) for job in device.jobs]


def series_gone(series, query, since):
    return device.silent if device.out else []


def read(series, start, end):
    value = device.levels[series.query][bool(device.out)]
    times = (
        start + count * series.step_s for count in range(round((end - start) / series.step_s) + 1)
    )
    return [] if value is None else [TracePoint(at, value) for at in times]


def build_in(monkeypatch, name, driver):
    """Adds a built-in connector for one test."""
    monkeypatch.setattr(
        BUILT_IN_CONNECTORS, "callbacks", [*BUILT_IN_CONNECTORS.callbacks, lambda: [(name, driver)]]
    )
