"""A shipped runbook's steps for one link, with no database."""

from drills.changes.core.compiler import Compiler, StepSettings
from drills.changes.core.waves import PlannedWave
from drills.runbooks.core.definition import read_definition
from drills.runbooks.core.driver import Operation
from drills.runbooks.core.shipped import shipped_texts


def compiled(name, driver="manual", find_operation=lambda connector, name: Operation()):
    times = {"observe_s": 600, "rollback_minutes": 10, "minutes_per_device": 30}
    recipe = StepSettings(
        **dict.fromkeys(StepSettings.__struct_fields__, "") | times | {"driver": driver}
    )
    compiler = Compiler(recipe, read_definition(shipped_texts()[name]), {}, find_operation, str, {})
    return compiler.compile([PlannedWave(("link:leaf1:1",), ())])
