"""The caches that the event loop asks: windows with their answers, and a live directory's answers."""

import asyncio
from collections.abc import Awaitable, Callable

from dcproxy.cache.memory import Memory
from dcproxy.cache.observer import Observer, TierName
from dcproxy.config.cache import TierSettings

Compute = Callable[[], Awaitable[bytes]]


class Uncached(bytes):
    """A value for the callers that wait for it now, but not to be kept: a partial window, for example."""


class ResultCache:
    """Bytes by key, computed once however many callers ask at the same time."""

    def __init__(self, name: TierName, settings: TierSettings, observer: Observer) -> None:
        self._name = name
        self._settings = settings
        self._observer = observer
        self._memory: Memory[bytes] = Memory(int(settings.memory_mb * 1e6) if settings.enabled else 0)
        self._flights: dict[bytes, asyncio.Task[bytes]] = {}

    def peek(self, key: bytes) -> bytes | None:
        """The value if this process holds it. A miss is not counted, since `fetch` will follow."""
        value = self._memory.get(key)
        if value is not None:
            self._observer.looked_up(self._name, "process", 1)
        return value

    async def fetch(self, key: bytes, compute: Compute) -> bytes:
        """The value from this process, from Redis or from `compute`.

        `key` holds everything that affects the value. It leaves the process only as a digest.
        `compute` runs in a task of its own, which outlives a cancelled caller, so it must limit its own
        time. What it raises reaches every caller that waits, and is not cached.
        """
        if not self._settings.enabled:
            return await compute()
        if (value := self.peek(key)) is not None:
            return value
        if flight := self._flights.get(key):
            self._observer.looked_up(self._name, "joined", 1)
        else:
            flight = self._flights[key] = asyncio.create_task(self._load(key, compute))
            flight.add_done_callback(_heed)
        return await asyncio.shield(flight)

    async def close(self) -> None:
        flights = list(self._flights.values())
        for flight in flights:
            flight.cancel()
        await asyncio.gather(*flights, return_exceptions=True)

    async def _load(self, key: bytes, compute: Compute) -> bytes:
        try:
            self._observer.looked_up(self._name, "miss", 1)
            value = await compute()
            if not isinstance(value, Uncached):
                self._memory.put(key, value, len(value), self._settings.lifetime_seconds)
            return value
        finally:
            del self._flights[key]


def _heed(flight: asyncio.Task[bytes]) -> None:
    """Keep asyncio from logging a failure as overlooked when every caller has gone."""
    if not flight.cancelled():
        flight.exception()
