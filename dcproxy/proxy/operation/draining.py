"""Ends service without cutting a request short."""

import asyncio
import logging
import time

from aiohttp import web
from aiohttp.typedefs import Handler

from dcproxy.config.operation import ListenSettings

logger = logging.getLogger("dcproxy.serve")

IDLE_SECONDS = 0.5
"""How long an idle connection stays open for a request that may already be on its way."""


class Drain:
    """aiohttp's own shutdown stops reading at once, which would stall uploads. So this waits first."""

    def __init__(self, app: web.Application, settings: ListenSettings) -> None:
        self._settings = settings
        self._draining = False
        self._handling = 0
        app.on_response_prepare.append(self._close_after)
        app.middlewares.append(self._count)

    @web.middleware
    async def _count(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        self._handling += 1
        try:
            return await handler(request)
        finally:
            self._handling -= 1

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
            connected = runner.server.connections if runner.server else []
            sending = any(each.transport and each.transport.get_write_buffer_size() for each in connected)
            if not self._handling and not sending and (waited > IDLE_SECONDS or not connected):
                return
        if cut_off := self._handling:
            logger.warning("the time to drain ran out", extra={"fields": {"cut_off": cut_off}})
