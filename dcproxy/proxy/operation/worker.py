"""One process that serves: from opening the model to the end of the drain."""

import asyncio
import gc
import logging
import multiprocessing
import os
import signal
import socket
import sys
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from ssl import SSLContext

from aiohttp import web
from threadpoolctl import threadpool_limits

from dcproxy.config.registry import Registry
from dcproxy.config.root import Config
from dcproxy.proxy.app import PROXY, RUNNER_OPTIONS, create_app
from dcproxy.proxy.operation.draining import Drain
from dcproxy.proxy.operation.listening import BACKLOG, Certificate
from dcproxy.proxy.operation.logs import BackgroundHandler, logging_to
from dcproxy.proxy.operation.metrics import Metrics
from dcproxy.proxy.operation.reloading import Watcher
from dcproxy.proxy.operation.request_log import log_outcome

if sys.platform == "win32":
    from asyncio import run as run_loop
else:
    from uvloop import run as run_loop

logger = logging.getLogger("dcproxy.serve")

_BEGAN_ON_TERMINAL = os.isatty(2)


def terminal_has_closed() -> bool:
    """SIGHUP has two meanings: an operator asks for a reload, or the terminal has gone."""
    return _BEGAN_ON_TERMINAL and not os.isatty(2)


@dataclass(frozen=True)
class Service:
    """What all the workers of one instance share."""

    config: Config
    registry: Registry
    examples: Sequence[str]
    listener: socket.socket
    metrics_listener: socket.socket | None
    metrics_folder: Path

    def work(self, number: int, on_ready: Callable[[], None]) -> None:
        """Serve in this process until it is told to stop."""
        gc.freeze()  # The collector need not walk the libraries, nor copy their pages after a fork.
        with logging_to(BackgroundHandler(2), self.config.log):
            os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")  # For libraries yet to load.
            threadpool_limits(1)
            worker = Worker(self, number)
            run_loop(worker.serve(on_ready))

    def close_ports(self) -> None:
        self.listener.close()
        if self.metrics_listener:
            self.metrics_listener.close()


class Worker:
    def __init__(self, service: Service, number: int) -> None:
        config, listen = service.config, service.config.listen
        self._service = service
        self._stop = asyncio.Event()
        self._metrics = Metrics(service.metrics_folder, number, config.metrics.recent_hits, listen.workers)
        models = [config.model, *(route.model for route in config.routes)]
        self._loaders = {Watcher("model", filter(None, models)): self._reload_models}
        self._tls = None
        if listen.cert_file:
            watcher = Watcher("certificate", filter(None, [listen.cert_file, listen.key_file]))
            certificate = Certificate(listen.cert_file, listen)
            self._loaders[watcher], self._tls = certificate.renew, certificate.context
        self._app = create_app(config, service.registry, service.examples, cache_observer=self._metrics)
        self._proxy = self._app[PROXY]
        self._proxy.observers += [self._metrics.record, partial(log_outcome, config.log)]
        self._proxy.live.observers.append(self._metrics.asked_live)
        self._metrics.recent.follow(self._proxy.engines.models)

    async def serve(self, on_ready: Callable[[], None]) -> None:
        listen = self._service.config.listen
        drain = Drain(self._app, listen)
        async with AsyncExitStack() as stack:
            await self._offer_metrics(stack)
            runner = await _listen(stack, self._app, self._service.listener, ssl_context=self._tls)
            self._handle_signals()
            chores = [asyncio.create_task(self._follow_supervisor())]
            for watcher, load in self._loaders.items():
                chores.append(
                    asyncio.create_task(watcher.watch(listen.reload_seconds, load, self._metrics.reloaded))
                )
            on_ready()
            await self._stop.wait()
            logger.info("draining")
            self._proxy.ready = False
            for chore in chores:
                chore.cancel()
            await drain.finish(runner)

    async def _offer_metrics(self, stack: AsyncExitStack) -> None:
        if not (listener := self._service.metrics_listener):
            self._app.router.add_get("/_dcproxy/metrics", self._metrics.scrape)
            return
        app = web.Application()
        app.add_routes(web.get(path, self._metrics.scrape) for path in ("/metrics", "/_dcproxy/metrics"))
        await _listen(stack, app, listener)

    async def _reload_models(self) -> None:
        await asyncio.to_thread(self._proxy.engines.reload)
        await asyncio.to_thread(self._metrics.recent.follow, self._proxy.engines.models)

    def _handle_signals(self) -> None:
        loop = asyncio.get_running_loop()
        actions = {signal.SIGTERM: self._stop.set, signal.SIGINT: self._interrupt}
        if sys.platform != "win32":
            actions[signal.SIGHUP] = self._hang_up
        for number in actions:
            signal.signal(
                number, lambda number, _: loop.call_soon_threadsafe(actions[signal.Signals(number)])
            )

    def _interrupt(self) -> None:
        """Ctrl-C drains, and a second one ends the process at once."""
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        self._stop.set()

    def _hang_up(self) -> None:
        if terminal_has_closed():
            self._stop.set()
            return
        for watcher in self._loaders:
            watcher.ask()

    async def _follow_supervisor(self) -> None:
        """A worker whose supervisor was killed must not keep the port."""
        if self._service.config.listen.workers > 1 and (supervisor := multiprocessing.parent_process()):
            while os.getppid() == supervisor.pid:
                await asyncio.sleep(0.5)
            self._stop.set()


async def _listen(
    stack: AsyncExitStack,
    app: web.Application,
    listener: socket.socket,
    ssl_context: SSLContext | None = None,
) -> web.AppRunner:
    runner = web.AppRunner(app, **RUNNER_OPTIONS, shutdown_timeout=0.5)
    stack.push_async_callback(runner.cleanup)
    await runner.setup()
    await web.SockSite(runner, listener, ssl_context=ssl_context, backlog=BACKLOG).start()
    return runner
