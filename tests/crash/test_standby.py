"""`fabricops serve` is killed, by its process id alone, while it has a switch out."""

import os
import signal
from pathlib import Path

from lab.crash.stage import stage
from tests.programs import require
from tests.servers import wait_for


def standbys_of(server):
    threads = Path(f"/proc/{server.pid}/task").iterdir()
    return [int(pid) for thread in threads for pid in (thread / "children").read_text().split()]


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


def test_the_second_process_is_replaced_then_undoes_the_fault_and_leaves(tmp_path):
    require("prometheus")
    with stage(tmp_path, "embedded", halls=1) as staged:
        server, crew = staged.site.daemons["web"].child, staged.crew
        (first,) = wait_for(lambda: standbys_of(server))
        os.kill(first, signal.SIGKILL)
        (second,) = wait_for(lambda: [pid for pid in standbys_of(server) if pid != first])
        run = crew.start(crew.plan_drill({**staged.plan(0, 0), "observe_s": 10}))
        wait_for(lambda: crew.attend(run) and staged.device.in_place())
        server.kill()
        server.wait(30)
        assert staged.device.in_place()
        wait_for(lambda: not staged.device.in_place())
        wait_for(lambda: has_ended(second))
        assert len(staged.device.faults) == 1
        assert "stays to undo it" in staged.site.log.read_text()
