"""Finds the edits that match nothing, as after a typing error or a rebuild."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

from dcproxy.contracts.answer import CategoryPath
from dcproxy.edits.file import Edit, written
from dcproxy.edits.paths import key_of
from dcproxy.edits.topics import Edits
from dcproxy.model.tree import Tree


class Unmatched(NamedTuple):
    edit: Edit
    message: str


def unmatched(models: Sequence[Edits], phrases: bool) -> list[Unmatched]:
    """The edits that fit none of the models. With `phrases`, one that may name a phrase says so."""
    found, first = [], models[0]
    for edit in first.listed.edits:
        paths = [] if edit.kind == "pin" else [edit.subject]
        paths += [edit.target] if edit.kind in ("merge", "pin") else []
        for given in paths:
            if not any(_matches(each, edit, given) for each in models):
                place = f"{first.listed.file}:{edit.line}: {edit.kind}"
                found.append(Unmatched(edit, f"{place}: {_why(first, edit, given, phrases)}"))
                break
    return found


def _matches(edits: Edits, edit: Edit, given: CategoryPath) -> bool:
    paths = edits.paths
    path = edits.pinned_to(given) if edit.kind == "pin" else paths.original(given)
    if edit.kind != "merge" or given is not edit.target:
        return paths.is_category(path)
    # This very merge brings a category there, so the target needs another reason to exist.
    if edits.tree.find(path) is not None:
        return True
    if paths.is_move(paths.original(edit.subject)):
        return not _meant(edits.tree, path[:-1])
    return key_of(path) in paths.made


def _meant(tree: Tree, path: CategoryPath) -> str:
    """The model's name that is most like the first name of the path that it lacks, if one is near."""
    nearest = tree.nearest(path)
    lacking = path[int(tree.depths[nearest]) :]
    siblings = [tree.names[child] for child in tree.children(nearest)]
    return "".join(get_close_matches(lacking[0], siblings, n=1, cutoff=0.75)) if lacking else ""


def _why(edits: Edits, edit: Edit, given: CategoryPath, phrases: bool) -> str:
    tree, path = edits.tree, edits.paths.original(given)
    message = f"the model has no category {written(given)!r}"
    if meant := _meant(tree, path):
        message += f" (did you mean {meant!r}?)"
    if given is not edit.subject:
        return f"{message}, so this makes a new topic"
    if phrases and edits.paths.is_category(path[:-1]):
        return f"{message}, so this applies only to a phrase"
    return f"{message}, so this edit matches nothing"
