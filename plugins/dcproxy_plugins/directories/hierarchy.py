"""Paths from links to parents, as a thesaurus or a database table gives them."""

from collections.abc import Collection, Mapping
from graphlib import CycleError, TopologicalSorter

from dcproxy.contracts.answer import CategoryPath
from dcproxy.errors import InputError
from dcproxy.toolkit.directories import checked_path


def paths_from_parents(
    names: Mapping[str, str], parents: Mapping[str, Collection[str]], place: str
) -> dict[str, CategoryPath]:
    """Each id's shortest path, and of several the first in alphabetical order. Parents are in `names`."""
    try:
        order = list(TopologicalSorter({node: parents.get(node, ()) for node in names}).static_order())
    except CycleError as error:
        cycle = [names[node] for node in error.args[1]]
        shown = " > ".join(cycle if len(cycle) <= 10 else [*cycle[:8], "…", cycle[-1]])
        raise InputError(f"{place}: the categories form a cycle: {shown}") from None
    paths: dict[str, CategoryPath] = {}
    for node in order:
        above = (paths[parent] for parent in parents.get(node, ()))
        shortest = min(above, key=lambda path: (len(path), path), default=())
        paths[node] = checked_path((*shortest, names[node]), place)
    return paths
