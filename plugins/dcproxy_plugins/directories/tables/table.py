"""The rows of a file or a sheet, and the categories that each row names."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from itertools import islice
from typing import Any

from dcproxy.contracts.answer import CategoryPath
from dcproxy.contracts.directory import Source
from dcproxy.errors import InputError
from dcproxy.toolkit.directories import checked_path
from dcproxy_plugins.directories.cells import Placed, Row, cell_text, name_text, unescaped
from dcproxy_plugins.directories.odp_paths import odp_path
from dcproxy_plugins.directories.tables.column_names import PARENT, column_key
from dcproxy_plugins.directories.tables.columns import ColumnOptions, Columns, Header
from dcproxy_plugins.directories.values import Levels, as_list, levels_in, read_paths, repeats

_SAMPLE_ROWS = 20_000
# A larger table is not held in memory, but read again for each pass. A cell costs about 20 characters.
_MOST_CHARACTERS, _CHARACTERS_PER_CELL = 50_000_000, 20
_MISSING = {"NULL", "\\N", "nan", "<NA>", "N/A", "n/a", "#N/A", "-"}
"""What databases, scripts and spreadsheets write into an empty cell."""


class EmptyTableError(InputError):
    """A table holds nothing to read. That stops a build only if its source has no other table."""


class Table:
    """Each call of `read` starts again at the first row. The columns are `names`, or the rows' keys."""

    def __init__(
        self,
        name: str,
        read: Callable[[], Iterable[Placed]],
        options: ColumnOptions,
        source: Source,
        names: Sequence[str] = (),
    ) -> None:
        self.name, self.read, self.source = name, read, source
        self.options = options.model_copy(update={"labels": options.tag(source)})
        self.names = names or list({key: None for _, row in self.rows() for key in row})
        self.header = Header(self.names, self.options, name)
        self.warn = cache(source.report)
        self.above: list[str] = []
        """The path of the last row that `paths` has read."""
        self._columns: dict[tuple[str, ...], dict[Levels, list[CategoryPath]]] = {}

    @cached_property
    def held(self) -> list[Placed]:
        """All rows, or none if they are too many to hold."""
        rows, room = [], _MOST_CHARACTERS
        for placed in self.read():
            rows.append(placed)
            cells = placed[1].values()
            if (room := room - sum(map(len, map(str, cells))) - _CHARACTERS_PER_CELL * len(cells)) < 0:
                return []
        return rows

    def rows(self) -> Iterable[Placed]:
        return self.held or self.read()

    @cached_property
    def sample(self) -> list[Placed]:
        return list(islice(self.rows(), _SAMPLE_ROWS))

    def texts(self, column: str) -> list[str]:
        """The column's cells in the sample."""
        return [cell_text(row.get(column)) for _, row in self.sample]

    def announce(self, columns: Columns, also_used: Iterable[str] = ()) -> Columns:
        """Tell the user which columns are read. Raises InputError if they cannot be."""
        if twice := [name for name in sorted(columns.used) if self.names.count(name) > 1]:
            raise InputError(f"{self.name}: two columns are called {twice[0]!r}; rename one")
        needed = columns.path or columns.title + columns.description
        role = "path" if columns.path else "description"
        if not any(row.get(name) not in (None, "", []) for _, row in self.read() for name in needed):
            raise EmptyTableError(
                f"{self.name}: is empty: no row has a value in {' or '.join(map(repr, needed))}; "
                f"fill it, or name another column with --option {role}=NAME"
            )
        self.source.report(f"{self.name}: {columns.described(set(self.names).difference(also_used))}")
        return columns

    def paths(self, place: str, row: Row, columns: tuple[str, ...]) -> list[CategoryPath]:
        """From one column, or one for each level. A row without a category has one path, which is empty."""
        values = self._values(row, columns)
        is_number = len(columns) == 1 and isinstance(values[0], int | float) and cell_text(values[0])
        is_own = self._is_own_list(columns, values[0])
        if is_number or (is_own and not all(isinstance(name, str | int) for name in values[0])):
            raise InputError(f"{place}: `{columns[0]}` must be a list of names, or text such as 'A > B'")
        if is_own:
            found = [tuple(unescaped(cell_text(name)) for name in values[0])]
        elif len(columns) == 1 or _are_facets(values):
            found = self._column(columns)[levels_in(values)] or [()]
            self.above = list(found[-1])
        else:
            found = [self._levels(place, values, columns)]
        if self.options.odp_paths:
            found = [odp_path("/".join(names)) for names in found]
        return [checked_path(names, place) for names in found]

    def _values(self, row: Row, columns: tuple[str, ...]) -> list[Any]:
        """The row's cells. A mark for a missing value counts as a name only if another stands below it."""
        values = [row.get(column) for column in columns]
        for at in reversed(range(len(values))):
            if isinstance(value := values[at], str) and value.strip() in _MISSING:
                self.warn(f"{self.name}: {value.strip()} stands for no category")
                values[at] = None
            elif value:
                break
        return values

    def _is_own_list(self, columns: tuple[str, ...], value: Any) -> bool:
        """A list called `path` is dcproxy's own form, in which a name may hold any sign."""
        is_list = columns == ("path",) and isinstance(value, list) and self.options.lists != "categories"
        return is_list and not any(isinstance(item, dict | list) for item in value)

    def _column(self, columns: tuple[str, ...]) -> dict[Levels, list[CategoryPath]]:
        """The paths of each value. How to split one follows from all of them."""
        if columns not in self._columns:
            values = (self._values(row, columns) for _, row in self.rows())
            distinct = {levels_in(each): None for each in values if not self._is_own_list(columns, each[0])}
            options = self.options
            if options.odp_paths:
                options = options.model_copy(
                    update={"separator": options.separator or "/", "list_separator": "none"}
                )
            self._columns[columns] = read_paths(distinct, options, self.name)
        return self._columns[columns]

    def _levels(self, place: str, values: list[Any], columns: tuple[str, ...]) -> CategoryPath:
        """Blank cells on the left repeat the row above, as in an outline."""
        names = [name_text(cell_text(value)) for value in values]
        filled = [at for at, name in enumerate(names) if name]
        if not filled or (filled[0] and re.fullmatch(PARENT, column_key(columns[0]))):
            return tuple(names)
        if filled[0]:
            self.warn(f"{self.name}: a blank level on the left repeats the row above")
        names = (self.above + [""] * len(names))[: filled[0]] + names[filled[0] : filled[-1] + 1]
        if "" in names:
            blank = columns[names.index("")]
            raise InputError(f"{place}: {blank!r} is blank above {names[-1]!r}; fill it or close the gap")
        self.above = names
        return tuple(names)


def _are_facets(values: list[Any]) -> bool:
    """Whether the levels hold lists, or whole paths as in lvl0 `A` and lvl1 `A > B`."""
    has_lists = any(isinstance(as_list(value), list) for value in values)
    return has_lists or bool(repeats(cell_text(values[0]), cell_text(values[1])))
