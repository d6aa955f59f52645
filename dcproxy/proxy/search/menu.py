"""InstantSearch's hierarchical menu: which topics a search chooses, and the counts that it gets."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import partial
from operator import itemgetter

from msgspec import Struct

from dcproxy.contracts.answer import Answer, CategoryPath, Node, node_id
from dcproxy.contracts.menu import Counts, MenuSearch, MenuSource
from dcproxy.contracts.search import Place, Request
from dcproxy.proxy.options import MAX_TOPICS
from dcproxy.proxy.outcome import Refusal
from dcproxy.proxy.search.plan import Chosen
from dcproxy.proxy.topics import OTHER

SEPARATOR = " > "
_OTHER = ("Other",)
"""The menu's entry for the hits under no topic."""
_ANGLE = "\N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK}"
"""Stands for `>` inside a name, which the widget would take for the start of another level."""
_NEVER_SHOWN = {SEPARATOR: 0}
"""An entry with no parent, which the widget does not draw."""
_MAX_LEVEL = 99
_MAX_SEARCHES = 100
_ATTRIBUTE = re.compile(r"(dcproxy\.)?lvl(\d{1,2})(?:\.keyword)?")
_AS_FIELD = re.compile(rb"""["'(\s](dcproxy\.)?lvl\d{1,2}(?:\.keyword)?(?:\\?"|\s)?\s*(?:[:=!}]|IN |NOT )""")

Choice = tuple[CategoryPath, ...]
"""Entries of the menu, as the menu spells them. A hit must stand under any one."""


class Menu(Struct, frozen=True):
    """One search's use of the menu."""

    asked: MenuSearch
    choice: Choice | None

    @property
    def filters(self) -> bool:
        """False if only the menu's counts are asked for, which follow from the tree alone."""
        return self.choice is not None and (self.asked.wants_hits or self.asked.has_other_facets)

    @property
    def chosen(self) -> Chosen:
        """Filters that exclude each other give an id that no topic has."""
        if self.choice is None:
            return {}
        chosen: Chosen = dict.fromkeys(map(node_id, self.choice or [("",)]))
        for entry in self.choice:
            path = tuple(name.replace(_ANGLE, ">") for name in entry)
            chosen |= {OTHER: None} if entry == _OTHER else {node_id(path): path}
        return chosen

    def counts(self, answer: Answer | None) -> tuple[Counts, int | None]:
        """Each facet's values, largest first. Also the number of matches, if no filter has found that."""
        entries, total = _entries(answer) if answer else {}, None
        if answer and self.choice is not None:
            total = None if self.filters else sum(entries.get(path, 0) for path in self.choice)
            entries = _within(entries, self.choice)
        # A chosen entry stays in the menu without hits too, so that a person can see it and take it back.
        kept = {path[:depth] for path in self.choice or () for depth in range(1, len(path) + 1)}
        ranked = sorted((dict.fromkeys(sorted(kept), 0) | entries).items(), key=itemgetter(1), reverse=True)
        counts, levels = {}, defaultdict(list)
        for entry in ranked:
            levels[len(entry[0]) - 1].append(entry)
        for name, facet in self.asked.facets.items():
            counts[name] = {
                SEPARATOR.join(path): count
                for rank, (path, count) in enumerate(levels[facet.level])
                if path in kept or (count and (facet.size is None or rank < facet.size))
            }
            if self.asked.needs_values and not counts[name]:
                counts[name] = _NEVER_SHOWN
        return counts, total


Menus = dict[Place, Menu]


def take_menus(source: MenuSource, request: Request, short_names: bool) -> tuple[bytes, Menus]:
    """The body that the backend gets, and each search that uses the menu.

    With `short_names`, `lvl0` is ours as well as `dcproxy.lvl0`.
    """
    body, searches = source.take_menu(request, partial(_level, short_names))
    if any(each.has_stray_filter for each in searches):
        raise stray_filter()
    menus = {
        each.place: Menu(each, _choice(each.filters)) for each in searches if each.facets or each.filters
    }
    if menus and len(searches) > _MAX_SEARCHES:
        raise Refusal(400, "too-large", f"a request for the menu may hold at most {_MAX_SEARCHES} searches")
    return body, menus


def stray_filter() -> Refusal:
    message = "a filter on dcproxy.lvlN applies only in a search, as InstantSearch writes it; use dc.category"
    return Refusal(400, "unreadable", message)


def refuse_unread_filter(short_names: bool, start: bytes, piece: bytes) -> None:
    """For a piece of a body that is too large or too deep to be read."""
    if b"lvl" in piece and any(match[1] or short_names for match in _AS_FIELD.finditer(piece)):
        raise stray_filter()


def _level(short_names: bool, attribute: object) -> int | None:
    match = _ATTRIBUTE.fullmatch(attribute) if isinstance(attribute, str) else None
    return int(match[2]) if match and (match[1] or short_names) else None


def _choice(filters: list[list[str]]) -> Choice | None:
    """The topmost entries that pass every filter."""
    choice: set[CategoryPath] | None = None
    for values in filters:
        # InstantSearch puts a backslash before a leading minus, which would otherwise mean "not".
        paths = {tuple(re.sub(r"^\\-", "-", value).split(SEPARATOR, _MAX_LEVEL)) for value in values}
        if len(paths) > MAX_TOPICS:
            raise Refusal(400, "bad-option", f"a filter may name at most {MAX_TOPICS} topics")
        if choice is not None:
            paths = {path for path in paths if _under_any(path, choice)} | {
                path for path in choice if _under_any(path, paths)
            }
        choice = {path for path in paths if not _under_any(path[:-1], paths)}
    return None if choice is None else tuple(sorted(choice))


def _entries(answer: Answer) -> dict[CategoryPath, int]:
    counts: dict[CategoryPath, int] = {_OTHER: answer.other.count}
    for path, count in _path_counts(answer.tree):
        entry = tuple(name.replace(">", _ANGLE) for name in path) if ">" in "".join(path) else path
        counts[entry] = counts.get(entry, 0) + count
    return counts


def facet_levels(tree: list[Node]) -> dict[str, dict[str, int]]:
    """For `proxy.facets`: `{"lvl0": {"Science": 21}, "lvl1": {"Science > Biology": 21}}`."""
    levels: dict[str, dict[str, int]] = {}
    for path, count in _path_counts(tree):
        level, name = levels.setdefault(f"lvl{len(path) - 1}", {}), SEPARATOR.join(path)
        level[name] = level.get(name, 0) + count
    return levels


def _path_counts(nodes: list[Node], depth: int = 0) -> Iterator[tuple[CategoryPath, int]]:
    """Each path in a tree with its count, also those inside a merged chain."""
    for node in nodes:
        for length in range(depth + 1, len(node.path) + 1):
            yield node.path[:length], node.count
        if node.children:
            yield from _path_counts(node.children, len(node.path))


def _within(counts: dict[CategoryPath, int], choice: Choice) -> dict[CategoryPath, int]:
    """An entry under a chosen one keeps its count. One above counts only the chosen ones under it."""
    inside = {path: count for path, count in counts.items() for top in choice if path[: len(top)] == top}
    for path in counts.keys() & choice:
        for length in range(1, len(path)):
            inside[path[:length]] = inside.get(path[:length], 0) + counts[path]
    return inside


def _under_any(path: CategoryPath, tops: Collection[CategoryPath]) -> bool:
    return any(path[:length] in tops for length in range(1, len(path) + 1))
