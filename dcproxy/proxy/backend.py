"""The two kinds of backend: a server upstream, and a search source that is its own."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Iterable

import aiohttp
from aiohttp import hdrs
from aiohttp.typedefs import LooseHeaders
from msgspec import Struct
from multidict import CIMultiDict
from yarl import URL

from dcproxy.config.proxy import UpstreamSettings
from dcproxy.contracts.search import EmbeddedSource, Request
from dcproxy.errors import ConfigError
from dcproxy.proxy.headers import end_to_end
from dcproxy.proxy.outcome import Refusal
from dcproxy.proxy.tls import client_context

SMALL_BYTES = 1 << 16
"""A body up to this size moves in one piece, which is quicker than streaming it."""

_AUTOMATIC = "Accept", "Accept-Encoding", "User-Agent", "Content-Type"

Body = bytes | AsyncIterator[bytes]


class Message(Struct):
    """A request on its way to the backend. `path` and `query` are percent-encoded."""

    method: str
    path: str
    query: str
    headers: CIMultiDict[str]
    body: Body = b""


class Reply(Struct):
    """The backend's response. Until `rest` is None, `body` is only its beginning."""

    status: int
    reason: str | None
    headers: CIMultiDict[str]
    body: bytes
    rest: aiohttp.ClientResponse | None = None

    def close(self) -> None:
        if self.rest is not None:
            self.rest.release()


class Backend(ABC):
    @abstractmethod
    async def send(self, message: Message, hold: int = 0) -> Reply:
        """The reply, or a Refusal with 502 or 504.

        `hold` marks a search: up to that many bytes of the reply are read, and it is safe to send twice.
        """

    @abstractmethod
    async def close(self) -> None: ...


class _Verbatim(aiohttp.ClientRequest):
    def update_headers(self, headers: LooseHeaders | None) -> None:
        """Take them all at once rather than one by one."""
        self.headers = CIMultiDict(Host=self.url.host_port_subcomponent or "")
        self.headers.update(headers or ())

    def update_auto_headers(self, skip_auto_headers: Iterable[str] | None) -> None:
        """Add none. Skipping them by name is slower, and needed only where a Content-Type would be added."""
        if skip_auto_headers:
            super().update_auto_headers(skip_auto_headers)


class Upstream(Backend):
    """The one configured server. Only a request's path and query come from the caller."""

    def __init__(self, settings: UpstreamSettings) -> None:
        if settings.url is None:
            raise ConfigError("name the backend with --upstream URL, or with upstream.url in a --config file")
        url = URL(settings.url)
        self._scheme, self._authority, self._base = url.scheme, url.raw_authority, url.raw_path.rstrip("/")
        self._settings = settings
        files = settings.ca_file, settings.cert_file, settings.key_file
        self._tls = client_context("upstream", *files) if url.scheme == "https" else True
        self._session: aiohttp.ClientSession | None = None

    async def send(self, message: Message, hold: int = 0) -> Reply:
        try:
            try:
                return await self._exchange(message, hold)
            except (aiohttp.ServerDisconnectedError, aiohttp.ClientOSError) as error:
                if not hold or isinstance(error, aiohttp.ClientConnectorError):
                    raise
                return await self._exchange(message, hold)  # The backend had closed an idle connection.
        except TimeoutError:
            raise Refusal(504, "backend-timeout", "the backend did not answer in time") from None
        except aiohttp.ClientError as error:
            raise Refusal(
                502, "backend-unreachable", f"the backend cannot be reached: {_cause(error)}"
            ) from None

    async def close(self) -> None:
        if self._session is not None:
            await self._session.close()

    async def _exchange(self, message: Message, hold: int) -> Reply:
        session = self._session = self._session or self._open()
        unlabelled = (message.method != "GET" or message.body) and hdrs.CONTENT_TYPE not in message.headers
        response = await session.request(
            message.method,
            self._url(message),
            headers=message.headers,
            data=message.body or None,
            skip_auto_headers=_AUTOMATIC if unlabelled else None,
            allow_redirects=False,
        )
        content = response.content
        try:
            if not hold and hdrs.CONTENT_LENGTH not in response.headers:
                body = b""
            elif content.is_eof():  # The whole body came with the headers, as a small one does.
                body = content.read_nowait()
            else:
                body = await read_up_to(content, hold or SMALL_BYTES, response.content_length)
        except BaseException:
            response.close()
            raise
        rest = None if content.at_eof() else response
        return Reply(response.status, response.reason, end_to_end(response.headers), body, rest)

    def _url(self, message: Message) -> URL:
        if not message.path.startswith("/") or (self._base and _climbs(message.path)):
            raise Refusal(400, "bad-path", "the path leads outside the backend's base path")
        return URL.build(
            scheme=self._scheme,
            authority=self._authority,
            path=self._base + message.path,
            query_string=message.query,
            encoded=True,
        )

    def _open(self) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=self._tls),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            request_class=_Verbatim,
            timeout=aiohttp.ClientTimeout(
                sock_connect=self._settings.connect_timeout_seconds, sock_read=self._settings.timeout_seconds
            ),
            max_line_size=SMALL_BYTES,
            max_field_size=SMALL_BYTES,
        )


class Embedded(Backend):
    """Lets an embedded source answer in a thread."""

    def __init__(self, source: EmbeddedSource) -> None:
        self._source = source

    async def send(self, message: Message, hold: int = 0) -> Reply:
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


async def read_up_to(stream: aiohttp.StreamReader, limit: int, length: int | None) -> bytes:
    """All of a stream, or little more than `limit` bytes of it; nothing if its `length` is past the limit."""
    if length is not None and length > limit:
        return b""
    chunks, size = [], 0
    while size <= limit and not stream.at_eof():
        chunks.append(await stream.readany())
        size += len(chunks[-1])
    return b"".join(chunks)


def _climbs(path: str) -> bool:
    segments = URL.build(path=path, encoded=True).path.replace("\\", "/").split("/")
    return any(segment.partition(";")[0] == ".." for segment in segments)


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
