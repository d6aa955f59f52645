"""The edits of one file on one model: for answers, for old ids and for stored tags."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from hashlib import blake2b
from itertools import islice, product

from msgspec.structs import replace

from dcproxy.contracts.answer import CategoryPath, Hit, Placement, node_id
from dcproxy.edits.file import EditList, key_of
from dcproxy.edits.paths import PathEdits, prefixes
from dcproxy.edits.words import Rule, WordRules, is_under
from dcproxy.model.tree import Tree

MOST_PINS = 1000
"""Every search of a tagged index carries the pinned ids, so past this number they do not apply there."""
_MOST_SPELLINGS = 256
_PATHS_REMEMBERED = 1 << 14

Cover = list[tuple[str, list[str]]]
"""The documents that hold any one of these ids, and none of the ids beside it."""


class Edits:
    """Immutable, so threads may share it."""

    def __init__(self, listed: EditList, tree: Tree) -> None:
        self.listed, self.tree = listed, tree
        self.paths = PathEdits(listed, tree)
        self.shown = lru_cache(_PATHS_REMEMBERED)(self._shown)
        """A category's path as it is now shown. The empty path is `other`."""
        self._count_changes = lru_cache(_PATHS_REMEMBERED)(self._count_changes_of)
        self._shown_phrase = lru_cache(_PATHS_REMEMBERED)(self.paths.shown_phrase)
        pins = listed.of("pin")
        self.pin_targets = {each: self.paths.destination(each) for each in {edit.target for edit in pins}}
        """The paths that the pins name, as the model spells them."""
        shown = {
            given: self.shown(path)
            for given, path in self.pin_targets.items()
            if not self.paths.is_dissolved(path)
        }
        self.pins: Mapping[str, CategoryPath] = {
            edit.subject[0]: shown[edit.target] for edit in pins if edit.target in shown
        }
        """The shown path of each pinned hit, by its id."""
        self.words = WordRules(
            Rule(path, word)
            for edit in listed.of("words")
            if not self.paths.is_dissolved(path := self.paths.destination(edit.subject))
            for word in edit.target
        )
        self.added = {node_id(path): path for path in self.paths.added.values()}
        """The topics that the model lacks and a stored tag may name, by their ids."""
        gone = filter(self.paths.is_dissolved, self.touched if self.paths.dissolved else ())
        self.dissolved = [category for category in map(tree.find, gone) if category]
        """The model's categories that no hit may go to."""
        moving = repr((self.words.rules, self.dissolved)) if self.words.rules or self.dissolved else ""
        self.membership = moving and blake2b(moving.encode(), digest_size=8).hexdigest()
        """Stands for the edits that change a document's tags. Empty if there are none."""

    def __bool__(self) -> bool:
        return bool(self.listed.edits)

    def worded(self, categories: list[CategoryPath], hits: Sequence[Hit]) -> list[CategoryPath]:
        """The hits' categories once the `words` edits have applied, still under their original names."""
        if not self.words.rules:
            return categories
        rules = map(self.words.deciding, hits, categories)
        return [rule.path if rule else path for rule, path in zip(rules, categories, strict=True)]

    def placed(self, placements: list[Placement], hits: Sequence[Hit]) -> list[Placement]:
        """The hits' placements as they are shown."""
        return list(map(self._placed, placements, hits)) if self else placements

    def topic(self, node: str, paths: Iterable[CategoryPath] = ()) -> CategoryPath | None:
        """The shown path that an old or new id means, or None if no edit touches its topic.

        The ids of phrases are found only among the shown `paths`. A hidden topic's path has no hits.
        """
        if not self:
            return None
        if found := self._shown_by_id.get(node):
            return found
        return next((path for path in set(paths) if path and node in self._phrase_ids(path)), None)

    def candidates(self, shown: CategoryPath, phrases: bool) -> list[CategoryPath]:
        """The model's paths for a path from an answer. A topic that only pins or words fill has none."""
        found = self._origins.get(key_of(shown))
        if not found and phrases and self.tree.find(shown) is None:
            found = self._origins.get(key_of(shown[:-1]))
        if found:
            return [path for path in found if self.tree.find(path)]
        only_pinned = self.tree.find(shown) is None and shown in self.pins.values()
        return [] if only_pinned else [shown]

    def recount(self, counts: Mapping[CategoryPath, int]) -> dict[CategoryPath, int]:
        """Counts by the model's paths become counts by shown paths. Both include descendants."""
        recounted: dict[CategoryPath, int] = {}
        for path, count in counts.items():
            for shown, sign in self._count_changes(path, bool(path) and path[:-1] in counts):
                recounted[shown] = recounted.get(shown, 0) + sign * count
        return {path: count for path, count in recounted.items() if count > 0}

    def cover(self, shown: CategoryPath) -> Cover:
        """The stored tags that stand at or under a shown topic. For the empty path, those under none."""

        def inside(path: CategoryPath) -> bool:
            return bool(path) and is_under(self.shown(path), shown)

        unedited = self.tree.find(shown)
        cover: dict[CategoryPath, list[str]] = {}
        for path in sorted({*self.touched, *([self.tree.path(unedited)] if unedited else [])}):
            if inside(path) and not inside(path[:-1]):
                cover[path] = []
            elif not inside(path) and inside(path[:-1]):
                top = next(prefix for prefix in reversed(prefixes(path)) if prefix in cover)
                cover[top].append(node_id(path))
        return [(node_id(path), left_out) for path, left_out in cover.items()]

    def prepare(self) -> None:
        """Work out now what the first old id or candidate would otherwise wait for."""
        _ = self._shown_by_id, self._origins

    def _shown(self, path: CategoryPath) -> CategoryPath:
        return self.paths.named(self.paths.visible(self.paths.moved(path)))

    def _count_changes_of(self, path: CategoryPath, in_parent: bool) -> list[tuple[CategoryPath, int]]:
        """The shown topics that gain a category's count, and those that lose it from its parent's."""
        signs = Counter[CategoryPath]()
        for shown, sign in ((self.shown(path), 1), (self.shown(path[:-1]), -in_parent)):
            signs.update({shown[:depth]: sign for depth in range(len(shown) + 1)})
        return [(shown, sign) for shown, sign in signs.items() if sign]

    def _placed(self, each: Placement, hit: Hit) -> Placement:
        pinned, reasons = self.pins.get(each.id), []
        category = each.path if each.category is None else each.category
        if pinned is None and self.words.rules and (rule := self.words.deciding(hit, category)):
            pinned, reasons = self.shown(rule.path), [rule.word]
        if pinned is not None:
            words = None if each.words is None else reasons
            return Placement(each.id, pinned, 1.0 if pinned else 0.0, words, pinned, pinned=True)
        if category == each.path:
            path = category = self.shown(each.path)
        else:
            path, is_phrase = self._shown_phrase(each.path)
            category = path[:-1] if is_phrase else path
        if path == each.path:
            return each
        return replace(each, path=path, category=category, confidence=each.confidence if path else 0.0)

    @cached_property
    def touched(self) -> list[CategoryPath]:
        """The model's categories at or under any that an edit names, and the added topics, ascending."""
        edits = self.paths
        named = {*edits.names, *edits.hidden, *edits.merges, *edits.merges.values()}
        return sorted({*self.added.values(), *(path for top in named for path in edits.subtree(top))})

    @cached_property
    def _origins(self) -> dict[tuple[str, ...], list[CategoryPath]]:
        found: dict[tuple[str, ...], list[CategoryPath]] = {}
        for path in self.touched:
            if self.paths.visible(moved := self.paths.moved(path)) == moved:
                found.setdefault(key_of(self.paths.named(moved)), []).append(path)
        return found

    @cached_property
    def _former_paths(self) -> dict[CategoryPath, set[CategoryPath]]:
        """Every path that a shown topic may have had in a link, whatever the order of the edits was."""
        edits, found = self.paths, dict[CategoryPath, set[CategoryPath]]()
        pinned = self.pin_targets.values()
        for path in filter(None, {*self.touched, *edits.names, *edits.hidden, *edits.merges, *pinned}):
            steps = list(edits.steps(path))
            spellings = found.setdefault(edits.named(steps[-1]), set())
            for step in steps:
                spellings.update(islice(product(*edits.all_names(step)), _MOST_SPELLINGS))
        return found

    @cached_property
    def _shown_by_id(self) -> dict[str, CategoryPath]:
        """A topic that is shown under an id today comes before one that had it, as when two names swap."""
        former = {node_id(old): path for path, olds in sorted(self._former_paths.items()) for old in olds}
        shown = {prefix for path in self._former_paths for prefix in prefixes(path)}
        return former | {node_id(path): path for path in shown}

    def _phrase_ids(self, shown: CategoryPath) -> Iterator[str]:
        parents = self._former_paths.get(shown[:-1], {shown[:-1]})
        olds = (*self._former_paths.get(shown, ()), *self._former_paths.get(shown[-1:], ()))
        for parent, name in product(parents, {shown[-1], *(old[-1] for old in olds)}):
            if (*parent, name) != shown:
                yield node_id((*parent, name))
