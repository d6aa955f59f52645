"""`dcproxy build`."""

import sys
import time
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

import click
import yaml

from dcproxy.cli.flags import config_flag, preset_flag
from dcproxy.config.load import load_config
from dcproxy.config.root import Config
from dcproxy.contracts.directory import Record
from dcproxy.directory.sources import read_sources
from dcproxy.directory.sources.printing import as_lines, as_listings
from dcproxy.registry import Registry

PRINTERS = {"lines": as_lines, "listings": as_listings}
SETTING_OF_FLAG = {
    "preset": "method.preset",
    "classifier": "method.classifier.name",
    "language": "build.words.language",
    "include": "build.include",
    "exclude": "build.exclude",
    "encoding": "build.encoding",
}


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


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--out", type=click.Path(path_type=Path), metavar="DIR", help="The folder for the model.")
@click.option(
    "--format",
    "formats",
    multiple=True,
    metavar="NAME",
    help="The format of all sources, or of each in turn.",
)
@click.option(
    "--option",
    "options",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_parse_options,
    help="An option of a format; see `dcproxy plugins`. May be repeated.",
)
@click.option("--include", multiple=True, metavar="PATH", help="Keep only this branch. May be repeated.")
@click.option("--exclude", multiple=True, metavar="PATH", help="Drop this branch. May be repeated.")
@click.option("--language", metavar="NAME", help="The language of the directory.  [default: english]")
@click.option("--encoding", metavar="NAME", help="The encoding of text files.  [default: detected]")
@click.option(
    "--print",
    "printer",
    type=click.Choice(list(PRINTERS)),
    help="Build nothing: print the categories as plain lines, or everything as listings.",
)
@click.option("--classifier", metavar="NAME", help="Also train this classifier; see `dcproxy plugins`.")
@preset_flag
@config_flag
def build(
    sources: tuple[str, ...],
    out: Path | None,
    formats: tuple[str, ...],
    options: dict[str, Any],
    printer: str | None,
    config: Path | None,
    **flags: Any,
) -> None:
    """Build a model from one directory or several.

    A SOURCE is a file, a folder, an archive or a URL, compressed or not; `-` for standard input; `starter`
    for the built-in directory; or `curlie` to download Curlie's. The format follows from the file.

    \b
    Examples:
      dcproxy build listings.jsonl.gz --out model
      dcproxy build taxonomy.txt examples.xlsx --out model
      dcproxy build curlie --include World/Deutsch --language german --out model
      dcproxy build starter --print lines > mine.txt
    """
    if (out is None) == (printer is None):
        raise click.UsageError("Give either --out DIR, the folder for the model, or --print.")
    registry = Registry()
    settings = load_config(config, registry, {SETTING_OF_FLAG[name]: flags[name] or None for name in flags})
    records = read_sources(sources, registry, settings.build, formats=formats, options=options, progress=_say)
    with closing(records):
        if out:
            _build(records, out, settings, registry)
        elif printer:
            lines = PRINTERS[printer](records)
            sys.stdout.buffer.writelines(f"{line}\n".encode() for line in lines)


def _say(message: str) -> None:
    click.echo(message, err=True)


def _build(records: Iterable[Record], out: Path, settings: Config, registry: Registry) -> None:
    from dcproxy.loading import build_configured

    started = time.monotonic()
    manifest = build_configured(records, out, settings, registry, _say)
    _say(
        f"Built {out} in {time.monotonic() - started:.1f} s: {manifest.listings:,} listings "
        f"in {manifest.categories:,} categories, {manifest.depth} deep"
    )
    for reason, count in manifest.skipped.items():
        _say(f"Skipped {count:,}: {reason}")
