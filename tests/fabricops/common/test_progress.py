import io
import re
import sys
import threading

from fabricops.common import terminal as terminal_module
from fabricops.common.progress import report
from fabricops.common.terminal import progress_bars, saying_if_slow


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_terminal_gets_a_full_bar_for_each_stage(monkeypatch):
    terminal = Terminal()
    monkeypatch.setattr(sys, "stderr", terminal)
    with progress_bars():
        for stage, done in [("Placing", 0), ("Placing", 2), ("Checking", 1)]:
            report(stage, done, 4)
    drawn = re.findall(r"(Placing|Checking) +\[[#-]+\] +(\d+)%", terminal.getvalue())
    assert [f"{stage} {share}" for stage, share in drawn] == [
        *(f"Placing {share}" for share in (0, 50, 100)),
        *(f"Checking {share}" for share in (0, 25, 100)),
    ]


def test_only_a_terminal_is_told_that_work_is_slow(monkeypatch):
    monkeypatch.setattr(terminal_module, "PATIENCE_S", 0)
    for stream, told in [(Terminal(), "Waiting.\n"), (io.StringIO(), "")]:
        monkeypatch.setattr(sys, "stderr", stream)
        others = set(threading.enumerate())
        with saying_if_slow("Waiting."):
            for timer in set(threading.enumerate()) - others:
                timer.join()
        assert stream.getvalue() == told
