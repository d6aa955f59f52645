"""Splits a column's text into paths, by the separator that the whole column uses."""

import ast
import re
from collections.abc import Iterable
from contextlib import suppress

from dcproxy.errors import InputError
from dcproxy.toolkit.directories import name_key

ARROW = re.compile(r"(?:\s[-=])?>+|&gt;|[›»→＞]")
WEAKER = ("::", "|", "\\", "/", ";", " - ", ":")
AFTER_LIST_MARK = re.compile(r"[,;|\n]([^>›»→]{1,200})(?=[>›»→])")


class Splitter:
    """Reads the `values` of one column as paths. `given` is the separator, if the user named it."""

    def __init__(self, values: Iterable[str], given: str | None, place: str) -> None:
        distinct = {" ".join(value.split()) for value in values if not _as_list(value)} - {""}
        self._separator = given or (">" if any(map(ARROW.search, distinct)) else _weaker(distinct, place))
        self._guessing = given is None
        nested = (names for value in distinct if len(names := self._names(value)) > 1)
        self._roots = {name_key(names[0]) for names in nested}

    def paths(self, value: str) -> list[list[str]]:
        """Usually one path. `A > B, C > D` is two if other paths start with C."""
        if names := _as_list(value):
            return [self._names(name) for name in names] if all(map(ARROW.search, names)) else [names]
        if self._separator != ">" or not self._guessing:
            return [self._names(value)]
        if not ARROW.search(value):  # A row that was typed with another separator.
            options = (value.split(separator) for separator in WEAKER)
            return [next((names for names in options if name_key(names[0]) in self._roots), [value])]
        return [self._names(part) for part in self._listed(value)]

    def _names(self, value: str) -> list[str]:
        if self._separator == "none":
            return [value]
        return ARROW.split(value) if self._separator == ">" else value.split(self._separator)

    def _listed(self, value: str) -> Iterable[str]:
        start = 0
        for mark in re.finditer(r"[,;|\n]", value):
            following = AFTER_LIST_MARK.match(value, mark.start())
            if (
                following
                and name_key(following[1]) in self._roots
                and ARROW.search(value, start, mark.start())
            ):
                yield value[start : mark.start()]
                start = mark.end()
        yield value[start:]


def _weaker(values: set[str], place: str) -> str:
    """A sign such as `/` is the separator if most paths have it. If few do, it may be part of a name."""
    having = {sign: sorted(value for value in values if sign in value) for sign in WEAKER}
    for sign, nested in having.items():
        deeper = {value.partition(sign)[0].strip() for value in nested}
        if nested and 2 * len(nested) > len(values - deeper):
            return sign
    for sign in WEAKER[:4]:
        if having[sign]:
            raise InputError(
                f"{place}: is {having[sign][0][:80]!r} a path or one name? "
                f"Say which with --option 'separator={sign}' or --option separator=none"
            )
    return "none"


def _as_list(value: str) -> list[str]:
    """The names in `["A", "B"]` or `['A', 'B']`, as a script writes a list into a cell."""
    if value.startswith(("['", '["')) and value.endswith("]"):
        with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            return [str(name) for name in ast.literal_eval(value)]
    return []
