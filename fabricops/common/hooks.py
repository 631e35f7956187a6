"""How a lower app reaches a higher one without importing it.

A hook lives in the module that calls it. A higher app registers its callback in its `apps.py`, so a misspelt hook is
an ImportError, and a callback of the wrong shape is a type error.
"""

from collections.abc import Callable, Iterable
from typing import Generic, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Item = TypeVar("Item")


class Hook(Generic[Arguments, Result]):
    """Callbacks run in the caller's transaction, in the order of INSTALLED_APPS: a lower app before a higher one."""

    def __init__(self) -> None:
        self.callbacks: list[Callable[Arguments, Result]] = []

    def register(self, *callbacks: Callable[Arguments, Result]) -> None:
        # Django may call an app's `ready` again.
        self.callbacks += [each for each in callbacks if each not in self.callbacks]

    def call(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> list[Result]:
        return [callback(*args, **kwargs) for callback in self.callbacks]

    def ask(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        """For a hook that has exactly one callback. With none it raises, so that a check is never passed over."""
        if len(self.callbacks) != 1:
            raise LookupError(f"This hook needs one callback, and has {len(self.callbacks)}.")
        return self.callbacks[0](*args, **kwargs)

    def gather(
        self: "Hook[Arguments, Iterable[Item]]", *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> list[Item]:
        """All that the callbacks yield."""
        return [item for callback in self.callbacks for item in callback(*args, **kwargs)]
