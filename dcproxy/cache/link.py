"""The life of the connection to Redis: probe, serve until the breaker opens, pause, and again."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from math import inf
from threading import get_ident
from time import monotonic

from dcproxy.cache.allowance import Allowance
from dcproxy.cache.breaker import RedisBreaker
from dcproxy.cache.client import Client, describe, fault_of, open_client, ping, read, run
from dcproxy.cache.observer import Observer
from dcproxy.cache.reader import Reader
from dcproxy.cache.values import FORMAT, Values, Write
from dcproxy.cache.writer import Writer
from dcproxy.config.redis import Address, RedisSettings

START_SECONDS = 2.0
"""The longest that start-up waits for the first probe."""
FLUSH_SECONDS = 1.0


class Link:
    """Reads and writes that never raise, and never wait longer than the search's allowance."""

    def __init__(self, address: Address, settings: RedisSettings, observer: Observer) -> None:
        """Needs the event loop, on which it starts connecting."""
        self.settings = settings
        self.breaker = RedisBreaker(observer)
        self._address = address
        self._observer = observer
        self._reader = Reader(self.breaker, observer)
        self._writer = Writer(self.breaker, observer)
        self._timeout = settings.timeout_ms / 1000
        self._loop, self._thread = asyncio.get_running_loop(), get_ident()
        self._probed = asyncio.Event()
        self._task = asyncio.create_task(self._keep_connected())

    async def started(self) -> None:
        try:
            await asyncio.wait_for(self._probed.wait(), START_SECONDS)
        except TimeoutError:
            self.breaker.open(f"no connection within {START_SECONDS:.0f} s")

    async def flush(self) -> None:
        """Give the queued writes a moment to finish."""
        await asyncio.sleep(0)  # Lets in those that other threads have handed over.
        with suppress(TimeoutError):
            await asyncio.wait_for(self._writer.idle.wait(), FLUSH_SECONDS)

    async def close(self) -> None:
        await self.flush()
        self.breaker.pause()
        self.breaker.opened.set()
        while not self._task.done():  # A cancellation can be lost in the client's own timeouts.
            self._task.cancel()
            await asyncio.wait([self._task], timeout=0.1)

    async def read(self, names: Sequence[bytes]) -> Values | None:
        """For the event loop. None if Redis failed or was not asked."""
        with Allowance() as allowance:
            left, started = self._timeout - allowance.spent, monotonic()
            if self.breaker.is_open or left <= 0:
                return None
            values = await self._reader.read(names, left)
            allowance.spent += inf if values is None else monotonic() - started
            return values

    def read_blocking(self, names: Sequence[bytes]) -> Values | None:
        """For other threads. The loop's own thread cannot wait for the loop, and gets None."""
        with Allowance() as allowance:
            left, started = self._timeout - allowance.spent, monotonic()
            if self.breaker.is_open or left <= 0 or get_ident() == self._thread:
                return None
            reply, values = asyncio.run_coroutine_threadsafe(self._reader.read(names, left), self._loop), None
            with suppress(TimeoutError, CancelledError):
                values = reply.result(left)
            allowance.spent += inf if values is None else monotonic() - started
            return values

    def write(self, writes: Sequence[Write]) -> None:
        """For any thread. Returns at once."""
        if not self.breaker.is_open:
            self._loop.call_soon_threadsafe(self._writer.add, writes)

    async def _keep_connected(self) -> None:
        while True:
            try:
                async with open_client(self._address, self.settings) as client:
                    await self._probe(client)
                    self.breaker.close()
                    self._probed.set()
                    await self._serve(client)
            except Exception as error:  # Whatever the client raises, try again.
                self._observer.redis_failed(fault_of(error))
                self.breaker.open(describe(error))
            self._probed.set()
            await asyncio.sleep(self.settings.retry_seconds)

    async def _probe(self, client: Client) -> None:
        """Connecting may be slow, but then a reply must come within the timeout. A full Redis passes."""
        name = f"{self.settings.prefix}:{FORMAT}:probe".encode()
        await ping(client)
        for reply in await run(client, [("SET", name, b"", "PX", 1000)]):
            if isinstance(reply, Exception) and fault_of(reply) != "full":
                raise reply
        # The keys are in two hash slots, so this fails on a cluster that the URL does not declare.
        await read(client, [name, name + b"-2"])
        async with asyncio.timeout(self._timeout):
            await ping(client)

    async def _serve(self, client: Client) -> None:
        tasks = [asyncio.create_task(part.run(client)) for part in (self._reader, self._writer)]
        try:
            await self.breaker.opened.wait()
        finally:
            while tasks := [task for task in tasks if task.cancel()]:
                await asyncio.wait(tasks, timeout=0.1)
