"""Finds the categories and the text of a document among its fields, also under unusual names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from statistics import mean
from typing import Any

from dcproxy.contracts.search import FieldPaths, Fields
from dcproxy.toolkit.directories import USUAL, chosen_text, plain_text
from dcproxy_plugins.directories.cells import cell_text
from dcproxy_plugins.directories.values import Levels, ValueOptions, levels_in

_WORD = re.compile(r"[^\W\d_]{2,}")
_NO_PROSE = re.compile(r"\s[>›»]\s|^\w+://|^[!-~]+$")
"""A path, an address, or a single word or code."""
_SHORTEST_TEXT = 40


class DocumentFields(ValueOptions):
    """Field names are dotted paths, which may cross arrays."""

    path: FieldPaths = ()
    """The field of the category, or a list with one field for each level."""
    title: FieldPaths = ()
    """The field or fields of the title. Unset: `title` or `name`."""
    description: FieldPaths = ()
    """Those of the text. Unset: `description`, `body`, `content`, `text`, `summary` or `snippet`."""
    url: FieldPaths = ()
    """The field of the URL. Unset: `url` or `link`."""

    @property
    def text_fields(self) -> Fields:
        return Fields(title=self.title, snippet=self.description, url=self.url)


def texts_of(document: Mapping[str, Any], fields: DocumentFields) -> tuple[str, str, str]:
    """The title, description and URL."""
    title = cell_text(chosen_text(document, fields.title, USUAL.title))
    description = cell_text(chosen_text(document, fields.description, USUAL.snippet))
    return plain_text(title), plain_text(description), cell_text(chosen_text(document, fields.url, USUAL.url))


def levels_of(document: Mapping[str, Any], names: tuple[str, ...]) -> Levels:
    return levels_in([_at(document, name) for name in names])


def _at(value: Any, path: str) -> Any:
    """The value at a dotted path. Each array on the way stays a list of its own."""
    if isinstance(value, list):
        return [_at(item, path) for item in value]
    if not isinstance(value, Mapping):
        return None
    if path in value:
        return value[path]
    dots = (at for at, character in enumerate(path) if character == "." and path[:at] in value)
    return next((_at(value[path[:at]], path[at + 1 :]) for at in dots), None)


def with_prose(
    title: tuple[str, ...], sample: Iterable[tuple[str, str]]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The fields of the title, if none is given, and of the description, from a sample of names and texts."""
    values = defaultdict(list)
    for name, text in sample:
        if text and name not in title:
            values[name].append(text)
    lengths = {name: mean(map(len, texts)) for name, texts in values.items() if _is_prose(texts)}
    long = tuple(name for name in lengths if lengths[name] >= _SHORTEST_TEXT)
    return title or tuple(name for name in lengths if name not in long)[:1], long


def _is_prose(texts: list[str]) -> bool:
    """Texts that mostly repeat are labels."""
    return 2 * len({text for text in texts if _WORD.search(text) and not _NO_PROSE.search(text)}) > len(texts)
