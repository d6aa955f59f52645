"""`dcproxy warm`."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

import click
from tqdm import tqdm
from yarl import URL

from dcproxy.cache.query_log import count_queries
from dcproxy.cache.warming import OWN_SEARCH, Template, Warming
from dcproxy.cli.terminal import printable
from dcproxy.config.load import load_config
from dcproxy.errors import ConfigError, InputError
from dcproxy.files.opening import open_files
from dcproxy.registry import Registry


@click.command()
@click.argument("logs", metavar="LOG...", nargs=-1, required=True)
@click.option("--proxy", "proxies", metavar="URL", multiple=True, help="A running proxy. Repeat it for each.")
@click.option(
    "--top",
    type=click.IntRange(min=1),
    default=1000,
    metavar="N",
    show_default=True,
    help="Send the N commonest queries.",
)
@click.option("--path", default=OWN_SEARCH, metavar="PATH", show_default=True, help="Where a search goes.")
@click.option("--body", metavar="JSON", help="POST this, with {query} inside a string.")
@click.option(
    "--header", "headers", multiple=True, metavar="TEXT", help="`Name: value`, or @FILE of such lines."
)
@click.option(
    "--concurrency",
    type=click.IntRange(1, 64),
    default=2,
    metavar="N",
    show_default=True,
    help="Searches in flight.",
)
@click.option("--encoding", metavar="NAME", help="The logs' encoding.  [default: detected]")
@click.option("--dry-run", is_flag=True, help="Print the queries with their counts, and send nothing.")
def warm(
    logs: Sequence[str],
    proxies: Sequence[str],
    top: int,
    path: str,
    body: str | None,
    headers: Sequence[str],
    concurrency: int,
    encoding: str | None,
    dry_run: bool,
) -> None:
    """Fill the caches by sending a log's commonest queries to running proxies.

    LOG is one query a line, JSON Lines with `query` (such as dcproxy's own log), CSV with a `query`
    column, or an access log with `q=` in its URLs; plain or compressed, or `-` for standard input.

    \b
    Example:
      dcproxy warm queries.txt --proxy http://localhost:8080
    """
    template = Template(path, body, list(_headers(headers)))
    addresses = [_address(proxy) for proxy in proxies]
    if not addresses and not dry_run:
        raise ConfigError("name a running proxy, as in --proxy http://localhost:8080")
    counted = _commonest(logs, encoding, top)
    if dry_run:
        click.echo("\n".join(f"{count}\t{printable(query)}" for query, count in counted))
        return
    queries = [query for query, _ in counted]
    for address in addresses:
        with tqdm(total=len(queries), unit=" searches", disable=None, leave=False) as bar:
            outcomes = asyncio.run(Warming(address, template, bar.update).run(queries, concurrency))
        for outcome, count in outcomes.most_common():
            click.echo(f"{address}: {count} of {len(queries)} {printable(outcome)}")


def _commonest(logs: Sequence[str], encoding: str | None, top: int) -> list[tuple[str, int]]:
    config = load_config(None, Registry(), {"build.encoding": encoding})
    with ExitStack() as stack:
        opened = (
            open_files(log, config.build, lambda message: click.echo(message, err=True)) for log in logs
        )
        counts = count_queries(file for files in opened for file in stack.enter_context(files))
    if not counts:
        raise InputError(
            "the log holds no queries; dcproxy's own needs log.requests and log.queries set to true"
        )
    return counts.most_common(top)


def _address(text: str) -> URL:
    try:
        url = URL(text.strip())
    except ValueError:
        url = URL()
    if url.scheme not in ("http", "https") or not url.host or url.query_string or url.fragment:
        raise ConfigError("--proxy: expected an address such as http://localhost:8080")
    if url.user or url.password:
        raise ConfigError("--proxy must hold no credentials; give them with --header")
    return url


def _headers(given: Sequence[str]) -> Iterator[tuple[str, str]]:
    for text in given:
        lines = Path(text[1:]).read_text("utf-8-sig", "replace").splitlines() if text[:1] == "@" else [text]
        for line in filter(str.strip, lines):
            if not (header := re.fullmatch(r"([\w-]+):\s*([^\x00-\x1f\x7f]*)", line.strip(), re.ASCII)):
                raise ConfigError("--header: expected `Name: value`")
            yield header[1], header[2]
