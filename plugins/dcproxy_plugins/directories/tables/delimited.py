"""CSV and TSV files, and the IAB taxonomies that come as TSV."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from pydantic import Field

from dcproxy.contracts.directory import Attribution, DirectorySource, Match, Record, Source, SourceFile
from dcproxy.files.delimited import DELIMITERS, HEADER_WITHIN_ROWS, HINT, Rows
from dcproxy_plugins.directories.tables.cells import cell_text
from dcproxy_plugins.directories.tables.grid import Grid, find_header
from dcproxy_plugins.directories.tables.options import GridOptions


class CsvOptions(GridOptions):
    delimiter: str | None = Field(None, pattern=r'^([^"\r\n]|tab)$')
    """The character between cells, or `tab`. Unset: the one of tab , ; | that gives a header."""


class Csv(DirectorySource):
    """A table saved as text, with commas, semicolons or bars between its cells."""

    name = "csv"
    options_model = CsvOptions
    options: CsvOptions

    @classmethod
    def recognises(cls, file: SourceFile) -> Match:
        return Match.NONE if _delimiter(file, CsvOptions()) == "\t" else _looks_like_table(file)

    def read(self, source: Source) -> Iterator[Record]:
        for file in source.files():
            rows = Rows(file, _delimiter(file, self.options))
            yield from Grid(file.name, partial(_cells, rows), self.options).records(source.report)


class Tsv(Csv):
    """A table saved as text, with tabs between its cells."""

    name = "tsv"

    @classmethod
    def recognises(cls, file: SourceFile) -> Match:
        return _looks_like_table(file) if _delimiter(file, CsvOptions()) == "\t" else Match.NONE


class Iab(Csv):
    """An IAB Tech Lab taxonomy, with one column for each tier."""

    name = "iab"

    @classmethod
    def recognises(cls, file: SourceFile) -> Match:
        marks = ("relational id system", "unique id", "tier 1")
        return Match.CERTAIN if all(mark in file.head[:1000].lower() for mark in marks) else Match.NONE

    def read(self, source: Source) -> Iterator[Record]:
        yield Attribution("Categories from the IAB Tech Lab (CC BY 3.0)", "https://iabtechlab.com/")
        yield from super().read(source)


def _looks_like_table(file: SourceFile) -> Match:
    """A file with another extension needs a header that names two columns, since it may be plain lines."""
    if file.suffix in (".csv", ".tsv", ".tab"):
        return Match.LIKELY
    if file.head.lstrip().startswith(("{", "[", "<")):
        return Match.NONE
    options = CsvOptions()
    delimiter = _delimiter(file, options)
    rows = _first_rows(file, delimiter)
    known, at = find_header(rows, options)
    is_table = known >= 2 or (known and at == 0 and len(rows[0]) > 1 and delimiter != "|")
    return Match.LIKELY if is_table and not any(re.search(r"[>|]", cell) for cell in rows[at]) else Match.NONE


def _first_rows(file: SourceFile, delimiter: str) -> list[list[str]]:
    rows = []
    reader = csv.reader(file.head.split("\n"), delimiter=delimiter, skipinitialspace=True)
    with suppress(csv.Error):
        for row in islice(filter(any, reader), HEADER_WITHIN_ROWS):
            rows.append([cell_text(cell) for cell in row])
    return rows


def _delimiter(file: SourceFile, options: CsvOptions) -> str:
    """The delimiter under which the best header appears; failing that, the one that most rows have."""
    if options.delimiter:
        return "\t" if options.delimiter == "tab" else options.delimiter
    if hint := HINT.fullmatch(file.head.partition("\n")[0]):
        return hint[1]

    def merit(delimiter: str) -> tuple[int, int, int, bool]:
        rows = _first_rows(file, delimiter)
        known, at = find_header(rows, options)
        if known:  # A header of one column has no delimiter, so one that its rows lack serves best.
            return known, len(rows[at]), -sum(len(row) > len(rows[at]) for row in rows), delimiter == ","
        split = sum(len(row) > 1 for row in rows)
        return 0, split == len(rows), -split, delimiter == ","

    return max(DELIMITERS, key=merit)


def _cells(rows: Rows) -> Iterator[tuple[int, list[str]]]:
    return ((number, [cell_text(cell) for cell in row]) for number, row in rows)
