"""Keeps out other sites' pages, and other users of the machine."""

from secrets import compare_digest

from aiohttp import hdrs, web
from aiohttp.typedefs import Handler, Middleware

TOKEN_HEADER = "X-Dcproxy-Token"
_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")


def guard(token: str) -> Middleware:
    """A site can point its own name at this machine, so the Host is checked too.

    Any port will do, since an SSH tunnel may change it.
    """

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        host = request.headers.get(hdrs.HOST, "")
        name, _, port = host.rpartition(":")
        if (name if port.isdecimal() else host).lower() not in _LOOPBACK:
            return _refused("this page is served only as 127.0.0.1 or localhost")
        if request.headers.get(hdrs.ORIGIN, f"http://{host}") != f"http://{host}":
            return _refused("another site's page may not use this one")
        given = request.headers.get(TOKEN_HEADER, "").encode(errors="replace")
        if request.method not in ("GET", "HEAD") and not compare_digest(given, token.encode()):
            return _refused("open the whole address that `dcproxy curate` printed when it started")
        return await handler(request)

    return check


def _refused(message: str) -> web.Response:
    return web.json_response({"error": message}, status=403)
