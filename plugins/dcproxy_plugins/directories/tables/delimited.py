"""CSV and TSV files, and the IAB taxonomies that come as TSV."""

import re
from collections.abc import Iterator
from functools import partial

from pydantic import Field

from dcproxy.contracts.directory import Attribution, Match, Record, Source, SourceFile
from dcproxy.toolkit.directories import Rows, sniff
from dcproxy_plugins.directories.cells import indented_text
from dcproxy_plugins.directories.tables.grid import Grid, GridOptions, header_score
from dcproxy_plugins.directories.tables.source import TableSource


class CsvOptions(GridOptions):
    delimiter: str | None = Field(None, pattern=r'^([^"\r\n]|tab)$')
    """The character between cells, or `tab`. Unset: the one of tab , ; | that gives a header."""


class Csv(TableSource):
    """A table saved as text, with commas, semicolons or bars between its cells.

    These rules hold for every kind of table. Title rows, empty rows, repeated headers and a last row of
    totals are passed over. With one column a level, blank cells on the left repeat the row above, and a
    blank between two names is an error.

    Columns are found by their usual names, whatever their case, accents, spaces and punctuation. The path
    is `path`, `category path`, `breadcrumb` or `taxonomy`, or else `category`, `product type`, `topic` or
    `label`. Levels are numbered (`level 1`, `lvl0`, `tier 1`, `category 1`), or run department, category,
    subcategory or segment, family, class, brick. Typical words are `words`, `keywords`, `synonyms` or
    `tags`.

    A shop's export is known by its header. Magento's `categories` is `Root/A/B,Root/C`, WooCommerce's
    `Categories` is `A > B, C`, and PrestaShop's `Categories (x,y,z...)` is `A/B,C`, where ids in place of
    names are refused. Shopify's category is `Product Category`; where that is mostly empty, `Type`, and
    then Google's category.

    A table is a taxonomy if each row has one name and shows its place: by a column that holds the id, name
    or path of another row; by a `path`, its parent's or its own; by a column of codes for each level; by a
    code, as in the format `codes`; by a `level` or `depth`; or by indentation. A row that has no name, or is
    marked obsolete or retired, is skipped and its children move up. If the categories would be flat though
    a column hints at a hierarchy, the build stops and names it.

    A listing's title is `title`, `name`, `product name` or `headline`. Its text is `description`,
    `summary`, `body`, `text`, `content` or `abstract`, and its URL is `url`, `link` or `website`.
    """

    name = "csv"
    options_model = CsvOptions
    options: CsvOptions

    @classmethod
    def recognises(cls, file: SourceFile) -> Match:
        return _looks_like_table(file, tabs=False)

    def tables(self, file: SourceFile, source: Source) -> Iterator[Iterator[Record]]:
        score = partial(header_score, options=self.options, unlabelled=self.unlabelled)
        delimiter = self.options.delimiter or sniff(file, score).delimiter
        rows = Rows(file, delimiter.replace("tab", "\t"), indented=True)

        def cells() -> Iterator[tuple[int, list[str]]]:
            return ((number, list(map(indented_text, row))) for number, row in rows)

        yield Grid(file.name, cells, self.options, self.unlabelled).records(self, source)


class Tsv(Csv):
    """A table saved as text, with tabs between its cells."""

    name = "tsv"

    @classmethod
    def recognises(cls, file: SourceFile) -> Match:
        return _looks_like_table(file, tabs=True)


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


def _looks_like_table(file: SourceFile, tabs: bool) -> Match:
    """A file with another extension needs a header that names two columns, since it may be plain lines."""
    delimiter, known, header, line = sniff(file, partial(header_score, options=CsvOptions()))
    if tabs != (delimiter == "\t"):
        return Match.NONE
    if file.suffix in (".csv", ".tsv", ".tab"):
        return Match.LIKELY
    if file.head.lstrip().startswith(("{", "[", "<")) or re.search("[>|]", "".join(header)):
        return Match.NONE
    is_first = not "".join(file.head.split("\n")[: line - 1]).strip()
    is_table = known >= 2 or (known and is_first and len(header) > 1 and delimiter != "|")
    return Match.LIKELY if is_table else Match.NONE
