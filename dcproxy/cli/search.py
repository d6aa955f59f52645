"""`dcproxy search`."""

import asyncio
from collections.abc import Iterator, Sequence

import click
import msgspec

from dcproxy.cli.flags import Pairs, configure, edits_flag, flag, method_flags, search_flags
from dcproxy.cli.one_search import Caller
from dcproxy.cli.recognising import with_detected_search
from dcproxy.cli.terminal import say
from dcproxy.config.choice import Choice
from dcproxy.console.printable import printable
from dcproxy.console.progress import throttled
from dcproxy.contracts.answer import Answer, Node
from dcproxy.kernels.compiler import compile_kernels
from dcproxy.proxy.search.plain import Found
from dcproxy.proxy.state import Proxy

_TITLE_CHARACTERS = 90


@click.command()
@click.argument("query", nargs=-1, required=True)
@search_flags
@edits_flag
@method_flags
@flag("--window N", "Hits to classify.  [default: 100]", type=click.IntRange(1))
@flag("--hits N", "Titles under each topic.", type=click.IntRange(0), default=2)
@flag("--json", "Print the hits and the answer as JSON.", "as_json")
def search(
    query: Sequence[str],
    index: str,
    headers: Pairs,
    parameters: Pairs,
    window: int | None,
    hits: int,
    as_json: bool,
) -> None:
    """Search the backend and print the tree of topics.

    With no backend named, it searches the sample pages.

    \b
    Example:
      dcproxy search jaguar --upstream http://localhost:9200 --index pages
    """
    if not (words := " ".join(query).strip()):
        raise click.BadParameter("give some words to search for", param_hint="QUERY")
    config, registry = configure()
    if config.upstream.url is None and "search" not in config.model_fields_set:
        say("Searching the sample pages; --upstream or --config names a backend.")
        config = config.model_copy(update={"search": Choice(name="embedded")})
    config = with_detected_search(config, registry, headers, say)
    compile_kernels(throttled(say, 4))

    async def find() -> Found:
        async with Proxy(config, registry) as proxy:
            return await Caller(proxy, headers, parameters).search(words, index, window)

    found = asyncio.run(find())
    click.echo(msgspec.json.encode(found) if as_json else "\n".join(map(printable, _lines(found, hits))))


def _lines(found: Found, shown: int) -> Iterator[str]:
    answer = msgspec.json.decode(found.answer, type=Answer)
    titles = {hit.id: (hit.title or hit.snippet or hit.id)[:_TITLE_CHARACTERS] for hit in found.hits}

    def branch(nodes: list[Node], indent: str) -> Iterator[str]:
        for node in nodes:
            yield f"{indent}{node.label} ({node.count})"
            yield from (f"{indent}  - {titles[hit]}" for hit in node.hits[:shown])
            yield from branch(node.children, indent + "  ")

    yield f"{found.query}: {answer.window} {'hit' if answer.window == 1 else 'hits'}"
    yield from branch(answer.tree, "  ")
    if answer.other.count:
        yield from branch([Node("", "Other", (), answer.other.count, answer.other.hits, [])], "  ")
