"""Finds the table in a grid of cells, below any title rows and above any totals."""

import re
from collections.abc import Callable, Iterator
from itertools import islice, zip_longest

from dcproxy.contracts.directory import Record, Skipped, Source
from dcproxy.errors import InputError
from dcproxy.toolkit.directories import HEADER_WITHIN_ROWS
from dcproxy_plugins.directories.cells import Placed, cell_text
from dcproxy_plugins.directories.judging import share
from dcproxy_plugins.directories.tables.columns import OR_LEARN, ColumnOptions, Header
from dcproxy_plugins.directories.tables.layouts import special_records
from dcproxy_plugins.directories.tables.source import TableSource
from dcproxy_plugins.directories.tables.table import EmptyTableError, Table

TOTAL = re.compile(r"((grand )?totals?|summe|gesamt):?", re.I)
DATA = re.compile(r"\S{0,4}\d\S*|[A-Z]\.?")

Cells = Callable[[], Iterator[tuple[int, list[str]]]]
"""Each call starts again at the first row. A row comes with its number, and cells keep their indents."""


class GridOptions(ColumnOptions):
    header: tuple[str, ...] = ()
    """The names of the columns, for a table that has no header row."""


def header_score(row: list[str], options: ColumnOptions, unlabelled: bool = False) -> int:
    """The row with the highest score is the header."""
    header = Header(map(cell_text, row), options)
    return header.known_in_documents() if unlabelled else header.known()


class Grid:
    """A CSV file or a sheet."""

    def __init__(self, name: str, cells: Cells, options: GridOptions, unlabelled: bool) -> None:
        self.name, self._cells, self._options = name, cells, options
        self._has_totals = self._is_outline = False
        top = [row for _, row in islice(self._filled(), HEADER_WITHIN_ROWS)]
        self._top = [[cell.strip() for cell in row] for row in top]
        scores = [header_score(row, options, unlabelled) for row in self._top] or [0]
        self.has_header = bool(options.header or max(scores))
        """Whether a row has usual names of columns. If not, the first of the fullest rows is tried."""
        widths = [sum(map(bool, row)) for row in self._top] or [0]
        at = scores.index(max(scores)) if max(scores) else widths.index(max(widths))
        self.header, self._start = (self._top[at], at + 1) if self._top else ([], 0)
        if options.header:
            self.header, self._start = list(options.header), 0
        elif max(widths) == 1 and not (self.has_header or unlabelled):
            indented = [not row[0] or row[0][0].isspace() for row in top]
            if any(">" in row[0] and "\n" not in row[0] for row in self._top):
                self.header, self._start, self.has_header = ["path"], 0, True
            elif not indented[0] and share(indented) >= 0.5:
                has_heading = bool(Header(self.header, options).category_names())
                self.header, self._start, self._is_outline = ["path"], int(has_heading), True
        # An outline may move each level's names one column to the right, where the header is blank.
        self._is_staggered = any(row != self._gathered(row) for row in self._top[self._start :])

    @property
    def names_category(self) -> bool:
        """Whether the header has a column for the category. Codes and names alone may be any list."""
        return self.has_header and bool(Header(self.header, self._options).known(by_codes=False))

    def records(self, reader: TableSource, source: Source) -> Iterator[Record]:
        if not self._top:
            raise EmptyTableError(f"{self.name}: is empty")
        is_bare = len(self._top) == self._start and self._may_have_header()
        if self.has_header or self._is_outline or reader.unlabelled or is_bare:
            yield from reader.records(self.name, self._rows, source, self.header)
        elif self._may_have_header() and (
            records := special_records(Table(self.name, self._rows, self._options, source, self.header))
        ):
            yield from records
        else:
            widest = max(self._top, key=len)
            wanted = ", ".join(self._options.path) or "path, category, or level 1, level 2…"
            raise InputError(
                f"{self.name}: no column is called {wanted} in {', '.join(widest)[:200]!r}; "
                "name the category's column with --option path=NAME, "
                f"or the columns of a table without a header with --option 'header=[title, path]'{OR_LEARN}"
            )
        if self._has_totals:
            yield Skipped("rows of totals")

    def _may_have_header(self) -> bool:
        """Whether the row that is tried as a header looks like one. A first row of data has codes or gaps."""
        names = "\t".join(self.header).strip().split("\t")
        is_widest = not any(any(row[len(self.header) :]) for row in self._top)
        return is_widest and len(names) > 1 and all(name and not DATA.fullmatch(name) for name in names)

    def _filled(self) -> Iterator[tuple[int, list[str]]]:
        """The rows other than blank ones and comments."""
        for number, row in self._cells():
            if any(row) and not (row[0].startswith(("# ", "```")) and not any(row[1:])):
                yield number, row

    def _rows(self) -> Iterator[Placed]:
        held = None  # A row that is totals if it turns out to be the last.
        for number, cells in islice(self._filled(), self._start, None):
            place = f"{self.name}:{number}"
            if self._is_staggered:
                cells = self._gathered(cells)
            if any(cells[len(self.header) :]):
                raise InputError(
                    f"{place}: {len(cells)} cells under a header of {len(self.header)}; "
                    "give each column a name, and put quotes around a cell that holds the delimiter"
                )
            if held:
                yield held
            held = None
            row = place, dict(zip(self.header, cells, strict=False))
            first, *others = filter(None, cells)
            if TOTAL.fullmatch(first.strip()) and not any(map(str.isalpha, "".join(others))):
                held = row
            elif first.strip() not in self.header or [cell.strip() for cell in cells] != self.header:
                yield row
        self._has_totals = held is not None

    def _gathered(self, cells: list[str]) -> list[str]:
        """The row, with a cell that has no heading moved into the blank one on its left, and indented."""
        cells, headed = list(cells), None
        for at, (cell, name) in enumerate(zip_longest(cells, self.header[: len(cells)])):
            if name:
                headed = at
            elif cell and headed is not None and not cells[headed]:
                cells[headed], cells[at] = "\t" * (at - headed) + cell, ""
        return cells
