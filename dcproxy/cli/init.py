"""`dcproxy init`."""

import asyncio
import glob
from pathlib import Path
from typing import Any

import click
import yaml

from dcproxy.building.loading import reserve
from dcproxy.cli.flags import Pairs, configure, flag, header_flag, setting
from dcproxy.cli.terminal import say
from dcproxy.errors import ConfigError
from dcproxy.proxy.detection import detect_backend

_FILE = """\
# Try these settings with `dcproxy check --config FILE`, and run them with `dcproxy serve --config FILE`.

{upstream}
# `index` is what the page and `dcproxy search` search. Proxied searches name their own.
# `fields: {{title: ..., snippet: ...}}` says where a hit's text is, if not under the usual names.
{search}{routes}
# Your own topics, from `dcproxy learn` or `build`. Until there are any, general ones stand in.
{no_model}model: model

# Your corrections to the topics, from `dcproxy curate`.
{no_edits}edits: edits.yaml

# Once `dcproxy tag` has tagged an index, its topics are counted over every match.
tags: {{}}

# Your own topics show alone. `mixed` adds names taken from the hits, as the general ones have.
# method: {{topics: mixed}}

listen:
  port: 8080
"""
_ROUTES = """
# These indexes have their text in other fields. `fields: {{}}` stands for the usual names.
{routes}"""
_OUT = click.Path(dir_okay=False, allow_dash=True)


@click.command()
@setting("--upstream URL", "upstream.url", "The address of a running search server.", required=True)
@flag("--search NAME", "Try only this search source.")
@header_flag
@setting("--ca-file FILE", "upstream.ca_file", "PEM certificates to trust.")
@flag("--out FILE", "Where to write; - is standard output.", type=_OUT, default="config.yaml")
@flag("--force", "Replace the file if it exists.")
def init(search: str | None, headers: Pairs, out: str, force: bool) -> None:
    """Look at a running search server and write a config.yaml for it. Credentials are not written.

    Beside it, it makes a folder for your `model` and an empty `edits.yaml`, unless they exist.

    \b
    Example:
      dcproxy init --upstream http://localhost:9200
    """
    if out != "-" and Path(out).exists() and not force:
        raise ConfigError(f"{out} exists; replace it with --force, or name another file with --out")
    config, registry = configure()
    sources = [registry.searches[search]] if search else list(registry.searches.values())
    found = asyncio.run(detect_backend(config.upstream, sources, headers))
    text = _FILE.format(
        upstream=_section("upstream", config.upstream.model_dump(mode="json", exclude_unset=True)),
        search=_section("search", {"name": found.name, **found.options}),
        routes=_routes(found.other_fields),
        no_model="" if out != "-" and reserve(Path(out).with_name("model")) else "# ",
        no_edits="" if out != "-" else "# ",
    )
    if out != "-":
        Path(out).with_name("edits.yaml").open("a").close()
    with click.open_file(out, "w", encoding="utf-8") as file:
        file.write(text)
    index = found.options.get("index")
    say(f"Using the search source {found.name}, {f'index {index!r}' if index else 'with no index yet'}.")
    if found.other_fields:
        say(f"Added routes for the indexes with other fields: {', '.join(map(repr, found.other_fields))}.")
    if out != "-":
        say(f"Wrote {out}. Next: dcproxy check --config {out}")


def _routes(other_fields: dict[str, dict[str, Any]]) -> str:
    """One route for each set of fields. A route's names are patterns, so their special signs are escaped."""
    routes: dict[str, dict[str, Any]] = {}
    for index, fields in other_fields.items():
        route = routes.setdefault(repr(sorted(fields.items())), {"index": [], "fields": fields})
        route["index"].append(glob.escape(index))
    return _ROUTES.format(routes=_section("routes", list(routes.values()))) if routes else ""


def _section(name: str, values: Any) -> str:
    """A `${` in a name that the server gave must not be read as a variable."""
    return yaml.safe_dump({name: values}, sort_keys=False, allow_unicode=True).replace("${", "$${")
