"""The one cache of costly answers. An answer is filed under all that it rests on, so none can be out of date.

`ask` stores an answer for every process, and a page need not wait for it. Its function takes an engine and a question,
depends on nothing else, and annotates the question and its result.

`remembered` keeps an answer in this process only. It is for those that a page always waits for, and that are too many
or too short-lived to be worth a write to the database.
"""

import hashlib
import logging
import pickle
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial, wraps
from pathlib import Path
from typing import Any, TypeVar, TypeVarTuple, get_type_hints

import msgspec
from django.db import DatabaseError, transaction
from django.db.models import QuerySet
from django.utils.module_loading import import_string

from fabricops.celery import publish
from fabricops.common import clock
from fabricops.common.errors import FabricOpsError
from fabricops.common.memory import Memory
from fabricops.common.progress import Progress, listening, report
from fabricops.server import due_work
from fabricops.server.duties import delete_in_batches
from topology.core.capacity.engine import Engine
from topology.models import Revision, StoredAnswer
from topology.services.engines import engine_by_digest

logger = logging.getLogger(__name__)

Question = TypeVar("Question")
Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")
State = StoredAnswer.State

TASK = "topology.work_out"
LEASE_S = 300
KEEP_S = 7 * 24 * 3600
# On a fabric this small most answers come sooner than a worker's would, so even a page works them out, for a while.
SMALL_FABRIC_LINKS = 2500
PAGE_MAY_COMPUTE_S = 1
MEMORY_BYTES = 128_000_000
PROGRESS_EVERY_S = 1
NOT_STARTED = Progress("Waiting for a worker", 0, 1)


def _code_digest() -> bytes:
    """Not the version number, which an install from git keeps across fixes."""
    root = Path(__file__).parents[2]
    files = (
        file
        for package in ("fabricops", "topology", "drills")
        for file in (root / package).rglob("*.py")
    )
    return hashlib.sha256(b"\0".join(file.read_bytes() for file in sorted(files))).digest()


# Taken at import, because an upgrade replaces the files under a process that still runs the old ones.
CODE_DIGEST = _code_digest()
_in_memory = Memory(MEMORY_BYTES)


@dataclass(frozen=True)
class Pending:
    """A bulk worker has been asked."""

    key: str
    progress: Progress


def remembered(function: Callable[[*Arguments], Result]) -> Callable[[*Arguments], Result]:
    """For a function that depends on its arguments alone. Each caller gets a copy of its own."""

    @wraps(function)
    def recall(*arguments: *Arguments) -> Result:
        key = _key(_name_of(function), arguments)
        kept = _in_memory.get(key)
        if kept:
            return pickle.loads(kept)  # Only ever what this process wrote, just below.
        result = function(*arguments)
        _in_memory.keep(key, pickle.dumps(result))
        return result

    return recall


def ask(
    function: Callable[[Engine, Question], Result], revision: Revision, question: Question
) -> Result:
    [result] = ask_each(function, revision, [question], wait=True)
    assert not isinstance(result, Pending)
    return result


def ask_each(
    function: Callable[[Engine, Question], Result],
    revision: Revision,
    questions: Sequence[Question],
    *,
    wait: bool,
) -> list[Result | Pending]:
    """With `wait`, what nobody has worked out yet is computed here. Without, it is left to a worker."""
    rows = [
        _row(function, revision.snapshot_id, msgspec.msgpack.encode(each, order="sorted"))
        for each in questions
    ]
    answers, unanswered = _look_up([row.key for row in rows])
    is_small, until = (
        revision.counts["links"] <= SMALL_FABRIC_LINKS,
        clock.after(PAGE_MAY_COMPUTE_S),
    )
    new = []
    for row in rows:
        if row.key in answers:
            continue
        is_declined = row.key in unanswered and unanswered[row.key] is None
        if wait or is_declined or (is_small and clock.now() < until):
            answers[row.key] = _work_out(function, row)
        elif row.key not in unanswered:
            new.append(row)
    for row in StoredAnswer.objects.bulk_create(new, ignore_conflicts=True):
        publish(TASK, row.key)
    decode = msgspec.msgpack.Decoder(_types(function)[1]).decode
    pending = {row.key: Pending(row.key, unanswered.get(row.key) or NOT_STARTED) for row in rows}
    return [decode(answers[row.key]) if row.key in answers else pending[row.key] for row in rows]


def progress_of(key: str) -> Progress | None:
    """None once there is no worker to wait for."""
    noted = _asked().filter(key=key).values_list("answer", flat=True).first()
    return None if noted is None else _progress_in(noted)


def work_out(key: str) -> None:
    asked = _asked().filter(key=key)
    held = due_work.claim(asked, LEASE_S, count="attempts")
    if held is None:
        return
    row = held.row
    try:
        function = import_string(row.function)
        # Where the key differs, whoever asked runs other code than this worker.
        if (
            row.attempts <= due_work.MAX_ATTEMPTS
            and _row(function, row.digest, bytes(row.question)).key == key
        ):
            with listening(_ProgressWriter(asked)):
                report("A worker has started", 0, 1)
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
    due_work.wake(_asked(), TASK)


def expire_answers() -> None:
    delete_in_batches(StoredAnswer.objects.filter(created_at__lt=clock.after(-KEEP_S)))


def _asked() -> QuerySet[StoredAnswer]:
    return StoredAnswer.objects.filter(state=State.ASKED)


class _ProgressWriter:
    """Until a row is answered, its `answer` holds the worker's progress."""

    def __init__(self, asked: QuerySet[StoredAnswer]) -> None:
        self.asked, self.stage, self.written_at = asked, "", 0.0

    def __call__(self, progress: Progress) -> None:
        if progress.stage != self.stage or time.monotonic() > self.written_at + PROGRESS_EVERY_S:
            self.asked.update(answer=msgspec.msgpack.encode(progress))
            self.stage, self.written_at = progress.stage, time.monotonic()


def _progress_in(noted: bytes | memoryview) -> Progress:
    return msgspec.msgpack.decode(noted, type=Progress) if noted else NOT_STARTED


def _name_of(function: Callable[..., object]) -> str:
    return f"{function.__module__}.{function.__name__}"


def _key(*rests_on: object) -> str:
    # As JSON, which takes a whole number of any size that a user may type.
    return hashlib.sha256(msgspec.json.encode((CODE_DIGEST, *rests_on), order="sorted")).hexdigest()


def _row(function: Callable[..., object], digest: str, question: bytes) -> StoredAnswer:
    name = _name_of(function)
    return StoredAnswer(
        key=_key(name, digest, question), function=name, digest=digest, question=question
    )


def _look_up(keys: list[str]) -> tuple[dict[str, bytes], dict[str, Progress | None]]:
    """The answers that exist; and for the other stored rows the worker's progress, or None if it declined."""
    answers = {key: kept for key in keys if (kept := _in_memory.get(key))}
    unanswered: dict[str, Progress | None] = {}
    stored = StoredAnswer.objects.filter(key__in=set(keys) - answers.keys())
    for key, state, answer in stored.values_list("key", "state", "answer"):
        if state == State.ANSWERED:
            answers[key] = bytes(answer)
            _in_memory.keep(key, answers[key])
        else:
            unanswered[key] = _progress_in(answer) if state == State.ASKED else None
    return answers, unanswered


def _work_out(function: Callable[[Engine, Any], object], row: StoredAnswer) -> bytes:
    question = msgspec.msgpack.decode(row.question, type=_types(function)[0])
    answer = msgspec.msgpack.encode(function(engine_by_digest(row.digest), question))
    _in_memory.keep(row.key, answer)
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
