"""Finds the edits that match nothing, as after a typing error or a rebuild."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import cache
from typing import Literal, NamedTuple

from dcproxy.contracts.answer import CategoryPath
from dcproxy.edits.file import Edit, key_of, written
from dcproxy.edits.paths import prefixes
from dcproxy.edits.topics import Edits
from dcproxy.model.tree import Tree

Effect = Literal["makes a new topic", "applies only to a phrase", "edit matches nothing"]


class Unmatched(NamedTuple):
    edit: Edit
    edits: Edits
    given: CategoryPath
    """The path in the edit that the model lacks."""
    effect: Effect

    @property
    def message(self) -> str:
        """Worked out only on request, since looking for a similar name is slow."""
        similar = _similar_name(self.edits.tree, self.edits.paths.original(self.given))
        hint = f" (did you mean {similar!r}?)" if similar else ""
        place = f"{self.edits.listed.file}:{self.edit.line}: {self.edit.kind}"
        return f"{place}: the model has no category {written(self.given)!r}{hint}, so this {self.effect}"


def unmatched(
    models: Sequence[Edits],
    phrases: bool,
    taught: Iterable[CategoryPath] = (),
    gone: Iterable[CategoryPath] = (),
) -> list[Unmatched]:
    """The edits that fit none of the models. With `phrases`, one that may name a phrase says so.

    `taught` are topics that the next retraining will add, and `gone` those that the last one dissolved.
    """
    left_out = set(map(key_of, gone))
    first = models[0]
    filled = (step for path in (*first.pin_targets.values(), *taught) for step in first.paths.steps(path))
    made = {key_of(prefix) for path in filled for prefix in prefixes(path)}

    @cache
    def exists(given: CategoryPath) -> bool:
        was_dissolved = not left_out.isdisjoint(prefixes(key_of(first.paths.original(given))))
        return was_dissolved or any(each.paths.is_category(each.paths.destination(given)) for each in models)

    def faults(edit: Edit) -> Iterator[tuple[CategoryPath, Effect]]:
        if edit.kind != "pin" and not exists(edit.subject):
            path = first.paths.original(edit.subject)
            if key_of(path) not in made:
                is_phrase = phrases and first.paths.is_category(path[:-1])
                yield edit.subject, "applies only to a phrase" if is_phrase else "edit matches nothing"
        if (edit.kind == "pin" and not exists(edit.target)) or (
            edit.kind == "merge" and not any(_has_target(each, edit) for each in models)
        ):
            yield edit.target, "makes a new topic"

    edits = first.listed.edits
    return [Unmatched(edit, first, *fault) for edit in edits if (fault := next(faults(edit), None))]


def _has_target(edits: Edits, merge: Edit) -> bool:
    """This very merge brings a category there, so the target needs another reason to exist."""
    paths = edits.paths
    path = paths.original(merge.target)
    if edits.tree.find(path) is not None or key_of(path) in paths.added or paths.is_dissolved(path):
        return True
    if paths.is_move(paths.original(merge.subject)):
        return not _similar_name(edits.tree, path[:-1])
    return key_of(path) in paths.made


def _similar_name(tree: Tree, path: CategoryPath) -> str:
    """The model's name that is most like the first name of the path that it lacks, if one is near."""
    nearest = tree.nearest(path)
    if not (lacking := path[int(tree.depths[nearest]) :]):
        return ""
    siblings = [tree.names[child] for child in tree.children(nearest)]
    return "".join(get_close_matches(lacking[0], siblings, n=1, cutoff=0.75))
