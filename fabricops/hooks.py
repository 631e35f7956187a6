"""How a lower app reaches a higher one without importing it: any app may have a `hooks` module.

`LISTENERS` maps an audit event's action, or "*", to a function that is called with the event, inside its transaction.
The others are lists of functions without arguments:

- those in `PAUSES_S` are duties, which the reconciler calls over and over with that pause;
- `PRELOADERS` are duties of the serving process alone, which fill its memory ahead of the pages;
- `EXPIRERS` delete what has had its day;
- `METRICS` yield Prometheus metrics;
- `UNDO_OBSTACLES` yield reasons why a fault would not be undone now;
- `AFTER_RESTORE` put right what a backup held, and yield notes for whoever restores it.
"""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

from django.apps import apps
from django.utils.module_loading import module_has_submodule

PAUSES_S = {"SAFETY_RECONCILERS": 0.25, "RECONCILERS": 1.0, "SLOW_RECONCILERS": 10.0, "CHORES": 600.0}


def reconcilers() -> list[tuple[Callable[[], None], float]]:
    """Each duty, with the pause between its turns."""
    return [(duty, pause_s) for name, pause_s in PAUSES_S.items() for duty in collect(name)]


def collect(name: str) -> list[Callable[[], Any]]:
    return [function for module in _modules() for function in getattr(module, name, ())]


@cache
def listeners(action: str) -> list[Callable[[Any], None]]:
    """In the order of INSTALLED_APPS, so a lower app has had its say before a higher one."""
    tables = [getattr(module, "LISTENERS", {}) for module in _modules()]
    return [table[key] for table in tables for key in (action, "*") if key in table]


def _modules() -> list[ModuleType]:
    configs = [config for config in apps.get_app_configs() if module_has_submodule(config.module, "hooks")]
    return [import_module(f"{config.name}.hooks") for config in configs]
