"""`dcproxy tag`."""

import gc
import re
import signal
import sys
import time
from collections import Counter
from collections.abc import Callable
from datetime import timedelta

import click
from click import FloatRange, IntRange

from dcproxy.cli import flags
from dcproxy.cli.flags import Pairs, configure, flag, setting
from dcproxy.cli.recognising import with_detected_search
from dcproxy.cli.terminal import say
from dcproxy.console.printable import printable
from dcproxy.console.progress import throttled
from dcproxy.contracts.answer import CategoryPath
from dcproxy.contracts.tags import MOST_SLICES, Scan
from dcproxy.edits.topics import Edits
from dcproxy.errors import BackendError
from dcproxy.tagging.keeper import Keeper
from dcproxy.tagging.opening import open_writer
from dcproxy.tagging.run import Tally
from dcproxy.tagging.values import open_tagger

_TOPICS_SHOWN = 10


def _slice(given: str) -> tuple[int, int]:
    parts = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", given)
    if not parts or not int(parts[1]) < int(parts[2]) <= MOST_SLICES:
        raise click.BadParameter(f"expected I/N, with I from 0 to N - 1 and N up to {MOST_SLICES}, as in 0/4")
    return int(parts[1]), int(parts[2])


def _address(given: str | None) -> tuple[str, int] | None:
    if given is None:
        return None
    host, _, port = given.rpartition(":")
    if not (port.isdecimal() and 0 < int(port) < 1 << 16):
        raise click.BadParameter("expected a port, as in 9090 or 0.0.0.0:9090")
    return host.strip("[]") or "127.0.0.1", int(port)


@click.command()
@flags.config_flag
@setting("--model DIR", "model", "What `learn` or `build` wrote.")
@flags.backend_flags
@flags.index_flag
@flags.header_flag
@flag("--slice I/N", "Do part I, from 0, of N that may run at once.", "part", _slice, default="0/1")
@flag("--recheck", "Read every document, not only those written since the last run.")
@flag("--follow", "Keep running, and follow the documents, model and edits.")
@flag("--interval SECONDS", "With --follow, the least pause between looks.", type=FloatRange(0.1), default=5)
@flag("--metrics [HOST:]PORT", "With --follow, serve metrics here.", parse=_address)
@flag("--query FILTER", "Only documents that match, in the backend's syntax.", default="")
@flag("--rate N", "At most N documents a second.", type=IntRange(1))
@flag("--dry-run", "Check and classify, and change nothing.")
def tag(
    index: str,
    headers: Pairs,
    part: tuple[int, int],
    recheck: bool,
    follow: bool,
    interval: float,
    metrics: tuple[str, int] | None,
    query: str,
    rate: int | None,
    dry_run: bool,
) -> None:
    """Write each document's topics into one field of the index.

    It works on OpenSearch, Elasticsearch, Solr and Meilisearch, while your application goes on writing.
    Stop it at any time: the next run does what is left, what has changed, and what another model tagged.

    \b
    Example:
      dcproxy tag --config config.yaml --dry-run
    """
    if follow and (dry_run or part[1] > 1):
        raise click.UsageError("--follow goes with neither --dry-run nor --slice")
    if metrics and not follow:
        raise click.UsageError("--metrics needs --follow")
    config, registry = configure()
    config = with_detected_search(config, registry, headers, _say)
    index = index or config.search.options.get("index", "")
    keeper = Keeper(config, Scan(0, "", recheck, query, *part), _say, dry_run, rate)
    if follow:
        from prometheus_client import start_http_server

        from dcproxy.tagging.following import Follower

        signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # A container's first process has no default.
        gc.set_threshold(2000)  # Start-up raised it.
        follower = Follower(config, registry, index, headers, _say)
        if metrics:
            start_http_server(metrics[1], metrics[0], follower.metrics)
        follower.follow(keeper, interval, _progress)
    tagger = open_tagger(config, registry, index)
    with open_writer(config, registry, index, headers, tagger) as writer:
        tally = keeper.catch_up(writer, tagger, _progress())
    _report(tally, tagger.engine.edits, dry_run)
    if tally.failed:
        raise BackendError(printable(tally.failure))
    if not config.tags and not dry_run:
        say("For the proxy to use them, add `tags: {}` to the configuration.")


def _say(line: str) -> None:
    say(printable(line))


def _progress() -> Callable[[Tally], None]:
    show, started = throttled(say, 5), time.monotonic()

    def report(tally: Tally) -> None:
        speed = tally.read / max(time.monotonic() - started, 1e-3)
        line = f"{tally.read:,} documents, {speed:,.0f} a second"
        if speed and (left := (tally.total or 0) - tally.read) > 0:
            line += f"; {left:,} to go, about {timedelta(seconds=round(left / speed))}"
        show(line)

    return report


def _report(tally: Tally, edits: Edits, dry_run: bool) -> None:
    counts = {"had the right tags": tally.unchanged, "were deleted meanwhile": tally.gone}
    others = "".join(f"; {count:,} {what}" for what, count in counts.items() if count)
    click.echo(f"{'Would tag' if dry_run else 'Tagged'} {tally.written:,} documents{others}")
    tops = Counter[CategoryPath]()
    for path, count in tally.topics.items():
        tops[edits.shown(path)[:1]] += count
    for path, count in tops.most_common(_TOPICS_SHOWN):
        click.echo(f"{count:>12,}  {printable(path[0]) if path else '(no category)'}")
