"""One process that serves: from opening the model to the end of the drain."""

import asyncio
import gc
import logging
import mmap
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
from time import monotonic

from aiohttp import web
from threadpoolctl import threadpool_limits

from dcproxy.cache.board import Board
from dcproxy.config.registry import Registry
from dcproxy.config.root import Config
from dcproxy.proxy.app import create_app
from dcproxy.proxy.operation.connections import Connections
from dcproxy.proxy.operation.listening import Certificate
from dcproxy.proxy.operation.logs import BackgroundHandler, log_outcome, logging_to
from dcproxy.proxy.operation.metrics import Metrics
from dcproxy.proxy.operation.reloading import Watcher
from dcproxy.proxy.state import PROXY

if sys.platform == "win32":
    from asyncio import run as run_loop
else:
    from uvloop import run as run_loop

__all__ = ["Service", "run_loop", "terminal_has_closed"]

logger = logging.getLogger("dcproxy.serve")

BEAT_SECONDS = 0.25
_BEGAN_ON_TERMINAL = os.isatty(2)


def terminal_has_closed() -> bool:
    """SIGHUP has two meanings: an operator asks for a reload, or the terminal has gone."""
    return _BEGAN_ON_TERMINAL and not os.isatty(2)


class Pulses:
    """Tells a frozen worker from an idle one, by when its event loop last ran. 0: it does not serve."""

    def __init__(self, workers: int) -> None:
        self._times = memoryview(mmap.mmap(-1, 8 * workers)).cast("d")  # All processes share it.

    async def beat(self, worker: int) -> None:
        try:
            while True:
                self._times[worker] = monotonic()
                await asyncio.sleep(BEAT_SECONDS)
        finally:
            self.forget(worker)

    def forget(self, worker: int) -> None:
        self._times[worker] = 0

    def still_for(self, seconds: float) -> list[int]:
        """The workers that have stood still for that long."""
        now = monotonic()
        return [worker for worker, time in enumerate(self._times) if time and now - time > seconds]


@dataclass(frozen=True)
class Service:
    """What all the workers of one instance share."""

    config: Config
    registry: Registry
    examples: Sequence[str]
    listener: socket.socket
    metrics_listener: socket.socket | None
    metrics_folder: Path
    pulses: Pulses
    phrases: Board | None = None
    """A drill-down may reach another worker than the one that showed its phrase."""
    relieve: Callable[[], None] = lambda: None
    """Takes the port over from the process that has stood in since the start."""
    reap: Callable[[], None] = lambda: None
    """Gives that process a moment to end. Only its parent may call this."""

    def work(self, number: int, on_ready: Callable[[], None]) -> None:
        """Serve in this process until it is told to stop."""
        gc.freeze()  # The collector need not walk the libraries, nor copy their pages after a fork.
        with logging_to(BackgroundHandler(2), self.config.log):
            os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")  # For libraries yet to load.
            threadpool_limits(1)
            worker = Worker(self, number)
            gc.set_threshold(2000)  # Start-up raised it. A server needs short pauses.
            run_loop(worker.serve(on_ready))

    def close_ports(self) -> None:
        self.listener.close()
        if self.metrics_listener:
            self.metrics_listener.close()


class Worker:
    def __init__(self, service: Service, number: int) -> None:
        config, settings = service.config, service.config.listen
        self._service, self._number = service, number
        self._stop = asyncio.Event()
        self._metrics = Metrics(service.metrics_folder, number, config)
        self._metrics.count("worker_starts")
        models = [config.model, *(route.model for route in config.routes)]
        self._loaders = {Watcher("model", filter(None, models)): self._reload_models}
        if config.edits:
            self._loaders[Watcher("edits", [config.edits])] = self._reload_edits
        self._tls = None
        if settings.cert_file:
            watcher = Watcher("certificate", filter(None, [settings.cert_file, settings.key_file]))
            certificate = Certificate(settings.cert_file, settings)
            self._loaders[watcher], self._tls = certificate.renew, certificate.context
        self._app = create_app(config, service.registry, service.examples, cache_observer=self._metrics)
        self._proxy = self._app[PROXY]
        self._proxy.caches.phrases.board = service.phrases
        self._proxy.observers += [self._metrics.record, partial(log_outcome, config.log)]
        self._proxy.healthy = lambda: not service.pulses.still_for(settings.frozen_seconds / 2)
        self._proxy.live.observers.append(partial(self._metrics.count, "live"))
        self._metrics.recent.follow(self._proxy.engines.models)

    async def serve(self, on_ready: Callable[[], None]) -> None:
        service, settings = self._service, self._service.config.listen
        connections = Connections(service.listener, settings, self._tls)
        async with AsyncExitStack() as stack:
            await self._offer_metrics(stack)
            await connections.serve(stack, self._app, before=service.relieve)
            self._handle_signals()
            chores = [self._follow_supervisor(), service.pulses.beat(self._number)]
            for watcher, load in self._loaders.items():
                chores.append(watcher.watch(settings.reload_seconds, load, self._metrics.reloaded))
            tasks = [asyncio.create_task(chore) for chore in chores]
            await asyncio.to_thread(on_ready)
            await self._stop.wait()
            logger.info("draining")
            self._proxy.ready = False
            for task in tasks:
                task.cancel()
            await connections.stop_accepting()
            await connections.drain(settings.drain_seconds)

    async def _offer_metrics(self, stack: AsyncExitStack) -> None:
        if listener := self._service.metrics_listener:
            app = web.Application()
            app.add_routes(web.get(path, self._metrics.scrape) for path in ("/metrics", "/_dcproxy/metrics"))
            await Connections(listener, self._service.config.listen).serve(stack, app)
        else:
            self._app.router.add_get("/_dcproxy/metrics", self._metrics.scrape)

    async def _reload_models(self) -> None:
        await asyncio.to_thread(self._proxy.engines.reload)
        await asyncio.to_thread(self._metrics.recent.follow, self._proxy.engines.models)

    async def _reload_edits(self) -> None:
        await asyncio.to_thread(self._proxy.engines.reload_edits)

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
