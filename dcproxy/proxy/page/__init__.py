"""Serves the search page: the static files beside this module."""

from collections.abc import Iterable
from hashlib import blake2b
from importlib import resources
from importlib.resources.abc import Traversable

from aiohttp import web
from aiohttp.typedefs import Handler

from dcproxy.proxy.page.backend_facts import serve_backend_facts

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


def add_page(app: web.Application) -> None:
    app.router.add_get("/_dcproxy/backend.json", serve_backend_facts)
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
