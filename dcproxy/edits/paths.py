"""What the edits do to a path: merges move it, a hidden topic cuts it short, and then its names change."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from dcproxy.contracts.answer import CategoryPath
from dcproxy.edits.file import Edit, EditList, Key, key_of, written
from dcproxy.errors import ConfigError
from dcproxy.model.tree import Tree

NO_TOPIC = ("other",)
_LONGEST_CHAIN = 20


def prefixes(path: CategoryPath) -> list[CategoryPath]:
    """`A` and `A > B` for `A > B`."""
    return [path[:depth] for depth in range(1, len(path) + 1)]


class PathEdits:
    """The edits of a file as they concern paths, on one model's tree.

    A single name that is no category also stands for that phrase under any category.
    """

    def __init__(self, listed: EditList, tree: Tree) -> None:
        self._tree = tree
        self._renamed_to: dict[Key, str] = {}
        """The original name, under the key of the parent's path and a new name or another spelling."""
        self.names: dict[CategoryPath, tuple[str, ...]] = {}
        """Each renamed topic's new names. The last is shown."""
        for edit in self._in_order(listed.of("rename")):
            path = self.original(edit.subject)
            self.names[path] = (*self.names.get(path, ()), *edit.target)
            self._renamed_to |= {key_of((*path[:-1], name)): path[-1] for name in edit.target}
        self.added: dict[Key, CategoryPath] = {}
        """The topics that `words` edits make, and the model lacks."""
        self._added_under: dict[Key, list[CategoryPath]] = {}
        for edit in listed.of("words"):
            self._add(self.destination(edit.subject))
        self.dissolved = [self.original(edit.subject) for edit in listed.of("dissolve")]
        self.hidden = [*(self.original(edit.subject) for edit in listed.of("hide")), *self.dissolved]
        """A dissolved topic is hidden too, for the sake of phrases and of tags that were written before."""
        merges = self._read_merges(listed)
        self._merges = {key_of(path): target for path, (target, _) in merges.items()}
        self.merges = {path: target for path, (target, _) in merges.items()}
        for path, (_, edit) in merges.items():
            if key_of(end := self.moved(path)) in self._merges or key_of(end)[: len(path)] == key_of(path):
                raise ConfigError(
                    f"{listed.file}:{edit.line}: merge: {written(edit.subject)!r} would end up inside itself"
                )
        self._hidden = {key_of(self.moved(path)) for path in self.hidden}
        self._dissolved = {key_of(self.moved(path)) for path in self.dissolved}
        self._names = {
            key: names for path, names in self.names.items() for key in self._places_under_own_name(path)
        } | {key_of(path): names for path, names in self.names.items()}

    def _add(self, path: CategoryPath) -> None:
        for depth in range(int(self._tree.depths[self._tree.nearest(path)]) + 1, len(path) + 1):
            if (key := key_of(path[:depth])) not in self.added:
                self.added[key] = path[:depth]
                self._renamed_to.setdefault(key, path[depth - 1])
                for prefix in prefixes(key):
                    self._added_under.setdefault(prefix, []).append(path[:depth])

    def _in_order(self, renames: list[Edit]) -> list[Edit]:
        """Parents first, and an edit of a new name after the edit that gives it."""
        givers = {key_of((*edit.subject[:-1], name)): edit for edit in renames for name in edit.target}

        def rank(edit: Edit) -> tuple[int, int]:
            steps = 0
            while steps < _LONGEST_CHAIN and (giver := givers.get(key_of(edit.subject))):
                if self._tree.find(edit.subject) is not None:
                    break
                edit, steps = giver, steps + 1
            return len(edit.subject), steps

        return sorted(renames, key=rank)

    def _places_under_own_name(self, path: CategoryPath) -> Iterator[Key]:
        """A topic's new name goes along when an ancestor is merged, and ends when the topic itself is."""
        for key in map(key_of, self.steps(path)):
            yield key
            if key in self._merges:
                return

    def _read_merges(self, listed: EditList) -> dict[CategoryPath, tuple[CategoryPath, Edit]]:
        """A topic that is both hidden and merged is hidden."""
        merges, hidden = {}, set(map(key_of, self.hidden))
        for edit in listed.of("merge"):
            path, target = self.original(edit.subject), self.original(edit.target)
            if key_of(path) not in hidden and key_of(path) != key_of(target):
                merges[path] = target, edit
        return merges

    def original(self, given: CategoryPath) -> CategoryPath:
        """A path as the model spells it. A person may write a topic's original name or a new one."""
        path = self._tree.path(self._tree.nearest(given))
        for name in given[len(path) :]:
            if (category := self._tree.find((*path, name))) is not None:
                path = self._tree.path(category)
            else:
                path = (*path, self._renamed_to.get(key_of((*path, name)), name))
        return path

    def destination(self, given: CategoryPath) -> CategoryPath:
        """Where a pin or a word leads. `Other` is no topic, unless the model has a category of that name."""
        path = self.original(given)
        return () if key_of(path) == NO_TOPIC and self._tree.find(path) is None else path

    def is_dissolved(self, path: CategoryPath) -> bool:
        """Whether it is in a dissolved topic, once the merges are made."""
        return bool(self._dissolved) and not self._dissolved.isdisjoint(prefixes(key_of(self.moved(path))))

    def moved(self, path: CategoryPath) -> CategoryPath:
        """The path after merges."""
        return list(self.steps(path))[-1] if self._merges else path

    def steps(self, path: CategoryPath) -> Iterator[CategoryPath]:
        """The path, and then the path after each merge. The deepest goes first, and none applies twice."""
        used: set[Key] = set()
        yield path
        while sources := [key for key in prefixes(key_of(path)) if key in self._merges and key not in used]:
            used.add(source := sources[-1])
            path = (*self._merges[source], *path[len(source) :])
            yield path

    def visible(self, moved: CategoryPath) -> CategoryPath:
        """The part of a moved path that is above any hidden topic."""
        return next((moved[: len(key) - 1] for key in prefixes(key_of(moved)) if key in self._hidden), moved)

    def named(self, moved: CategoryPath) -> CategoryPath:
        return tuple(names[-1] for names in self.all_names(moved))

    def all_names(self, moved: CategoryPath) -> list[tuple[str, ...]]:
        """For each level of a moved path, every name that it has had, ending in the one that is shown."""
        keys = prefixes(key_of(moved))
        return [(name, *self._names.get(key, ())) for name, key in zip(moved, keys, strict=True)]

    def shown_phrase(self, path: CategoryPath) -> tuple[CategoryPath, bool]:
        """A path that ends in a phrase as it is shown, and whether it still ends in one."""
        moved = self.moved(path)
        if self._is_phrase(moved[-1:]) and (target := self.moved(moved[-1:])) != moved[-1:]:
            moved = (*moved[:-1], *target) if self._is_phrase(target) else target
        visible = self.visible(moved)
        if visible != moved or self.is_category(moved):
            return self.named(visible), False
        named, alone = self.named(moved), key_of(moved[-1:])
        if self._is_phrase(moved[-1:]) and alone in self._hidden:
            return named[:-1], False
        if self._is_phrase(moved[-1:]) and key_of(moved) not in self._names:
            named = (*named[:-1], *self.named(moved[-1:]))
        return named, True

    def is_category(self, path: CategoryPath) -> bool:
        """Whether the model has it, a `words` edit makes it, or a merge has brought such a topic there."""
        return (
            self._tree.find(path) is not None or (key := key_of(path)) in self.added or key in self._arrivals
        )

    def subtree(self, path: CategoryPath) -> Iterator[CategoryPath]:
        """The model's categories and the added topics, at and under a path."""
        yield from self._added_under.get(key_of(path), ())
        if (category := self._tree.find(path)) is not None:
            yield from map(self._tree.path, range(category, int(self._tree.ends[category])))

    def is_move(self, source: CategoryPath) -> bool:
        """Whether a topic is merged into a path that ends in one of its own names."""
        target = self.merges.get(source)
        return target is not None and key_of(target)[-1] in key_of(self.all_names(source)[-1])

    @cached_property
    def made(self) -> set[Key]:
        """The topics that merges make on purpose: those that moves lead to, and subtopics that go along."""
        targets = [target for source, target in self.merges.items() if self.is_move(source)]
        paths = {prefix for target in targets for prefix in prefixes(target)}
        paths |= {path for source in self.merges for path in self.subtree(source)}
        along = (
            after
            for path in paths
            for before, after in pairwise(self.steps(path))
            if before not in self.merges
        )
        return set(map(key_of, (*paths, *along)))

    @cached_property
    def _arrivals(self) -> set[Key]:
        moved = (step for source in self.merges for path in self.subtree(source) for step in self.steps(path))
        return {key for path in moved for key in prefixes(key_of(path))}

    def _is_phrase(self, path: CategoryPath) -> bool:
        return len(path) == 1 and not self.is_category(path)
