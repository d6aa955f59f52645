"""The two kinds of backend: a server upstream, and a search source that is its own."""

import asyncio
import errno
import ssl
from collections.abc import AsyncIterator, Awaitable, Iterable
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Literal, Self

import aiohttp
from aiohttp import hdrs
from aiohttp.typedefs import LooseHeaders
from msgspec import Struct
from multidict import CIMultiDict
from yarl import URL

from dcproxy.config.proxy import UpstreamSettings
from dcproxy.contracts.search import EmbeddedSource, Request
from dcproxy.errors import ConfigError
from dcproxy.proxy.http.buffers import SMALL_BYTES, Lease, read_up_to
from dcproxy.proxy.http.descriptors import descriptor_limit
from dcproxy.proxy.http.headers import end_to_end, on_behalf
from dcproxy.proxy.outcome import Refusal

_AUTOMATIC = "Accept", "Accept-Encoding", "User-Agent", "Content-Type"
_CLOSED_MEANWHILE = aiohttp.ServerDisconnectedError, aiohttp.ClientOSError

Body = bytes | AsyncIterator[bytes]
Delivery = Literal["plain", "resend", "once"]


class Message(Struct):
    """A request on its way to the backend. `path` and `query` are percent-encoded."""

    method: str
    path: str
    query: str
    headers: CIMultiDict[str]
    body: Body = b""
    delivery: Delivery = "plain"
    """What to do about a pooled connection that the backend has closed meanwhile.

    `resend`: send the request again on a new one. `once`: take a new one from the start. `plain`: nothing.
    """

    @classmethod
    def on_behalf(cls, callers: CIMultiDict[str], request: Request, delivery: Delivery = "plain") -> Self:
        """A search source's request, with the caller's headers and credentials under its own."""
        headers = on_behalf(callers, request.headers)
        return cls(request.method, request.path, request.query, headers, request.body, delivery)


class Reply(Struct):
    """The backend's response. Until `rest` is None, `body` is only its beginning."""

    status: int
    reason: str | None
    headers: CIMultiDict[str]
    body: bytes
    rest: aiohttp.ClientResponse | None = None

    async def fill(self, limit: int, lease: Lease | None = None) -> None:
        """Read the rest, as far as `limit` and the lease allow. A Refusal if it breaks off."""
        if (rest := self.rest) is None:
            return
        try:
            self.body += await read_up_to(rest.content, limit, rest.content_length, lease)
        except BaseException as error:
            rest.close()
            if isinstance(error, TimeoutError | aiohttp.ClientError):
                raise _refusal(error) from None
            raise
        if rest.content.at_eof():
            self.rest = None

    def close(self) -> None:
        if self.rest is not None:
            self.rest.release()


class _VerbatimRequest(aiohttp.ClientRequest):
    def update_headers(self, headers: LooseHeaders | None) -> None:
        """Take them all at once rather than one by one."""
        self.headers = CIMultiDict(Host=self.url.host_port_subcomponent or "")
        self.headers.update(headers or ())

    def update_auto_headers(self, skip_auto_headers: Iterable[str] | None) -> None:
        """Add none. Skipping them by name is slower, and needed only where a Content-Type would be added."""
        if skip_auto_headers:
            super().update_auto_headers(skip_auto_headers)


