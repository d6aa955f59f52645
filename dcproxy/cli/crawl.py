"""`dcproxy crawl`."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import closing
from ipaddress import ip_network
from pathlib import Path
from typing import Any

import click
from click import FloatRange, IntRange

from dcproxy.building.sources import read_sources
from dcproxy.cli.flags import Command, config_flag, configure, flag, source_flags
from dcproxy.cli.terminal import say
from dcproxy.crawl import crawler
from dcproxy.crawl.limits import CrawlLimits, Network
from dcproxy.crawl.store import FILE, writing
from dcproxy.errors import InputError


def _networks(given: tuple[str, ...]) -> tuple[Network, ...]:
    try:
        return tuple(ip_network(network, strict=False) for network in given)
    except ValueError:
        raise click.BadParameter("write an address or a network, such as 10.1.0.0/16") from None


def _printable_ascii(given: str) -> str:
    if not (given.strip() and given.isascii() and given.isprintable()):
        raise click.BadParameter("write one line of ASCII")
    return given


def _limit(usage: str, text: str, **how: Any) -> Callable[[Command], Command]:
    """A flag that is named after a field of `CrawlLimits`, and has its default."""
    return flag(usage, text, default=getattr(CrawlLimits, usage.split()[0][2:].replace("-", "_")), **how)


@click.command()
@click.argument("sources", metavar="[SOURCE]...", nargs=-1)
@flag("--out DIR", "The store's folder.", required=True)
@_limit("--delay SECONDS", "The pause between two requests to one host.", type=FloatRange(0, 3600))
@_limit("--timeout SECONDS", "The longest that a request may take.", type=FloatRange(0, 3600, min_open=True))
@_limit("--max-bytes N", "How much of a page is read, after decompression.", type=IntRange(1))
@_limit("--hosts N", "How many hosts are crawled at once.", type=IntRange(1, 512))
@flag("--allow NETWORK...", "A private address or network to allow.", parse=_networks)
@flag("--allow-private", "Allow every private address.")
@_limit(
    "--user-agent TEXT",
    "Add a way to reach you. Its first word, or that after `compatible;`, is the name for robots.txt.",
    parse=_printable_ascii,
)
@source_flags
@config_flag
def crawl(
    sources: Sequence[str],
    out: Path,
    allow_private: bool,
    formats: Sequence[str],
    options: dict[str, Any],
    **limits: Any,
) -> None:
    """Fetch the main text of the pages that a directory lists, to train on.

    A SOURCE is as for `dcproxy build`. Run it again, with or without sources, to go on after an
    interruption and to retry the pages that failed.

    A page that has text is never fetched again: to refresh, use a new store. Sources that are given again
    replace the store's listings. The exit code is 1 if no page has text.

    Each host gets one request at a time. robots.txt is obeyed by RFC 9309 at each step of up to five
    redirects: if it is missing all is allowed, and if it is unreachable nothing is. Crawl-delay and
    Retry-After lengthen the pause up to 60 seconds, and a site with a longer Crawl-delay is skipped. After
    five timeouts, 429s or server errors in a row, a host is left for a later run.

    Addresses that are not public are refused at each connection, so HTTP_PROXY is not used. HTML and plain
    text are read. No script runs, and no cookie or credential is sent.

    \b
    Example:
      dcproxy crawl listings.jsonl --out pages
      dcproxy build pages --out model
    """
    begun = (out / FILE).exists()
    if not (sources or begun):
        raise click.UsageError(f"Give a SOURCE: {out} holds no crawl to go on with.")
    if begun and any(Path(source).resolve().is_relative_to(out.resolve()) for source in sources):
        raise click.UsageError("Keep the store apart from its sources. To go on, give no SOURCE.")
    if allow_private:
        limits["allow"] = _networks(("0.0.0.0/0", "::/0"))
    config, registry = configure()
    with writing(out) as store:
        if sources:
            records = read_sources(
                sources, registry, config.build, formats=formats, options=options, progress=say
            )
            with closing(records):
                store.replace_records(records, crawler.host_of)
        say(f"Crawling {sum(store.count_faults().values()):,} pages")
        try:
            asyncio.run(crawler.crawl(store, CrawlLimits(**limits), say))
        except KeyboardInterrupt:
            say(f"Interrupted. To go on: dcproxy crawl --out {out}")
            raise
        for fault, count in store.count_faults().items():
            say(f"No text for {count:,}: {fault}")
        if not (texts := store.count_texts()):
            raise InputError(f"{out}: no page could be fetched")
    say(f"{out} has the text of {texts:,} pages. Next: dcproxy build {out} --out model")
