"""Turns rows with named columns into records."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import islice
from typing import Any

from dcproxy.contracts.answer import CategoryPath
from dcproxy.contracts.directory import Category, Listing, Record, Skipped
from dcproxy.errors import InputError
from dcproxy.toolkit.directories import checked_path, name_key
from dcproxy_plugins.directories.odp_paths import odp_path
from dcproxy_plugins.directories.tables.cells import Row, cell_text, joined_text
from dcproxy_plugins.directories.tables.columns import PARENT, ColumnOptions, Columns, column_key
from dcproxy_plugins.directories.tables.links import linked_categories
from dcproxy_plugins.directories.tables.separators import Splitter

Rows = Callable[[], Iterator[tuple[str, Row]]]
"""Each call starts again at the first row. A row comes with its place."""


class Table:
    """The rows of a file or a sheet."""

    def __init__(self, name: str, rows: Rows, options: ColumnOptions, report: Callable[[str], None]) -> None:
        self._warn = cache(report)
        self._name = name
        self._rows = rows
        self._options = options
        self._splitters: dict[str, Splitter] = {}
        self._above: list[str] = []

    def records(self, columns: Columns) -> Iterator[Record]:
        if columns.parent:
            yield from linked_categories(self._name, self._rows(), columns)
            return
        taxonomy = self._titles_name_categories(columns)
        self._above = []
        for place, row in self._rows():
            yield from self.records_of(place, row, columns, taxonomy)

    def records_of(self, place: str, row: Row, columns: Columns, taxonomy: bool = False) -> Iterator[Record]:
        """A listing for each of the row's paths, or a category where the row has no listing's text."""
        title, description = joined_text(row, columns.title), joined_text(row, columns.description)
        url, words = (
            cell_text(row.get(columns.url[0])) if columns.url else "",
            joined_text(row, columns.words),
        )
        text = f"{description} {words}".strip() if words else description
        for path in self._paths(place, row, columns):
            if not taxonomy and (title or description or url):
                yield Listing(path, title, text, url)
            else:
                yield Category(path, text) if path else Skipped("rows without a category")

    def _titles_name_categories(self, columns: Columns) -> bool:
        """Whether the column called `name` or `title` mostly just repeats the end of the path."""
        repeats = [
            name_key(joined_text(row, columns.title)) == name_key(path[-1])
            for place, row in islice(self._rows(), 100)
            for path in self._paths(place, row, columns)
            if path
        ]
        return 2 * sum(repeats) > len(repeats)

    def _paths(self, place: str, row: Row, columns: Columns) -> list[CategoryPath]:
        if len(columns.path) > 1:
            found = [self._levels(place, row, columns.path)]
        else:
            found = self._in_column(place, columns.path[0], row.get(columns.path[0]))
        if self._options.odp_paths:
            return [checked_path(odp_path("/".join(names)), place) for names in found]
        return [checked_path(names, place) for names in found]

    def _in_column(self, place: str, column: str, value: Any) -> list[list[str]]:
        if value is None or isinstance(value, str):
            return [[" ".join(name.split()) for name in names] for names in self._split(column, value)]
        if isinstance(value, list):
            if all(isinstance(name, str | int) for name in value):
                names = [cell_text(name) for name in value]
                if column == "path" or not any(" > " in name for name in names):
                    return [names]
                return [name.split(" > ") for name in names]
            if all(isinstance(item, dict) and "name" in item for item in value):
                return [[cell_text(item["name"]) for item in value]]
            if all(isinstance(item, list) and all(isinstance(name, str) for name in item) for item in value):
                return [[cell_text(name) for name in item] for item in value]
        raise InputError(f"{place}: `{column}` must be a list of names, or text such as 'A > B'")

    def _split(self, column: str, value: str | None) -> list[list[str]]:
        if column not in self._splitters:
            values = (cell_text(text) for _, row in self._rows() if isinstance(text := row.get(column), str))
            given = self._options.separator or ("/" if self._options.odp_paths else None)
            self._splitters[column] = Splitter(values, given, self._name)
        return self._splitters[column].paths(cell_text(value))

    def _levels(self, place: str, row: Row, columns: tuple[str, ...]) -> list[str]:
        """Blank cells on the left repeat the row above, as in an outline."""
        names = [" ".join(cell_text(row.get(column)).split()) for column in columns]
        filled = [at for at, name in enumerate(names) if name]
        if not filled or (filled[0] and PARENT.fullmatch(column_key(columns[0]))):
            return names
        if filled[0]:
            self._warn(f"{self._name}: a blank level on the left repeats the row above")
        names = (self._above + [""] * len(names))[: filled[0]] + names[filled[0] : filled[-1] + 1]
        if "" in names:
            blank = columns[names.index("")]
            raise InputError(f"{place}: {blank!r} is blank above {names[-1]!r}; fill it or close the gap")
        self._above = names
        return names


def describe(name: str, columns: Columns, header: Iterable[str]) -> str:
    """A line that lets the user see a column that was taken wrongly, or not at all."""
    unused = sorted(set(header) - columns.used - {""})
    return f"{name}: {columns}" + (f"; unused: {', '.join(unused)[:200]}" if unused else "")
