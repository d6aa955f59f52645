"""A proxy and a mock backend that run in threads of the test, and an HTTP client that adds nothing."""

import asyncio
import gzip
import http.client
import json
import threading
from dataclasses import dataclass
from urllib.parse import urlsplit

from aiohttp import web

from dcproxy.config.registry import Registry
from dcproxy.config.root import Config
from dcproxy.proxy.app import create_app, set_up
from dcproxy.proxy.state import PROXY


@dataclass
class Received:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def content(self):
        return gzip.decompress(self.body) if self.headers["Content-Encoding"] == "gzip" else self.body

    @property
    def json(self):
        return json.loads(self.content)

    @property
    def state(self):
        return self.headers["X-Dcproxy-Status"]


def send(url, method, target, body=None, headers=()):
    """`body` is bytes, an iterator of bytes (sent in chunks) or a JSON value. `headers` may be pairs."""
    headers = list(headers.items() if isinstance(headers, dict) else headers)
    names = {name.lower() for name, _ in headers}
    if isinstance(body, dict | list):
        body = json.dumps(body).encode()
        headers += [] if "content-type" in names else [("Content-Type", "application/json")]
    chunked = not isinstance(body, bytes | None) and "content-length" not in names
    if isinstance(body, bytes) or chunked:
        headers.append(("Transfer-Encoding", "chunked") if chunked else ("Content-Length", str(len(body))))
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)
    try:
        connection.putrequest(method, target, skip_host="host" in names, skip_accept_encoding=True)
        for name, value in headers:
            connection.putheader(name, value)
        connection.endheaders(body, encode_chunked=chunked)
        response = connection.getresponse()
        return Received(response.status, response.headers, response.read())
    finally:
        connection.close()


class Served:
    """An aiohttp application on a free loopback port, for a `with` block."""

    def __init__(self, app, tls=None):
        self.app = app
        self._tls = tls
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self):
        self._thread.start()
        self._runner = self._call(set_up(self.app))
        self._call(web.TCPSite(self._runner, "127.0.0.1", 0, ssl_context=self._tls).start())
        self.port = self._runner.addresses[0][1]
        self.url = f"{'https' if self._tls else 'http'}://127.0.0.1:{self.port}"
        return self

    def __exit__(self, *error):
        self._call(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def send(self, method, target, body=None, headers=()):
        return send(self.url, method, target, body, headers)

    def _call(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(30)


class RunningProxy(Served):
    """`RunningProxy(url, model=folder, search="solr", ...)`: the keywords are config.yaml's top-level keys.

    The budget is long unless a test sets it, so that a busy machine fails nothing.
    """

    def __init__(self, url=None, plugins=(), examples=(), **settings):
        registry = Registry(plugins)
        settings["upstream"] = {"url": url, **settings.get("upstream", {})}
        settings["proxy"] = {"budget_ms": 30_000, **settings.get("proxy", {})}
        app = create_app(Config.model_validate(settings, context={"registry": registry}), registry, examples)
        super().__init__(app)
        self.proxy = app[PROXY]
        self.outcomes = []
        self.proxy.observers.append(self.outcomes.append)


@dataclass
class Seen:
    method: str
    target: str
    headers: object
    body: bytes


class MockBackend(Served):
    """Answers with `await self.handle(request, seen)`, and keeps each request in `seen`."""

    def __init__(self, handle, tls=None):
        self.handle = handle
        self.seen = []
        app = web.Application()
        app.router.add_route("*", r"/{tail:[\s\S]*}", self._record)
        super().__init__(app, tls)

    async def _record(self, request):
        seen = Seen(request.method, request.raw_path, request.headers, await request.content.read())
        self.seen.append(seen)
        return await self.handle(request, seen)


def nodes(tree):
    """Every node of an answer's tree."""
    return [each for node in tree for each in (node, *nodes(node["children"]))]


def hits_under(node):
    return {hit for each in nodes([node]) for hit in each["hits"]}
