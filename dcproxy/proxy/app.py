"""The aiohttp application: the proxy's own routes, and the backend behind every other path."""

from collections.abc import AsyncIterator, Awaitable, Sequence
from functools import partial
from typing import Any

from aiohttp import hdrs, web

from dcproxy.cache.observer import Observer
from dcproxy.config.registry import Registry
from dcproxy.config.root import Config
from dcproxy.contracts.search import EmbeddedSource
from dcproxy.proxy.forwarding import forward
from dcproxy.proxy.http.cors import open_own_routes
from dcproxy.proxy.own_routes import PREFIX, add_own_routes, answer_while_starting, refuse_unknown
from dcproxy.proxy.page import add_page
from dcproxy.proxy.state import GATEWAY, PROXY, Gateway, Proxy

_UNCHANGED: dict[str, Any] = {"auto_decompress": False, "max_line_size": 1 << 16, "max_field_size": 1 << 16}
"""What aiohttp needs for bodies and long URLs to cross unchanged."""


def create_app(
    config: Config, registry: Registry, examples: Sequence[str] = (), cache_observer: Observer | None = None
) -> web.Application:
    """The application, with its models open. `examples` are queries for the page to offer."""
    return app_of(Proxy(config, registry, examples, cache_observer))


def app_of(gateway: Gateway) -> web.Application:
    """A gateway that is no `Proxy` needs no model, and only passes traffic through."""

    async def running(_: web.Application) -> AsyncIterator[None]:
        async with gateway:
            yield

    app, settings = web.Application(), gateway.config.proxy
    app[GATEWAY] = gateway
    app.cleanup_ctx.append(running)
    open_own_routes(app, PREFIX, settings.cors_origins)
    if isinstance(gateway, Proxy):
        app[PROXY] = gateway
        add_own_routes(app)
        if settings.page:
            add_page(app)
            for path in (PREFIX, "/") if isinstance(gateway.source, EmbeddedSource) else (PREFIX,):
                app.router.add_get(path, _to_page)
    for path in (PREFIX, PREFIX + "/{tail:(?s:.*)}"):
        app.router.add_route("*", path, refuse_unknown if PROXY in app else answer_while_starting)
    app.router.add_route("*", "/{tail:(?s:.*)}", partial(forward, gateway))
    return app


async def set_up(app: web.Application) -> web.AppRunner:
    """The application's runner. Most of the backend's requests bypass the router, which saves a tenth."""
    runner = web.AppRunner(
        app, **_UNCHANGED, handler_cancellation=True, access_log=None, shutdown_timeout=0.5
    )
    await runner.setup()
    assert runner.server
    routed, gateway = runner.server.request_handler, app.get(GATEWAY)

    def handle(request: Any) -> Awaitable[web.StreamResponse]:
        path = request.rel_url.path
        if gateway is None or len(path) < 2 or path.startswith(PREFIX) or hdrs.EXPECT in request.headers:
            return routed(request)
        return forward(gateway, request)

    runner.server.request_handler = handle
    return runner


async def _to_page(request: web.Request) -> web.Response:
    """The address is relative, so it also holds behind a gateway's prefix."""
    query = request.rel_url.raw_query_string
    return web.Response(status=302, headers={"Location": f"{PREFIX[1:]}/{'?' if query else ''}{query}"})
