"""The caches that the event loop asks: windows with their answers, phrases, a live directory's answers."""

import asyncio
from collections.abc import Awaitable, Callable

from dcproxy.cache.allowance import Allowance
from dcproxy.cache.board import Board
from dcproxy.cache.observer import Observer, TierName
from dcproxy.cache.tier import Tier
from dcproxy.config.cache import TierSettings

Compute = Callable[[], Awaitable[bytes]]


class Uncached(bytes):
    """A value for the callers that wait for it now, but not to be kept: a partial window, for example."""


class ResultCache(Tier[bytes]):
    """Bytes by key, computed once however many callers ask at the same time."""

    _size_of, _pack, _unpack = staticmethod(len), bytes, bytes
    board: Board | None = None
    """Where the other workers find what `note` keeps."""

    def __init__(self, name: TierName, settings: TierSettings, observer: Observer) -> None:
        super().__init__(name, settings, observer)
        self._flights: dict[bytes, asyncio.Task[bytes]] = {}

    def peek(self, key: bytes) -> bytes | None:
        """The value if this process holds it. A miss is not counted, since `fetch` will follow."""
        value = self.memory.get(key)
        if value is not None:
            self._count("process")
        return value

    async def fetch(self, key: bytes, compute: Compute, renew: bool = False) -> bytes:
        """The value from this process, from Redis or from `compute`. `renew` discards the cached one.

        `key` holds everything that affects the value. It leaves the process only as a digest.
        An empty key asks for a value that is neither shared nor kept.
        `compute` runs in a task of its own, which outlives a cancelled caller, so it must limit its own
        time. What it raises reaches every caller that waits, and is not cached.
        """
        if not key or not self.settings.enabled:
            with Allowance():
                return await compute()
        if renew:
            self.discard(key)
        elif (value := self.peek(key)) is not None:
            return value
        if flight := self._flights.get(key):
            self._count("joined")
        else:
            flight = self._flights[key] = asyncio.create_task(self._load(key, compute, renew))
            flight.add_done_callback(_mark_failure_as_seen)
        return await asyncio.shield(flight)

    async def get(self, key: bytes) -> bytes:
        """The value that this process, Redis or the board has. Empty if there is none."""

        async def from_board() -> bytes:
            return Uncached(self.board.get(key) if self.board else b"")

        return await self.fetch(key, from_board)

    def note(self, values: dict[bytes, bytes]) -> None:
        """Keep those of the values that this process lacks."""
        new = {key: value for key, value in values.items() if self.memory.get(key) is None}
        if new and self.settings.enabled:
            self.add(new)
        if self.board:
            for key, value in values.items():
                self.board.put(key, value)

    def keep(self, key: bytes, value: bytes) -> None:
        if key and self.settings.enabled and not isinstance(value, Uncached):
            self.add({key: value})

    async def close(self) -> None:
        flights = [flight for flight in self._flights.values() if flight.cancel()]
        await asyncio.gather(*flights, return_exceptions=True)

    async def _load(self, key: bytes, compute: Compute, renew: bool) -> bytes:
        try:
            with Allowance():
                replies = await self._link.read([self._name(key)]) if self._link and not renew else None
                if found := self._accept([key], replies):
                    return found[key]
                self._count("miss")
                value = await compute()
            self.keep(key, value)
            return value
        finally:
            del self._flights[key]


def _mark_failure_as_seen(flight: asyncio.Task[bytes]) -> None:
    """Keep asyncio from logging a failure as overlooked when every caller has gone."""
    if not flight.cancelled():
        flight.exception()
