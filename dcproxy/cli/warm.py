"""`dcproxy warm`."""

import asyncio
from collections.abc import Sequence
from contextlib import ExitStack

import click
from tqdm import tqdm
from yarl import URL

from dcproxy.cache.query_log import count_queries
from dcproxy.cache.warming import OWN_SEARCH, Template, Warming
from dcproxy.cli.flags import Pairs, configure, encoding_flag, flag, header_flag
from dcproxy.cli.terminal import say
from dcproxy.config.proxy import server_url
from dcproxy.console.printable import printable
from dcproxy.errors import ConfigError, InputError
from dcproxy.files.opening import open_files


def _addresses(given: Sequence[str]) -> list[URL]:
    try:
        return [server_url(text, "http://localhost:8080", "give them with --header") for text in given]
    except ValueError as error:
        raise ConfigError(f"--proxy: {error}") from None


@click.command()
@click.argument("logs", metavar="LOG...", nargs=-1, required=True)
@flag("--proxy URL...", "A running proxy.", "proxies", _addresses)
@flag("--top N", "Send the N commonest queries.", type=click.IntRange(1), default=1000)
@flag("--path PATH", "Where a search goes.", default=OWN_SEARCH)
@flag("--body JSON", "POST this, with {query} inside a string.")
@header_flag
@flag("--concurrency N", "Searches in flight.", type=click.IntRange(1, 64), default=2)
@encoding_flag
@flag("--dry-run", "Print the queries with their counts, and send nothing.")
def warm(
    logs: Sequence[str],
    proxies: Sequence[URL],
    top: int,
    path: str,
    body: str | None,
    headers: Pairs,
    concurrency: int,
    dry_run: bool,
) -> None:
    """Fill the caches by sending a log's commonest queries to running proxies.

    LOG is one query a line; JSON Lines or CSV with a `query` or `q`, and perhaps a `count`; dcproxy's own
    log; or an access log with `q=` in its URLs. It may be compressed, or `-` for standard input.

    To fill the cache of windows for your own clients, give their --path, --body and --header. Without
    Redis, each search warms only the worker that takes it. Every search reaches the backend. The exit code
    is 1 if no search is classified, or after 20 in a row that are not.

    \b
    Example:
      dcproxy warm queries.txt --proxy http://localhost:8080
    """
    template = Template(path, body, list(headers.items()))
    if not proxies and not dry_run:
        raise ConfigError("name a running proxy, as in --proxy http://localhost:8080")
    counted = _commonest(logs, top)
    if dry_run:
        click.echo("\n".join(f"{count}\t{printable(query)}" for query, count in counted))
        return
    queries = [query for query, _ in counted]
    for address in proxies:
        with tqdm(total=len(queries), unit=" searches", disable=None, leave=False) as bar:
            outcomes = asyncio.run(Warming(address, template, bar.update).run(queries, concurrency))
        for outcome, count in outcomes.most_common():
            click.echo(f"{address}: {count} of {len(queries)} {printable(outcome)}")


def _commonest(logs: Sequence[str], top: int) -> list[tuple[str, int]]:
    config, _ = configure()
    with ExitStack() as stack:
        files = (file for log in logs for file in stack.enter_context(open_files(log, config.build, say)))
        counts = count_queries(files)
    if not counts:
        raise InputError(
            "the log holds no queries; dcproxy's own needs log.requests and log.queries set to true"
        )
    return counts.most_common(top)
