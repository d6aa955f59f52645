"""Reads every source in turn, keeping the wanted branches under one spelling."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from dcproxy.building.sources.branches import Branch, Branches
from dcproxy.building.sources.choosing import Chooser, Part, format_of_each
from dcproxy.building.sources.misreadings import check_names
from dcproxy.building.sources.paths import Spellings, checked_path
from dcproxy.config.build import BuildSettings
from dcproxy.config.registry import Registry
from dcproxy.config.words import LANGUAGE_CODES
from dcproxy.console.progress import Progress, quiet
from dcproxy.contracts.answer import CategoryPath
from dcproxy.contracts.directory import (
    Category,
    DirectorySource,
    Identifier,
    Listing,
    Record,
    Reference,
    Skipped,
    Translation,
)
from dcproxy.errors import InputError
from dcproxy.files.download import public_name
from dcproxy.files.opening import Opener
from dcproxy.text.names import name_key

_MOST_NAMED = 8


def read_sources(
    locations: Sequence[str | Path],
    registry: Registry,
    settings: BuildSettings,
    *,
    formats: Sequence[str] = (),
    options: Mapping[str, Any] | None = None,
    progress: Progress = quiet,
) -> Generator[Record, None, None]:
    """The records of all `locations`: files, folders, archives, URLs, or words such as `starter`.

    `formats` names one format for them all or one for each, where `auto` means to recognise it.
    `options` are the formats' options, over those in `settings`.
    """
    named = zip(map(str, locations), format_of_each(locations, formats), strict=True)
    with closing(Chooser(registry, settings, progress)) as chooser:
        parts = [part for location, name in named for part in chooser.parts(location, name)]
        yield from read_parts(parts, chooser.readers(parts, options or {}), chooser)


def read_parts(
    parts: Sequence[Part], readers: Mapping[str, DirectorySource], opener: Opener
) -> Iterator[Record]:
    merger = _Merger(opener.settings)
    for part in parts:
        opener.report(f"Reading {public_name(part.location)} as {part.format}")
        yield from merger.read(readers[part.format], part)
    yield from merger.waiting()
    yield from merger.identifiers()
    yield from merger.translations()
    merger.finish(opener.report)


def _placed(record: Listing | Category, outcome: CategoryPath | str) -> Record:
    if isinstance(outcome, str):
        return Skipped(f"listings {outcome}")
    return record if outcome == record.path else replace(record, path=outcome)


class _Merger:
    """What the sources of one build share: the branches to keep, the spelling of names, and URIs."""

    def __init__(self, settings: BuildSettings) -> None:
        self._branches = Branches(settings.include, settings.exclude)
        self._spellings = Spellings()
        self._found = 0
        self._kept = False
        self._check = settings.check_names
        self._by_uri: dict[str, CategoryPath] = {}
        self._by_label: dict[str, CategoryPath] = {}
        self._waiting: list[tuple[str, Reference]] = []
        self._translations: list[Translation] = []
        self._languages = {LANGUAGE_CODES.get(name) for name in settings.words.language.split(",")}

    def read(self, reader: DirectorySource, part: Part) -> Iterator[Record]:
        name = public_name(part.location)
        left_out = [Branch(path) for path in reader.left_out]
        found_before = self._found
        known_before = len(self._spellings.paths)
        dropped: set[CategoryPath] = set()

        place = cache(partial(self._place, source=name, left_out=left_out))
        for record in reader.read(part):
            if isinstance(record, Identifier):
                self._branches.identify(record.uri, record.path)
                self._by_uri[record.uri] = record.path
                self._by_label.setdefault(name_key("".join(record.path[-1:])), record.path)
            elif isinstance(record, Reference):
                self._found += 1
                if path := self._by_uri.get(record.uri):
                    yield _placed(record.listing, place(path))
                else:
                    self._waiting.append((name, record))
            elif isinstance(record, Translation):
                self._found += 1
                self._translations.append(record)
            elif not isinstance(record, Listing | Category):
                yield record
            elif not isinstance(outcome := place(tuple(record.path)), str) or isinstance(record, Listing):
                yield _placed(record, outcome)
            elif record.path and tuple(record.path) not in dropped:
                dropped.add(tuple(record.path))
                yield Skipped(f"categories {outcome}")
        if self._found == found_before:
            raise InputError(f"{name}: is empty: read as {part.format}, it has no categories")
        added = list(islice(self._spellings.paths.values(), known_before, None))
        if self._check:
            check_names(added, name, reader, part.report)
        if known_before and added:
            named = "; ".join(" > ".join(path) for path in added[:_MOST_NAMED])
            more = "; ..." if len(added) > _MOST_NAMED else ""
            part.report(f"Categories in {name} that no earlier source has ({len(added):,}): {named}{more}")

    def waiting(self) -> Iterator[Record]:
        """The listings that came before their vocabulary, or that have only a label."""
        place = cache(partial(self._place, left_out=()))
        for source, reference in self._waiting:
            if self._by_uri:
                path = self._by_uri.get(reference.uri) or self._by_label.get(name_key(reference.label))
            elif reference.label:
                path = (reference.label,)
            else:
                raise InputError(
                    f"{source}: names its subjects by URI, such as {reference.uri[:200]}; "
                    "add their vocabulary as another source"
                )
            outcome = place(path, source) if path else "whose subject no vocabulary has"
            yield _placed(reference.listing, outcome)

    def identifiers(self) -> Iterator[Identifier]:
        """The URIs of the categories that were kept, for the model's rules."""
        for uri, path in self._by_uri.items():
            if not self._branches.reason_to_drop(path, ()):
                yield Identifier(self._spellings.settle(checked_path(path, uri)), uri)

    def translations(self) -> Iterator[Record]:
        """Those of the categories that were kept. In the model's languages they are typical words too."""
        for each in self._translations:
            place = f"the names in {each.language}"
            if checked_path([each.name], place) and not self._branches.reason_to_drop(each.path, ()):
                path = self._spellings.settle(checked_path(each.path, place))
                yield replace(each, path=path)
                if each.language.partition("-")[0] in self._languages and each.name != path[-1]:
                    yield Category(path, each.name)

    def _place(self, path: CategoryPath, source: str, left_out: Sequence[Branch]) -> CategoryPath | str:
        """The path as the model will have it, or the reason to drop it."""
        path = checked_path(path, source)
        reason = self._branches.reason_to_drop(path, left_out) if path else "without a category"
        if path:
            self._found += 1
        self._kept |= not reason
        return reason or self._spellings.settle(path)

    def finish(self, report: Progress) -> None:
        for branch in self._branches.include:
            if not branch.seen:
                raise InputError(f"no source has the included branch {branch.label!r}")
        for branch in self._branches.exclude:
            if not branch.seen:
                report(f"Warning: no source has the excluded branch {branch.label!r}")
        if not self._kept:
            raise InputError("every category is in an excluded branch; name those to keep with --include")
