"""Reads the values of a category's column or field as paths, for files and search indexes alike."""

import ast
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal

from pydantic import Field, field_validator

from dcproxy.contracts.answer import CategoryPath
from dcproxy.contracts.plugin import Options
from dcproxy.errors import InputError
from dcproxy_plugins.directories.cells import cell_text, name_text, unescaped
from dcproxy_plugins.directories.separators import WEAKER, Splitter, separator_in_lists

Cell = str | tuple[str, ...]
"""One text, or one list of texts."""
Levels = tuple[tuple[Cell, ...], ...]
"""The cells of each of a record's category fields."""

_LEVEL_KEY = re.compile(r"\D*(\d+)")
_QUOTED = re.compile(r"""('(?:\\.|[^'\\])*+'?|"(?:\\.|[^"\\])*+"?)(\s+(?=['"]))?""")
"""A text in quotes, and the gap after it if another follows with no comma between."""


class ValueOptions(Options):
    separator: str | None = Field(default=None, min_length=1)
    """What stands between the names of a path, or `none`. Unset: the one that the values use."""
    list_separator: str | None = Field(default=None, min_length=1)
    """What stands between several categories in one value, or `none`. `\\n` is a line break."""
    lists: Literal["levels", "categories"] | None = None
    """Whether a list of plain names is one path or several categories. Unset: one path."""

    @field_validator("list_separator")
    @classmethod
    def _line_break(cls, given: str | None) -> str | None:
        return "\n" if given == r"\n" else given


def levels_in(values: Sequence[Any]) -> Levels:
    """What the category fields hold. One field that is an object such as {lvl0, lvl1} counts as several."""
    if len(values) == 1 and isinstance(inner := values[0], dict):
        numbered = sorted((int(found[1]), key) for key in inner if (found := _LEVEL_KEY.fullmatch(key)))
        values = [inner[key] for _, key in numbered] or values
    return tuple(cells for value in values if (cells := tuple(_cells(value))))


def as_list(value: Any) -> Any:
    """The list for `["A", "B"]` or `['A', 'B']`, as a script writes one into a cell. Else the value."""
    if isinstance(value, str) and value.startswith(("['", '["', "[[", "[{", "[]")) and value.endswith("]"):
        with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            # NumPy writes no commas, and Python would join such neighbours into one text.
            return list(ast.literal_eval(_QUOTED.sub(lambda text: text[1] + "," * bool(text[2]), value)))
    return value


def item_name(item: Any) -> str:
    """An item of a path is a name, or an object such as {"id": 7, "name": "A"}."""
    if isinstance(item, Mapping):
        item = item.get("name") or item.get("title") or item.get("label")
    return cell_text(item)


def _cells(value: Any) -> Iterator[Cell]:
    if not isinstance(value := as_list(value), list):
        yield from filter(None, [item_name(value)])
    elif any(isinstance(item, list) for item in value):
        for item in value:
            yield from _cells(item)
    elif cell := tuple(filter(None, map(item_name, value))):
        yield cell


def _texts(cells: Iterable[Cell]) -> list[str]:
    return [text for cell in cells for text in ([cell] if isinstance(cell, str) else cell)]


def read_paths(
    distinct: Collection[Levels], options: ValueOptions, place: str
) -> dict[Levels, list[CategoryPath]]:
    """The categories of each distinct value. How to read one follows from them all."""
    cells = [cell for levels in distinct for level in levels for cell in level]
    lists = [cell for cell in cells if isinstance(cell, tuple)]
    separator, kind = options.separator, options.lists
    if any(len(levels) > 1 for levels in distinct):
        separator, kind = separator or _repeating_sign(distinct), "categories"
    elif kind == "levels":
        separator = "none"
    elif any(len(cell) > 1 for cell in lists):
        separator = separator or separator_in_lists(_texts(cells))
    splitter = Splitter(_texts(cells), separator, options.list_separator, place)
    if not kind:
        plain = [cell for cell in lists if not _holds_paths(cell, splitter)]
        if 20 * (len(lists) - len(plain)) > len(lists):
            kind = "categories"
        else:
            _check_levels(plain, "lists=levels", "lists=categories", place)
    paths = {levels: _paths_of(levels, splitter, kind) for levels in distinct}
    if not separator and splitter.separator in "|;":
        found = [path for each in paths.values() for path in each]
        _check_levels(found, f"separator={splitter.separator}", f"list_separator={splitter.separator}", place)
    return paths


