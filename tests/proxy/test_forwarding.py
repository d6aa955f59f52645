import asyncio
import gzip
import hashlib
import socket
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection, IncompleteRead

import pytest
from aiohttp import web

from tests.elastic import JAGUAR, answer_of
from tests.proxies import MockBackend, Served, send
from tests.servers import Nginx, free_port, wait_until

TARGETS = [
    "/a/../b/./c",
    "//two//slashes/",
    "/docs/_doc/a%2Fb%20c%0Ad%ff?x=%2f&x=+&y&z=%zz&&",
    "/%3Clogs-%7Bnow%2Fd%7D%3E/_doc/1",
    "/a;b=c/@localhost:1/[x]|{y}?q=a:b,*|'\"",
    "/_dcproxyish",
    "/long?q=" + "x" * 30_000,
]


@pytest.mark.parametrize("target", TARGETS, ids=lambda target: target[:30])
def test_the_target_crosses_as_it_was_written(proxy_with, elastic, target):
    assert proxy_with().send("GET", target).state == "skipped; reason=not-a-search"
    assert [seen.target for seen in elastic.seen] == [target]


def test_methods_and_bodies_cross_unchanged(proxy_with, elastic):
    proxy, packed = proxy_with(), gzip.compress(b"text")
    methods = ["GET", "POST", "PUT", "DELETE", "PATCH", "OPTIONS", "PROPFIND"]
    for method in methods:
        proxy.send(method, "/x", packed, {"Content-Encoding": "gzip"})
    assert [(seen.method, seen.body) for seen in elastic.seen] == [(method, packed) for method in methods]


def test_request_headers_cross_without_those_of_the_hop(proxy_with, elastic):
    kept = [
        ("X-Tag", "1"),
        ("X-Tag", "2"),
        ("x-tag", "3"),
        ("Cookie", 'b="x y"; a'),
        ("X-Name", "é".encode()),
    ]
    hop = [("Connection", "X-Hop"), ("X-Hop", "1"), ("TE", "trailers"), ("Proxy-Authorization", "x")]
    proxy = proxy_with()
    proxy.send("POST", "/x", b"1", [*kept, *hop, ("X-Forwarded-For", "192.0.2.1"), ("X-Dcproxy-Window", "5")])
    assert sorted((name.lower(), value) for name, value in elastic.seen[0].headers.items()) == [
        ("content-length", "1"),
        ("cookie", 'b="x y"; a'),
        ("host", f"127.0.0.1:{elastic.port}"),
        ("x-forwarded-for", "192.0.2.1, 127.0.0.1"),
        ("x-forwarded-host", f"127.0.0.1:{proxy.port}"),
        ("x-forwarded-proto", "http"),
        ("x-name", "é"),
        *[("x-tag", number) for number in "123"],
    ]


@pytest.mark.parametrize("method", ["GET", "POST", "PUT", "DELETE"])
@pytest.mark.parametrize("body", [None, b"1"])
@pytest.mark.parametrize("headers", [{}, {"Content-Type": "text/plain"}])
def test_the_client_library_adds_no_header(proxy_with, elastic, method, body, headers):
    proxy_with().send(method, "/x", body, headers)
    seen = elastic.seen[0].headers
    assert [name for name in ("Accept", "Accept-Encoding", "User-Agent", "Content-Type") if name in seen] == [
        *headers
    ]


def test_a_header_in_latin_1_does_not_fail_the_request(proxy_with):
    assert proxy_with().send("POST", "/docs/_search", JAGUAR, {"X-Name": b"caf\xe9"}).state == "classified"


@pytest.fixture
def raw_backend(started):
    """A server that answers one request with exactly these bytes, then closes."""

    def start(response):
        listener = started(socket.create_server(("127.0.0.1", 0)))

        def answer():
            with listener.accept()[0] as connection:
                connection.recv(65536)
                connection.sendall(response)

        threading.Thread(target=answer, daemon=True).start()
        return f"http://127.0.0.1:{listener.getsockname()[1]}"

    return start


def test_a_response_gains_only_its_date_and_our_status(proxy_with, raw_backend):
    head = b"HTTP/1.1 299 Odd\r\nSet-Cookie: a=1\r\nSet-Cookie: b=2\r\nTE: x\r\nContent-Length: 2\r\n\r\n"
    got = proxy_with(raw_backend(head + b"\xff\x00")).send("GET", "/x")
    assert (got.status, got.body, got.headers.get_all("Set-Cookie")) == (299, b"\xff\x00", ["a=1", "b=2"])
    assert set(got.headers) == {"Set-Cookie", "Content-Length", "Date", "X-Dcproxy-Status"}


def test_head_keeps_its_length(proxy_with, raw_backend):
    got = proxy_with(raw_backend(b"HTTP/1.1 200 OK\r\nContent-Length: 77\r\n\r\n")).send("HEAD", "/x")
    assert (got.status, got.headers["Content-Length"]) == (200, "77")


