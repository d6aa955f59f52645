"""`dcproxy curate`."""

import asyncio
import logging
import secrets
import signal
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click
from aiohttp import web
from click import IntRange

from dcproxy.cli.flags import Pairs, configure, edits_flag, flag, method_flags, search_flags
from dcproxy.cli.one_search import Caller
from dcproxy.cli.recognising import with_detected_search
from dcproxy.cli.terminal import say
from dcproxy.config.cache import CacheSettings
from dcproxy.curate.app import create_app
from dcproxy.curate.desk import Desk, Files
from dcproxy.curate.retraining import Trainer
from dcproxy.curate.sample import Sample, read_sample, tags_state
from dcproxy.errors import ConfigError
from dcproxy.proxy.operation.listening import address_of, bind
from dcproxy.proxy.state import Proxy
from dcproxy.tagging.opening import can_tag

_FILE = click.Path(path_type=Path, dir_okay=False)
_PATIENCE_MS = 10_000
_MOST_HITS_IN_A_SEARCH = 250
"""Typesense gives no more hits at once."""


@click.command()
@click.argument("sources", metavar="[SOURCE]...", nargs=-1)
@search_flags
@edits_flag
@method_flags
@flag("--examples FILE", "Where Teach saves.  [default: examples.jsonl beside the edits file]", type=_FILE)
@flag("--sample N", "How many documents to count and to choose from.", type=IntRange(1, 30_000), default=5000)
@flag("--port N", "The page's port.", type=IntRange(0, 65535), default=8090)
def curate(
    sources: Sequence[str],
    index: str,
    headers: Pairs,
    parameters: Pairs,
    examples: Path | None,
    sample: int,
    port: int,
) -> None:
    """Open a page on which to correct and teach the topics.

    It listens on 127.0.0.1 only, and saves to the edits file, which it creates if need be. SOURCE is what
    the model was built from. Only a model of format 1 or 2 needs it, for its first retraining.

    \b
    Example:
      dcproxy curate --config config.yaml
    """
    config, registry = configure()
    if (edits := config.edits) is None:
        raise ConfigError("name the edits file: give --edits, or add `edits: edits.yaml` to your settings")
    config = with_detected_search(config, registry, headers, say)
    examples = examples or edits.with_name("examples.jsonl")
    sources = tuple(each for each in sources if Path(each).resolve() != examples.resolve())
    # An editor can wait for a slow search, and has no use for the caches that serve visitors.
    patient = config.proxy.model_copy(update={"budget_ms": max(config.proxy.budget_ms, _PATIENCE_MS)})
    config = config.model_copy(update={"proxy": patient, "cache": CacheSettings()})
    index = index or config.search.options.get("index", "")
    files = Files(edits, examples, config.route_for(index).model or config.model)
    logging.getLogger("dcproxy.edits").setLevel(logging.ERROR)  # The page lists the edits that match nothing.

    async def run() -> None:
        async with Proxy(config, registry) as proxy:
            search = partial(Caller(proxy, headers, parameters).search, index=index)
            if can_tag(config, registry):
                await search("", window=1)  # A search gives the clearest error for a wrong backend or index.
                documents = read_sample(proxy, registry, index, headers, sample, say)
            else:
                most = sample if config.search.name == "embedded" else min(sample, _MOST_HITS_IN_A_SEARCH)
                documents = Sample((await search("", window=min(most, config.proxy.limits.window))).hits)
            say(f"Sorting {len(documents.hits):,} documents")
            token = secrets.token_urlsafe(24)
            desk = Desk(proxy.engines, index, documents, files)
            tags = partial(tags_state, proxy, index, headers, parameters)
            app = create_app(desk, Trainer(desk, sources, config, registry), search, tags, token)
            runner = web.AppRunner(app, access_log=None, shutdown_timeout=2)
            await runner.setup()
            await web.SockSite(runner, listener).start()
            stop = asyncio.Event()
            for number in signal.SIGINT, signal.SIGTERM:
                asyncio.get_running_loop().add_signal_handler(number, stop.set)
            click.echo(f"Open {address_of(listener)}/#token={token}")
            await stop.wait()
            await runner.cleanup()

    with bind("127.0.0.1", port, "--port") as listener:
        if not files.edits.exists():
            files.edits.touch()
            say(f"Created {files.edits}")
        asyncio.run(run())
