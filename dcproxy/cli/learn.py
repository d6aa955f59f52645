"""`dcproxy learn`."""

import sys
from collections import deque
from pathlib import Path
from typing import Any

import click

from dcproxy.building.learning.learner import learn_topics
from dcproxy.building.learning.teacher.ledger import RepliesWanted
from dcproxy.building.sources.documents import open_material
from dcproxy.building.sources.preview import Preview
from dcproxy.cli.build import as_lines, as_listings
from dcproxy.cli.flags import config_flag, configure, encoder_flag, flag, setting, source_flags
from dcproxy.cli.terminal import say
from dcproxy.console.printable import printable
from dcproxy.errors import ConfigError, InputError
from dcproxy.model.manifest import read_manifest
from dcproxy.model.storage import staging_folder

_REPLIES_WANTED = 3
_NEW_FILE = click.Path(path_type=Path, dir_okay=False, writable=True)


def _teacher_settings(given: str | None) -> dict[str, Any]:
    if given and "://" not in given:
        return {"build.learn.teacher.folder": Path(given)}
    return {"build.learn.teacher.url": given or None}


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@flag("--out DIR", "The folder for the model.", required=True)
@flag("--save FILE", "Also write the topics as plain lines.", type=_NEW_FILE)
@flag("--save-listings FILE", "Also write them with their documents, as listings.", type=_NEW_FILE)
@flag("--keep SOURCE...", "A taxonomy, labelled examples or a model, whose categories stay.")
@flag("--no-new", "Add no topic to those that are kept.")
@flag("--fresh", "Keep nothing of the model in --out.")
@flag(
    "--teacher URL|FOLDER",
    "Have a language model write the topics: an OpenAI-compatible API, or a folder for files of "
    "requests and responses.",
    parse=_teacher_settings,
)
@setting("--teacher-model NAME", "build.learn.teacher.model", "The language model to ask.")
@setting("--count N", "build.learn.count", "The most new topics at the lowest level.", type=int)
@setting("--sample N", "build.learn.sample", "The most documents to learn from.  [default: 30000]", type=int)
@click.option("--namer-url", "--namer-model", "namer", hidden=True, help="Replaced by --teacher.")
@source_flags
@encoder_flag
@config_flag
def learn(
    sources: tuple[str, ...],
    out: Path,
    save: Path | None,
    save_listings: Path | None,
    keep: tuple[str, ...],
    no_new: bool,
    fresh: bool,
    teacher: dict[str, Any],
    namer: str | None,
    formats: tuple[str, ...],
    options: dict[str, Any],
) -> None:
    """Find topics for documents that have no categories, and build a model of them.

    A SOURCE is anything that `dcproxy build` reads, or a folder of texts. The model in --out, and a taxonomy
    among the sources, keep their names and ids; only what they lack is added. With a teacher's folder, the
    exit code 3 means that requests wait there for their responses.

    \b
    Examples:
      dcproxy learn opensearch+http://localhost:9200/articles --out model
      dcproxy learn articles.csv --keep topics.txt --no-new --out model
      dcproxy learn articles.csv --teacher http://localhost:11434/v1 --teacher-model NAME --out model
    """
    config, registry = configure(teacher)
    if namer or (config.build.learn.namer or {}).get("url"):
        raise ConfigError(
            "a teacher has replaced the namer, and is sent more text (see docs/learn.md). To use one, change "
            "--namer-url and --namer-model to --teacher and --teacher-model, or build.learn.namer to "
            "build.learn.teacher; otherwise remove them"
        )
    _check_targets(out, [file for file in (save, save_listings) if file], [*sources, *keep])
    with open_material(sources, keep, registry, config.build, formats, options, say) as material:
        try:
            records, report = learn_topics(material, out, fresh, not no_new, config, registry, say)
        except RepliesWanted as wanted:
            say(str(wanted))
            sys.exit(_REPLIES_WANTED)
    for file, printer in ((save, as_lines), (save_listings, as_listings)):
        if file:
            with click.open_file(file, "w", "utf-8", atomic=True) as stream:
                stream.writelines(f"{line}\n" for line in printer(records))
    preview, manifest = Preview(), read_manifest(out)
    deque(preview.watch(records), maxlen=0)
    say(f"Built {out}: {manifest.categories:,} topics, {manifest.depth} deep")
    for line in (*preview.lines(), *report.lines()):
        say(printable(line))


def _check_targets(out: Path, files: list[Path], sources: list[str]) -> None:
    """Refuse now what would fail after minutes of work, or destroy a source."""
    with staging_folder(out.resolve()):
        pass
    for file in files:
        if not file.resolve().parent.is_dir():
            raise InputError(f"{file}: its folder does not exist")
        if file.resolve() in (Path(each).resolve() for each in sources if "://" not in each):
            raise InputError(f"{file}: is one of the sources; save under another name")
