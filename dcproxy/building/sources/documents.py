"""Sorts the sources of `dcproxy learn` into documents, and the categories to keep."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from itertools import filterfalse, islice
from mimetypes import guess_type
from pathlib import Path
from statistics import mean, median
from typing import Any

from dcproxy.building.sources.choosing import Chooser, Part, format_of_each, is_model
from dcproxy.building.sources.reading import read_parts
from dcproxy.config.build import BuildSettings
from dcproxy.config.registry import Registry
from dcproxy.console.progress import Progress, quiet
from dcproxy.contracts.directory import (
    Attribution,
    Category,
    DirectorySource,
    Listing,
    Record,
    Skipped,
    SourceFile,
)
from dcproxy.errors import ConfigError, InputError
from dcproxy.files.download import public_name
from dcproxy.files.file import is_named_as_text
from dcproxy.files.opening import local_path

_RECORDS_JUDGED = 2000
# A list of more or longer names than this, with no levels, is a list of titles.
_MOST_FLAT_NAMES, _MOST_WORDS_IN_A_NAME = 200, 4
_LONGEST_USUAL_DESCRIPTION = 100
_FEWEST_FILES = 10


@dataclass(frozen=True)
class Material:
    """What there is to learn from."""

    documents: Iterator[Listing | Attribution]
    """The listings' paths mean nothing."""
    kept: list[Record]
    """The taxonomies, and any examples of their categories."""
    model: Path | None
    """An earlier model."""


@contextmanager
def open_material(
    locations: Sequence[str],
    keep: Sequence[str],
    registry: Registry,
    settings: BuildSettings,
    formats: Sequence[str] = (),
    options: Mapping[str, Any] | None = None,
    progress: Progress = quiet,
) -> Iterator[Material]:
    """`keep` are surely taxonomies or a model. What each of `locations` is follows from its content."""
    models = [local_path(each) for each in (*locations, *keep) if is_model(each)]
    if len(models) > 1:
        raise ConfigError("give at most one earlier model")
    named = zip(locations, format_of_each(locations, formats), strict=True)
    with closing(Chooser(registry, settings, progress)) as chooser:
        others = [(each, name or _as_folders(each, chooser)) for each, name in named if not is_model(each)]
        given = [part for location, name in others for part in chooser.parts(location, name)]
        kept = [part for each in keep if not is_model(each) for part in chooser.parts(each)]
        if not (documents := _with_documents(given, chooser.readers(given, {}))):
            names = ", ".join(dict.fromkeys(part.format for part in (*given, *kept)))
            raise InputError(
                f"read as {names or 'a model'}, the sources hold only categories; "
                "add the documents to learn from, or name their --format"
            )
        readers = chooser.readers([*given, *kept], options or {})
        kept += [part for part in given if part not in documents]
        # The options that name the documents' fields would not fit a taxonomy in the same format.
        records = list(read_parts(kept, readers | chooser.readers(documents, {}), chooser)) if kept else []
        yield Material(_documents(documents, readers, progress), records, next(iter(models), None))


def _as_folders(location: str, chooser: Chooser) -> str | None:
    """The format `folders` for a folder or an archive of many text files, and otherwise None."""
    files = [] if chooser.claimant(location) else list(filterfalse(_is_asset, chooser.files(location)))
    texts = list(filter(is_named_as_text, files))
    # A few plain files may each hold a document a line.
    fewest = _FEWEST_FILES if any(file.suffix in ("", ".txt") for file in texts) else 2
    return "folders" if len(texts) >= fewest and 3 * len(texts) > len(files) else None


def _is_asset(file: SourceFile) -> bool:
    """Whether it is one of the pictures, scripts and styles that stand between a site's pages."""
    kind = guess_type(f"name{file.suffix}")[0] or ""
    return kind.startswith(("image/", "audio/", "video/", "font/")) or kind.endswith(("/css", "/javascript"))


def _with_documents(parts: list[Part], readers: Mapping[str, DirectorySource]) -> list[Part]:
    """The parts that hold documents.

    A flat list or a table of codes could hold documents or categories. If no other part has documents, the
    largest such part is taken to.
    """
    either = [part for part in parts if _reads_documents(readers[part.format])]
    if len(parts) == len(either) == 1 and parts[0].format != "lines":
        return parts  # It is the largest, whatever it holds, so it need not be read twice.
    found = {part: _categories(part, readers[part.format]) for part in parts}
    if documents := [part for part in parts if not found[part]]:
        return documents
    either = [part for part in either if part.format != "lines" or not _has_structure(found[part])]
    return sorted(either, key=lambda part: len(found[part]))[-1:]


def _categories(part: Part, reader: DirectorySource) -> list[Category]:
    """The first categories of a part that looks like a taxonomy. Empty if it looks like documents."""
    if "://" in part.location and reader.claims(part.location):
        return []
    try:
        records = list(islice(type(reader)(reader.options).read(replace(part, quiet=True)), _RECORDS_JUDGED))
    except InputError:
        if _reads_documents(reader):
            return []
        raise
    categories = [each for each in records if isinstance(each, Category)]
    if any(isinstance(each, Listing) for each in records):
        return []
    if not _reads_documents(reader):
        return categories or [Category(())]  # A thesaurus starts with its identifiers.
    lengths = [len(each.words) for each in categories]
    if not categories or (part.format != "lines" and median(lengths) > _LONGEST_USUAL_DESCRIPTION):
        return []
    short = mean(len(" ".join(each.path[-1:]).split()) for each in categories) <= _MOST_WORDS_IN_A_NAME
    nested = 2 * sum(len(each.path) > 1 for each in categories) > len(categories)
    is_list = short and (_has_structure(categories) or len(categories) <= _MOST_FLAT_NAMES)
    return categories if nested or is_list else []


def _has_structure(categories: list[Category]) -> bool:
    """Whether many have a parent or typical words, which a list of titles would not."""
    return 3 * sum(len(each.path) > 1 or bool(each.words) for each in categories) > len(categories)


def _reads_documents(reader: DirectorySource) -> bool:
    return type(reader).read_documents is not DirectorySource.read_documents


def _documents(
    parts: list[Part], readers: Mapping[str, DirectorySource], progress: Progress
) -> Iterator[Listing | Attribution]:
    for part in parts:
        name, found = public_name(part.location), False
        skipped: Counter[str] = Counter()
        progress(f"Reading the documents of {name} as {part.format}")
        for record in readers[part.format].read_documents(part):
            if isinstance(record, Listing) and (record.title or record.description):
                found = True
                yield record
            elif isinstance(record, Attribution):
                yield record
            elif isinstance(record, Skipped):
                skipped[record.reason] += 1
        for reason, count in skipped.items():
            progress(f"Skipped {count:,}: {reason}")
        if not found:
            raise InputError(f"{name}: is empty: read as {part.format}, it has no documents with text")
