"""Tells from a table's values whether its rows are categories, and which column shows their parents."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import fmean

from dcproxy.errors import InputError
from dcproxy_plugins.directories.cells import cell_text, indent_of
from dcproxy_plugins.directories.hierarchy import Hierarchy
from dcproxy_plugins.directories.judging import share
from dcproxy_plugins.directories.tables import column_names as usual
from dcproxy_plugins.directories.tables.codes import CODE, are_padded, parents_by_code
from dcproxy_plugins.directories.tables.table import Table
from dcproxy_plugins.directories.tables.taxonomies import (
    NO_PARENT,
    Taxonomy,
    by_code,
    by_depth,
    by_level_codes,
    by_parent,
    whole_numbers,
)

_LONGEST_USUAL_NAME = 100
_SEPARATOR = re.compile(r">|\S/\S|::")


def find_taxonomy(table: Table) -> Taxonomy | None:
    """None if the rows show no hierarchy. Raises InputError if there are signs of one, but no sure tree."""
    header, parent = table.header, table.options.parent
    if parent == "none":
        return None
    chosen = header.named((parent,)) if parent else ()
    names = header.category_names(levels := () if chosen else header.level_codes())
    columns = header.taxonomy(names, code=levels) if levels and len(names) == 1 else None
    if columns and (found := by_level_codes(table.rows(), columns)):
        return found
    names = header.category_names(chosen or header.like("path")) or header.like("path")
    hinted, category = chosen or header.like(usual.PARENT_HINT), header.like(usual.NAMED_CATEGORY)
    if len(names) > 1 and hinted and len(category) == 1 and not table.options.path:
        if _could_be_names([row.get(category[0]) for _, row in table.sample], 0.8):
            names = category
        elif not (header.levels() or header.like(usual.PATH)):
            _refuse_unused_level(table, category[0], hinted)
    # Beside a category, a title makes each row a listing. Levels say more than a column of parents.
    if len(names) > 1 or (header.levels() and hinted and not chosen):
        return None
    values = [row.get(name) for name in names for _, row in table.sample]
    if not table.held or (any(values) and not _could_be_names(values)):
        return None
    return _TaxonomyFinder(table, names, chosen).taxonomy()


def _could_be_names(values: Sequence[object], distinct: float = 1 / 3) -> bool:
    """Names that often repeat are the categories of listings, and names with separators are whole paths."""
    texts = [text for value in values if not isinstance(value, list) and (text := cell_text(value))]
    return len(set(texts)) > distinct * len(values) and share(map(_SEPARATOR.search, texts)) < 0.5


def _are_words(texts: list[str]) -> bool:
    is_worded = share(any(map(str.isalpha, text)) and not CODE.fullmatch(text) for text in texts) > 0.5
    return is_worded and fmean(map(len, texts)) <= _LONGEST_USUAL_NAME and _could_be_names(texts)


def _refuse_unused_level(table: Table, category: str, hinted: tuple[str, ...]) -> None:
    """A category's parent is the same for all its listings. A product's parent is not."""
    for column in hinted:
        pairs = set(zip(table.texts(category), table.texts(column), strict=True))
        named = share(own and up.lower() not in NO_PARENT and not CODE.fullmatch(up) for own, up in pairs)
        is_flat = not any(_SEPARATOR.search(own) for own, _ in pairs)
        if is_flat and named > 0.5 and len(dict(pairs)) >= 0.8 * len(pairs):
            raise InputError(
                f"{table.name}: the categories would be flat, but {column!r} seems to name their parents. "
                f"Give --option 'path=[{column}, {category}]'; for flat categories, --option parent=none"
            )


class _TaxonomyFinder:
    """Tries each way of showing a parent, on each column or on the one that the user chose."""

    def __init__(self, table: Table, names: tuple[str, ...], chosen: tuple[str, ...]) -> None:
        self._place, self._header, self._rows = table.name, table.header, table.held
        cells = {name: [cell_text(row.get(name)) for _, row in self._rows] for name in table.names if name}
        self._texts = {name: whole_numbers(texts) for name, texts in cells.items()}
        self._names, self._chosen, self._tried = names, chosen, chosen or tuple(self._texts)
        self._signs: list[tuple[str, str]] = []
        """Each column that hints at a hierarchy but gave none, with what it shows."""

    def taxonomy(self) -> Taxonomy | None:
        for way in (self._by_parents, self._by_codes, self._by_depths, self._by_indents):
            if found := next(way(), None):
                return found
        if self._chosen:
            raise InputError(
                f"{self._place}: the column {self._chosen[0]!r} makes no tree, "
                "whether it holds parents, codes, depths or indented names"
            )
        has_other_levels = self._header.levels() or (self._header.like("path") not in ((), self._names))
        if self._signs and self._names and not has_other_levels:
            column, sign = self._signs[0]
            raise InputError(
                f"{self._place}: the categories would be flat, but {column!r} {sign}. If it shows the "
                f"hierarchy, give --option 'parent={column}'; for flat categories, --option parent=none"
            )
        return None

    def _is_meant(self, column: str, hint: str) -> bool:
        """Whether the user or its heading says that the column shows the hierarchy."""
        return column in (*self._chosen, *self._header.like(hint))

    def _by_parents(self) -> Iterator[Taxonomy]:
        """A column whose values are the ids or names of other rows."""
        values = {name: set(texts) - {""} for name, texts in self._texts.items()}
        keys = [name for name in values if len(values[name]) >= 0.9 * len(self._rows) or name in self._names]
        others = (
            name for name in self._tried if name not in self._names + self._header.like(usual.DEPTH_HINT)
        )
        for column in sorted(others, key=lambda name: not self._is_meant(name, usual.PARENT_HINT)):
            shared = {name: len(values[name] & values[column]) for name in keys if name != column}
            ids = max(shared, key=shared.__getitem__, default="")
            has_links = bool(shared.get(ids)) and self._links_rows(column, ids)
            # Parents that have no rows of their own become the top level, if the user says so.
            are_named = self._chosen and _are_words(list(values[column]))
            if (has_links or are_named) and (name := self._name(column, ids)):
                own = (ids,) if has_links and ids not in name else ()
                yield by_parent(self._rows, self._header.taxonomy(name, id=own, parent=(column,)))
            elif (
                self._is_meant(column, usual.PARENT_HINT) and set(map(str.lower, values[column])) - NO_PARENT
            ):
                self._signs.append((column, "seems to name their parents"))

    def _links_rows(self, column: str, ids: str) -> bool:
        """Whether the values that `column` shares with `ids` link rows to parents, and not by chance."""
        known = set(self._texts[ids]) - {""}
        pairs = list(zip(self._texts[ids], self._texts[column], strict=True))
        links = {own: [up] for own, up in pairs if up in known and up != own}
        loose = sum(up not in known and up.lower() not in NO_PARENT for _, up in pairs)
        if self._is_meant(column, usual.PARENT_HINT):
            return len(links) > (loose if self._chosen else 0)
        parents = {up for (up,) in links.values()}
        are_small = all(up.isdecimal() and len(up) < 9 and int(up) <= 2 * len(known) for up in parents)
        # Flags, ranks and the ids of other tables are small numbers too. A flag gives one parent, ranks give
        # each parent one child, and another table's ids make the first row its own parent.
        is_flag_or_rank = are_small and len(parents) in (1, len(links))
        if 3 * len(links) < len(pairs) or 2 * loose > len(links) or is_flag_or_rank:
            return False
        # Only a row that is a parent can be in a cycle, so the others need not be searched.
        if Hierarchy(dict.fromkeys(parents, ""), links, "").loops:
            return False
        if is_doubtful := 10 * loose > len(links) or (are_small and any(own == up for own, up in pairs)):
            self._signs.append((column, f"may hold their parents' {ids!r}"))
        return not is_doubtful

    def _by_codes(self) -> Iterator[Taxonomy]:
        hinted = self._header.like(usual.CODE_COLUMN)
        for column in sorted(self._tried, key=lambda name: name not in hinted):
            codes = list(filter(CODE.fullmatch, self._texts[column]))
            if 2 * len(codes) <= len(self._rows) or (column,) == self._names:
                continue
            are_ids = column in self._header.like(usual.SERIAL)
            marked = parents_by_code(codes, are_ids=True) if are_ids else None
            is_meant = marked or column in self._chosen or (column in hinted and not are_ids)
            if not (parents := marked or parents_by_code(codes)):
                if are_padded(codes):
                    self._signs.append((column, "seems to hold codes padded with zeros"))
            elif not (is_meant or any(up is not None and parents[up] is not None for up in parents)):
                self._signs.append((column, "may hold codes that start with their parents'"))
            elif name := self._name(column):
                yield by_code(self._rows, self._header.taxonomy(name, code=(column,)), parents)

    def _by_depths(self) -> Iterator[Taxonomy]:
        """A column that numbers the levels, or has a dash for each, with each row below its parent."""
        for column in self._tried:
            texts = self._texts[column]
            depths = [int(text) for text in texts if len(text) < 3 and text.isascii() and text.isdigit()]
            if not any(text.strip("-–—. ") for text in texts):
                depths = [len(text.replace(" ", "")) for text in texts]
            if 2 * len(depths) <= len(self._rows):
                continue
            steps = {after - before for before, after in pairwise(depths)} or {0}
            is_outline = len(depths) == len(self._rows) and depths[0] == min(depths) and max(steps) == 1
            if not self._is_meant(column, usual.DEPTH_HINT):
                if is_outline and min(steps) < 0 and len(set(depths)) > 2:
                    self._signs.append((column, "may number their levels"))
            elif not is_outline:
                if steps != {0}:
                    self._signs.append((column, "numbers levels, though not for each row below its parent"))
            elif name := self._name(column):
                yield by_depth(self._rows, self._header.taxonomy(name, code=(column,)), depths)

    def _by_indents(self) -> Iterator[Taxonomy]:
        for column in self._names or self._tried:
            cells = (str(row.get(column) or "") for _, row in self._rows)
            indents = [(0, 0) if cell[:1].isalnum() else indent_of(cell) for cell in cells]
            deeper = [indent for indent in indents if indent > indents[0]]
            if not deeper or (column not in self._chosen and 4 * len(deeper) < len(indents)):
                continue
            if max(deeper) == (indents[0][0] + 1, 0) and column not in self._chosen:  # Perhaps stray spaces.
                if len(deeper) > 1:
                    self._signs.append((column, "has names that are indented by one space"))
            elif _could_be_names(self._texts[column]):
                yield by_depth(self._rows, self._header.taxonomy((column,)), indents)

    def _name(self, *structure: str) -> tuple[str, ...]:
        """The column of names: that with a usual heading, or else the only other one with short texts."""
        if self._names:
            return self._names
        worded = [name for name, texts in self._texts.items() if name != structure[0] and _are_words(texts)]
        if len(worded := [name for name in worded if name not in structure] or worded) > 1:
            raise InputError(
                f"{self._place}: {structure[0]!r} shows a hierarchy, whose names could be in "
                f"{' or '.join(map(repr, worded))[:300]}; choose with --option path=NAME"
            )
        return tuple(worded)
