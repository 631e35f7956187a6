"""Many commands or requests within one deadline."""

import random
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, TypeVar

import msgspec

from fabricops.common.errors import FabricOpsError

Result = TypeVar("Result")
Seconds = Annotated[float, msgspec.Meta(gt=0, le=600)]

NAMED_AT_MOST = 5
# Kept back from a call's deadline, to end what is still running.
WIND_UP_SHARE = 0.1


class DriverError(FabricOpsError):
    """A device or a service refused, or did not answer."""

    code = "driver"


class Deadline:
    def __init__(self, whole_s: float, each_s: float | None = None) -> None:
        self._end = time.monotonic() + whole_s * (1 - WIND_UP_SHARE)
        self._each_s = each_s or whole_s

    def allowance_s(self) -> float:
        """How long the next command or request may take."""
        left_s = self._end - time.monotonic()
        if left_s <= 0:
            raise DriverError("The deadline passed before it was sent.")
        return min(left_s, self._each_s)

    def wait(self, seconds: float) -> None:
        if time.monotonic() + seconds >= self._end:
            raise DriverError(f"The deadline leaves no time to wait {seconds:g} s.")
        time.sleep(seconds)


class Limits(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    deadline_s: Seconds = 20
    timeout_s: Seconds = 10
    # An sshd starts to refuse at ten connections that are still logging in.
    parallel: Annotated[int, msgspec.Meta(ge=1, le=64)] = 8

    def deadline(self) -> Deadline:
        return Deadline(self.deadline_s, self.timeout_s)


def for_each(
    names: Iterable[str], call: Callable[[str], Result], parallel: int
) -> tuple[dict[str, Result], dict[str, str]]:
    """The results and the failures, by name. One failure stops no other call."""
    names = list(names)
    with ThreadPoolExecutor(parallel) as pool:
        # In a fixed order, targets that hang would keep the same others from every repeat of an undo.
        futures = {name: pool.submit(call, name) for name in random.sample(names, len(names))}
    results, failures = {}, {}
    for name in names:
        try:
            results[name] = futures[name].result()
        except FabricOpsError as error:
            failures[name] = str(error)
    return results, failures


def for_all(
    names: Iterable[str], call: Callable[[str], Result], parallel: int
) -> dict[str, Result]:
    """Raises if any call failed, but only once all have been tried."""
    results, failures = for_each(names, call, parallel)
    if failures:
        raise DriverError(explained(failures))
    return results


def explained(failures: Mapping[str, str]) -> str:
    return listed([f"{name}: {cause}" for name, cause in failures.items()], "; ")


def listed(items: Iterable[str], separator: str = ", ") -> str:
    items = list(items)
    more = f" and {len(items) - NAMED_AT_MOST} more" if len(items) > NAMED_AT_MOST else ""
    return separator.join(items[:NAMED_AT_MOST]) + more
