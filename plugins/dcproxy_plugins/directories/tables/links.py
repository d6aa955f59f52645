"""A table in which each row is a category that refers to its parent, by id or by name."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from dcproxy.contracts.directory import Category
from dcproxy.errors import InputError
from dcproxy.toolkit.directories import name_key
from dcproxy_plugins.directories.hierarchy import paths_from_parents
from dcproxy_plugins.directories.tables.cells import Row, joined_text
from dcproxy_plugins.directories.tables.columns import Columns

NO_PARENT = {"", "0", "-1", "null", "none", "nan", "\\n", "-"}


def linked_categories(table: str, given: Iterable[tuple[str, Row]], columns: Columns) -> Iterator[Category]:
    """In a table without ids, a parent that has no row of its own is a top-level category."""
    rows = _by_id(given, columns)
    names = {key: joined_text(row, columns.path) for key, (_, row) in rows.items()}
    called = defaultdict(list)
    for key, name in names.items():
        called[name_key(name)].append(key)
    parents = {}
    for key, (place, row) in rows.items():
        parent = joined_text(row, columns.parent)
        parents[key] = [parent] if parent in rows else called.get(name_key(parent), [])
        if len(parents[key]) > 1:
            raise InputError(f"{place}: several rows are called {parent!r}; refer to a parent by its id")
        if not parents[key] and name_key(parent) not in NO_PARENT:
            if columns.id:
                raise InputError(f"{place}: no row has the parent {parent!r} as its id or name")
            names[parent], parents[key] = parent, [parent]
    paths = paths_from_parents(names, parents, table)
    for key, (_, row) in rows.items():
        yield Category(paths[key], joined_text(row, columns.description + columns.words))


def _by_id(given: Iterable[tuple[str, Row]], columns: Columns) -> dict[str, tuple[str, Row]]:
    rows = {}
    for place, row in given:
        key = joined_text(row, columns.id) or place
        if key in rows:
            raise InputError(f"{place}: another row has the id {key!r}")
        if not joined_text(row, columns.path):
            raise InputError(f"{place}: the category has no name")
        rows[key] = place, row
    return rows
