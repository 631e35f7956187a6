"""A worker that freezes inside a transaction holds its run's row, which every other process needs."""

import signal
import time

import psycopg

from lab.crash.stage import stage
from lab.processes import wait_for
from tests.programs import require

HELD_ROWS = """
    SELECT count(*) FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE relation = 'runbooks_run'::regclass AND mode = 'RowExclusiveLock' AND state = 'idle in transaction'
"""


def freeze_in_a_transaction(worker, database):
    def holds_a_row():
        return database.execute(HELD_ROWS).fetchone()[0]

    wait_for(holds_a_row, pause_s=0)
    worker.send(signal.SIGSTOP)
    time.sleep(0.2)
    if holds_a_row():
        return True
    worker.send(signal.SIGCONT)
    return False


def test_an_abort_is_carried_out_while_the_worker_stays_frozen(tmp_path):
    for program in ("prometheus", "postgres", "redis-server"):
        require(program)
    with (
        stage(tmp_path, "production", halls=1) as staged,
        psycopg.connect(staged.site.environment["DATABASE_URL"], autocommit=True) as database,
    ):
        crew = staged.crew
        run = crew.start(crew.plan_drill({**staged.plan(0, 0), "observe_s": 600}))
        wait_for(
            lambda: any(action["state"] == "applied" for action in crew.attend(run)["actions"])
        )
        wait_for(
            lambda: freeze_in_a_transaction(staged.site.daemons["safety worker"], database),
            pause_s=0,
        )

        crew.operator.post(f"runs/{run}/abort/")

        assert crew.finish(run)["state"] == "aborted"
        assert [fault.removed_at is not None for fault in staged.device.faults] == [True]
