"""Finds the text of a hit among its fields."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from dcproxy.contracts.search import Fields


def _also_capitalised(*names: str) -> tuple[str, ...]:
    return (*names, *(name.capitalize() for name in names))


USUAL = Fields(
    title=_also_capitalised("title", "name"),
    snippet=_also_capitalised("description", "body", "content", "text", "summary", "abstract", "snippet"),
    url=_also_capitalised("url", "link"),
)


def wanted_paths(fields: Fields) -> list[str]:
    """Every path that may be read, for a window request to ask for."""
    paths = (*(fields.title or USUAL.title), *(fields.snippet or USUAL.snippet), *(fields.url or USUAL.url))
    return list(dict.fromkeys((*paths, *fields.category)))


def values_at(value: Any, path: str) -> list[Any]:
    """The values at a dotted path. It crosses arrays, and a key may itself hold dots."""
    if isinstance(value, list):
        return [found for item in value for found in values_at(item, path)]
    if not path:
        return [] if value is None else [value]
    if not isinstance(value, Mapping):
        return []
    if path in value:
        return values_at(value[path], "")
    for dot in (position for position, character in enumerate(path) if character == "."):
        if found := values_at(value.get(path[:dot]), path[dot + 1 :]):
            return found
    return []


def text_at(values: Mapping[str, Any], path: str) -> str:
    """All the text at a path, or under it when it leads to an object."""
    if isinstance(direct := values.get(path), str):
        return direct
    if direct is None and "." not in path:
        return ""
    if type(direct) is list and len(direct) == 1 and isinstance(direct[0], str):  # As Solr's often are.
        return direct[0]
    found = values_at(values, path)
    numbers = (str(each) for each in found if type(each) in (int, float))  # A title such as 1984.
    return " ".join([text for _, text in texts(found)] or numbers)


def chosen_text(values: Mapping[str, Any], chosen: tuple[str, ...], usual: tuple[str, ...]) -> str:
    """The text at all the chosen paths or, if none is chosen, under the first usual name that has any."""
    if chosen:
        return " ".join([text_at(values, path) for path in chosen])
    for name in usual:
        if name in values and (text := text_at(values, name)) and not text.isspace():
            return text
    return ""


def chosen_texts(
    documents: list[Mapping[str, Any]], chosen: tuple[str, ...], usual: tuple[str, ...]
) -> list[str]:
    """`chosen_text` of each document, which is quicker where the first field to read holds a string."""
    if len(chosen) > 1:
        return [chosen_text(values, chosen, usual) for values in documents]
    first = (chosen or usual)[0]
    return [
        text
        if type(text := values.get(first)) is str and text.strip()
        else chosen_text(values, chosen, usual)
        for values in documents
    ]


def with_highlights(values: Mapping[str, Any], highlights: Mapping[str, Any]) -> dict[str, Any]:
    """A hit's fields, with highlights for those that it lacks. Those of unusual fields are its `snippet`."""
    unusual = [fragments for name, fragments in highlights.items() if name not in USUAL.title]
    return {"snippet": unusual, **highlights, **values}


def texts(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """Every string in a value, with its path."""
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, list):
        for item in value:
            yield from texts(item, path)
    elif isinstance(value, Mapping):
        for name, inner in value.items():
            yield from texts(inner, f"{path}.{name}" if path else name)


def guess_fields(documents: list[Any]) -> dict[str, str]:
    """For `detect`: the `fields` option that sample documents need. It is empty if the usual names do.

    The field with the most words is taken for the snippet, and the next for the title.
    """
    words: Counter[str] = Counter()
    for path, text in texts(documents):
        if " " in text:
            words[path] += len(text.split())
    usual = {*USUAL.title, *USUAL.snippet}
    unusual = [path for path, _ in words.most_common() if path not in usual]
    missing = [role for role in ("snippet", "title") if words.keys().isdisjoint(getattr(USUAL, role))]
    return dict(zip(missing, unusual, strict=False))
