"""The tier inside the process."""

from collections import OrderedDict
from dataclasses import dataclass
from threading import Lock
from time import monotonic
from typing import Generic, TypeVar

Value = TypeVar("Value")

ENTRY_BYTES = 420
"""What Python itself spends on an entry, so that many tiny values cannot outgrow the bound."""


@dataclass(slots=True)
class _Entry(Generic[Value]):
    value: Value
    size: int
    expiry: float
    used: bool = False


class Memory(Generic[Value]):
    """A mapping bounded in bytes, with second-chance eviction. A hit sets one bit and takes no lock."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.size = 0
        self._entries: OrderedDict[bytes, _Entry[Value]] = OrderedDict()
        self._lock = Lock()

    def get(self, key: bytes) -> Value | None:
        entry = self._entries.get(key)
        if entry is None or entry.expiry <= monotonic():
            return None
        entry.used = True
        return entry.value

    def put(self, key: bytes, value: Value, size: int, lifetime: float) -> None:
        """Keep `value`, of `size` bytes, for `lifetime` seconds, unless it could never fit."""
        size += len(key) + ENTRY_BYTES
        now = monotonic()
        with self._lock:
            self._remove(key)
            if size <= self.capacity and lifetime > 0:
                self._make_room(size, now)
                self._entries[key] = _Entry(value, size, now + lifetime)
                self.size += size

    def discard(self, key: bytes) -> None:
        with self._lock:
            self._remove(key)

    def _remove(self, key: bytes) -> None:
        if entry := self._entries.pop(key, None):
            self.size -= entry.size

    def _make_room(self, size: int, now: float) -> None:
        """Evict the oldest entries. One that was used since its last turn goes to the back instead."""
        while self._entries:
            key, oldest = next(iter(self._entries.items()))
            alive = oldest.expiry > now
            if alive and self.size + size <= self.capacity:
                return
            if alive and oldest.used:
                oldest.used = False
                self._entries.move_to_end(key)
            else:
                self._remove(key)
