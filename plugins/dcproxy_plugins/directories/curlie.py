"""Curlie's download: an archive of tab-separated files, joined by category id."""

import io
import re
from collections.abc import Iterator, Sequence

from dcproxy.contracts.answer import CategoryPath
from dcproxy.contracts.directory import (
    Attribution,
    Category,
    Listing,
    Match,
    Record,
    Skipped,
    Source,
    SourceFile,
)
from dcproxy.errors import InputError
from dcproxy.toolkit.directories import plain_text
from dcproxy_plugins.directories.odp_paths import WebDirectory, WebDirectoryOptions, odp_path

ATTRIBUTION = Attribution(  # Curlie's licence prescribes these words.
    "With content from Curlie.org - the largest human-edited directory of the web. "
    "Contribute by submitting a website or becoming an editor.",
    "https://curlie.org/",
)
MEMBER = re.compile(r"(?:^|[/\\])rdf-[^/\\]*-([cs])\.tsv(?:\.\w+)?$", re.I)
MAX_LINE_CHARACTERS = 1 << 24


class CurlieOptions(WebDirectoryOptions):
    download: str = "https://curlie.org/directory-dl"
    """Where the word `curlie` fetches the archive from."""


class Curlie(WebDirectory):
    """Curlie's archive or its unpacked files. The word `curlie` downloads it.

    Paths are read as for `odp`. It is tested on a local archive in Curlie's format; the real download has
    not been tried.
    """

    name = "curlie"
    options_model = CurlieOptions
    options: CurlieOptions

    @classmethod
    def claims(cls, location: str) -> bool:
        return location == cls.name

    @classmethod
    def recognises(cls, file: SourceFile) -> Match:
        return Match.CERTAIN if MEMBER.search(file.name) else Match.NONE

    def read(self, source: Source) -> Iterator[Record]:
        files = source.files(self.options.download if self.claims(source.location) else None)
        if not (structure := _of_kind("s", files)):
            raise InputError(
                f"{files[0].name}: Curlie's categories are in files named rdf-*-s.tsv, and this source has "
                "none; name the whole archive or its folder"
            )
        yield ATTRIBUTION
        paths: dict[str, CategoryPath] = {}
        for file in structure:
            yield from _categories(file, paths)
        for file in _of_kind("c", files):
            yield from _listings(file, paths)


def _of_kind(kind: str, files: Sequence[SourceFile]) -> list[SourceFile]:
    """The files of categories for `s`, and those of listings for `c`."""
    return [file for file in files if (found := MEMBER.search(file.name)) and found[1].lower() == kind]


def _rows(file: SourceFile) -> Iterator[list[str]]:
    """Nothing is quoted, and a stray carriage return or invalid byte is part of a field."""
    with file.open() as stream:
        text = io.TextIOWrapper(stream, "utf-8-sig", "replace", newline="\n")
        while line := text.readline(MAX_LINE_CHARACTERS):
            if not line.isspace():
                yield line.rstrip("\r\n").split("\t")


def _categories(file: SourceFile, paths: dict[str, CategoryPath]) -> Iterator[Record]:
    """Rows of id, path, count of sites and description. Adds each id to `paths`."""
    for row in _rows(file):
        if len(row) < 2 or not row[0].strip().isdecimal() or "\ufffd" in row[1]:
            yield Skipped("damaged categories")
            continue
        path = paths[row[0].strip()] = odp_path(row[1])
        yield Category(path, plain_text("".join(row[3:4])))


def _listings(file: SourceFile, paths: dict[str, CategoryPath]) -> Iterator[Record]:
    """Rows of URL, title, description and category id."""
    for row in _rows(file):
        while len(row) > 4 and not row[-1].strip():
            row.pop()
        if len(row) < 4:
            yield Skipped("damaged listings")
        elif (path := paths.get(row[-1].strip())) is None:
            yield Skipped("listings whose category id is unknown")
        else:
            yield Listing(path, plain_text(row[1]), plain_text(" ".join(row[2:-1])), row[0].strip())
