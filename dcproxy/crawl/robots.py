"""What each site's robots.txt permits, by RFC 9309."""

import asyncio
import re
import time
from functools import lru_cache

from protego import Protego
from yarl import URL

from dcproxy.crawl.limits import HostTrouble, Unfetched
from dcproxy.crawl.web import LONGEST_PAUSE, MAX_REDIRECTS, Web, check_host

MAX_BYTES = 512 << 10
_DAY = 86_400
_SITES_REMEMBERED = 4096
_OUR_GROUP = "ours"
_PRODUCT = re.compile(r"(?:.*\bcompatible;)?\s*([\w-]*)", re.I)
_AGENT_LINE = re.compile(r"^\s*user[- ]?agent[ \t:]+([\w-]+).*", re.I)
_ALLOWED_INDEX = re.compile(r"^(\s*allow[ \t:][^#]*/index\.html)(?=\s*(#|$))", re.I)


class Robots:
    def __init__(self, web: Web, user_agent: str) -> None:
        self._web = web
        product = _PRODUCT.match(user_agent)
        self._product = product[1].lower() if product else ""
        self._rules = lru_cache(_SITES_REMEMBERED)(self._start)

    async def permit(self, url: URL) -> float:
        """The pause that the site asks for after each request. Raises Unfetched for a forbidden URL."""
        rules = await self._rules(url.origin(), time.monotonic() // _DAY)
        if isinstance(rules, str):
            raise Unfetched(rules)
        if not rules.can_fetch(str(url), _OUR_GROUP):
            raise Unfetched("forbidden by robots.txt")
        return self._pause(rules)

    def _pause(self, rules: Protego) -> float:
        pause = rules.crawl_delay(_OUR_GROUP) or 0
        if pause > LONGEST_PAUSE:
            raise Unfetched(f"robots.txt asks for pauses over {LONGEST_PAUSE} s")
        return pause

    def _parse(self, text: str) -> Protego:
        """Protego is more generous than the RFC in two ways, so those lines are rewritten for it.

        It gives `dcproxy` the rules for `dc`, and it takes `Allow: /index.html` to allow `/` too.
        """
        lines = []
        for line in text.splitlines():
            if agent := _AGENT_LINE.match(line):
                line = f"User-agent: {_OUR_GROUP if agent[1].lower() == self._product else 'another'}"
            lines.append(_ALLOWED_INDEX.sub(r"\1*", line))
        return Protego.parse("\n".join(lines))

    def _start(self, origin: URL, day: float) -> asyncio.Task[Protego | str]:
        """`day` is part of the cache's key, so that a long crawl reads the file anew each day."""
        return asyncio.create_task(self._load(origin.with_path("/robots.txt")))

    async def _load(self, url: URL) -> Protego | str:
        """The rules, or why the site is closed: an unreachable file, unlike a missing one, forbids all."""
        try:
            for _ in range(MAX_REDIRECTS + 1):
                async with self._web.get(url, MAX_BYTES) as reply:
                    check_host(reply)
                    if reply.location is None:
                        rules = self._parse(reply.body.decode("utf-8-sig", errors="replace"))
                        reply.pause = self._pause(rules)
                        return rules
                    url = reply.location
        except HostTrouble as trouble:
            return f"robots.txt: {trouble}"
        except Unfetched as fault:
            return str(fault)
        return "robots.txt: too many redirects"
