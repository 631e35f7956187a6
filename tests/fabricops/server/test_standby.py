import fcntl

from django.db import OperationalError

from fabricops.server import restore_hold, standby


def test_it_leaves_for_the_next_servers_standby_and_not_for_another_orphan(tmp_path):
    with (tmp_path / "lock").open("a") as own, (tmp_path / "lock").open("a") as other:
        assert not standby._is_relieved(own)
        assert not standby._is_relieved(other)
        fcntl.flock(other, fcntl.LOCK_SH)
        assert standby._is_relieved(own)


def test_it_stays_while_it_cannot_tell_what_is_out(db, monkeypatch):
    def fail():
        raise OperationalError

    monkeypatch.setattr(standby, "close_old_connections", lambda: None)
    assert not standby._is_needed()
    monkeypatch.setattr(restore_hold, "is_held", fail)
    assert standby._is_needed()
