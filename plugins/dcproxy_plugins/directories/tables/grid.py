"""Finds the table in a grid of cells, below any title rows and above any totals."""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from dcproxy.contracts.directory import Record, Skipped, Source
from dcproxy.errors import InputError
from dcproxy.toolkit.directories import HEADER_WITHIN_ROWS
from dcproxy_plugins.directories.cells import Row
from dcproxy_plugins.directories.tables.columns import OR_LEARN, ColumnOptions, Header
from dcproxy_plugins.directories.tables.table import Table

TOTAL = re.compile(r"((grand )?totals?|summe|gesamt):?", re.I)

Cells = Callable[[], Iterator[tuple[int, list[str]]]]
"""Each call starts again at the first row. A row comes with its number."""


class GridOptions(ColumnOptions):
    header: tuple[str, ...] = ()
    """The names of the columns, for a table that has no header row."""


class Grid:
    """A CSV file or a sheet."""

    def __init__(self, name: str, cells: Cells, options: GridOptions) -> None:
        self.name = name
        self._cells = cells
        self._options = options
        self._totals = 0
        self._top = [row for _, row in islice(self._filled(), HEADER_WITHIN_ROWS)]
        scores = [Header(row, options, "").known() for row in self._top] or [0]
        known, at = max(scores), scores.index(max(scores))
        self._header, self._start = (self._top[at], at + 1) if known else ([], 0)
        if options.header:
            self._header, self._start = list(options.header), 0
        elif options.unlabelled and not known and self._top:
            widths = [sum(map(bool, row)) for row in self._top]
            at = widths.index(max(widths))
            self._header, self._start = self._top[at], at + 1
        elif (
            not known
            and not any(any(row[1:]) for row in self._top)
            and any(">" in row[0] for row in self._top)
        ):
            self._header = ["path"]

    @property
    def has_header(self) -> bool:
        return bool(self._header)

    def no_header(self) -> InputError:
        if not self._top:
            return InputError(f"{self.name}: is empty")
        widest = max(self._top, key=len)
        wanted = ", ".join(self._options.path) or "path, category, or level 1, level 2…"
        return InputError(
            f"{self.name}: no column is called {wanted} in {', '.join(widest)[:200]!r}; "
            "name the category's column with --option path=NAME, "
            f"or the columns of a table without a header with --option 'header=[title, path]'{OR_LEARN}"
        )

    @property
    def names_category(self) -> bool:
        """Whether the header has a column for the category. Codes and names alone may be any list."""
        return bool(Header(self._header, self._options, "").known(by_codes=False))

    def records(self, source: Source) -> Iterator[Record]:
        if not self.has_header:
            raise self.no_header()
        yield from Table(self.name, self._rows, self._options, source).records(self._header)
        if self._totals:
            yield Skipped("rows of totals")

    def _filled(self) -> Iterator[tuple[int, list[str]]]:
        """The rows other than blank ones and comments."""
        for number, row in self._cells():
            if any(row) and not (row[0].startswith(("# ", "```")) and not any(row[1:])):
                yield number, row

    def _rows(self) -> Iterator[tuple[str, Row]]:
        held = None  # A row that is totals if it turns out to be the last.
        for number, cells in islice(self._filled(), self._start, None):
            place = f"{self.name}:{number}"
            if any(cells[len(self._header) :]):
                raise InputError(
                    f"{place}: {len(cells)} cells under a header of {len(self._header)}; "
                    "give each column a name, and put quotes around a cell that holds the delimiter"
                )
            if held:
                yield held
            held = None
            row = place, dict(zip(self._header, cells, strict=False))
            first, *others = filter(None, cells)
            if TOTAL.fullmatch(first) and not any(map(str.isalpha, "".join(others))):
                held = row
            elif cells != self._header:
                yield row
        self._totals = int(held is not None)
