"""Ends service without cutting a request short."""

import asyncio
import logging
import time

from aiohttp import web

from dcproxy.config.operation import ListenSettings
from dcproxy.proxy.under_way import count_under_way

logger = logging.getLogger("dcproxy.serve")

IDLE_SECONDS = 0.5
"""How long an idle connection stays open for a request that may already be on its way."""


class Drain:
    """aiohttp's own shutdown stops reading at once, which would stall uploads. So this waits first."""

    def __init__(self, app: web.Application, settings: ListenSettings) -> None:
        self._settings = settings
        self._draining = False
        app.on_response_prepare.append(self._close_after)

    async def _close_after(self, _: web.Request, response: web.StreamResponse) -> None:
        if self._draining:
            response.force_close()
            response.headers["Connection"] = "close"

    async def finish(self, runner: web.AppRunner) -> None:
        """Send callers elsewhere, stop accepting, and wait for the requests under way."""
        self._draining = True
        await asyncio.sleep(self._settings.drain_delay_seconds)
        for site in runner.sites:
            await site.stop()
        start = time.monotonic()
        while (waited := time.monotonic() - start) < self._settings.drain_seconds:
            await asyncio.sleep(0.02)
            connected = runner.server and runner.server.connections
            if not count_under_way() and (waited > IDLE_SECONDS or not connected):
                return
        if cut_off := count_under_way():
            logger.warning("the time to drain ran out", extra={"fields": {"cut_off": cut_off}})
