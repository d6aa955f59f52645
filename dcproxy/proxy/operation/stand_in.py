"""Passes traffic through while the workers compile their loops and open the model."""

import asyncio
import multiprocessing
import signal
import socket
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial

from dcproxy.errors import DcproxyError
from dcproxy.proxy.app import app_of
from dcproxy.proxy.operation.connections import Connections
from dcproxy.proxy.operation.listening import Certificate
from dcproxy.proxy.operation.logs import BackgroundHandler, log_outcome, logging_to
from dcproxy.proxy.operation.metrics import Metrics
from dcproxy.proxy.operation.worker import Service, run_loop
from dcproxy.proxy.state import Gateway

_LEAVING_SECONDS = 2


@contextmanager
def standing_in(service: Service) -> Iterator[Service]:
    """Fork a process that serves the port until a worker of the yielded service does.

    It is a process of its own so that the workers can be forked later, and share what was compiled.
    """
    if service.config.upstream.url is None or "fork" not in multiprocessing.get_all_start_methods():
        yield service
        return
    ours, theirs = socket.socketpair()
    process = multiprocessing.get_context("fork").Process(target=_stand_in, args=(service, ours, theirs))
    process.start()
    theirs.close()
    ours.settimeout(_LEAVING_SECONDS)

    def relieve() -> None:
        """Returns once the stand-in accepts no more callers. Any process may call it, any number of times."""
        with suppress(OSError):
            ours.shutdown(socket.SHUT_WR)
            ours.recv(1)

    try:
        yield replace(service, relieve=relieve, reap=partial(process.join, _LEAVING_SECONDS))
    finally:
        relieve()
        ours.close()
        process.join(service.config.listen.drain_seconds)
        process.kill()


def _stand_in(service: Service, parents: socket.socket, own: socket.socket) -> None:
    parents.close()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)  # Its parent says when to stop, or does so by ending.
    if service.metrics_listener:
        service.metrics_listener.close()
    # A mistake in the configuration stops the workers too, and they report it.
    with suppress(DcproxyError, OSError), logging_to(BackgroundHandler(2), service.config.log):
        run_loop(_serve(service, own))


async def _serve(service: Service, link: socket.socket) -> None:
    config, settings = service.config, service.config.listen
    tls = Certificate(settings.cert_file, settings).context if settings.cert_file else None
    gateway, connections = Gateway(config, service.registry), Connections(service.listener, settings, tls)
    # It counts as one more worker, so that the workers report its searches too.
    metrics = Metrics(service.metrics_folder, settings.workers, config)
    gateway.observers += [metrics.record, partial(log_outcome, config.log)]
    connections.keep_alive = False  # So that no caller holds an idle connection when this process ends.
    async with AsyncExitStack() as stack:
        await connections.serve(stack, app_of(gateway))
        link.setblocking(False)
        await asyncio.get_running_loop().sock_recv(link, 1)
        await connections.site.stop()
        link.close()
        # Its last requests get all the time that a worker would give them.
        await connections.drain(config.upstream.timeout_seconds, patience=settings.silence_seconds)
