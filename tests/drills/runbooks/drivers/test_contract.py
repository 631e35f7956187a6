"""The contract, for the drivers that need no other software. Slurm, Kubernetes and SSH are in tests/lab."""

import subprocess
import sys
from importlib.metadata import entry_points

import msgspec
import pytest

from drills.runbooks.core.driver import NoSettings
from drills.runbooks.drivers.manual import ManualDriver
from drills.runbooks.models import Action, Prompt
from drills.runbooks.services.connectors import ENTRY_POINT_GROUP
from drills.runbooks.services.control import answer_prompt
from drills.simulator.models import SimulatedOutage
from drills.simulator.simulation import SimulatorDriver
from tests import world
from tests.drills.runbooks.drivers.contract import Bench, Contract, DeviceContract
from tests.drills.runbooks.drivers.rigs import (
    Controller,
    FileSwitch,
    cable,
    configured,
    order,
    switch,
)

TWO_CABLES = order("isolate", cable(port="1"), cable(port="2"))
DRIVERS = entry_points(group=ENTRY_POINT_GROUP)


@pytest.fixture
def action(people, fabric):
    run = world.start(people, world.draft(people, fabric))
    unsent = msgspec.structs.replace(
        order("isolate", switch("spine4")),
        run_id=run.pk,
        instruction="Pull it.",
        undo_instruction="Plug it in.",
    )
    index = next(place for place, step in enumerate(run.steps) if step["kind"] == "action")
    return Action.objects.create(run=run, step_index=index, sent_order=msgspec.to_builtins(unsent))


class TestCommand(DeviceContract):
    @pytest.fixture
    def bench(self, tmp_path):
        device = FileSwitch(tmp_path)
        return Bench(device.driver, TWO_CABLES, lambda: bool(device.down()))


class TestHttp(DeviceContract):
    @pytest.fixture
    def bench(self):
        with Controller().serving() as controller:
            yield Bench(controller.driver, TWO_CABLES, lambda: bool(controller.disabled))


class TestSimulator(Contract):
    @pytest.fixture
    def bench(self, action):
        outages = SimulatedOutage.objects.filter(ended_at=None)
        return Bench(lambda: SimulatorDriver(NoSettings()), action.order, outages.exists, action.pk)


class TestManual(Contract):
    @pytest.fixture
    def bench(self, action, people):
        done = []

        def carry_out():
            for prompt in Prompt.objects.filter(closed_at=None):
                done.append(prompt.text)
                answer_prompt(people.author, prompt, "done", "All ports are as asked.")

        return Bench(
            lambda: ManualDriver(NoSettings()),
            action.order,
            lambda: done[-1:] == ["Pull it."],
            action.pk,
            carry_out,
        )


@pytest.mark.parametrize("name", ["command", "http", "kubernetes", "slurm"])
def test_every_preset_is_valid_and_a_misspelt_setting_is_refused(name):
    driver = DRIVERS[name].load()
    assert driver.presets
    for preset in driver.presets.values():
        assert configured(driver, **preset | {"deadline_s": 3}).deadline_s == 3
        with pytest.raises(msgspec.ValidationError, match="unknown field `dedline_s`"):
            configured(driver, **preset, dedline_s=3)


def test_drivers_import_no_django():
    modules = ", ".join(entry.module for entry in DRIVERS)
    subprocess.run(
        [sys.executable, "-c", f"import sys, {modules}; assert 'django' not in sys.modules"],
        check=True,
    )
