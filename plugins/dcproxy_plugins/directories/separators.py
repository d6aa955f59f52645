"""Splits text into paths, by the signs that all the values of its column use."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from dcproxy.errors import InputError
from dcproxy.toolkit.directories import name_key
from dcproxy_plugins.directories.cells import unescaped
from dcproxy_plugins.directories.judging import share

ARROW = re.compile(r"(?:\s[-=])?>+|[›»→＞]")
WEAKER = ("::", "|", "\\", "/", ";", " - ", ":")
LIST_MARKS = ",;|\n"
DEPTH = re.compile(r"(\d\d?)(?:[/|>]|-(?=.*/))")

_SIGNS = "/,>|;"
_STAND_INS = "\ufdd0\ufdd1\ufdd2\ufdd3\ufdd4"
"""Code points that no text holds. One takes the place of each escaped sign while a value is split."""
_ESCAPE = re.compile(rf"\\([{_SIGNS}])")
_RESTORE = str.maketrans(_STAND_INS, _SIGNS)


class Splitter:
    """Reads the `values` of one column as paths.

    `separator` stands between the names of a path, and `list_separator` between two paths. Either may be
    `none`, or None to find it from the values.
    """

    def __init__(
        self, values: Iterable[str], separator: str | None, list_separator: str | None, place: str
    ) -> None:
        self._list_separator = list_separator or ("none" if separator in (">", "none") else None)
        distinct = {piece for value in values for piece in self._at_given_marks(_masked(value))} - {""}
        self._is_guessed = separator is None
        self.separator = separator or _guess_separator(distinct, place)
        self._has_depths = self._start_with_depths(distinct)
        self._roots = {name_key(names[0]) for value in distinct if len(names := self._names(value)) > 1}
        if not self._list_separator:
            self._check_lists({piece for value in distinct for piece in self._before_roots(value)}, place)

    def paths(self, value: str) -> list[tuple[str, ...]]:
        """Usually one path. `A > B, C > D` is two if other paths start with C."""
        value = _masked(value)
        pieces = self._at_given_marks(value) if self._list_separator else self._before_roots(value)
        return [
            tuple(" ".join(name.translate(_RESTORE).split()) for name in self._retyped(piece) if name.strip())
            for piece in pieces
        ]

    def _names(self, value: str) -> list[str]:
        return self._split(DEPTH.sub("", value, count=1) if self._has_depths else value)

    def _split(self, value: str) -> list[str]:
        if self.separator == "none":
            return [value]
        return ARROW.split(value) if self.separator == ">" else value.split(self.separator)

    def _retyped(self, value: str) -> list[str]:
        """The names. Among paths with arrows, a row that was typed with another separator counts too."""
        if self._is_guessed and self.separator == ">" and not ARROW.search(value):
            for names in (value.split(separator) for separator in WEAKER):
                if name_key(names[0]) in self._roots and len(names) > 1:
                    return names
        return self._names(value)

    def _start_with_depths(self, values: Collection[str]) -> bool:
        """Whether the values are facets such as `0/A` and `1/A/B`, or `0-A/` and `1-A/B/`."""
        offsets, deepest = set(), 0
        for value in values:
            if not (prefix := DEPTH.match(value)):
                return False
            depth = sum(bool(name.strip()) for name in self._split(value[prefix.end() :]))
            offsets.add(depth - int(prefix[1]))
            deepest = max(deepest, depth)
        return offsets == {1} or (offsets == {0} and deepest > 1)

    def _at_given_marks(self, value: str) -> list[str]:
        if self._list_separator in (None, "none"):
            return [value]
        return [piece.strip() for piece in value.split(self._list_separator)]

    def _before_roots(self, value: str) -> Iterator[str]:
        """Cuts the value at each comma or like mark that stands between a path and another path's start."""
        start = 0
        for mark in re.finditer(f"[{LIST_MARKS}]", value):
            following = self._names(value[mark.end() : mark.end() + 200].lstrip())
            if (
                mark[0] not in self.separator
                and len(following) > 1
                and name_key(following[0]) in self._roots
                and len(self._names(value[start : mark.start()])) > 1
            ):
                yield value[start : mark.start()]
                start = mark.end()
        yield value[start:].strip()

    def _check_lists(self, values: set[str], place: str) -> None:
        """A comma is probably no part of a name if what stands around it also occurs in other values."""
        whole = {name_key(value) for value in values} | self._roots
        for mark in (mark for mark in LIST_MARKS if mark not in self.separator):
            seen = Counter(name_key(part) for value in values for part in set(value.split(mark)))
            having = sorted(value for value in values if mark in value)
            lists = [
                value
                for value in having
                if all(seen[name_key(part)] > 1 for part in value.split(mark))
                or all(name_key(self._names(part)[0]) in whole for part in value.split(mark)[1:])
            ]
            if 3 * len(lists) > len(having):
                raise InputError(
                    f"{place}: is {lists[0].translate(_RESTORE)[:120]!r} one category or several? Say which "
                    f"with --option list_separator=none or --option 'list_separator={repr(mark)[1:-1]}'"
                )


def _masked(value: str) -> str:
    """The value without entities, and with stand-ins for escaped signs. Beside a `>`, `&gt;` is one too."""
    if "&" in value:
        value = unescaped(value.replace("&gt;", "\\>") if ">" in value else value)
    return _ESCAPE.sub(lambda sign: _STAND_INS[_SIGNS.index(sign[1])], value) if "\\" in value else value


def separator_in_lists(names: Iterable[str]) -> str:
    """The separator of values that come in lists. There, a sign that many lack belongs to a name."""
    values = set(map(_masked, names))
    if share(map(ARROW.search, values)) > 0.5 or any(re.search(r"\s[>›»→]\s", value) for value in values):
        return ">"
    return _common_sign(values, (">", *WEAKER), 0.8) or "none"


def _common_sign(values: set[str], signs: Iterable[str], least: float = 0.5) -> str | None:
    """The first sign that most values have. Top-level categories cannot have it, so they do not count."""
    for sign in signs:
        nested = [value for value in values if sign in value]
        roots = {value.partition(sign)[0].strip() for value in nested}
        if nested and len(nested) > least * len(values - roots):
            return sign
    return None


def _guess_separator(values: set[str], place: str) -> str:
    """Any arrow decides. A sign such as `/` must be in most paths, since it may also be part of a name."""
    if any(map(ARROW.search, values)):
        return ">"
    if found := _common_sign(values, WEAKER):
        pieces = {piece.strip() for value in values for piece in value.split(found)}
        if found in LIST_MARKS and _common_sign(pieces, "/", 0.8):  # A/B|C/D is two paths.
            return "/"
        return found
    for sign in WEAKER[:4]:
        if having := [value for value in values if sign in value]:
            several = f", or --option 'list_separator={sign}' if it is several" if sign in LIST_MARKS else ""
            raise InputError(
                f"{place}: is {min(having)[:80]!r} a path or one name? "
                f"Say which with --option 'separator={sign}' or --option separator=none{several}"
            )
    return "none"
