"""`dcproxy crawl`."""

from collections.abc import Callable
from contextlib import closing
from ipaddress import ip_network
from pathlib import Path
from typing import Any

import click

from dcproxy.cli.build import SETTING_OF_FLAG, build
from dcproxy.cli.flags import Command
from dcproxy.config.load import load_config
from dcproxy.crawl.limits import Limits, Network
from dcproxy.crawl.store import FILE, CrawlStore, writing
from dcproxy.directory.sources import read_sources
from dcproxy.errors import InputError
from dcproxy.registry import Registry

_SOURCE_SETTINGS = ("include", "exclude", "language", "encoding")
_SOURCE_FLAGS = [
    flag for flag in build.params if flag.name in ("formats", "options", "config", *_SOURCE_SETTINGS)
]
_EVERY_NETWORK = (ip_network("0.0.0.0/0"), ip_network("::/0"))


def _networks(context: click.Context, flag: click.Parameter, given: tuple[str, ...]) -> tuple[Network, ...]:
    try:
        return tuple(ip_network(network, strict=False) for network in given)
    except ValueError:
        raise click.BadParameter("write an address or a network, such as 10.1.0.0/16") from None


def _printable_ascii(context: click.Context, flag: click.Parameter, given: str) -> str:
    if not (given.strip() and given.isascii() and given.isprintable()):
        raise click.BadParameter("write one line of ASCII")
    return given


def _limit(name: str, kind: Any, metavar: str, text: str) -> Callable[[Command], Command]:
    default = getattr(Limits, name.replace("-", "_"))
    return click.option(
        f"--{name}", type=kind, default=default, show_default=True, metavar=metavar, help=text
    )


@click.command(params=list(_SOURCE_FLAGS))
@click.argument("sources", metavar="[SOURCE]...", nargs=-1)
@click.option(
    "--out", type=click.Path(path_type=Path), required=True, metavar="STORE", help="The store's folder."
)
@_limit("delay", click.FloatRange(0, 3600), "SECONDS", "The pause between two requests to one host.")
@_limit(
    "timeout", click.FloatRange(0, 3600, min_open=True), "SECONDS", "The longest that a request may take."
)
@_limit("max-bytes", click.IntRange(1), "N", "How much of a page is read, after decompression.")
@_limit("hosts", click.IntRange(1, 512), "N", "How many hosts are crawled at once.")
@click.option(
    "--allow",
    multiple=True,
    metavar="NETWORK",
    callback=_networks,
    help="A private address or network to allow.",
)
@click.option("--allow-private", is_flag=True, help="Allow every private address.")
@click.option(
    "--user-agent",
    default=Limits.user_agent,
    show_default=True,
    callback=_printable_ascii,
    help="The crawler's name, for sites and their robots.txt. Add a way to reach you.",
)
def crawl(sources: tuple[str, ...], out: Path, allow_private: bool, **flags: Any) -> None:
    """Fetch the main text of the pages that a directory lists, to train on.

    A SOURCE is as for `dcproxy build`. Run it again, with or without sources, to go on after an
    interruption and to retry the pages that failed.

    \b
    Example:
      dcproxy crawl listings.jsonl --out pages
      dcproxy build pages --out model
    """
    import asyncio

    from dcproxy.crawl import crawler

    if not sources and not (out / FILE).exists():
        raise click.UsageError(f"Give a SOURCE: {out} holds no crawl to go on with.")
    if (out / FILE).exists() and any(
        Path(source).resolve().is_relative_to(out.resolve()) for source in sources
    ):
        raise click.UsageError(
            "Keep the store apart from its sources. To go on with a crawl, give no SOURCE."
        )
    flags["allow"] = _EVERY_NETWORK if allow_private else flags["allow"]
    limits = Limits(**{name: flags[name] for name in Limits.__dataclass_fields__})
    registry = Registry()
    overrides = {SETTING_OF_FLAG[name]: flags[name] or None for name in _SOURCE_SETTINGS}
    settings = load_config(flags["config"], registry, overrides).build
    with writing(out) as store:
        if sources:
            how = {"formats": flags["formats"], "options": flags["options"], "progress": _say}
            with closing(read_sources(sources, registry, settings, **how)) as records:
                store.replace_records(records, crawler.host_of)
        _say(f"Crawling {sum(store.count_faults().values()):,} pages")
        try:
            asyncio.run(crawler.crawl(store, limits, _say))
        except KeyboardInterrupt:
            _say(f"Interrupted. To go on: dcproxy crawl --out {out}")
            raise
        _summarise(store, out)


def _say(message: str) -> None:
    click.echo(message, err=True)


def _summarise(store: CrawlStore, out: Path) -> None:
    for fault, count in store.count_faults().items():
        _say(f"No text for {count:,}: {fault}")
    if not (texts := store.count_texts()):
        raise InputError(f"{out}: no page could be fetched")
    _say(f"{out} has the text of {texts:,} pages. Next: dcproxy build {out} --out model")
