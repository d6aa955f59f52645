"""Runs one instance of the proxy."""

import gc
import logging
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack

from dcproxy.cache.board import Board
from dcproxy.config.registry import Registry
from dcproxy.config.root import Config
from dcproxy.console.progress import throttled
from dcproxy.kernels.compiler import compile_kernels
from dcproxy.proxy.http.descriptors import raise_descriptor_limit
from dcproxy.proxy.operation.listening import address_of, bind
from dcproxy.proxy.operation.logs import logging_to
from dcproxy.proxy.operation.metrics import metrics_folder
from dcproxy.proxy.operation.stand_in import standing_in
from dcproxy.proxy.operation.supervisor import Supervisor
from dcproxy.proxy.operation.worker import Pulses, Service, terminal_has_closed

logger = logging.getLogger("dcproxy.serve")


def run(
    config: Config,
    registry: Registry,
    examples: Sequence[str] = (),
    on_listening: Callable[[str], None] | None = None,
    warning: str = "",
) -> None:
    """Serve until SIGTERM or SIGINT. `on_listening` gets the proxy's URL once every worker serves.

    A `warning` about the settings is logged with the URL.
    """
    listen, metrics = config.listen, config.metrics
    raise_descriptor_limit()
    _handle_early_signals()
    with ExitStack() as stack:
        stack.enter_context(logging_to(logging.StreamHandler(), config.log))
        listener = stack.enter_context(bind(listen.host, listen.port, "--port or listen.port"))
        metrics_listener = None
        if metrics.port:
            host = metrics.host or listen.host
            metrics_listener = stack.enter_context(bind(host, metrics.port, "metrics.port"))
        folder = stack.enter_context(metrics_folder())
        phrases, board = config.cache.phrases, None
        if listen.workers > 1 and phrases.enabled and phrases.memory_mb:
            board = Board(phrases.memory_mb, phrases.lifetime_seconds)
        service = Service(
            config, registry, examples, listener, metrics_listener, folder, Pulses(listen.workers), board
        )
        service = stack.enter_context(standing_in(service))
        compile_kernels(throttled(logger.info, 4))  # Before the forks, so that all workers share the code.
        gc.collect()
        url = address_of(listener, tls=listen.cert_file is not None)

        def announce() -> None:
            service.reap()
            told = {"url": url, "upstream": config.upstream.url, "workers": listen.workers, "detail": warning}
            fields = {key: value for key, value in told.items() if value}
            logger.log(logging.WARNING if warning else logging.INFO, "listening", extra={"fields": fields})
            if on_listening:
                on_listening(url)

        if listen.workers == 1:
            service.work(0, announce)
        else:
            Supervisor(service).run(announce)


def _handle_early_signals() -> None:
    """Until a worker serves, SIGTERM ends the start in good order, and SIGHUP has nothing to reload."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    if sys.platform != "win32":
        signal.signal(signal.SIGHUP, lambda *_: sys.exit() if terminal_has_closed() else None)
