"""Turns a backend's documents into hits: plain text of bounded length, with unique ids."""

import re

from dcproxy.contracts.answer import Hit
from dcproxy.contracts.search import Document, Fields
from dcproxy.wire.fields import USUAL, chosen_text, texts
from dcproxy.wire.markup import plain_text

_MARKUP_ALLOWANCE = 20
"""How many characters of HTML are read for each character of text that is kept."""
_MAX_FIELDS_NAMED = 20
_UNSAFE_IN_HEADER = re.compile(r"[^\w.@-]", re.ASCII)


def read_hits(documents: list[Document], fields: Fields, characters: int) -> list[Hit]:
    hits, taken = [], set()
    for rank, document in enumerate(documents):
        name = str(rank if document.id is None else document.id)
        while name in taken:
            name = f"{name}#{rank}"
        taken.add(name)
        values = document.values
        title = _plain(chosen_text(values, fields.title, USUAL.title), characters)
        snippet = _plain(chosen_text(values, fields.snippet, USUAL.snippet), characters)
        hits.append(
            Hit(name, title, snippet, chosen_text(values, fields.url, USUAL.url)[:characters].strip())
        )
    return hits


def fields_with_text(documents: list[Document]) -> str:
    """The paths at which the first documents have text, fit for a header or a log line."""
    paths = dict.fromkeys(path for document in documents[:10] for path, _ in texts(document.values))
    return ", ".join(_UNSAFE_IN_HEADER.sub("?", path[:60]) for path in list(paths)[:_MAX_FIELDS_NAMED])


def _plain(text: str, characters: int) -> str:
    return plain_text(text[: characters * (_MARKUP_ALLOWANCE if "<" in text else 2)])[:characters]
