"""Costly answers are worked out once, by any process, and a page need not wait for them.

A function here takes an engine and a question, depends on nothing else, and annotates the question and its result.
An answer is filed under all that it rests on, the product's code included, so none can be out of date.
"""

import hashlib
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, get_type_hints

import msgspec
from django.core.cache.backends.locmem import LocMemCache
from django.db import DatabaseError, transaction
from django.db.models import F, QuerySet
from django.utils.module_loading import import_string

from fabricops.celery import publish
from fabricops.common import clock
from fabricops.common.errors import FabricOpsError
from fabricops.server.expiry import delete_in_batches
from topology.core.capacity.engine import Engine
from topology.models import Revision, StoredAnswer
from topology.services import leases
from topology.services.engines import engine_by_digest

logger = logging.getLogger(__name__)

Question = TypeVar("Question")
Result = TypeVar("Result")
State = StoredAnswer.State

TASK = "topology.work_out"
LEASE_S = 300
KEEP_S = 7 * 24 * 3600
# On a fabric this small most answers come sooner than a worker's would, so even a page works them out, for a while.
SMALL_FABRIC_LINKS = 2500
PAGE_MAY_COMPUTE_S = 1


def _code_digest() -> bytes:
    """Not the version number, which an install from git keeps across fixes."""
    root = Path(__file__).parents[2]
    files = (file for package in ("fabricops", "topology", "drills") for file in (root / package).rglob("*.py"))
    return hashlib.sha256(b"\0".join(file.read_bytes() for file in sorted(files))).digest()


# Taken at import, because an upgrade replaces the files under a process that still runs the old ones.
CODE_DIGEST = _code_digest()
_in_memory = LocMemCache("answers", {"TIMEOUT": None, "OPTIONS": {"MAX_ENTRIES": 4096}})


@dataclass(frozen=True)
class Pending:
    """A bulk worker has been asked."""

    key: str


def ask(function: Callable[[Engine, Question], Result], revision: Revision, question: Question) -> Result:
    [result] = ask_each(function, revision, [question], wait=True)
    assert not isinstance(result, Pending)
    return result


def ask_each(
    function: Callable[[Engine, Question], Result], revision: Revision, questions: Sequence[Question], *, wait: bool
) -> list[Result | Pending]:
    """With `wait`, what nobody has worked out yet is computed here. Without, it is left to a worker."""
    rows = [_row(function, revision.snapshot_id, msgspec.msgpack.encode(each, order="sorted")) for each in questions]
    answers, states = _look_up([row.key for row in rows])
    is_small, until = revision.counts["links"] <= SMALL_FABRIC_LINKS, clock.after(PAGE_MAY_COMPUTE_S)
    new = []
    for row in rows:
        if row.key in answers:
            continue
        if wait or states.get(row.key) == State.DECLINED or (is_small and clock.now() < until):
            answers[row.key] = _work_out(function, row)
        elif row.key not in states:
            new.append(row)
    for row in StoredAnswer.objects.bulk_create(new, ignore_conflicts=True):
        publish(TASK, row.key)
    decode = msgspec.msgpack.Decoder(_types(function)[1]).decode
    return [decode(answers[row.key]) if row.key in answers else Pending(row.key) for row in rows]


def is_pending(key: str) -> bool:
    return _asked().filter(key=key).exists()


def work_out(key: str) -> None:
    asked = _asked().filter(key=key)
    if not leases.claim(asked, LEASE_S, attempts=F("attempts") + 1) or not (row := asked.first()):
        return
    try:
        function = import_string(row.function)
        # Where the key differs, whoever asked runs other code than this worker.
        if row.attempts <= leases.MAX_ATTEMPTS and _row(function, row.digest, bytes(row.question)).key == key:
            _work_out(function, row)
            return
    except DatabaseError:
        raise  # The lease runs out, and it is tried again.
    except FabricOpsError:
        pass  # Whoever asked meets the same refusal, and can show it.
    except Exception:
        logger.exception("%s failed", row.function)
    asked.update(state=State.DECLINED)


def wake_stalled_questions() -> None:
    leases.wake(_asked(), TASK)


def expire_answers() -> None:
    delete_in_batches(StoredAnswer.objects.filter(created_at__lt=clock.after(-KEEP_S)))


def _asked() -> QuerySet[StoredAnswer]:
    return StoredAnswer.objects.filter(state=State.ASKED)


def _row(function: Callable[..., object], digest: str, question: bytes) -> StoredAnswer:
    name = f"{function.__module__}.{function.__name__}"
    key = hashlib.sha256(msgspec.msgpack.encode((CODE_DIGEST, name, digest, question))).hexdigest()
    return StoredAnswer(key=key, function=name, digest=digest, question=question)


def _look_up(keys: list[str]) -> tuple[dict[str, bytes], dict[str, str]]:
    """The answers that exist, and the state of each row that had to be read."""
    answers = _in_memory.get_many(keys)
    stored = StoredAnswer.objects.filter(key__in=set(keys) - answers.keys()).values_list("key", "state", "answer")
    found = {key: bytes(answer) for key, state, answer in stored if state == State.ANSWERED}
    _in_memory.set_many(found)
    return answers | found, {key: state for key, state, _ in stored}


def _work_out(function: Callable[[Engine, Any], object], row: StoredAnswer) -> bytes:
    question = msgspec.msgpack.decode(row.question, type=_types(function)[0])
    answer = msgspec.msgpack.encode(function(engine_by_digest(row.digest), question))
    _in_memory.set(row.key, answer)
    # After the commit, so that nobody who holds a fabric's lock waits for this row.
    transaction.on_commit(partial(_store, row.key, answer))
    return answer


def _store(key: str, answer: bytes) -> None:
    StoredAnswer.objects.bulk_create(
        [StoredAnswer(key=key, state=State.ANSWERED, answer=answer)],
        update_conflicts=True,
        unique_fields=["key"],
        update_fields=["state", "answer", "function", "digest", "question"],
    )


@cache
def _types(function: Callable[..., object]) -> tuple[Any, Any]:
    _, question, result = get_type_hints(function).values()
    return question, result
