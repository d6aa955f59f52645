"""Fills the caches by sending searches to a running proxy, which alone knows the keys that they get."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import quote

import aiohttp
import msgspec
from yarl import URL

from dcproxy.errors import BackendError, ConfigError

OWN_SEARCH = "/_dcproxy/search?q={query}"
CLASSIFIED = "classified"
MAX_FAILURES_IN_A_ROW = 20
_TIMEOUT = aiohttp.ClientTimeout(total=60, sock_connect=5)


@dataclass(frozen=True)
class Template:
    """The request for a query, which takes the place of `{query}`. With a body, it is a POST of JSON."""

    path: str = OWN_SEARCH
    body: str | None = None
    headers: Sequence[tuple[str, str]] = ()

    def __post_init__(self) -> None:
        if not self.path.startswith("/"):
            raise ConfigError("--path must begin with /")
        if "{query}" not in self.path + (self.body or ""):
            raise ConfigError("--path or --body must hold {query}")
        if "{query}" in self.path.partition("?")[0]:
            raise ConfigError("in --path, {query} belongs after the ?")
        if self.body is not None and self.path == OWN_SEARCH:
            raise ConfigError("--body needs the --path to send it to")
        try:
            msgspec.json.decode(self.body_for("words") or "null")
        except msgspec.DecodeError as error:
            raise ConfigError(f"--body must be JSON, with {{query}} inside a string: {error}") from None

    def path_for(self, query: str) -> str:
        parts = (quote(part, safe="%/?&=:,*+@;$!'()") for part in self.path.split("{query}"))
        return quote(query, safe="").join(parts)

    def body_for(self, query: str) -> bytes | None:
        if self.body is None:
            return None
        return self.body.encode().replace(b"{query}", msgspec.json.encode(query)[1:-1])


class Warming:
    """The searches for one proxy."""

    def __init__(self, proxy: URL, template: Template, advance: Callable[[], object]) -> None:
        self._proxy = proxy
        self._template = template
        self._advance = advance
        self._outcomes: Counter[str] = Counter()
        self._failures = 0

    async def run(self, queries: Sequence[str], concurrency: int) -> Counter[str]:
        """How many searches had each outcome. Gives up rather than press a backend that fails."""
        async with aiohttp.ClientSession(timeout=_TIMEOUT, cookie_jar=aiohttp.DummyCookieJar()) as session:
            waiting = iter(queries)
            await asyncio.gather(*(self._work(session, waiting) for _ in range(concurrency)))
        if self._failures >= MAX_FAILURES_IN_A_ROW or not self._outcomes[CLASSIFIED]:
            commonest = next(outcome for outcome, _ in self._outcomes.most_common() if outcome != CLASSIFIED)
            raise BackendError(
                f"{self._proxy}: stopped after {self._outcomes[CLASSIFIED]} classified searches and "
                f"{self._failures} in a row that were not: {commonest}"
            )
        return self._outcomes

    async def _work(self, session: aiohttp.ClientSession, waiting: Iterator[str]) -> None:
        for query in waiting:
            outcome = await self._send(session, query)
            self._outcomes[outcome] += 1
            self._advance()
            if self._failures < MAX_FAILURES_IN_A_ROW:
                self._failures = 0 if outcome == CLASSIFIED else self._failures + 1
            if self._failures >= MAX_FAILURES_IN_A_ROW:
                return

    async def _send(self, session: aiohttp.ClientSession, query: str) -> str:
        url = URL(str(self._proxy).rstrip("/") + self._template.path_for(query), encoded=True)
        body, headers = self._template.body_for(query), list(self._template.headers)
        if body and not any(name.lower() == "content-type" for name, _ in headers):
            headers.append(("Content-Type", "application/json"))
        method = "POST" if body else "GET"
        try:
            async with session.request(
                method, url, data=body, headers=headers, allow_redirects=False
            ) as reply:
                await reply.read()
        except (aiohttp.ClientError, TimeoutError) as error:
            return f"no reply ({type(error).__name__}); is `dcproxy serve` running there?"
        if reply.status != 200:
            return f"status {reply.status}"
        return reply.headers.get("X-Dcproxy-Status", "not taken for a search by a dcproxy")
