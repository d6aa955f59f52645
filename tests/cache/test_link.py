"""Faults of a standalone Redis. `Instance.search` checks every value that it gets."""

import asyncio
import random

import pytest

from dcproxy.cache.allowance import Allowance
from dcproxy.cache.reader import Reader
from tests.cache.support import Instance, Load, eventually, giving, new_key, until_shared
from tests.servers import Redis, free_port

QUICK = {"timeout_ms": 200}


@pytest.fixture
def server(started):
    return started(Redis())


@pytest.mark.parametrize(("fault", "cure"), [("kill", "start"), ("freeze", "thaw")])
async def test_searches_go_on_through_an_outage_and_sharing_resumes(server, fault, cure):
    async with Instance(server.url, QUICK) as a, Instance(server.url, QUICK) as b, Load(a, b) as load:
        await until_shared(a, b)
        getattr(server, fault)()
        await eventually(lambda: a.seen.breaker[-1] and b.seen.breaker[-1])
        before = load.searches
        await eventually(lambda: load.searches > before + 20)
        await asyncio.to_thread(getattr(server, cure))
        await until_shared(a, b)


async def test_a_search_waits_for_one_timeout_and_for_none_once_the_breaker_is_open(server):
    async with Instance(server.url, QUICK | {"retry_seconds": 60}) as caches:
        server.freeze()
        timeouts = []
        for _ in range(5):
            await caches.search(new_key())
            timeouts.append(caches.seen.faults["timeout"])
        assert timeouts == [1, 2, 3, 3, 3]
        assert caches.seen.breaker == [False, True]


async def test_a_slow_redis_shares_one_timeout_among_the_tiers(server, monkeypatch):
    granted, read = [], Reader.read

    async def slow(self, names, seconds):
        granted.append(seconds)
        await asyncio.sleep(0.4)
        return await read(self, names, seconds)

    monkeypatch.setattr(Reader, "read", slow)
    async with Instance(server.url) as caches:
        await caches.search(new_key())
        assert 2 <= len(granted) <= 3
        assert all(seconds <= 1.01 - 0.4 * number for number, seconds in enumerate(granted))
        granted.clear()
        await caches.live.fetch(new_key(), giving(b""))
        assert granted == [1]


async def test_fetches_in_turn_can_share_an_allowance(server):
    async with Instance(server.url, QUICK) as caches:
        server.freeze()
        with Allowance():
            await caches.live.fetch(b"key", giving(b""))
            await caches.windows.fetch(b"key", giving(b""))
        assert caches.seen.faults == {"timeout": 1}
        server.thaw()


async def test_redis_may_be_absent_at_start_up(started, caplog):
    port = free_port()
    async with Instance(f"redis://127.0.0.1:{port}") as a, Instance(f"redis://127.0.0.1:{port}") as b:
        await a.search(b"jaguar")
        await a.search(b"jaguar")
        assert a.seen.breaker == [True]
        assert a.seen.lookups["windows", "process"] == 1
        assert f"127.0.0.1:{port}" in caplog.text
        started(Redis(port=port))
        await until_shared(a, b)


async def test_redis_may_be_frozen_at_start_up(server):
    server.freeze()
    async with Instance(server.url) as a:
        await a.search(b"jaguar")
        assert a.seen.breaker == [True]
        server.thaw()
        await eventually(lambda: a.seen.breaker == [True, False])


async def test_a_full_redis_still_serves_what_it_holds(server, caplog):
    async with Instance(server.url) as a:
        await a.search(b"jaguar")
        await a.link.flush()
        server.client().config_set("maxmemory", 1)
        for _ in range(5):
            await a.search(new_key())
        await a.link.flush()
        assert a.seen.faults == {"full": 40}
        assert caplog.text.count("did not take a write") == 1
        async with Instance(server.url) as b:
            await b.search(b"jaguar")
            assert b.seen.lookups == {("windows", "redis"): 1}
            server.client().config_set("maxmemory", 0)
            await until_shared(a, b)
        assert a.seen.breaker == [False]


@pytest.mark.parametrize("command", ["FLUSHALL", "CLIENT KILL TYPE normal"])
async def test_losing_the_keys_or_the_connections_loses_no_search(server, command):
    async with Instance(server.url) as a, Instance(server.url) as b, Load(a, b):
        for _ in range(5):
            server.client().execute_command(command)
            await until_shared(a, b)


async def test_a_master_that_became_a_replica_is_left_until_it_takes_writes(server):
    async with Instance(server.url) as a, Instance(server.url) as b, Load(a, b):
        server.client().replicaof("127.0.0.1", free_port())
        await eventually(lambda: a.seen.breaker[-1])
        assert "read only" in a.link.breaker.reason
        server.client().replicaof("NO", "ONE")
        await until_shared(a, b)


@pytest.mark.parametrize("abandon", ["cancelled", "timed out"])
async def test_an_abandoned_reply_never_reaches_the_next_caller(server, abandon):
    server.client().mset({b"alice": b"alice's", b"bob": b"bob's"})
    async with Instance(server.url, {"timeout_ms": 500}) as caches:
        server.freeze()
        alice = asyncio.create_task(caches.link.read([b"alice"]))
        await asyncio.sleep(0.05)
        if abandon == "cancelled":
            alice.cancel()
        await asyncio.wait([alice])
        bob = asyncio.create_task(caches.link.read([b"bob"]))
        await asyncio.sleep(0.05)
        server.thaw()
        assert await bob == [b"bob's"]


async def test_callers_cancelled_at_random_get_only_their_own_values(server):
    generator, names = random.Random(6), [b"%d" % number for number in range(50)]
    server.client().mset({name: name for name in names})

    async def call(link):
        served = 0
        for _ in range(100):
            wanted = generator.sample(names, generator.randint(1, 4))
            task = asyncio.create_task(link.read(wanted))
            for _ in range(generator.randrange(40)):
                await asyncio.sleep(0)
            if generator.random() < 0.5:
                task.cancel()
            else:
                assert await task == wanted
                served += 1
        return served

    async with Instance(server.url) as caches:
        assert min(await asyncio.gather(*(call(caches.link) for _ in range(8)))) > 20


async def test_writes_to_a_frozen_redis_hold_up_nobody_and_stay_bounded(server):
    async with Instance(server.url) as caches:
        server.freeze()
        for _ in range(40):
            caches.windows.add({new_key(): bytes(1_000_000)})
            await asyncio.sleep(0)
        await asyncio.sleep(0)
        assert caches.seen.faults["dropped"] >= 8
        server.kill()
