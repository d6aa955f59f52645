"""Searches whose hits carry their true category or their sense."""

from pathlib import Path
from typing import Any, NamedTuple

from dcproxy.building.sources.paths import checked_path
from dcproxy.contracts.answer import CategoryPath, Search
from dcproxy.errors import InputError, placed_at
from dcproxy.files.jsonlines import read_json_lines
from dcproxy.text.names import name_key
from dcproxy.wire.searches import read_search


class LabelledSearch(NamedTuple):
    """The labels are by hit id. A hit without one is classified with the others, but not judged."""

    search: Search
    paths: dict[str, CategoryPath]
    senses: dict[str, str]


def read_labelled(file: Path | str) -> list[LabelledSearch]:
    """The searches of a JSON Lines file that have any label."""
    searches = [each for line in read_json_lines(file) if (each := _labelled(*line)).paths or each.senses]
    if not searches:
        raise InputError(
            f'{file}: no hit has a label; give hits their true "path", such as ["Animals", "Cats"],'
            ' or a "sense". Without labels, see `dcproxy power-law`'
        )
    return searches


def _labelled(place: str, value: Any) -> LabelledSearch:
    with placed_at(place):
        labelled = LabelledSearch(read_search(value), {}, {})
    for hit, given in zip(labelled.search.hits, _member(value, "hits"), strict=True):
        where = f"{place}: hit {hit.id[:60]!r}"
        if path := _path(_member(given, "path"), where):
            labelled.paths[hit.id] = path
        if sense := _sense(_member(given, "sense"), where):
            labelled.senses[hit.id] = sense
    return labelled


def _member(value: dict[str, Any], name: str) -> Any:
    return {key.lower(): inner for key, inner in value.items()}.get(name)


def _path(given: Any, where: str) -> CategoryPath:
    names = given.split(">") if isinstance(given, str) else [] if given is None else given
    if not isinstance(names, list) or any(type(name) not in (str, int, type(None)) for name in names):
        raise InputError(f'{where}: write the path as a list of names, or as "Animals > Cats"')
    return checked_path(tuple(str(name) for name in names if name is not None), where)


def _sense(given: Any, where: str) -> str:
    if isinstance(given, list | dict):
        raise InputError(f"{where}: a sense is one name or number")
    return "" if given is None else name_key(str(given))
