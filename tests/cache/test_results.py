import asyncio
import gc

import pytest

from dcproxy.cache.results import Uncached
from tests.cache.support import Instance, eventually, giving


class Gate:
    """A computation that ends when the test says so."""

    def __init__(self, outcome=b"value"):
        self.outcome, self.calls, self.open = outcome, 0, asyncio.Event()

    async def __call__(self):
        self.calls += 1
        await self.open.wait()
        if isinstance(self.outcome, Exception):
            raise self.outcome
        return self.outcome


async def callers(cache, gate, count):
    tasks = [asyncio.create_task(cache.fetch(b"key", gate)) for _ in range(count)]
    await eventually(lambda: gate.calls)
    return tasks


async def test_identical_searches_compute_once():
    caches, gate = Instance(), Gate()
    tasks = await callers(caches.windows, gate, 20)
    gate.open.set()
    assert await asyncio.gather(*tasks) == [b"value"] * 20
    assert caches.windows.peek(b"key") == b"value"
    assert gate.calls == 1
    assert caches.seen.lookups == {
        ("windows", "miss"): 1,
        ("windows", "joined"): 19,
        ("windows", "process"): 1,
    }


async def test_the_others_are_served_when_the_first_caller_leaves():
    caches, gate = Instance(), Gate()
    first, second = await callers(caches.windows, gate, 2)
    first.cancel()
    await asyncio.wait([first])
    gate.open.set()
    assert await second == b"value"
    assert gate.calls == 1


async def test_work_that_everyone_left_is_still_kept():
    caches, gate = Instance(), Gate()
    (only,) = await callers(caches.windows, gate, 1)
    only.cancel()
    await asyncio.wait([only])
    gate.open.set()
    await eventually(lambda: caches.windows.peek(b"key") == b"value", 5)


async def test_a_failure_reaches_every_caller_and_is_not_kept():
    caches, gate = Instance(), Gate(OSError("backend down"))
    tasks = await callers(caches.windows, gate, 3)
    gate.open.set()
    assert await asyncio.gather(*tasks, return_exceptions=True) == [gate.outcome] * 3
    assert await caches.windows.fetch(b"key", giving(b"later")) == b"later"


async def test_a_failure_that_nobody_waits_for_is_quiet(caplog):
    caches, gate = Instance(), Gate(OSError("backend down"))
    (await callers(caches.windows, gate, 1))[0].cancel()
    await asyncio.sleep(0.01)
    gate.open.set()
    await asyncio.sleep(0.01)
    del gate
    gc.collect()
    assert not caplog.records


async def test_an_uncached_value_is_used_once():
    cache = Instance().windows
    assert await cache.fetch(b"key", giving(Uncached(b"partial"))) == b"partial"
    assert await cache.fetch(b"key", giving(b"whole")) == b"whole"


async def test_an_empty_value_is_a_value():
    cache = Instance().live
    await cache.fetch(b"key", giving(b""))
    assert await cache.fetch(b"key", giving(b"again")) == b""


@pytest.mark.parametrize("setting", [{"enabled": False}, {"memory_mb": 0}, {"lifetime_seconds": 0.001}])
async def test_a_tier_can_be_switched_off_alone(setting):
    caches = Instance(windows=setting)
    for cache in (caches.windows, caches.live):
        await cache.fetch(b"key", giving(b"first"))
    await asyncio.sleep(0.01)
    assert await caches.windows.fetch(b"key", giving(b"second")) == b"second"
    assert await caches.live.fetch(b"key", giving(b"second")) == b"first"


async def test_closing_ends_work_under_way():
    async with Instance() as caches:
        (caller,) = await callers(caches.windows, Gate(), 1)
    await asyncio.wait([caller])
    assert caller.cancelled()
