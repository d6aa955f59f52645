"""The callers' connections: closes those that only take up room, and drains the rest at the end."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import AsyncExitStack
from functools import partial
from operator import itemgetter
from socket import socket
from ssl import SSLContext
from time import monotonic

from aiohttp import web

from dcproxy.config.operation import ListenSettings
from dcproxy.proxy.app import set_up
from dcproxy.proxy.http.descriptors import descriptor_limit
from dcproxy.proxy.http.relay import close_after
from dcproxy.proxy.operation.listening import BACKLOG, close_after_accepting

logger = logging.getLogger("dcproxy.serve")

IDLE_SECONDS = 0.5
"""How long an idle connection stays open, in a drain or a shortage, for a request that may be on its way."""
_SWEEP_SECONDS = 0.25


class Connections:
    """Those of one port."""

    def __init__(self, listener: socket, settings: ListenSettings, tls: SSLContext | None = None) -> None:
        self._listener, self._settings, self._tls = listener, settings, tls
        self._busy: set[web.RequestHandler] = set()
        self._silent_since: dict[web.RequestHandler, float] = {}
        """Those that have not yet sent a request."""
        self._idle_since: dict[web.RequestHandler, float] = {}
        self.keep_alive = True

    async def serve(
        self, stack: AsyncExitStack, app: web.Application, before: Callable[[], None] = lambda: None
    ) -> None:
        """Until `stack` ends. `before` is called when the application is ready, before it accepts callers."""
        runner = await set_up(app)
        stack.push_async_callback(runner.cleanup)
        assert runner.server
        self._server, self._handle = runner.server, runner.server.request_handler
        self._server.request_handler = self._track
        before()
        self.site = web.SockSite(runner, self._listener, ssl_context=self._tls, backlog=BACKLOG)
        await self.site.start()
        stack.callback(asyncio.create_task(self._sweep()).cancel)

    async def _track(self, request: web.BaseRequest) -> web.StreamResponse:
        self._busy.add(connection := request.protocol)
        try:
            response = await self._handle(request)
            if not (self.keep_alive or response.prepared):
                close_after(response)
            return response
        finally:
            self._busy.discard(connection)
            self._idle_since[connection] = monotonic()

    async def _sweep(self) -> None:
        room = descriptor_limit() // 2  # The rest is for the backend's connections and for files.
        while True:
            await asyncio.sleep(_SWEEP_SECONDS)
            for connection in self._to_close(self._server.connections, room):
                if connection.transport:
                    connection.transport.abort()

    def _to_close(self, connected: list[web.RequestHandler], room: int) -> list[web.RequestHandler]:
        """The connections to close: those that never send or never read, and idle ones if room is short."""
        now, limit = monotonic(), self._settings.silence_seconds
        waiting = [each for each in connected if each not in self._busy]
        idle = {each: self._idle_since[each] for each in waiting if each in self._idle_since}
        silent = {each: self._silent_since.get(each, now) for each in waiting if each not in idle}
        self._idle_since, self._silent_since = idle, silent
        spare = [each for each, since in silent.items() if now - since > limit]
        spare += [each for each, since in idle.items() if now - since > limit and _is_sending(each)]
        if (excess := len(connected) - room) <= len(spare):
            return spare
        oldest_first = [*sorted(silent.items(), key=itemgetter(1)), *sorted(idle.items(), key=itemgetter(1))]
        unused = (
            each for each, since in oldest_first if now - since > IDLE_SECONDS and not _is_sending(each)
        )
        return list(dict.fromkeys([*spare, *unused]))[:excess]

    async def stop_accepting(self) -> None:
        """Send callers elsewhere for a while, then close the port. Those who have connected are served."""
        self.keep_alive = False
        await asyncio.sleep(self._settings.drain_delay_seconds)
        still_open = self._listener.dup()
        await self.site.stop()
        serve = partial(asyncio.get_running_loop().connect_accepted_socket, self._server, ssl=self._tls)
        if self._tls:
            serve = partial(serve, ssl_handshake_timeout=IDLE_SECONDS)
        await asyncio.gather(*map(serve, close_after_accepting(still_open)), return_exceptions=True)

    async def drain(self, seconds: float, patience: float = IDLE_SECONDS) -> None:
        """Wait for the requests under way, once the port is closed.

        aiohttp's own shutdown stops reading at once, which would stall uploads. A connection without
        a request gets `patience` seconds to send one.
        """
        start = monotonic()
        while (waited := monotonic() - start) < seconds:
            await asyncio.sleep(0.02)
            connected = self._server.connections
            is_quiet = not (self._busy or any(map(_is_sending, connected)))
            if is_quiet and (waited > patience or not connected):
                return
        if self._busy:
            logger.warning("the time to drain ran out", extra={"fields": {"cut_off": len(self._busy)}})


def _is_sending(connection: web.RequestHandler) -> bool:
    return bool(connection.transport and connection.transport.get_write_buffer_size())
