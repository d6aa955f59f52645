"""The flags that say how `build` and `crawl` read their sources."""

from collections.abc import Iterable
from typing import Any

import click
import yaml

from dcproxy.cli.flags import together


def _parse_options(context: click.Context, flag: click.Parameter, given: Iterable[str]) -> dict[str, Any]:
    options = {}
    for option in given:
        name, equals, value = option.partition("=")
        if not equals:
            raise click.BadParameter(f"write {name}=VALUE")
        try:
            options[name] = yaml.load(value, yaml.BaseLoader) if value.startswith(("[", "{")) else value
        except yaml.YAMLError:
            raise click.BadParameter(f"{name}: write a list as [a, b] and a mapping as {{a: b}}") from None
    return options


source_flags = together(
    click.option(
        "--format",
        "formats",
        multiple=True,
        metavar="NAME",
        help="The format of all sources, or of each in turn, with `auto` for one that needs none.",
    ),
    click.option(
        "--option",
        "options",
        multiple=True,
        metavar="NAME=VALUE",
        callback=_parse_options,
        help="An option of a format, such as `path=[a, b]`, or `csv.path=a` for one format only; see"
        " `dcproxy plugins`. May be repeated.",
    ),
    click.option(
        "--include",
        multiple=True,
        metavar="PATH",
        help="Keep only this branch: `A > B`, `A/B` or a concept's URI. May be repeated.",
    ),
    click.option(
        "--exclude",
        multiple=True,
        metavar="PATH",
        help="Drop this branch. Where branches overlap, the deepest decides. May be repeated.",
    ),
    click.option(
        "--language",
        metavar="NAME",
        help="The directory's language, or several with commas.  [default: auto]",
    ),
    click.option("--encoding", metavar="NAME", help="The encoding of text files.  [default: detected]"),
    click.option(
        "--no-check-names",
        "check_names",
        flag_value=False,
        default=None,
        help="Accept names that look misread, such as sentences.",
    ),
)
