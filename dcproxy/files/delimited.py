"""The rows of a CSV or TSV file."""

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import dropwhile, islice
from typing import NamedTuple

from dcproxy.contracts.directory import SourceFile
from dcproxy.errors import InputError

DELIMITERS = "\t,;|"
HEADER_WITHIN_ROWS = 50
COMMENTS = ("# ", "```")
MAX_CELL_CHARACTERS = 1 << 24
HINT = re.compile(r'"?sep=(.)"?\s*', re.I)
"""The first line by which a file tells Excel its delimiter."""


class Rows:
    """The cells of each row below line `after`, with the line on which it starts. Iterate it at will.

    If `indented`, cells keep the spaces that they start with, unless the file has such before its quotes.
    """

    def __init__(self, file: SourceFile, delimiter: str, after: int = 0, *, indented: bool = False) -> None:
        csv.field_size_limit(MAX_CELL_CHARACTERS)
        self.delimiter = delimiter
        self._file = file
        self._after = after
        self._spaced = not indented or bool(re.search(rf'(?m)(^|{re.escape(delimiter)}) +"', file.head))
        self._quoted = delimiter != "\t" or self._quotes_are_balanced()

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        reader = csv.reader(
            self._lines(),
            delimiter=self.delimiter,
            skipinitialspace=self._spaced,
            strict=True,
            quoting=csv.QUOTE_MINIMAL if self._quoted else csv.QUOTE_NONE,
        )
        number = self._after + 1
        try:
            for row in reader:
                yield number, row
                number = self._after + reader.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"{self._file.name}:{number}: a quotation mark is not closed, "
                f"or not doubled inside a cell ({error})"
            ) from None

    def _lines(self) -> Iterator[str]:
        for number, line in islice(enumerate(self._file.lines()), self._after, None):
            yield "\n" if number == 0 and HINT.fullmatch(line) else line.rstrip(" \n") + "\n"

    def _quotes_are_balanced(self) -> bool:
        """Spreadsheets quote cells in a TSV file; databases do not, and a quotation mark is then text."""
        try:
            return all(True for _ in csv.reader(self._lines(), delimiter="\t", strict=True))
        except csv.Error:
            return False


class Sniffed(NamedTuple):
    """A file's delimiter, and its header, which ends on `line`. Without a header, `score` is 0."""

    delimiter: str
    score: int
    header: list[str]
    line: int


def sniff(file: SourceFile, score: Callable[[list[str]], int]) -> Sniffed:
    """The header is the first row with the best `score`, under the delimiter that gives it most columns."""
    hint = HINT.fullmatch(file.head.partition("\n")[0])

    def attempt(delimiter: str) -> tuple[tuple[float, ...], Sniffed]:
        rows = []
        reader = csv.reader(file.head.split("\n"), delimiter=delimiter, skipinitialspace=True)
        with suppress(csv.Error):
            for row in islice(filter(any, reader), HEADER_WITHIN_ROWS):
                rows.append(Sniffed(delimiter, score(row), [cell.strip() for cell in row], reader.line_num))
        best = max(rows, key=lambda row: row.score, default=Sniffed(delimiter, 0, [], 0))
        # A header of one column shows no delimiter, so the one that splits fewest rows is best.
        wider = sum(len(row.header) > (len(best.header) if best.score else 1) for row in rows)
        width = len(best.header) if best.score else wider == len(rows) or _share_of_table(rows)
        return (best.score, width, -wider, delimiter == ","), best

    return max(map(attempt, hint[1] if hint else DELIMITERS), key=lambda tried: tried[0])[1]


def _share_of_table(rows: list[Sniffed]) -> float:
    """The share of the rows that are equally wide, below a few title rows of one cell. Otherwise 0."""
    rows = [row for row in rows if not row.header[0].startswith(COMMENTS)]
    widths = list(dropwhile(lambda width: width == 1, (len(row.header) for row in rows)))
    return share if len(set(widths)) == 1 and (share := len(widths) / len(rows)) >= 0.8 else 0


def find_table(file: SourceFile, is_wanted: Callable[[str], bool]) -> tuple[list[str], Rows] | None:
    """The first row that names a wanted column, and the rows below it."""
    found = sniff(file, lambda row: any(is_wanted(cell.strip()) for cell in row))
    return (found.header, Rows(file, found.delimiter, found.line)) if found.score else None
