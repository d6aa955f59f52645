"""`dcproxy learn`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from dcproxy.building.learning.learner import learn_topics
from dcproxy.building.sources.documents import open_material
from dcproxy.cli.build import as_lines, as_listings, build_and_describe, encoder_flag
from dcproxy.cli.flags import config_flag, configure
from dcproxy.cli.source_flags import source_flags
from dcproxy.cli.terminal import say
from dcproxy.console.printable import printable
from dcproxy.errors import InputError
from dcproxy.model.manifest import MANIFEST
from dcproxy.model.storage import staging_folder

_MOST_NAMED = 20
_NEW_FILE = click.Path(path_type=Path, dir_okay=False, writable=True)


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option(
    "--out", type=click.Path(path_type=Path), required=True, metavar="DIR", help="The folder for the model."
)
@click.option("--save", type=_NEW_FILE, metavar="FILE", help="Also write the topics as plain lines.")
@click.option(
    "--save-listings",
    type=_NEW_FILE,
    metavar="FILE",
    help="Also write them with their documents, as listings.",
)
@click.option(
    "--count", type=int, metavar="N", help="How many topics at the lowest level.  [default: chosen]"
)
@click.option("--sample", type=int, metavar="N", help="The most documents to learn from.  [default: 30000]")
@click.option(
    "--keep",
    multiple=True,
    metavar="SOURCE",
    help="A taxonomy, labelled examples or a model, whose categories stay. May be repeated.",
)
@click.option("--namer-url", metavar="URL", help="An OpenAI-compatible API to ask for better names.")
@click.option("--namer-model", metavar="NAME", help="The language model to ask there.")
@source_flags
@encoder_flag
@config_flag
def learn(
    sources: tuple[str, ...],
    out: Path,
    save: Path | None,
    save_listings: Path | None,
    keep: tuple[str, ...],
    formats: tuple[str, ...],
    options: dict[str, Any],
    **flags: Any,
) -> None:
    """Find topics in documents that have no categories, and build a model of them.

    A SOURCE is anything that `dcproxy build` reads, or a folder of texts. A taxonomy or an earlier model
    among the sources keeps its names and ids, and only what it lacks is added.

    \b
    Examples:
      dcproxy learn opensearch+http://localhost:9200/articles --out model --save topics.txt
      dcproxy learn articles.csv --keep model --out model
    """
    config, registry = configure(**flags)
    _check_targets(out, [file for file in (save, save_listings) if file], [*sources, *keep])
    with open_material(sources, keep, registry, config.build, formats, options, say) as material:
        if not material.model and (out / MANIFEST).exists():
            say(f"This replaces the model in {out}. To keep its topics and their ids, add --keep {out}")
        learnt = learn_topics(material, config, registry, say)
    for file, printer in ((save, as_lines), (save_listings, as_listings)):
        if file:
            _write(file, printer(learnt.records))
    build_and_describe(learnt.records, out, config, registry)
    if material.model or material.kept:
        named = "".join(f"\n  {printable(' > '.join(path))}" for path in learnt.added[:_MOST_NAMED])
        say(f"Added {len(learnt.added):,} to the kept categories{named and ':'}{named}")


def _check_targets(out: Path, files: list[Path], sources: list[str]) -> None:
    """Refuse now what would fail after minutes of work, or destroy a source."""
    with staging_folder(out.resolve()):
        pass
    for file in files:
        if not file.resolve().parent.is_dir():
            raise InputError(f"{file}: its folder does not exist")
        if file.resolve() in (Path(each).resolve() for each in sources if "://" not in each):
            raise InputError(f"{file}: is one of the sources; save under another name")


def _write(file: Path, lines: Iterable[str]) -> None:
    with click.open_file(file, "w", "utf-8", atomic=True) as out:
        out.writelines(f"{line}\n" for line in lines)
