"""How a step tells the executor that the run cannot go on."""


class StopError(Exception):
    """Abort and roll back, for this reason."""


class HoldError(Exception):
    """Wait and try again, for this reason."""
