"""The category that a hit carries in its own record, under the setting `search.fields.category`."""

import re
from functools import cached_property, lru_cache

from dcproxy.classify.rules import Rules
from dcproxy.contracts.answer import CategoryPath, Hit, Placement
from dcproxy.model.tree import Tree
from dcproxy.text.names import lookup_key

_MOST_NAMES = 32
_OTHER_SEPARATORS = re.compile(r"[/|›»\\]|::")


class Carried:
    def __init__(self, tree: Tree, rules: Rules) -> None:
        self._tree, self._rules = tree, rules
        self._path = lru_cache(1 << 14)(self._read)

    def keep(self, hits: list[Hit], placements: list[Placement]) -> None:
        """Change the placements. A phrase stays only if it already stands under the hit's own category."""
        for hit, each in zip(hits, placements, strict=True):
            if hit.category and (path := self._path(hit.category)):
                if each.category != path:
                    each.path = each.category = path
                    each.words, each.followed = each.words and [], False
                each.confidence = 1.0

    def known(self, hit: Hit) -> CategoryPath:
        """As much of the hit's own category as the model has: a stored tag can name no other."""
        return self._tree.path(self._tree.nearest(self._path(hit.category))) if hit.category else ()

    def _read(self, values: tuple[str, ...]) -> CategoryPath:
        """The values are the names of one path, or each is a path. The model's spelling is used."""
        paths = [_names(value.split(">")) for value in values]
        longest = max(paths, key=len)
        written = longest if len(longest) > 1 else sum(paths, ())[:_MOST_NAMES]
        readings = [written, *paths, *(_names(_OTHER_SEPARATORS.split(value)) for value in values)]
        found = next(filter(None, map(self._tree.find, readings)), None)
        if not found and len(written) == 1:
            found = self._by_name.get(lookup_key(written[0]))
        known = self._tree.path(found or self._tree.nearest(written))
        path = known if found else (*known, *written[len(known) :])
        return path if self._rules.allows(path) else ()

    @cached_property
    def _by_name(self) -> dict[str, int | None]:
        """Each category under its last name, or None where several share it."""
        found: dict[str, int | None] = {}
        for category in range(1, len(self._tree)):
            key = lookup_key(self._tree.names[category])
            found[key] = None if key in found else category
        return found


def _names(parts: list[str]) -> CategoryPath:
    return tuple(filter(None, map(str.strip, parts)))[:_MOST_NAMES]
