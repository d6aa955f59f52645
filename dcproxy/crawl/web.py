"""Single requests: one at a time for each host, with a pause after it, bounded in time and size."""

import asyncio
import socket
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
from typing import Any
from weakref import WeakValueDictionary

import aiohttp
from yarl import URL

from dcproxy.crawl.limits import CrawlLimits, HostTrouble, Network, Unfetched

MAX_REDIRECTS = 5
LONGEST_PAUSE = 60
PAGE_TYPES = ("text/html", "application/xhtml+xml", "text/plain")
_NAT64 = IPv6Network("64:ff9b::/96")


@dataclass
class Reply:
    status: int
    content_type: str
    body: bytes
    location: URL | None
    """Where a redirect leads."""
    pause: float
    """Seconds until the host's next request."""


def web_url(text: str, base: URL | None = None) -> URL:
    """The address to request, without a fragment or credentials."""
    try:
        url = base.join(URL(text)) if base else URL(text.strip())
        if url.scheme in ("http", "https") and url.host:
            return url.with_fragment(None).with_user(None)
    except ValueError:
        pass
    raise Unfetched("not an http or https URL")


class Web:
    def __init__(self, limits: CrawlLimits) -> None:
        self._limits = limits
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(
                limit=0, force_close=True, socket_factory=partial(_guarded_socket, limits.allow)
            ),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={"User-Agent": limits.user_agent, "Accept": ", ".join(PAGE_TYPES) + ", */*;q=0.1"},
            timeout=aiohttp.ClientTimeout(total=limits.timeout),
            max_field_size=1 << 16,
        )

    async def close(self) -> None:
        await self._session.close()

    @asynccontextmanager
    async def get(self, url: URL, max_bytes: int, pause: float = 0) -> AsyncIterator[Reply]:
        """The start of the response. The host's turn lasts for the block, which may lengthen the pause."""
        turn = self._turns.setdefault((url.host or "").rstrip("."), asyncio.Lock())
        await turn.acquire()
        pause = max(pause, self._limits.delay)
        try:
            reply = await self._exchange(url, max_bytes)
            try:
                yield reply
            finally:
                pause = max(pause, reply.pause)
        finally:
            asyncio.get_running_loop().call_later(pause, turn.release)

    async def _exchange(self, url: URL, max_bytes: int) -> Reply:
        try:
            async with self._session.get(url, allow_redirects=False) as response:
                return await _read(response, max_bytes)
        except TimeoutError:
            raise HostTrouble("timed out") from None
        except aiohttp.ClientConnectorDNSError:
            raise HostTrouble("unknown host") from None
        except aiohttp.ClientSSLError:
            raise HostTrouble("TLS failed") from None
        except aiohttp.ClientConnectorError as error:
            if isinstance(error.os_error, PrivateAddress):
                raise Unfetched("private address (see --allow)") from None
            raise HostTrouble("no connection") from None
        except ValueError:
            raise Unfetched("not an http or https URL") from None
        except (aiohttp.ClientError, OSError):
            raise Unfetched("broken response") from None


async def _read(response: aiohttp.ClientResponse, max_bytes: int) -> Reply:
    status, headers, body = response.status, response.headers, bytearray()
    while 200 <= status < 300 and len(body) < max_bytes and (piece := await response.content.read(1 << 16)):
        body += piece
    moved = status in (301, 302, 303, 307, 308) and "Location" in headers
    location = web_url(headers["Location"], response.url) if moved else None
    retry_after = headers.get("Retry-After", "") if status in (429, 503) else ""
    pause = min(float(retry_after), LONGEST_PAUSE) if retry_after.isdecimal() else 0
    return Reply(status, headers.get("Content-Type", ""), bytes(body[:max_bytes]), location, pause)


def check_host(reply: Reply) -> None:
    if reply.status == 429 or reply.status >= 500:
        raise HostTrouble(f"status {reply.status}")


class PrivateAddress(OSError):
    """A connection was about to be made to an address that is not allowed."""


def _is_allowed(text: str, allow: Iterable[Network]) -> bool:
    """Keeps a crawl off private networks, since a directory's URLs cannot be trusted."""
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    special = address.is_multicast or address.is_reserved or getattr(address, "is_site_local", False)
    return (address.is_global and not special) or any(address in network for network in allow)


def _guarded_socket(allow: Iterable[Network], target: tuple[Any, ...]) -> socket.socket:
    """The socket for one result of `getaddrinfo`.

    Every connection starts here, with the very address that it will use, so that neither a redirect nor a
    name that changes its address gets past the check.
    """
    family, kind, protocol, _, (address, *_) = target
    try:
        allowed = _is_allowed(address, allow)
    except ValueError:
        allowed = False
    if not allowed:
        raise PrivateAddress("private address")
    return socket.socket(family, kind, protocol)
