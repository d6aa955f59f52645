"""Writes to Redis, which no search waits for."""

import asyncio
import logging
from collections.abc import Sequence
from time import monotonic

from redis.exceptions import ReadOnlyError

from dcproxy.cache.breaker import RedisBreaker
from dcproxy.cache.client import Client, describe, fault_of, run
from dcproxy.cache.observer import Observer
from dcproxy.cache.values import Write

log = logging.getLogger("dcproxy.cache")

MAX_VALUE_BYTES = 4_000_000
MAX_QUEUED_BYTES = 16_000_000
WRITE_BYTES = 1000
"""Added to each write's size, so that the number of small writes is bounded too."""
SECONDS_BETWEEN_WARNINGS = 60


class Writer:
    """A queue bounded in bytes. What does not fit, or fails, is dropped: it can be computed again."""

    def __init__(self, breaker: RedisBreaker, observer: Observer) -> None:
        self.idle = asyncio.Event()
        self.idle.set()
        self._breaker = breaker
        self._observer = observer
        self._queue: list[Write] = []
        self._size = 0
        self._filled = asyncio.Event()
        self._next_warning = 0.0

    def add(self, writes: Sequence[Write]) -> None:
        if self._breaker.is_open:
            return
        for write in writes:
            if write.size > MAX_VALUE_BYTES or self._size + write.size + WRITE_BYTES > MAX_QUEUED_BYTES:
                self._observer.redis_failed("dropped")
                continue
            self._queue.append(write)
            self._size += write.size + WRITE_BYTES
            self.idle.clear()
            self._filled.set()

    async def run(self, client: Client) -> None:
        try:
            while await self._filled.wait():
                await self._send(client, self._take())
                if not self._queue:
                    self.idle.set()
        finally:
            self._take()
            self.idle.set()

    def _take(self) -> list[Write]:
        batch, self._queue, self._size = self._queue, [], 0
        self._filled.clear()
        return batch

    async def _send(self, client: Client, batch: list[Write]) -> None:
        try:
            replies = await run(client, [write.command() for write in batch])
        except Exception as error:  # Whatever the client raises, later writes go on.
            replies = [error] * len(batch)
        for write, reply in zip(batch, replies, strict=True):
            if isinstance(reply, Exception):
                self._failed(reply)
            elif reply is None and write.declined:
                write.declined()

    def _failed(self, error: Exception) -> None:
        """The breaker stays closed, since a full Redis still answers reads."""
        self._observer.redis_failed(fault_of(error))
        if isinstance(error, ReadOnlyError):  # A failover: the name may now lead to another server.
            self._breaker.open(describe(error))
        elif monotonic() >= self._next_warning:
            self._next_warning = monotonic() + SECONDS_BETWEEN_WARNINGS
            log.warning("Redis did not take a write: %s", describe(error))
