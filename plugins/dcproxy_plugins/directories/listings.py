"""JSON Lines: one listing a line."""

from collections.abc import Iterator

import msgspec

from dcproxy.contracts.directory import Category, DirectorySource, Listing, Match, Record, Source, SourceFile
from dcproxy.directory.sources.paths import checked_path
from dcproxy.errors import InputError


class _Line(msgspec.Struct):
    path: list[str]
    title: str | None = None
    description: str | None = None
    url: str | None = None
    words: str | None = None


class Listings(DirectorySource):
    """JSON Lines, each with a `path` and a `title`, `description` and `url`."""

    name = "listings"

    @classmethod
    def recognises(cls, file: SourceFile) -> Match:
        return Match.LIKELY if file.head.lstrip().startswith("{") else Match.NONE

    def read(self, source: Source) -> Iterator[Record]:
        for file in source.files():
            for number, text in enumerate(file.lines(), 1):
                if text.isspace():
                    continue
                try:
                    line = msgspec.json.decode(text, type=_Line)
                except msgspec.DecodeError as error:
                    raise InputError(f"{file.name}:{number}: {error}") from None
                path = checked_path(line.path, f"{file.name}:{number}")
                if line.title or line.description or line.url:
                    yield Listing(path, line.title or "", line.description or "", line.url or "")
                else:
                    yield Category(path, line.words or "")
