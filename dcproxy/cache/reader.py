"""Reads from Redis, with a deadline for each caller."""

import asyncio
from collections.abc import Sequence
from itertools import chain, islice
from time import monotonic

from dcproxy.cache.breaker import RedisBreaker
from dcproxy.cache.client import Client, describe, fault_of, read
from dcproxy.cache.observer import Observer
from dcproxy.cache.values import Values


class Reader:
    """Joins the reads of all callers into batches, one in flight at a time.

    A caller that gives up abandons only its own future. The command runs to its end, so its reply cannot
    reach another caller, and a slow TLS handshake is not begun again for every search.
    """

    def __init__(self, breaker: RedisBreaker, observer: Observer) -> None:
        self._breaker = breaker
        self._observer = observer
        self._queue: dict[asyncio.Future[Values | Exception], Sequence[bytes]] = {}
        self._filled = asyncio.Event()

    async def read(self, names: Sequence[bytes], seconds: float) -> Values | None:
        """The value of each name, or None after a fault."""
        started = monotonic()
        reply: asyncio.Future[Values | Exception] = asyncio.get_running_loop().create_future()
        self._queue[reply] = names
        self._filled.set()
        try:
            outcome = await asyncio.wait_for(reply, seconds)
        except TimeoutError as error:
            outcome = error
        finally:
            self._queue.pop(reply, None)
        if isinstance(outcome, Exception):
            self._observer.redis_failed(fault_of(outcome))
            self._breaker.lost(started, describe(outcome))
            return None
        self._breaker.succeeded(started)
        return outcome

    async def run(self, client: Client) -> None:
        while await self._filled.wait():
            self._filled.clear()
            batch, self._queue = self._queue, {}
            try:
                values = iter(await read(client, list(chain(*batch.values()))) if batch else ())
                outcomes: list[Values | Exception] = [list(islice(values, len(n))) for n in batch.values()]
            except Exception as error:  # Whatever the client raises, the search goes on.
                outcomes = [error] * len(batch)
            for reply, outcome in zip(batch, outcomes, strict=True):
                if not reply.done():
                    reply.set_result(outcome)
