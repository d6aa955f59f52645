"""`dcproxy demo`."""

import click

from dcproxy.cli.flags import configure, listen_flags, method_flags, model_flag, setting
from dcproxy.cli.terminal import say

EXAMPLES = ("jaguar", "apple", "java", "python", "saturn", "mercury", "bass", "crane", "amazon", "mustang")


@click.command()
@listen_flags
@model_flag
@method_flags
@setting("--documents FILE", "search.documents", "Your own, as JSON Lines, JSON or CSV.  [default: samples]")
@setting("--title FIELD", "search.fields.title", "Their field for the title.  [default: title, name]")
@setting("--snippet FIELD", "search.fields.snippet", "Their field for the text.  [default: body, text...]")
def demo() -> None:
    """Serve a search page over sample pages or your own documents. It needs no search server.

    \b
    Example:
      dcproxy demo --documents products.jsonl
    """
    config, registry = configure({"search.name": "embedded"})
    documents = config.search.options.get("documents")

    def invite(url: str) -> None:
        query = "WORDS" if documents else EXAMPLES[0]
        say(f"Open {url}/_dcproxy/ or try: curl '{url}/search?q={query}'. Ctrl-C stops.")
        if not documents:
            say("The pages are model-written samples, and their links lead nowhere.")

    from dcproxy.proxy.operation.running import run

    run(config, registry, () if documents else EXAMPLES, invite)
