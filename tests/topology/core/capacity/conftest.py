import pytest

from topology.core.capacity import effort, sweep, tiers


@pytest.fixture
def as_if_large(monkeypatch):
    """Turn off the exact methods, which would hide a wrong bound on a small fabric, and turn on updates."""
    cheap = effort.QUICK._replace(
        switches_to_enumerate=-1, edges_for_program=0, steps_for_program=0, tuning_rounds=3
    )
    for name in ("QUICK", "QUICK_FOR_ECMP", "THOROUGH"):
        monkeypatch.setattr(effort, name, cheap)
    monkeypatch.setattr(sweep, "MIN_CABLES_TO_UPDATE", 0)
    monkeypatch.setattr(tiers, "MIN_STEPS", 0)
