"""Tables in which each row is a category, and the ways in which a row shows its parent."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from dcproxy.contracts.directory import Category, Record, Skipped, Translation
from dcproxy.errors import InputError
from dcproxy.toolkit.directories import name_key
from dcproxy_plugins.directories.cells import INDENT, Placed, cell_text, joined_text, unescaped
from dcproxy_plugins.directories.hierarchy import Hierarchy
from dcproxy_plugins.directories.judging import share
from dcproxy_plugins.directories.languages import translated_columns
from dcproxy_plugins.directories.tables.codes import CODE
from dcproxy_plugins.directories.tables.column_names import ID, column_key
from dcproxy_plugins.directories.tables.columns import Columns

NO_PARENT = {"", "0", "-1", "null", "none", "nan", "\\n", "-", "#", "http://www.w3.org/2002/07/owl#thing"}
USUAL_ROOTS = {"home", "root", "defaultcategory", "accueil", "inicio", "startseite"}
RETIRED = ("obsolete", "retired", "retireddate")
CURRENT = {"", "false", "no", "n", "0"}
FOOTNOTE = re.compile(r"(?<=[a-z)])T$")
"""NAICS marks the names that three countries share with a raised T."""


@dataclass(frozen=True)
class Taxonomy:
    """The rows, and the parents of each as positions among them. `implied` are parents that have no row."""

    columns: Columns
    rows: Sequence[Placed]
    parents: Sequence[Sequence[int]]
    implied: Sequence[str] = ()

    def records(self, table: str, report: Callable[[str], None]) -> Iterator[Record]:
        names = [unescaped(joined_text(row, self.columns.path)) for _, row in self.rows]
        if self.columns.code and share(map(FOOTNOTE.search, names)) > 0.2:
            names = [FOOTNOTE.sub("", name) for name in names]
        header = {column: None for _, row in self.rows for column in row}
        flags = tuple(name for name in header if column_key(name) in RETIRED)
        retired = [name_key(joined_text(row, flags)) not in CURRENT for _, row in self.rows]
        names = ["" if is_retired else name for name, is_retired in zip(names, retired, strict=True)]
        hierarchy = Hierarchy(
            {str(at): name for at, name in enumerate([*names, *self.implied])},
            {str(at): [str(parent) for parent in parents] for at, parents in enumerate(self.parents)},
            table,
        )
        if hierarchy.loops:
            raise InputError(f"{table}: the categories form a cycle: {hierarchy.loops[0]}")
        paths, words = hierarchy.paths(), self.columns.description + self.columns.words
        languages = translated_columns(header, self.columns.path[0])
        for at, (place, row) in enumerate(self.rows):
            if names[at]:
                yield Category(path := paths[str(at)], joined_text(row, words))
                for column, language in languages.items():
                    if name := unescaped(cell_text(row.get(column))):
                        yield Translation(path, language, name)
            elif retired[at]:
                yield Skipped("retired categories")
            else:
                report(f"Warning: {place}: the category has no name; any below it move up")
                yield Skipped("categories without a name")


def by_parent(rows: Sequence[Placed], columns: Columns) -> Taxonomy:
    """A row names its parent by name, or by whichever column of ids fits best."""
    given = whole_numbers([joined_text(row, columns.parent) for _, row in rows])
    wanted = set(given) - {""}
    keys_in = {name: whole_numbers([cell_text(row.get(name)) for _, row in rows]) for name in columns.id}
    ids = max(keys_in, key=lambda name: len(wanted.intersection(keys_in[name])), default="")
    own = keys_in.get(ids, [])
    # A column with another name than `id` must tell the rows apart, and be referred to.
    if not re.fullmatch(ID, column_key(ids)) and (len(set(own)) < 0.9 * len(rows) or wanted.isdisjoint(own)):
        ids, own = "", [""] * len(rows)
    columns = replace(columns, id=(ids,) if ids else ())
    by_id: dict[str, int] = {}
    called = defaultdict(list)
    for at, ((place, row), key) in enumerate(zip(rows, own, strict=True)):
        if key and by_id.setdefault(key, at) != at:
            raise InputError(f"{place}: another row has the id {key!r}")
        called[name_key(joined_text(row, columns.path))].append(at)
    parents: list[list[int]] = []
    lacking: dict[str, list[int]] = defaultdict(list)
    for at, ((place, _), parent) in enumerate(zip(rows, given, strict=True)):
        keys = [parent] if parent in by_id else re.split(r"\s*[|,]\s*", parent)
        if all(key in by_id for key in keys) or ("://" in parent and by_id.keys() & keys):
            parents.append([by_id[key] for key in keys if by_id.get(key, at) != at])
            continue
        parents.append([other for other in called.get(name_key(parent), ()) if parent and other != at])
        if len(parents[at]) > 1:
            raise InputError(f"{place}: several rows are called {parent!r}; refer to a parent by its id")
        if not parents[at] and name_key(parent) not in NO_PARENT:
            lacking[name_key(parent)].append(at)
    return Taxonomy(columns, rows, parents, _implied(lacking, parents, rows, columns))


def whole_numbers(texts: list[str]) -> list[str]:
    """A column without the `.0` that a script adds to its whole numbers when some cell is empty."""
    is_float = all(text.endswith(".0") for text in texts if text.lower() not in NO_PARENT)
    return [text.removesuffix(".0") for text in texts] if is_float else texts


def _implied(
    lacking: dict[str, list[int]], parents: list[list[int]], rows: Sequence[Placed], columns: Columns
) -> list[str]:
    """Makes top-level categories of the parents that have no row. With ids, only the root may lack one."""
    tops = sum(not each for each in parents)
    implied = []
    for children in lacking.values():
        parent = joined_text(rows[children[0]][1], columns.parent)
        is_root = len(children) == tops or name_key(parent) in USUAL_ROOTS
        if columns.id and not is_root and "://" not in parent:
            raise InputError(f"{rows[children[0]][0]}: no row has the parent {parent!r} as its id or name")
        if not (columns.id and (CODE.fullmatch(parent) or re.search(r"[\d_]|://", parent))):
            implied.append(unescaped(parent))
            for child in children:
                parents[child] = [len(rows) + len(implied) - 1]
    return implied


def by_depth(rows: Sequence[Placed], columns: Columns, depths: Sequence[Any]) -> Taxonomy:
    """Each row stands under the nearest one above it that has a lesser depth or indent."""
    above: list[int] = []
    parents = []
    for at, depth in enumerate(depths):
        while above and depths[above[-1]] >= depth:
            above.pop()
        parents.append(above[-1:])
        above.append(at)
    column = columns.path[0]
    bare = [(place, {**row, column: INDENT.sub("", cell_text(row.get(column)))}) for place, row in rows]
    return Taxonomy(columns, bare, parents)


def by_code(rows: Sequence[Placed], columns: Columns, parents: Sequence[int | None]) -> Taxonomy:
    """`parents` are those of the rows that have a code. Rows with neither code nor name are notes."""
    coded = []
    names: dict[str, str] = {}
    for place, row in rows:
        code, name = joined_text(row, columns.code), name_key(joined_text(row, columns.path))
        if CODE.fullmatch(code):
            coded.append((place, row))
            if names.setdefault(code, name) != name:
                raise InputError(
                    f"{place}: another row has the code {code!r}; a spreadsheet may have dropped its zeros"
                )
        elif name:
            raise InputError(f"{place}: {code[:40]!r} is no code like those of the other rows")
    return Taxonomy(columns, coded, [[] if parent is None else [parent] for parent in parents])


def by_level_codes(rows: Iterable[Placed], columns: Columns) -> Taxonomy | None:
    """Each level has a column of codes. A row fills that of its own level, and perhaps those above."""
    above: list[str] = []
    coded: dict[tuple[str, ...], Placed] = {}
    for place, row in rows:
        codes = [joined_text(row, (column,)) for column in columns.code]
        if not all(len(code) < 3 or (" " not in code and re.search(r"\d", code)) for code in codes):
            return None
        if filled := [at for at, code in enumerate(codes) if code]:
            if filled[0] > len(above):
                return None
            above = above[: filled[0]] + codes[filled[0] : filled[-1] + 1]
            if (key := tuple(filter(None, above))) in coded:
                return None
            coded[key] = place, row
        elif joined_text(row, columns.path):
            return None
    position = {key: at for at, key in enumerate(coded)}
    parents = [[position[key[:-1]]] if key[:-1] in position else [] for key in coded]
    if not any(parents) or share(re.search(r"\d", key[-1]) for key in coded) <= 0.5:
        return None
    for key, (place, _) in coded.items():
        if len(key) > 1 and key[:-1] not in coded:
            raise InputError(f"{place}: no row names the code {key[-2]!r}, which stands above {key[-1]!r}")
    return Taxonomy(columns, list(coded.values()), parents)
