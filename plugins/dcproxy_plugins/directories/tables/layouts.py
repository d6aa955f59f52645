"""Tells how a table is laid out, as listings, categories or documents, and turns its rows into records."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from dcproxy.contracts.directory import Category, Listing, Record, Skipped
from dcproxy.errors import InputError
from dcproxy.toolkit.directories import checked_path, name_key
from dcproxy_plugins.directories.cells import Row, cell_text, joined_text, name_text
from dcproxy_plugins.directories.documents import with_prose
from dcproxy_plugins.directories.judging import share
from dcproxy_plugins.directories.languages import translated_columns
from dcproxy_plugins.directories.tables.column_names import NAMED_CATEGORY, column_key
from dcproxy_plugins.directories.tables.columns import Columns, Header
from dcproxy_plugins.directories.tables.platforms import by_platform_rules
from dcproxy_plugins.directories.tables.shapes import find_taxonomy
from dcproxy_plugins.directories.tables.table import Table
from dcproxy_plugins.directories.tables.taxonomies import Taxonomy, by_parent
from dcproxy_plugins.directories.values import item_name

_ROWS_JUDGED_AS_PROSE = 200
_ADDRESS = re.compile(r"\w+://\S+|\S+\.(?:html?|php|aspx?|md|pdf)")


def special_records(table: Table) -> Iterator[Record] | None:
    """Every record of a platform's export or of a taxonomy. None if each row can be read alone."""
    if export := by_platform_rules(table):
        return _each(export, export.announce(export.header.columns()))
    links = table.header.links()
    if not links and (taxonomy := find_taxonomy(table)):
        return _categories(table, taxonomy)
    try:
        columns = links or table.header.columns()
    except InputError:  # Lines of JSON may differ in their keys, and then each is judged alone.
        return None
    if pages := _beside_addresses(table, columns):
        return _each(table, table.announce(pages))
    if above := _parents_paths(table, columns):
        return _below_parents(table, table.announce(above))
    return _categories(table, by_parent(list(table.rows()), columns)) if columns.parent else None


def plain_records(table: Table) -> Iterator[Record]:
    """Those of a table in which each row has its own path."""
    columns = table.announce(table.header.columns())
    return _each(table, columns, _titles_name_categories(table, columns))


def row_records(
    table: Table, place: str, row: Row, columns: Columns, taxonomy: bool = False
) -> Iterator[Record]:
    """A listing for each of the row's paths, or a category where the row has no listing's text."""
    title, description = joined_text(row, columns.title), joined_text(row, columns.description)
    url = cell_text(row.get(columns.url[0])) if columns.url else ""
    text = f"{description} {joined_text(row, columns.words)}".strip() if columns.words else description
    names = row.get(columns.path[0])
    if isinstance(names, list) and names and isinstance(names[-1], dict) and not item_name(names[-1]):
        table.warn(f"Warning: {place}: the category has no name; any below it move up")
        if not title:
            yield Skipped("categories without a name")
            return
    for path in table.paths(place, row, columns.path):
        if not taxonomy and (title or description or url):
            yield Listing(path, title, text, url)
        else:
            yield Category(path, text) if path else Skipped("rows without a category")


def documents(table: Table) -> Iterator[Record]:
    """Each row's text. Columns of prose stand in where those with the usual names are missing or empty."""
    columns = table.header.text()
    rows = [row for _, row in islice(table.read(), _ROWS_JUDGED_AS_PROSE)]
    texts = (each for row in rows for each in row.items() if isinstance(each[1], str))
    if not (table.options.description or any(joined_text(row, columns.description) for row in rows)):
        title, prose = with_prose(columns.title, (each for each in texts if each[0] not in columns.words))
        columns = replace(columns, title=title, description=columns.description + prose)
    if not (columns.title or columns.description):
        raise InputError(
            f"{table.name}: no text among {', '.join(table.names)[:300] or 'no keys'}; "
            "name its columns with --option title=NAME --option description=NAME"
        )
    description = table.announce(columns).description
    if description and not any(joined_text(row, description) for _, row in table.read()):
        table.warn(f"Warning: {table.name}: {description[0]!r} is empty, so only titles are read")
    for _, row in table.read():
        text = joined_text(row, description + columns.words, lines=True)
        yield Listing((), joined_text(row, columns.title), text, joined_text(row, columns.url[:1]))


