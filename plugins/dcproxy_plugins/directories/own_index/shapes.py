"""Works out which fields hold the category, and how it is written there."""

import re
from collections import defaultdict

from dcproxy.contracts.answer import CategoryPath
from dcproxy.errors import InputError
from dcproxy_plugins.directories.documents import Cell, DocumentFields, Levels, paths_of, split
from dcproxy_plugins.directories.tables.columns import ColumnOptions, Header
from dcproxy_plugins.directories.tables.separators import Splitter

_DECORATION = re.compile(r"^hierarchical_?(?=categories)|_(?:ss?|t|txt|str)$", re.IGNORECASE)
"""InstantSearch's prefix, and the suffixes of Solr's dynamic fields."""


def category_fields(fields: list[str], place: str) -> tuple[str, ...]:
    """Those of `fields` that have a usual name for a category or for its levels."""
    plain = {_DECORATION.sub("", name): name for name in sorted(fields, reverse=True)}
    return tuple(plain[name] for name in Header(plain, ColumnOptions(), place).columns().path)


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
