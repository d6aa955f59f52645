"""Runs one instance of the proxy."""

import gc
import logging
from collections.abc import Callable, Sequence
from contextlib import ExitStack

from dcproxy.config.registry import Registry
from dcproxy.config.root import Config
from dcproxy.console.progress import throttled
from dcproxy.kernels.compiler import compile_kernels
from dcproxy.proxy.operation.listening import address_of, bind
from dcproxy.proxy.operation.logs import logging_to
from dcproxy.proxy.operation.metrics import metrics_folder
from dcproxy.proxy.operation.supervisor import Supervisor
from dcproxy.proxy.operation.worker import Service

logger = logging.getLogger("dcproxy.serve")


def run(
    config: Config,
    registry: Registry,
    examples: Sequence[str] = (),
    on_listening: Callable[[str], None] | None = None,
) -> None:
    """Serve until SIGTERM or SIGINT. `on_listening` gets the proxy's URL once every worker serves."""
    listen, metrics = config.listen, config.metrics
    with ExitStack() as stack:
        stack.enter_context(logging_to(logging.StreamHandler(), config.log))
        listener = stack.enter_context(bind(listen.host, listen.port, "--port or listen.port"))
        metrics_listener = None
        if metrics.port:
            metrics_listener = stack.enter_context(
                bind(metrics.host or listen.host, metrics.port, "metrics.port")
            )
        compile_kernels(throttled(logger.info, 4))  # Before the forks, so that all workers share the code.
        gc.collect()
        folder = stack.enter_context(metrics_folder())
        service = Service(config, registry, examples, listener, metrics_listener, folder)
        url = address_of(listener, tls=listen.cert_file is not None)

        def announce() -> None:
            fields = {"url": url, "upstream": config.upstream.url, "workers": listen.workers}
            logger.info("listening", extra={"fields": {key: value for key, value in fields.items() if value}})
            if on_listening:
                on_listening(url)

        if listen.workers == 1:
            service.work(0, announce)
        else:
            Supervisor(service).run(announce)
