"""The headers that decide what a page on another origin may read. page/test_origins.py uses a browser."""

import pytest
from aiohttp import web

from tests.elastic import serve_documents
from tests.servers import free_port

SHOP, STRANGER = "https://shop.example", "https://stranger.example"
ALLOWED, EXPOSED = "Access-Control-Allow-Origin", "Access-Control-Expose-Headers"
SEARCH = "/docs/_search?q=jaguar"


def get(proxy, target, origin=SHOP):
    return proxy.send("GET", target, headers={"Origin": origin})


def preflight(proxy, target, method="POST", origin=SHOP):
    asked = {"Access-Control-Request-Method": method, "Access-Control-Request-Headers": "authorization"}
    return proxy.send("OPTIONS", target, headers={"Origin": origin, **asked})


@pytest.fixture
def elastic(elastic):
    """It lets SHOP read `docs`, with cookies."""

    async def handle(request, seen):
        response = web.Response() if request.method == "OPTIONS" else await serve_documents(request, seen)
        if request.headers.get("Origin") == SHOP and request.path.startswith("/docs"):
            granted = {ALLOWED: SHOP, "Access-Control-Allow-Credentials": "true", EXPOSED: "X-Own"}
            response.headers.update(granted)
        return response

    elastic.handle = handle
    return elastic


async def hang_up(request, _):
    request.transport.abort()
    return web.Response()


@pytest.mark.parametrize("route", ["search?q=jaguar&index=docs", "search", "about", "nope"])
def test_only_a_listed_origin_may_read_the_own_routes(proxy_with, route):
    proxy, target = proxy_with(proxy={"cors_origins": [SHOP]}), f"/_dcproxy/{route}"
    listed, stranger = get(proxy, target), get(proxy, target, STRANGER)
    assert (listed.headers[ALLOWED], stranger.headers[ALLOWED]) == (SHOP, None)
    assert "X-Dcproxy-Status" in listed.headers[EXPOSED]
    assert "Access-Control-Allow-Credentials" not in listed.headers
    assert listed.headers["Vary"] == stranger.headers["Vary"] == "Origin"
    assert preflight(proxy, target).headers["Access-Control-Allow-Headers"] == "authorization"
    assert preflight(proxy, target, origin=STRANGER).status == 403


def test_no_origin_is_listed_by_default(proxy_with):
    proxy = proxy_with()
    assert ALLOWED not in get(proxy, "/_dcproxy/search?q=jaguar&index=docs").headers
    assert ALLOWED not in preflight(proxy, "/_dcproxy/classify").headers


def test_listing_an_origin_does_not_open_the_backend(proxy_with):
    proxy = proxy_with(proxy={"cors_origins": [STRANGER]})
    assert ALLOWED not in get(proxy, SEARCH, STRANGER).headers
    assert ALLOWED not in preflight(proxy, "/docs", "DELETE", STRANGER).headers


def test_the_status_header_is_exposed_beside_the_backends_own(proxy_with):
    proxy = proxy_with()
    assert get(proxy, SEARCH).headers.get_all(EXPOSED) == ["X-Own, X-Dcproxy-Status, Server-Timing"]
    assert EXPOSED not in get(proxy, SEARCH, STRANGER).headers


@pytest.mark.parametrize("mistake", ["dc.window=many", "dc.category=nope"])
@pytest.mark.parametrize(
    ("origin", "index", "allowed"), [(SHOP, "docs", SHOP), (STRANGER, "docs", None), (SHOP, "private", None)]
)
def test_our_400_follows_the_backends_rule(proxy_with, mistake, origin, index, allowed):
    proxy = proxy_with()
    for _ in ("before", "after the backend's first reply"):
        refused = get(proxy, f"/{index}/_search?q=jaguar&{mistake}", origin)
        assert (refused.status, refused.headers[ALLOWED]) == (400, allowed)
        assert refused.headers["Access-Control-Allow-Credentials"] == (allowed and "true")
        get(proxy, SEARCH), get(proxy, f"/{index}/_search?q=jaguar", origin)


def test_our_502_follows_the_backends_last_word(proxy_with, elastic):
    proxy = proxy_with()
    get(proxy, SEARCH), get(proxy, SEARCH, STRANGER)
    elastic.handle = hang_up
    failed = get(proxy, SEARCH)
    assert (failed.status, failed.headers[ALLOWED]) == (502, SHOP)
    assert ALLOWED not in get(proxy, SEARCH, STRANGER).headers
    elastic.handle = serve_documents  # It now allows no origin.
    get(proxy, SEARCH)
    elastic.handle = hang_up
    assert ALLOWED not in get(proxy, SEARCH).headers


def test_while_the_backend_is_down_only_a_search_passes_the_preflight(proxy_with):
    proxy = proxy_with(f"http://127.0.0.1:{free_port()}", proxy={"cors_origins": [SHOP]})
    passed = preflight(proxy, "/docs/_search")
    assert (passed.status, passed.headers[ALLOWED]) == (204, SHOP)
    assert passed.headers["Access-Control-Max-Age"] == "0"
    assert preflight(proxy, "/docs", "DELETE").status == 502
    assert preflight(proxy, "/docs/_search", origin=STRANGER).status == 502