def test_a_response_that_breaks_off_is_not_passed_off_as_whole(proxy_with, raw_backend):
    proxy = proxy_with(raw_backend(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n"))
    with pytest.raises(IncompleteRead):
        proxy.send("GET", "/x")
    wait_until(lambda: proxy.outcomes)
    assert proxy.outcomes[0].reason == "backend-unreachable"


def test_cookies_are_not_replayed_to_the_next_caller(proxy_with, elastic):
    async def set_cookie(request, seen):
        return web.Response(headers={"Set-Cookie": "session=first"})

    elastic.handle = set_cookie
    proxy = proxy_with(f"http://localhost:{elastic.port}")
    assert [proxy.send("GET", "/").headers["Set-Cookie"] for _ in range(2)] == ["session=first"] * 2
    assert "Cookie" not in elastic.seen[1].headers


def test_no_request_reaches_another_host(proxy_with, elastic, started):
    other = started(MockBackend(elastic.handle))

    async def redirect(request, seen):
        return web.Response(status=307, headers={"Location": other.url})

    elastic.handle = redirect
    proxy, address = proxy_with(), f"127.0.0.1:{other.port}"
    for target in (f"{other.url}/docs/_search", f"//{address}/x", f"/@{address}/x", "/docs/_search"):
        got = proxy.send("POST", target, JAGUAR, {"Host": address})
        assert (got.status, got.headers["Location"]) == (307, other.url)
    assert other.seen == []


def test_a_base_path_goes_first_and_cannot_be_left(proxy_with, elastic):
    proxy = proxy_with(f"{elastic.url}/es/", upstream={"preserve_host": True})
    assert proxy.send("POST", "/docs/_search", JAGUAR, {"Host": "search.test"}).state == "classified"
    assert [proxy.send("GET", path).status for path in ("/../x", "/a/%2e%2E/%2e./x", "/..;/x")] == [400] * 3
    seen = {(each.target.partition("?")[0], each.headers["Host"]) for each in elastic.seen}
    assert seen == {("/es/docs/_search", "search.test")}


@pytest.mark.parametrize("target", ["/docs/_search", "/_bulk"])
def test_a_dead_backend_gives_502_in_its_own_form(proxy_with, target):
    got = proxy_with(f"http://127.0.0.1:{free_port()}").send("POST", target, JAGUAR)
    assert (got.status, got.json["status"], got.state) == (502, 502, "failed; reason=backend-unreachable")
    assert "accepts no connection" in got.json["error"]["root_cause"][0]["reason"]


def test_a_silent_backend_gives_504(proxy_with, elastic):
    elastic.handle = lambda request, seen: asyncio.Event().wait()
    got = proxy_with(upstream={"timeout_seconds": 0.1}).send("POST", "/docs/_search", JAGUAR)
    assert (got.status, got.json["error"]["type"]) == (504, "timeout_exception")


def test_a_search_but_not_a_write_is_sent_again_on_a_closed_connection(proxy_with, elastic):
    serve = elastic.handle

    async def close_once(request, seen):
        elastic.handle = serve
        request.transport.close()
        return web.Response()

    proxy = proxy_with()
    elastic.handle = close_once
    assert proxy.send("POST", "/docs/_search", {**JAGUAR, "size": 100}).state == "classified"
    elastic.handle = close_once
    assert proxy.send("POST", "/docs/_doc", {}).status == 502


@pytest.mark.parametrize("target", ["/_bulk", "/docs/_search"])
@pytest.mark.parametrize("chunked", [True, False])
def test_large_bodies_stream_both_ways_in_little_memory(proxy_with, started, target, chunked):
    block, blocks = bytes(range(256)) * 4096, 64

    async def count(request):
        digest = hashlib.md5()
        async for chunk in request.content.iter_any():
            digest.update(chunk)
        response = web.StreamResponse(headers={"X-Digest": digest.hexdigest()})
        await response.prepare(request)
        for _ in range(blocks):
            await response.write(block)
        return response

    app = web.Application()
    app.router.add_post(target, count)
    proxy = proxy_with(started(Served(app)).url)
    expected = hashlib.md5(block * blocks).hexdigest()
    length = {} if chunked else {"Content-Length": str(len(block) * blocks)}
    connection = HTTPConnection("127.0.0.1", proxy.port)
    tracemalloc.start()
    try:
        connection.request("POST", target, iter([block] * blocks), length)
        response = connection.getresponse()
        received = hashlib.file_digest(response, "md5").hexdigest()
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
        connection.close()
    assert response.headers["X-Digest"] == received == expected
    assert peak < len(block) * blocks / 4


@pytest.mark.parametrize(
    "target",
    ["/docs/_search", "/docs/_search?dc.enabled=false", "/docs/_search?scroll=1m", "/_search/scroll"],
)
def test_no_search_is_lost_when_every_pooled_connection_is_stale(proxy_with, elastic, target):
    serve, stale = elastic.handle, []

    async def fill_the_pool(request, seen):
        stale.append(request.transport)
        while len(stale) < 6:
            await asyncio.sleep(0.005)
        return await serve(request, seen)

    async def drop_the_old(request, seen):
        if request.transport in stale:
            request.transport.close()
        return await serve(request, seen)

    elastic.handle, proxy = fill_the_pool, proxy_with()
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: proxy.send("GET", "/"), range(6)))
    elastic.handle = drop_the_old
    got = proxy.send("POST", target, JAGUAR)
    assert (got.status, got.state.startswith("failed")) == (200, False)
    if target == "/_search/scroll":
        assert [seen.target for seen in elastic.seen].count(target) == 1


def test_a_cache_in_front_keeps_the_options_apart(proxy_with, elastic, started):
    proxy = proxy_with()
    location = f"location / {{ proxy_pass {proxy.url}; proxy_cache c; proxy_cache_valid 200 1h; }}"
    cache = started(Nginx(location, http="proxy_cache_path cache keys_zone=c:1m;"))

    def search(**headers):
        return send(cache.url, "GET", "/docs/_search?q=jaguar", None, headers).json

    assert "aggregations" not in search(**{"X-Dcproxy-Enabled": "false"})
    topic = answer_of(plain := search())["tree"][0]["id"]
    asked = len(proxy.outcomes)
    assert (search(), len(proxy.outcomes)) == (plain, asked)
    search(**{"X-Dcproxy-Category": topic})
    assert b"post_filter" in elastic.seen[-1].body