def _each(table: Table, columns: Columns, taxonomy: bool = False) -> Iterator[Record]:
    table.above = []
    for place, row in table.rows():
        yield from row_records(table, place, row, columns, taxonomy)


def _categories(table: Table, taxonomy: Taxonomy) -> Iterator[Record]:
    translated = translated_columns(table.names, taxonomy.columns.path[0])
    table.announce(taxonomy.columns, translated)
    if translated:
        table.source.report(f"{table.name}: translations from {', '.join(translated)}")
    return taxonomy.records(table.name, table.warn)


def _titles_name_categories(table: Table, columns: Columns) -> bool:
    """Whether the column called `name` or `title` mostly just repeats the end of the path."""
    repeats = (
        name_key(name_text(joined_text(row, columns.title))) == name_key(path[-1])
        for place, row in table.sample[:100]
        for path in filter(None, table.paths(place, row, columns.path))
    )
    return share(repeats) > 0.5


def _beside_addresses(table: Table, columns: Columns) -> Columns | None:
    """The columns if `path` is each page's own address, and another column has its category."""
    others = Header((name for name in table.names if name not in columns.path), table.options, table.name)
    is_guessed = not table.options.path and list(map(column_key, columns.path)) == ["path"]
    if not (is_guessed and others.like(NAMED_CATEGORY)):
        return None
    found = others.columns()
    pairs = [(joined_text(row, columns.path), joined_text(row, found.path)) for _, row in table.sample]
    addresses = {path for path, category in pairs if _is_address(path, category)}
    return replace(found, url=found.url or columns.path) if len(addresses) > 0.9 * len(pairs) else None


def _is_address(path: str, category: str) -> bool:
    """`/Garden/Tools` beside `Tools` is that category's own path."""
    is_apart = path.startswith("/") and " " not in path and category.lower() not in path.lower()
    return is_apart or bool(_ADDRESS.fullmatch(path))


def _parents_paths(table: Table, columns: Columns) -> Columns | None:
    """The columns if each row gives its parent's path: then most paths end in another row's name."""
    name, above = (columns.path, columns.parent) if columns.parent else (columns.title[:1], columns.path)
    if not name or len(above) > 1 or (columns.parent and not _holds_paths(table, columns)):
        return None
    ends: set[tuple[int, str]] = set()
    named = set()
    for place, row in table.sample:
        for path in table.paths(place, row, above):
            ends.update((len(path), name_key(end)) for end in path[-1:])
            named.add((len(path) + 1, name_key(name_text(joined_text(row, name)))))
    if share(end in named for end in ends) < 0.5:
        return None
    if not columns.parent and _titles_name_categories(table, columns):
        return None
    return replace(columns, path=name, parent=above, title=(), url=(), id=())


def _holds_paths(table: Table, columns: Columns) -> bool:
    """Whether the column of parents has a separator in a value that is no row's id or name."""
    known = {joined_text(row, column) for _, row in table.sample for column in (columns.id, columns.path)}
    parents = {joined_text(row, columns.parent) for _, row in table.sample} - known
    return any(re.search(r"[>›»/\\]|::", parent) and "://" not in parent for parent in parents)


def _below_parents(table: Table, columns: Columns) -> Iterator[Record]:
    for place, row in table.rows():
        if not (name := name_text(joined_text(row, columns.path))):
            raise InputError(f"{place}: the category has no name")
        words = joined_text(row, columns.description + columns.words)
        for above in table.paths(place, row, columns.parent):
            yield Category(checked_path((*above, name), place), words)