def read_alone(levels: Levels, options: ValueOptions) -> list[CategoryPath]:
    """The categories of one record, by the options alone."""
    texts = _texts(cell for level in levels for cell in level)
    splitter = Splitter(texts, options.separator or ">", options.list_separator or "none", "")
    return _paths_of(levels, splitter, options.lists)


def _paths_of(levels: Levels, splitter: Splitter, lists: str | None) -> list[CategoryPath]:
    """A record's categories, without those that are only ancestors of its others."""
    if len(levels) == 1:
        paths = [path for cell in levels[0] for path in _in_cell(cell, splitter, lists)]
    else:
        paths = _across([_texts(level) for level in levels], splitter)
    ancestors = {path[:depth] for path in paths for depth in range(len(path))}
    return [path for path in dict.fromkeys(paths) if path and path not in ancestors]


def _holds_paths(cell: tuple[str, ...], splitter: Splitter) -> bool:
    return any(len(path) > 1 for text in cell for path in splitter.paths(text))


def _in_cell(cell: Cell, splitter: Splitter, lists: str | None) -> list[CategoryPath]:
    if isinstance(cell, str):
        return splitter.paths(cell)
    if lists == "levels" or not (lists or len(cell) == 1 or _holds_paths(cell, splitter)):
        return [tuple(map(unescaped, cell))]
    return [path for text in cell for path in splitter.paths(text)]


def repeats(upper: str, lower: str) -> str | None:
    """The separator, if `lower` is a whole path that starts with `upper`."""
    rest = lower.removeprefix(upper).lstrip() if upper and lower.startswith(upper) else ""
    return next((sign for sign in (">", "›", "»", *WEAKER[:4]) if rest.startswith(sign)), None)


def _repeating_sign(distinct: Collection[Levels]) -> str:
    """The separator of fields such as lvl0 `A` and lvl1 `A/B`, if most records have it. Else the arrow."""
    signs = [repeats(_texts(each[0])[0], _texts(each[1])[0]) for each in distinct if len(each) > 1]
    return next((sign for sign in WEAKER if 2 * signs.count(sign) > len(signs)), ">")


def _across(levels: list[list[str]], splitter: Splitter) -> list[CategoryPath]:
    """One field for each level, holding either whole paths, as InstantSearch's do, or names."""
    whole = [path for level in levels for text in level for path in splitter.paths(text)]
    levels = [list(map(unescaped, level)) for level in levels]
    tops = set(map(name_text, levels[0])) if levels else set()
    if any(len(path) > 1 for path in whole) and all(path and path[0] in tops for path in whole):
        return whole
    if len({len(level) for level in levels}) == 1:
        return list(zip(*levels, strict=True))
    path: CategoryPath = ()
    for level in levels:  # Below a level with several names, it is unknown which is whose parent.
        if len(level) > 1:
            return [(*path, name) for name in level]
        path += tuple(level)
    return [path]


def _check_levels(paths: list[CategoryPath], one: str, several: str, place: str) -> None:
    """In a tree, few paths have a top-level name again further down. In lists of tags, most do."""
    roots = {path[0] for path in paths if path}
    nested = {path: roots.intersection(path[1:]) - {path[0]} for path in paths if len(path) > 1}
    mixed = [path for path, again in nested.items() if again]
    if 2 * len(mixed) > len(nested) and 3 * len(set[str]().union(*nested.values())) > len(roots):
        raise InputError(
            f"{place}: is {list(mixed[0])!r:.200} one path or several categories? "
            f"Say which with --option '{one}' or --option '{several}'"
        )
