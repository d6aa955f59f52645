"""`dcproxy build`."""

import re
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import click
import msgspec

from dcproxy.building.sources import read_sources
from dcproxy.building.sources.preview import Preview
from dcproxy.cli.flags import config_flag, configure, encoder_flag, flag, preset_flag, setting, source_flags
from dcproxy.cli.terminal import say
from dcproxy.config.registry import Registry
from dcproxy.config.root import Config
from dcproxy.console.printable import printable
from dcproxy.contracts.answer import CategoryPath
from dcproxy.contracts.directory import Category, Listing, Record
from dcproxy.errors import ModelError

SPECIAL = re.compile(r"[\\>|›»→]|^[-#*•◦▪–—│├└]")


def as_lines(records: Iterable[Record]) -> Iterator[str]:
    """Each category as `A > B | typical words`. Listings give only their category."""
    seen: set[CategoryPath] = set()
    for record in records:
        if isinstance(record, Listing | Category):
            words = " ".join(record.words.split()) if isinstance(record, Category) else ""
            if words or record.path not in seen:
                seen.add(record.path)
                path = " > ".join(SPECIAL.sub(r"\\\g<0>", name) for name in record.path)
                yield f"{path} | {words}" if words else path


def as_listings(records: Iterable[Record]) -> Iterator[str]:
    """Each listing and category as a line of JSON."""
    for record in records:
        if isinstance(record, Listing | Category):
            yield msgspec.json.encode(record).decode()


PRINTERS = {"lines": as_lines, "listings": as_listings}


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@flag("--out DIR", "The folder for the model.")
@source_flags
@flag(
    "--print",
    "Build nothing: print the categories as plain lines, or everything as listings.",
    "printer",
    type=click.Choice(list(PRINTERS)),
)
@setting("--classifier NAME", "method.classifier.name", "Also train this classifier; see `dcproxy plugins`.")
@encoder_flag
@preset_flag
@config_flag
def build(
    sources: Sequence[str],
    out: Path | None,
    formats: Sequence[str],
    options: dict[str, Any],
    printer: str | None,
) -> None:
    """Build a model from one directory or several.

    A SOURCE is a file, a folder, an archive or a URL, compressed or not; `-` for standard input; `starter`
    for the built-in directory; or `curlie` to download Curlie's. The format follows from the file.

    In a folder or an archive, hidden files, READMEs and licences are passed over, and other unknown files
    are left out with a warning. Downloads and archives are unpacked under TMPDIR.

    \b
    Examples:
      dcproxy build listings.jsonl.gz --out model
      dcproxy build taxonomy.txt examples.xlsx --out model
      dcproxy build curlie --include World/Deutsch --language german --out model
      dcproxy build starter --print lines > mine.txt
    """
    if (out is None) == (printer is None):
        raise click.UsageError("Give either --out DIR, the folder for the model, or --print.")
    config, registry = configure()
    records = read_sources(sources, registry, config.build, formats=formats, options=options, progress=say)
    with closing(records):
        if out:
            build_and_describe(records, out, config, registry)
        elif printer:
            lines = PRINTERS[printer](records)
            sys.stdout.buffer.writelines(f"{line}\n".encode() for line in lines)


def build_and_describe(records: Iterable[Record], out: Path, config: Config, registry: Registry) -> None:
    from dcproxy.building.loading import build_configured
    from dcproxy.building.teaching import UNTAUGHT, Teaching
    from dcproxy.model.model import Model

    with suppress(ModelError):
        if Teaching.of(Model(out, registry)) != UNTAUGHT:
            say(f"The model in {out} was retrained. Retrain in `dcproxy curate` teaches the new one.")
    started = time.monotonic()
    preview = Preview()
    manifest = build_configured(preview.watch(records), out, config, registry, say)
    say(
        f"Built {out} in {time.monotonic() - started:.1f} s: {manifest.listings:,} listings "
        f"in {manifest.categories:,} categories, {manifest.depth} deep"
    )
    for reason, count in manifest.skipped.items():
        say(f"Skipped {count:,}: {reason}")
    for line in preview.lines():
        say(printable(line))
