"""Deadlines, back-off and the queue: a backend in trouble gets fewer windows, and callers wait for none."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from aiohttp import web

from dcproxy.cache.breaker import FAILURES_TO_OPEN
from dcproxy.contracts.search import Skip
from dcproxy.proxy.admission import Backoff
from dcproxy.proxy.search.regroup import Regrouping
from tests.elastic import JAGUAR, is_window, result, serve_documents
from tests.servers import wait_until

SEARCH = ("POST", "/docs/_search", JAGUAR)


def search_for(number, index="docs"):
    return "POST", f"/{index}/_search", {"query": {"match": {"title": f"jaguar {number}"}}}


def hanging(condition):
    async def handle(request, seen):
        if condition(seen):
            await asyncio.sleep(300)
        return await serve_documents(request, seen)

    return handle


@pytest.fixture
def clock(monkeypatch):
    """The time as the back-off sees it, which stands still."""
    now = [0.0]
    for module in ("proxy.admission", "cache.breaker"):
        monkeypatch.setattr(f"dcproxy.{module}.monotonic", lambda: now[0])
    return now


@pytest.mark.parametrize("status", [429, 503])
def test_windows_stop_while_the_backend_refuses_them(proxy_with, elastic, clock, status):
    async def refuse(request, seen):
        return web.Response(status=status) if is_window(seen) else await serve_documents(request, seen)

    elastic.handle, proxy = refuse, proxy_with()
    responses = [proxy.send(*search_for(number)) for number in range(30)]
    assert all(got.json == result() for got in responses)
    assert responses[-1].state == "skipped; reason=backing-off"
    assert sum(map(is_window, elastic.seen)) == FAILURES_TO_OPEN
    elastic.handle = serve_documents
    assert proxy.send(*search_for(0, "other")).state == "classified"
    clock[0] += 2
    assert [proxy.send(*search_for(number)).state for number in range(3)] == ["classified"] * 3


def test_pauses_double_and_end_with_a_single_window(clock):
    backoff, sent = Backoff(), []
    for clock[0] in range(100):
        for _ in range(5):
            try:
                backoff.check("a")
            except Skip:
                continue
            sent.append(clock[0])
            backoff.failed("a", clock[0])
    assert sent == [0, 0, 0, 1, 3, 7, 15, 31, 61, 91]


def test_retry_after_is_obeyed(clock):
    backoff = Backoff()
    backoff.failed("a", 0, retry_after=20)
    clock[0] = 19
    with pytest.raises(Skip, match="backing-off"):
        backoff.check("a")


def test_a_caller_whose_turn_a_window_took_is_not_refused(proxy_with, elastic, clock):
    async def refuse_once(request, seen):
        if is_window(seen):
            return await serve_documents(request, seen)
        elastic.handle = serve_documents
        return web.Response(status=429)

    proxy = proxy_with()
    proxy.send(*SEARCH)
    elastic.handle = refuse_once
    assert proxy.send(*SEARCH).status == 200
    assert proxy.send(*search_for(1)).state == "skipped; reason=backing-off"


def test_a_429_that_no_window_caused_reaches_the_caller_at_once(proxy_with, elastic, clock):
    async def refuse(request, seen):
        return web.Response(status=429)

    elastic.handle, proxy = refuse, proxy_with()
    assert [proxy.send(*search_for(number)).status for number in range(10)] == [429] * 10
    assert len(elastic.seen) <= 11


def test_a_hung_window_is_given_up_so_that_its_search_recovers(proxy_with, elastic):
    elastic.handle, proxy = hanging(is_window), proxy_with(proxy={"budget_ms": 50})
    assert proxy.send(*SEARCH).state.startswith("failed")
    elastic.handle = serve_documents
    wait_until(lambda: proxy.send(*SEARCH).state == "classified")


def test_hung_windows_of_one_index_leave_room_for_the_others(proxy_with, elastic):
    elastic.handle = hanging(lambda seen: is_window(seen) and "/stuck/" in seen.target)
    proxy = proxy_with(proxy={"queue": 4, "budget_ms": 50})
    proxy.proxy.deadline = 300
    states = [proxy.send(*search_for(number, "stuck")).state for number in range(6)]
    assert (states[-1], proxy.proxy.queue.length) == ("skipped; reason=overloaded", 4)
    wait_until(lambda: proxy.send(*SEARCH).state == "classified")


DRILL_DOWN_REQUESTS = pytest.mark.parametrize(
    "is_ours", [is_window, lambda seen: b"post_filter" in seen.body], ids=["window", "hits"]
)


@DRILL_DOWN_REQUESTS
def test_a_drill_down_waits_as_the_callers_own_request_would(proxy_with, elastic, is_ours):
    async def slow(request, seen):
        await asyncio.sleep(0.3 if is_ours(seen) else 0)
        return await serve_documents(request, seen)

    elastic.handle, proxy = slow, proxy_with(proxy={"budget_ms": 10})
    proxy.proxy.deadline = 0.2
    assert proxy.send("POST", "/docs/_search?dc.category=other", JAGUAR).state == "classified"
    assert [b"post_filter" in seen.body for seen in elastic.seen] == [False, True]


@DRILL_DOWN_REQUESTS
@pytest.mark.parametrize("status", [429, 500, 503])
def test_a_drill_down_passes_the_backends_failure_on(proxy_with, elastic, is_ours, status):
    async def failing(request, seen):
        if is_ours(seen):
            return web.json_response({"error": "not now"}, status=status, headers={"Retry-After": "7"})
        return await serve_documents(request, seen)

    elastic.handle, proxy = failing, proxy_with()
    for _ in range(FAILURES_TO_OPEN + 1):
        got = proxy.send("POST", "/docs/_search?dc.category=other", JAGUAR)
        assert (got.status, got.json, got.headers["Retry-After"]) == (status, {"error": "not now"}, "7")


@pytest.fixture
def slowed(monkeypatch):
    """Makes a proxy's windows of over 100 hits wait. Gives the event that frees them, and a list of them."""
    release, entered = threading.Event(), []

    def slow_down(proxy):
        classified = Regrouping.classified

        def slow(self, hits, usual):
            if len(hits) > 100:
                entered.append(hits)
                release.wait(60)
            return classified(self, hits, usual)

        monkeypatch.setattr(Regrouping, "classified", slow)
        return release, entered

    yield slow_down
    release.set()


def test_large_windows_keep_no_ordinary_search_waiting(proxy_with, slowed):
    proxy = proxy_with()
    release, entered = slowed(proxy)
    with ThreadPoolExecutor() as pool:
        large = [pool.submit(proxy.send, *search_for(n), {"X-Dcproxy-Window": "1000"}) for n in range(4)]
        wait_until(lambda: entered)
        states = {proxy.send(*search_for(number)).state for number in range(10)}
        assert not any(each.done() for each in large)
        release.set()
    assert states == {"classified"}


def test_an_answer_that_was_given_up_still_serves_the_next_search(proxy_with, slowed):
    proxy = proxy_with(proxy={"budget_ms": 50})
    proxy.proxy.deadline = 300
    release, entered = slowed(proxy)
    search = (*SEARCH, {"X-Dcproxy-Window": "120"})
    assert proxy.send(*search).state == "failed; reason=timeout"
    wait_until(lambda: entered and not proxy.proxy.queue.length)
    release.set()
    wait_until(lambda: proxy.proxy.caches.windows.memory.size)
    assert (proxy.send(*search).state, len(entered)) == ("classified", 1)
