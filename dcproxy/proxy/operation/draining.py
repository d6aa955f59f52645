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
        self._under_way = 0
        app.middlewares.insert(0, self._count)
        app.on_response_prepare.append(self._close_after)

    @web.middleware
    async def _count(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if task := asyncio.current_task():  # It ends when the last byte of the response is written.
            self._under_way += 1
            task.add_done_callback(self._uncount)
        return await handler(request)

    def _uncount(self, _: object) -> None:
        self._under_way -= 1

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
            if not self._under_way and (waited > IDLE_SECONDS or not connected):
                return
        if self._under_way:
            logger.warning("the time to drain ran out", extra={"fields": {"cut_off": self._under_way}})
