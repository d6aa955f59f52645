"""Finds the edits that match nothing, as after a typing error or a rebuild."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

from dcproxy.contracts.answer import CategoryPath
from dcproxy.edits.file import Edit, written
from dcproxy.edits.topics import Edits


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
    path = edits.pinned_to(given) if edit.kind == "pin" else edits.paths.original(given)
    if edit.kind == "merge" and given is edit.target:  # This very merge brings a category there.
        return edits.tree.find(path) is not None
    return edits.paths.is_category(path)


def _why(edits: Edits, edit: Edit, given: CategoryPath, phrases: bool) -> str:
    tree, path = edits.tree, edits.paths.original(given)
    message = f"the model has no category {written(given)!r}"
    nearest = tree.nearest(path)
    depth = int(tree.depths[nearest])
    siblings = [tree.names[child] for child in tree.children(nearest)]
    if close := get_close_matches(path[depth], siblings, n=1, cutoff=0.75):
        message += f" (did you mean {close[0]!r}?)"
    if given is not edit.subject:
        return f"{message}, so this makes a new topic"
    if phrases and edits.paths.is_category(path[:-1]):
        return f"{message}, so this applies only to a phrase"
    return f"{message}, so this edit matches nothing"