class Upstream:
    """The one configured server. Only a request's path and query come from the caller."""

    def __init__(self, settings: UpstreamSettings) -> None:
        if settings.url is None:
            raise ConfigError("name the backend with --upstream URL, or with upstream.url in a --config file")
        url = URL(settings.url)
        self._url = partial(URL.build, scheme=url.scheme, authority=url.raw_authority, encoded=True)
        self._settings, self._base = settings, url.raw_path.rstrip("/")
        files = settings.ca_file, settings.cert_file, settings.key_file
        self._tls = client_context("upstream", *files) if url.scheme == "https" else True
        self._sessions: dict[bool, aiohttp.ClientSession] = {}

    async def send(self, message: Message) -> Reply:
        """The reply, or a Refusal. A small reply is read at once."""
        pooled, end = message.delivery != "once", monotonic() + self._settings.connect_timeout_seconds
        while True:
            try:
                response = await self._request(message, pooled)
                break
            except (TimeoutError, aiohttp.ClientError) as error:
                if isinstance(error, aiohttp.ClientConnectorError):
                    if not _lacks_descriptors(error) or monotonic() > end:
                        raise _refusal(error) from None
                    await asyncio.sleep(0.05)  # Nothing was sent, and other requests will soon free some.
                elif pooled and message.delivery == "resend" and isinstance(error, _CLOSED_MEANWHILE):
                    pooled = False
                else:
                    raise _refusal(error) from None
        content, headers = response.content, end_to_end(response.headers)
        sized = hdrs.CONTENT_LENGTH in response.headers
        if content.is_eof() if sized else content.at_eof():  # It came with the headers.
            return Reply(response.status, response.reason, headers, content.read_nowait())
        reply = Reply(response.status, response.reason, headers, b"", response)
        if sized:
            await reply.fill(SMALL_BYTES)
        return reply

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()

    def _request(self, message: Message, pooled: bool) -> Awaitable[aiohttp.ClientResponse]:
        if not message.path.startswith("/") or (self._base and _has_dot_dot(message.path)):
            raise Refusal(400, "bad-path", "the path leads outside the backend's base path")
        if pooled not in self._sessions:
            self._sessions[pooled] = self._open(pooled)
        unlabelled = (message.method != "GET" or message.body) and hdrs.CONTENT_TYPE not in message.headers
        return self._sessions[pooled].request(
            message.method,
            self._url(path=self._base + message.path, query_string=message.query),
            headers=message.headers,
            data=message.body or None,
            skip_auto_headers=_AUTOMATIC if unlabelled else None,
            allow_redirects=False,
        )

    def _open(self, pooled: bool) -> aiohttp.ClientSession:
        """Past a third of the process's descriptors, a request waits for a connection to come free."""
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(
                limit=descriptor_limit() // 3, ssl=self._tls, force_close=not pooled
            ),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            request_class=_VerbatimRequest,
            timeout=aiohttp.ClientTimeout(
                sock_connect=self._settings.connect_timeout_seconds, sock_read=self._settings.timeout_seconds
            ),
            max_line_size=SMALL_BYTES,
            max_field_size=SMALL_BYTES,
        )


class Embedded:
    """Lets an embedded source answer in a thread."""

    def __init__(self, source: EmbeddedSource) -> None:
        self._source = source

    async def send(self, message: Message) -> Reply:
        if not isinstance(message.body, bytes):
            raise Refusal(413, "too-large", "the request's body is too large")
        request = Request(message.method, message.path, message.query, message.body, message.headers)
        try:
            response = await asyncio.to_thread(self._source.respond, request)
            headers = CIMultiDict({"Content-Type": response.content_type})
            return Reply(int(response.status), None, headers, bytes(response.body))
        except Exception as error:
            cause = f"the search source {self._source.name!r} failed: {type(error).__name__}"
            raise Refusal(502, "backend-unreachable", cause) from None

    async def close(self) -> None:
        """Nothing is open."""


Backend = Upstream | Embedded


def _has_dot_dot(path: str) -> bool:
    segments = URL.build(path=path, encoded=True).path.replace("\\", "/").split("/")
    return any(segment.partition(";")[0] == ".." for segment in segments)


def _lacks_descriptors(error: Exception) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.EMFILE, errno.ENFILE)


def _refusal(error: TimeoutError | aiohttp.ClientError) -> Refusal:
    if isinstance(error.__cause__, Refusal):  # From the body, while it was sent.
        return error.__cause__
    if isinstance(error, TimeoutError):
        return Refusal(504, "backend-timeout", "the backend did not answer in time")
    if _lacks_descriptors(error):
        return Refusal(503, "overloaded", "the proxy has run out of file descriptors; raise its limit")
    return Refusal(502, "backend-unreachable", f"the backend cannot be reached: {_cause(error)}")


def _cause(error: aiohttp.ClientError) -> str:
    """Words for a fault that name neither the backend's address nor the request's URL."""
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        return "its certificate is not trusted, or is for another name; see upstream.ca_file"
    if isinstance(error, aiohttp.ClientSSLError):
        return "the TLS handshake failed"
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return "its name is unknown"
    if isinstance(error, aiohttp.ClientConnectorError):
        return "it accepts no connection"
    return "it closed the connection, or does not speak HTTP"


def client_context(
    section: str, ca_file: Path | None, cert_file: Path | None = None, key_file: Path | None = None
) -> ssl.SSLContext:
    """`section` is where the files stand in the configuration."""
    key = "ca_file"
    try:
        context = ssl.create_default_context(cafile=ca_file)
        if cert_file:
            key = "cert_file"
            context.load_cert_chain(cert_file, key_file, password="")
    except OSError as error:
        raise ConfigError(f"{section}.{key}: cannot be loaded as PEM: {error.strerror}") from None
    return context
