"""Blows that the device or an operator deals, at the next chance that comes."""

import threading
from collections import defaultdict


class Traps:
    def __init__(self) -> None:
        self._armed: defaultdict[str, list[threading.Event]] = defaultdict(list)

    def arm(self, kind: str) -> threading.Event:
        """The event is set when the blow falls."""
        sprung = threading.Event()
        self._armed[kind].append(sprung)
        return sprung

    def spring(self, kind: str) -> bool:
        """True for one caller, each time that it was armed."""
        try:
            self._armed[kind].pop().set()
        except IndexError:
            return False
        return True
