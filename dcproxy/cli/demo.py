"""`dcproxy demo`."""

from pathlib import Path
from typing import Any

import click

from dcproxy.cli.flags import listen_flags, method_flags, model_flag, overrides
from dcproxy.cli.terminal import say
from dcproxy.config.load import load_config
from dcproxy.config.registry import Registry

EXAMPLES = ("jaguar", "apple", "java", "python", "saturn", "mercury", "bass", "crane", "amazon", "mustang")


@click.command()
@listen_flags
@model_flag
@method_flags
@click.option(
    "--documents",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Your own documents to search: JSON Lines, a JSON array or CSV.  [default: sample pages]",
)
@click.option("--title", metavar="FIELD", help="The documents' field for the title.  [default: title, name]")
@click.option("--snippet", metavar="FIELD", help="Their field for the text.  [default: description, body...]")
def demo(documents: Path | None, title: str | None, snippet: str | None, **flags: Any) -> None:
    """Serve a search page over sample pages or your own documents. It needs no search server.

    \b
    Example:
      dcproxy demo --documents products.jsonl
    """
    settings = {
        **overrides(flags),
        "search.name": "embedded",
        "search.documents": documents,
        "search.fields.title": title,
        "search.fields.snippet": snippet,
    }
    registry = Registry()
    config = load_config(None, registry, settings)

    def invite(url: str) -> None:
        query = "WORDS" if documents else EXAMPLES[0]
        say(f"Open {url}/_dcproxy/ or try: curl '{url}/search?q={query}'. Ctrl-C stops.")
        if not documents:
            say("The pages are model-written samples, and their links lead nowhere.")

    from dcproxy.proxy.operation.running import run

    run(config, registry, () if documents else EXAMPLES, invite)
