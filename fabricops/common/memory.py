"""Values that one process keeps, up to a size. Safe to share between threads."""

import threading
from collections import OrderedDict

# For the key and the bookkeeping.
ENTRY_BYTES = 300


class Memory:
    """Django's local cache counts entries, and one answer can be ten thousand times the size of another."""

    def __init__(self, most_bytes: int) -> None:
        self.most_bytes = most_bytes
        self._values: OrderedDict[str, bytes] = OrderedDict()
        self._bytes = 0
        self._lock = threading.Lock()

    def get(self, key: str) -> bytes | None:
        with self._lock:
            if key in self._values:
                self._values.move_to_end(key)
            return self._values.get(key)

    def keep(self, key: str, value: bytes) -> None:
        """A key never gets another value. Room is made by forgetting what has gone unused the longest."""
        with self._lock:
            if key in self._values:
                return
            self._values[key] = value
            self._bytes += len(value) + ENTRY_BYTES
            while self._bytes > self.most_bytes:
                _, oldest = self._values.popitem(last=False)
                self._bytes -= len(oldest) + ENTRY_BYTES

    def clear(self) -> None:
        with self._lock:
            self._values.clear()
            self._bytes = 0
