"""What a worker holds in memory is bounded, and what it cannot classify it does not hold at all."""

import asyncio
import gc
import gzip
import http.client
import json
import socket
import threading
import tracemalloc
from contextlib import ExitStack, closing

import pytest
from aiohttp import web

from dcproxy.contracts.search import Skip
from tests.elastic import DOCUMENTS, JAGUAR, is_window, result, serve_documents
from tests.servers import wait_until

LARGE = json.dumps(result(100, documents=[{**each, "blob": "x" * 150_000} for each in DOCUMENTS])).encode()
TARGET = "/large/_search?q=jaguar&size=100"


def serving_large(form="sized"):
    async def handle(request, seen):
        if "/large/" not in seen.target:
            return await serve_documents(request, seen)
        body, headers = (
            (gzip.compress(LARGE, 1), {"Content-Encoding": "gzip"}) if form == "gzip" else (LARGE, {})
        )
        response = web.Response(body=body, content_type="application/json", headers=headers)
        if form == "chunked":
            response.enable_chunked_encoding()
        return response

    return handle


def ask(stack, proxy, target=TARGET):
    """A response whose headers have come, and whose body nobody reads yet."""
    connection = stack.enter_context(closing(http.client.HTTPConnection("127.0.0.1", proxy.port, timeout=60)))
    connection.request("GET", target)
    return connection.getresponse()


@pytest.mark.parametrize("form", ["sized", "chunked"])
def test_callers_who_do_not_read_hold_a_bounded_total_and_the_rest_streams(proxy_with, elastic, form):
    elastic.handle, proxy = serving_large(form), proxy_with()
    buffers = proxy.proxy.buffers
    with ExitStack() as stack:
        responses = [ask(stack, proxy) for _ in range(6)]
        states = [each.headers["X-Dcproxy-Status"] for each in responses]
        assert states == ["classified"] * 3 + ["skipped; reason=overloaded"] * 3
        assert buffers.used <= buffers.capacity
        assert proxy.send("POST", "/docs/_search", JAGUAR).state == "classified"
        assert all(each.read().startswith(LARGE[:-1]) for each in responses)
    wait_until(lambda: buffers.used == 0)


def test_a_packed_response_counts_as_large_as_it_unpacks(proxy_with, elastic):
    elastic.handle, proxy = serving_large("gzip"), proxy_with()
    assert proxy.send("GET", TARGET).state == "classified"
    proxy.proxy.buffers.capacity = len(LARGE)
    got = proxy.send("GET", TARGET)
    assert (got.state, got.content) == ("skipped; reason=overloaded", LARGE)


@pytest.mark.parametrize("form", ["sized", "gzip"])
@pytest.mark.parametrize("fault", [Skip("overloaded"), RuntimeError("a plugin's bug")], ids=repr)
def test_a_failed_search_leaves_no_body_for_the_collector(proxy_with, elastic, monkeypatch, form, fault):
    def fail(*_):
        raise type(fault)(*fault.args)

    elastic.handle, proxy = serving_large(form), proxy_with()
    monkeypatch.setattr(proxy.proxy.engines.default, "classify", fail)
    gc.disable()
    tracemalloc.start()
    try:
        for _ in range(3):
            assert proxy.send("GET", TARGET).state != "classified"
        wait_until(lambda: tracemalloc.get_traced_memory()[0] < len(LARGE))
    finally:
        tracemalloc.stop()
        gc.enable()


def test_a_caller_who_stops_reading_or_sending_loses_its_connection(proxy_with, elastic):
    elastic.handle, proxy = serving_large(), proxy_with(listen={"silence_seconds": 0.2})
    with ExitStack() as stack:
        response = ask(stack, proxy)
        wait_until(lambda: proxy.outcomes and proxy.proxy.buffers.used == 0)
        with pytest.raises((http.client.IncompleteRead, ConnectionError)):
            response.read()
        caller = stack.enter_context(socket.create_connection(("127.0.0.1", proxy.port), timeout=60))
        caller.sendall(b"POST /docs/_search HTTP/1.1\r\nHost: a\r\nContent-Length: 99\r\n\r\n{")
        assert caller.recv(1) == b""


@pytest.mark.parametrize(
    ("label", "state"),
    [
        ("text/event-stream", "skipped; reason=format"),
        ("application/x-ndjson", "skipped; reason=format"),
        ("application/json", "skipped; reason=overloaded"),
    ],
)
def test_a_response_that_can_get_no_answer_is_not_held_back(proxy_with, elastic, label, state):
    rest = threading.Event()

    async def trickle(request, seen):
        if is_window(seen):
            return await serve_documents(request, seen)
        response = web.StreamResponse(headers={"Content-Type": label})
        await response.prepare(request)
        await response.write(b"{first")
        await asyncio.to_thread(rest.wait, 60)
        return response

    elastic.handle, proxy = trickle, proxy_with(proxy={"queue": 1})
    with ExitStack() as stack:
        stack.callback(rest.set)
        if "overloaded" in state:
            stack.enter_context(proxy.proxy.queue.place("docs", proxy.proxy.classifying))
        response = ask(stack, proxy, "/docs/_search?q=jaguar")
        assert (response.headers["X-Dcproxy-Status"], response.read(6)) == (state, b"{first")
