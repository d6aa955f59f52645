"""`dcproxy serve`."""

import signal

import click

from dcproxy.cli import flags
from dcproxy.cli.recognising import with_detected_search


@click.command()
@flags.config_flag
@flags.backend_flags
@flags.model_flag
@flags.edits_flag
@flags.method_flags
@flags.listen_flags
@flags.setting("--workers N", "listen.workers", "Processes that share the port.  [default: 1]", type=int)
@flags.setting("--redis URL", "cache.redis.url", "A Redis through which instances share their caches.")
def serve() -> None:
    """Run the proxy in front of a search server.

    SIGTERM lets the requests under way finish. A rebuilt model and changed edits need no restart.

    \b
    Example:
      dcproxy serve --upstream http://localhost:9200 --model model --workers 4
    """
    if hasattr(signal, "SIGHUP"):
        # A reload that comes this early must not end the process.
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
    config, registry = flags.configure()
    notes: list[str] = []
    config = with_detected_search(config, registry, flags.Pairs(), notes.append)

    from dcproxy.proxy.operation.running import run

    run(config, registry, warning="".join(notes))
