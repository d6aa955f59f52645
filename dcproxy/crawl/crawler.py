"""Works through a store's pages, many hosts at a time."""

import asyncio
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, suppress

from w3lib.encoding import html_to_unicode

from dcproxy.console.progress import throttled
from dcproxy.crawl.limits import CrawlLimits, HostTrouble, Unfetched
from dcproxy.crawl.robots import Robots
from dcproxy.crawl.store import CrawlStore
from dcproxy.crawl.web import MAX_REDIRECTS, PAGE_TYPES, Web, check_host, web_url

with warnings.catch_warnings(action="ignore"):  # It warns of a SOCKS library that only its downloads need.
    import trafilatura

MAX_CHARACTERS = 20_000
_NEVER_MAIN = "//nav|//footer"
"""Cut out first, since the extractor takes the whole of a short page."""

TROUBLES_TO_LEAVE = 5
_REPORT_SECONDS = 5


def host_of(url: str) -> str:
    with suppress(Unfetched):
        return web_url(url).host or ""
    return ""


async def crawl(store: CrawlStore, limits: CrawlLimits, progress: Callable[[str], None]) -> None:
    """Tries each page that has no text yet once: first the untried ones, then those of earlier runs."""
    async with aclosing(_Crawler(store, limits, progress)) as crawler:
        for retrying in (False, True):
            hosts = iter(store.hosts(retrying))
            await asyncio.gather(*(crawler.work(hosts, retrying) for _ in range(limits.hosts)))


class _Crawler:
    def __init__(self, store: CrawlStore, limits: CrawlLimits, progress: Callable[[str], None]) -> None:
        self._store = store
        self._limits = limits
        self._progress = throttled(progress, _REPORT_SECONDS)
        self._web = Web(limits)
        self._robots = Robots(self._web, limits.user_agent)
        self._reader = ThreadPoolExecutor(1)
        self._left: set[str] = set()
        self._tried = 0

    async def aclose(self) -> None:
        self._reader.shutdown(cancel_futures=True)
        await self._web.close()

    async def work(self, hosts: Iterator[str], retrying: bool) -> None:
        for host in hosts:
            if host not in self._left:
                await self._visit(host, retrying)

    async def _visit(self, host: str, retrying: bool) -> None:
        """A host that keeps failing is left for a later run."""
        troubles = 0
        for url in self._store.urls(host, retrying):
            try:
                self._store.fetched(url, await self._text(url))
                troubles = 0
            except Unfetched as fault:
                self._store.failed(url, str(fault))
                troubles = troubles + 1 if isinstance(fault, HostTrouble) else 0
            self._tried += 1
            self._progress(f"Tried {self._tried:,} pages")
            if troubles == TROUBLES_TO_LEAVE:
                self._left.add(host)
                return
            await asyncio.sleep(0)  # A refused page waits for nothing, and must not starve other hosts.

    async def _text(self, address: str) -> str:
        """Each step of a redirect obeys its own site's robots.txt and its host's rate."""
        url = web_url(address)
        for _ in range(MAX_REDIRECTS + 1):
            pause = await self._robots.permit(url)
            async with self._web.get(url, self._limits.max_bytes, pause) as reply:
                check_host(reply)
            if reply.location is not None:
                url = reply.location
            elif reply.status != 200:
                raise Unfetched(f"status {reply.status}")
            else:
                return await asyncio.wrap_future(
                    self._reader.submit(main_text, reply.body, reply.content_type)
                )
        raise Unfetched("too many redirects")


def main_text(body: bytes, content_type: str) -> str:
    """A page's text without its menus, scripts and footers."""
    kind = content_type.partition(";")[0].strip().lower() or "text/html"
    if kind not in PAGE_TYPES or not body:
        raise Unfetched("not HTML or plain text" if body else "no text")
    _, text = html_to_unicode(content_type, body)
    if kind != "text/plain":
        try:
            text = trafilatura.extract(text, fast=True, include_comments=False, prune_xpath=_NEVER_MAIN) or ""
        except Exception:  # One strange page must not end a crawl of days.
            raise Unfetched("unreadable HTML") from None
    if not (text := " ".join(text.split())[:MAX_CHARACTERS]):
        raise Unfetched("no text")
    return text.encode(errors="replace").decode()
