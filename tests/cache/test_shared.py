"""Instances that share a healthy Redis."""

import asyncio
import re

import pytest

from dcproxy.classify.engine import Engine
from dcproxy.config.load import load_config
from dcproxy.config.method import MethodSettings
from dcproxy.config.registry import Registry
from dcproxy.contracts.answer import Hit, Search
from tests.cache.support import Instance, eventually, giving, row
from tests.directories import LISTINGS, make_model


@pytest.fixture
def url(redis_server):
    return f"{redis_server.url}/7"


@pytest.fixture(autouse=True)
def client(redis_server):
    with redis_server.client(db=7) as connection:
        connection.flushdb()
        yield connection


async def test_every_tier_is_shared(url):
    async with Instance(url) as first:
        await first.search(b"jaguar")
    async with Instance(url) as second, Instance(url, windows={"redis": False}) as third:
        await second.search(b"jaguar")
        await second.search(b"jaguar")
        await third.search(b"jaguar")
    assert second.seen.lookups == {("windows", "redis"): 1, ("windows", "process"): 1}
    expected = {("windows", "miss"): 1, ("live", "redis"): 1, ("models", "redis"): 1, ("rows", "redis"): 5}
    assert third.seen.lookups == expected


async def test_by_default_rows_and_models_stay_out_of_redis(url, client):
    async with Instance(url, rows={}, models={}) as caches:
        await caches.search(b"jaguar")
    assert {name.split(b":")[2] for name in client.keys("*:*:*:*")} == {b"windows", b"live"}


async def test_keys_are_unreadable_and_all_expire(url, client):
    async with Instance(url, {"prefix": "shop"}) as caches:
        await caches.search(b"jaguar Basic c2VjcmV0")
    names = [name for name in client.keys("*") if name != b"shop:v4:probe"]
    assert len(names) == 8
    for name in names:
        tier = re.fullmatch(rb"shop:v4:(\w+):[0-9a-f]{40}", name)[1]
        lifetime = {b"windows": 60, b"live": 3600}.get(tier, 86_400)
        assert lifetime - 30 < client.ttl(name) <= lifetime


async def test_rows_move_in_one_batch(url, client):
    keys = [b"%d" % number for number in range(300)]
    async with Instance(url) as first:
        await asyncio.to_thread(first.fetch, "rows", keys, lambda at: [row(keys[n]) for n in at])
    async with Instance(url) as second:
        before = client.info("commandstats")["cmdstat_mget"]["calls"]
        values = await asyncio.to_thread(second.fetch, "rows", keys, None)
        assert client.info("commandstats")["cmdstat_mget"]["calls"] == before + 1
    assert [value["data"].tobytes() for value in values] == keys


async def test_the_store_does_not_deadlock_on_the_event_loop(url):
    async with Instance(url) as caches:
        assert caches.fetch("rows", [b"a"], lambda _: [row(b"a")])[0]["data"].tobytes() == b"a"
        await asyncio.sleep(0.01)
        assert not caches.seen.faults


@pytest.mark.parametrize("damage", [lambda _: b"", lambda value: value[:-1], lambda value: value[::-1]])
async def test_a_corrupt_value_is_a_miss_and_is_replaced(url, client, damage):
    async with Instance(url) as first:
        await first.search(b"jaguar")
    for name in client.keys("*:*:*:*"):
        client.set(name, damage(client.get(name)))
    async with Instance(url) as second:
        await second.search(b"jaguar")
    async with Instance(url) as third:
        await third.search(b"jaguar")
    assert second.seen.faults == {"corrupt": 8}
    assert third.seen.lookups == {("windows", "redis"): 1}


async def test_instances_that_raced_agree_afterwards(url):
    async with Instance(url) as quick, Instance(url) as slow:

        async def overtaken():
            await quick.windows.fetch(b"key", giving(b"quick's window"))
            await quick.link.flush()
            return b"slow's window"

        assert await slow.windows.fetch(b"key", overtaken) == b"slow's window"
        await slow.link.flush()
        assert await slow.windows.fetch(b"key", None) == b"quick's window"


async def test_a_copy_from_redis_expires_with_the_original(url, client):
    async with Instance(url, windows={"lifetime_seconds": 1}) as first, Instance(url) as second:
        await first.windows.fetch(b"key", giving(b"old"))
        await first.link.flush()
        assert await second.windows.fetch(b"key", None) == b"old"
        await eventually(lambda: not client.keys("*:windows:*"))
        assert await second.windows.fetch(b"key", giving(b"new")) == b"new"


async def test_an_oversized_value_is_served_but_not_shared(url, client):
    async with Instance(url) as caches:
        assert len(await caches.windows.fetch(b"key", giving(bytes(5_000_000)))) == 5_000_000
    assert caches.seen.faults == {"dropped": 1}
    assert not client.keys("*:windows:*")


async def test_closing_leaves_no_task_or_connection(url, client):
    def connections():
        return sum(entry["db"] == "7" for entry in client.client_list())

    async with Instance(url) as caches:
        await asyncio.gather(*(caches.search(b"%d" % number) for number in range(100)))
        assert connections() <= 3
    assert asyncio.all_tasks() == {asyncio.current_task()}
    await eventually(lambda: connections() == 1, 5)


@pytest.mark.parametrize("tier", ["models", "rows"])
@pytest.mark.parametrize("strategy", ["flat", "hierarchical", "ancestor-assistant"])
async def test_a_cached_answer_equals_a_fresh_one(url, tmp_path, tier, strategy):
    model = make_model(tmp_path / "model", train=False)
    method = load_config(None, Registry(), {"method": {"preset": "paper", "strategy": strategy}}).method
    search = Search("jaguar", [Hit(str(n), each.title, each.description) for n, each in enumerate(LISTINGS)])
    fresh = Engine(model, method, Registry()).classify(search)
    for source in ("miss", "redis"):
        async with Instance(
            url, **{"models": {"enabled": False}, tier: {"enabled": True, "redis": True}}
        ) as caches:
            engine = Engine(model, method, Registry(), caches)
            assert [await asyncio.to_thread(engine.classify, search) for _ in range(2)] == [fresh, fresh]
        assert caches.seen.lookups[tier, source] == caches.seen.lookups[tier, "process"] > 0


async def test_another_model_shares_nothing(url, tmp_path):
    search = Search("jaguar", [Hit("1", "Big cats")])
    async with Instance(url) as caches:
        for size in (15, 14):
            model = make_model(tmp_path / str(size), LISTINGS[:size], train=False)
            engine = Engine(model, MethodSettings(preset="paper"), Registry(), caches)
            await asyncio.to_thread(engine.classify, search)
    assert set(caches.seen.lookups) == {("models", "miss"), ("rows", "miss")}


async def test_a_renewed_value_replaces_the_shared_one(url):
    async with Instance(url) as a, Instance(url) as b:
        await a.windows.fetch(b"key", giving(b"stale"))
        await a.link.flush()
        assert await a.windows.fetch(b"key", giving(b"fresh"), renew=True) == b"fresh"
        await a.link.flush()
        assert [await each.windows.fetch(b"key", giving(b"other")) for each in (a, b)] == [b"fresh"] * 2
