"""How far long work has come. The work reports it, and whoever runs the work may listen."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

import msgspec

Item = TypeVar("Item")


class Progress(msgspec.Struct, frozen=True):
    """`done` and `total` count within the stage, which is for people to read."""

    stage: str
    done: int
    total: int


_listener: ContextVar[Callable[[Progress], None] | None] = ContextVar("progress", default=None)


def report(stage: str, done: int, total: int) -> None:
    listener = _listener.get()
    if listener:
        listener(Progress(stage, done, total))


def counting(stage: str, items: Sequence[Item]) -> Iterator[Item]:
    """Reports as each item is taken."""
    for done, item in enumerate(items):
        report(stage, done, len(items))
        yield item


@contextmanager
def listening(listener: Callable[[Progress], None]) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
