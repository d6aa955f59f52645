"""A recording observer, and searches that go through the caches as the proxy's do."""

import asyncio
import itertools
from collections import Counter

import numpy as np

from dcproxy.cache.caches import Caches
from dcproxy.cache.observer import Observer
from dcproxy.config.cache import CacheSettings

_serial = itertools.count()


class Recorder(Observer):
    def __init__(self):
        self.lookups = Counter()
        self.faults = Counter()
        self.breaker = []

    def looked_up(self, tier, outcome, count):
        self.lookups[tier, outcome] += count

    def redis_failed(self, fault):
        self.faults[fault] += 1

    def breaker_changed(self, is_open):
        self.breaker.append(is_open)


class Instance(Caches):
    """Caches with every tier in Redis, and a timeout that a busy test machine can keep."""

    def __init__(self, url=None, redis=None, **tiers):
        shared = {"url": url, "timeout_ms": 1000, "retry_seconds": 0.05} | (redis or {})
        settings = {
            "redis": shared,
            "rows": {"enabled": True, "redis": True},
            "models": {"redis": True},
        } | tiers
        self.seen = Recorder()
        super().__init__(CacheSettings.model_validate(settings), self.seen)

    async def search(self, key):
        """Uses all four tiers one after another, and checks every value."""

        async def window():
            assert await self.live.fetch(key, giving(b"live " + key)) == b"live " + key
            await asyncio.to_thread(self._classify, key)
            return b"window " + key

        assert await self.windows.fetch(key, window) == b"window " + key

    def _classify(self, key):
        for tier, keys in (("models", [key]), ("rows", [key + b"/%d" % n for n in range(5)])):
            values = self.fetch(tier, keys, lambda missing, keys=keys: [row(keys[at]) for at in missing])
            assert [value["data"].tobytes() for value in values] == keys


def row(key):
    return {"data": np.frombuffer(key, np.uint8)}


def giving(value):
    async def compute():
        return value

    return compute


def new_key():
    return b"query %d" % next(_serial)


async def eventually(condition, seconds=60):
    async with asyncio.timeout(seconds):
        while not condition():
            await asyncio.sleep(0.02)


async def until_shared(first, second, seconds=60):
    """Returns once `second` has found ten of `first`'s searches in a row, which spans a cluster's nodes."""
    async with asyncio.timeout(seconds):
        while True:
            keys, before = [new_key() for _ in range(10)], second.seen.lookups["windows", "redis"]
            await asyncio.gather(*map(first.search, keys))
            await first.link.flush()
            await asyncio.gather(*map(second.search, keys))
            if second.seen.lookups["windows", "redis"] - before == len(keys):
                return
            await asyncio.sleep(0.05)


class Load:
    """Callers that search without pause. Leaving the block raises what any of them met."""

    def __init__(self, *instances):
        self.instances = instances
        self.searches = 0

    async def _call(self, instance):
        while True:
            await instance.search(new_key())
            self.searches += 1
            await asyncio.sleep(0.02)

    async def __aenter__(self):
        self.callers = [asyncio.create_task(self._call(instance)) for instance in self.instances * 2]
        await eventually(lambda: self.searches)
        return self

    async def __aexit__(self, *_):
        for caller in self.callers:
            caller.cancel()
        for result in await asyncio.gather(*self.callers, return_exceptions=True):
            if isinstance(result, Exception):
                raise result
