"""Serves the search page: the static files beside this module, and what it must know of the backend."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from hashlib import blake2b
from importlib import resources
from importlib.resources.abc import Traversable

from aiohttp import web
from aiohttp.typedefs import Handler

from dcproxy.errors import ConfigError
from dcproxy.proxy.detection import Prober
from dcproxy.proxy.outcome import Refusal
from dcproxy.proxy.own_routes import backends_headers, json_response
from dcproxy.proxy.state import PROXY

_TYPES = {
    "html": "text/html",
    "css": "text/css",
    "js": "text/javascript",
    "ts": "text/plain",
    "svg": "image/svg+xml",
}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
    # The files hold no data, and a page on another origin can import the tree as a module only with this.
    "Access-Control-Allow-Origin": "*",
}
_PATIENCE_SECONDS = 3
"""The longest that the page waits for the list of indexes. It works without one."""


def add_page(app: web.Application) -> None:
    app.router.add_get("/_dcproxy/backend.json", _backend_facts)
    add_files(app, resources.files(__name__).iterdir(), "/_dcproxy/")


def add_files(app: web.Application, files: Iterable[Traversable], prefix: str) -> None:
    """Serve those of the files that a browser reads."""
    for file in files:
        if content_type := _TYPES.get(file.name.rpartition(".")[2]):
            name = "" if file.name == "index.html" else file.name
            app.router.add_get(prefix + name, _serving(file.read_bytes(), content_type))


def _serving(body: bytes, content_type: str) -> Handler:
    headers = _HEADERS | {"ETag": f'"{blake2b(body, digest_size=8).hexdigest()}"'}

    async def serve(request: web.Request) -> web.Response:
        if request.headers.get("If-None-Match") == headers["ETag"]:
            return web.Response(status=304, headers=headers)
        return web.Response(body=body, content_type=content_type, charset="utf-8", headers=headers)

    return serve


async def _backend_facts(request: web.Request) -> web.Response:
    """The backend is asked with the caller's headers, so it alone decides which indexes the caller sees.

    The route is the page's own, and no part of the public API.
    """
    proxy = request.app[PROXY]
    index = request.query.get("index") or proxy.source.options.index
    headers = backends_headers(request)
    listing, searching = (Prober(proxy.backend, headers, proxy.config.proxy.limits) for _ in range(2))
    names: list[str] = []
    with suppress(Refusal, ConfigError, TimeoutError):  # The search itself will report what is wrong.
        async with asyncio.timeout(_PATIENCE_SECONDS):
            names = await proxy.source.indexes(listing)
            if listing.refused and not names:  # Credentials that may not list indexes may still search.
                await searching(proxy.source.plain_request("", index))
    facts = {
        "indexes": sorted(name for name in names if proxy.engines.profile(name).mode != "never"),
        "defaultIndex": proxy.source.options.index,
        "needsKey": searching.refused and not searching.wants_password,  # Browsers ask for a password.
        "window": proxy.engines.profile(index).window.size,
        "maxWindow": proxy.config.proxy.limits.window,
        "samples": proxy.source.name == "embedded" and not getattr(proxy.source.options, "documents", None),
    }
    return json_response(facts)
