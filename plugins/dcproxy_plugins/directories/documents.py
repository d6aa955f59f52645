"""Finds the categories and the text of a JSON document, from a search index or an API."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, Literal

from pydantic import Field

from dcproxy.contracts.answer import CategoryPath
from dcproxy.contracts.plugin import Options
from dcproxy.contracts.search import FieldPaths, Fields
from dcproxy.errors import InputError
from dcproxy.toolkit.directories import USUAL, chosen_text, plain_text
from dcproxy_plugins.directories.tables.cells import cell_text
from dcproxy_plugins.directories.tables.separators import Splitter

Cell = tuple[str, ...]
"""One string, or one list of them, from a document's category field."""
Levels = tuple[tuple[Cell, ...], ...]
"""The cells of each category field."""

_LEVEL_KEY = re.compile(r"\D*(\d+)")


class DocumentFields(Options):
    """Field names are dotted paths, which may cross arrays."""

    path: FieldPaths = ()
    """The field of the category, or a list with one field for each level."""
    separator: str | None = Field(default=None, min_length=1)
    """What stands between the names of a path, or `none`."""
    lists: Literal["levels", "categories"] | None = None
    """Whether a list of plain names is one path or several categories. Unset: one path."""
    title: FieldPaths = ()
    """The field or fields of the title. Unset: `title` or `name`."""
    description: FieldPaths = ()
    """Those of the text. Unset: `description`, `body`, `content`, `text`, `summary` or `snippet`."""
    url: FieldPaths = ()
    """The field of the URL. Unset: `url` or `link`."""

    @property
    def text_fields(self) -> Fields:
        return Fields(title=self.title, snippet=self.description, url=self.url)


def texts_of(document: Mapping[str, Any], fields: DocumentFields) -> tuple[str, str, str]:
    """The title, description and URL."""
    title = cell_text(chosen_text(document, fields.title, USUAL.title))
    description = cell_text(chosen_text(document, fields.description, USUAL.snippet))
    return plain_text(title), plain_text(description), cell_text(chosen_text(document, fields.url, USUAL.url))


def levels_of(document: Mapping[str, Any], names: tuple[str, ...]) -> Levels:
    """What the category fields hold. One field that is an object such as {lvl0, lvl1} counts as several."""
    values = [_at(document, name) for name in names]
    if len(values) == 1 and isinstance(inner := values[0], dict):
        numbered = sorted((int(found[1]), key) for key in inner if (found := _LEVEL_KEY.fullmatch(key)))
        values = [inner[key] for _, key in numbered]
    return tuple(cells for value in values if (cells := tuple(_cells(value))))


def _at(value: Any, path: str) -> Any:
    """The value at a dotted path. Each array on the way stays a list of its own."""
    if isinstance(value, list):
        return [_at(item, path) for item in value]
    if not isinstance(value, Mapping):
        return None
    if path in value:
        return value[path]
    dots = (at for at, character in enumerate(path) if character == "." and path[:at] in value)
    return next((_at(value[path[:at]], path[at + 1 :]) for at in dots), None)


def _cells(value: Any) -> Iterator[Cell]:
    items = value if isinstance(value, list) else [value]
    if any(isinstance(item, list) for item in items):
        for item in items:
            yield from _cells(item)
    elif cell := tuple(filter(None, map(cell_text, items))):
        yield cell


def paths_of(levels: Levels, splitter: Splitter, lists: str | None) -> list[CategoryPath]:
    """A document's categories, without those that are only ancestors of its others."""
    if len(levels) == 1:
        paths = [path for cell in levels[0] for path in _in_cell(cell, splitter, lists)]
    else:
        paths = _across([[text for cell in level for text in cell] for level in levels], splitter)
    ancestors = {path[:depth] for path in paths for depth in range(len(path))}
    return [path for path in dict.fromkeys(paths) if path and path not in ancestors]


def split(text: str, splitter: Splitter) -> list[CategoryPath]:
    return [tuple(filter(None, map(str.strip, names))) for names in splitter.paths(text)]


def _in_cell(cell: Cell, splitter: Splitter, lists: str | None) -> list[CategoryPath]:
    if lists == "levels":
        return [cell]
    paths = [path for text in cell for path in split(text, splitter)]
    if len(paths) > 1 and all(path[:1] == (str(len(path) - 2),) for path in paths):
        return [path[1:] for path in paths]  # Solr's facet prefixes: 0/A, 1/A/B.
    return paths if lists or any(len(path) > 1 for path in paths) else [cell]


def _across(levels: list[list[str]], splitter: Splitter) -> list[CategoryPath]:
    """One field for each level, holding either whole paths, as InstantSearch's do, or names."""
    whole = [path for level in levels for text in level for path in split(text, splitter)]
    if any(len(path) > 1 for path in whole) and all(path and path[0] in levels[0] for path in whole):
        return whole
    if len({len(level) for level in levels}) == 1:
        return list(zip(*levels, strict=True))
    path: CategoryPath = ()
    for level in levels:  # Below a level with several names, it is unknown which is whose parent.
        if len(level) > 1:
            return [(*path, name) for name in level]
        path += tuple(level)
    return [path]


def read_paths(distinct: list[Levels], fields: DocumentFields, place: str) -> list[list[CategoryPath]]:
    """The paths of each distinct value of the category fields."""
    if any(len(levels) > 1 for levels in distinct):
        splitter = Splitter((), fields.separator or ">", place)
        return [paths_of(levels, splitter, "categories") for levels in distinct]
    cells = [cell for levels in distinct for level in levels for cell in level]
    splitter = _splitter(cells, fields, place)
    lists = fields.lists
    if not lists and any(len(path) > 1 for cell in cells for text in cell for path in split(text, splitter)):
        lists = "categories"
    if not lists:
        _check_levels(cells, place)
    return [paths_of(levels, splitter, lists) for levels in distinct]


def _splitter(cells: list[Cell], fields: DocumentFields, place: str) -> Splitter:
    values = [text for cell in cells for text in cell]
    try:
        return Splitter(values, "none" if fields.lists == "levels" else fields.separator, place)
    except InputError:
        if any(len(cell) > 1 for cell in cells):  # In lists of names, a rare `/` belongs to a name.
            return Splitter(values, "none", place)
        raise


def _check_levels(cells: list[Cell], place: str) -> None:
    """In a tree, few top-level names come again further down. In lists of tags, many do."""
    parents: dict[str, set[str]] = defaultdict(set)
    for cell in cells:
        for parent, name in zip(("", *cell), cell, strict=False):
            parents[name].add(parent)
    roots = [name for name, above in parents.items() if "" in above]
    also_below = [name for name in roots if parents[name] - {"", name}]
    if 3 * len(also_below) > len(roots):
        example = next(cell for cell in cells if also_below[0] in cell[1:])
        raise InputError(
            f"{place}: is {list(example)!r:.200} one path or several categories? "
            "Say which with --option lists=levels or --option lists=categories"
        )
