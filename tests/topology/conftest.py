import pytest

from fabricops.server import due_work


@pytest.fixture
def woken(monkeypatch):
    """The messages that the reconciler sends."""
    sent = []
    monkeypatch.setattr(due_work, "publish", lambda *message, queue: sent.append(message))
    return sent
