"""Turns a backend's documents into hits: plain text of bounded length, with unique ids."""

import re
from collections.abc import Mapping, Sequence
from html import unescape
from itertools import islice, repeat
from typing import Any

from msgspec import UNSET, UnsetType

from dcproxy.contracts.answer import Hit
from dcproxy.contracts.search import Document, Fields
from dcproxy.wire.fields import USUAL, chosen_texts, texts, values_at
from dcproxy.wire.markup import encodable, plain_text

_MARKUP_ALLOWANCE = 20
"""How many characters of HTML are read for each character of text that is kept."""
_MAX_FIELDS_NAMED = 20
_UNSAFE_IN_HEADER = re.compile(r"[^\w.@-]", re.ASCII)
_MOST_VALUES = 32
_MOST_CHARACTERS = 1000


def read_hits(documents: list[Document], fields: Fields, characters: int) -> list[Hit]:
    values = [document.values for document in documents]
    titles = _plain(chosen_texts(values, fields.title, USUAL.title), characters)
    snippets = _plain(chosen_texts(values, fields.snippet, USUAL.snippet), characters)
    urls = all_encodable([url[:characters].strip() for url in chosen_texts(values, fields.url, USUAL.url)])
    carried = (
        (carried_category(each, fields.category) for each in values) if fields.category else repeat(UNSET)
    )
    return list(map(Hit, unique_ids(documents), titles, snippets, urls, carried))


def all_encodable(texts: list[str]) -> list[str]:
    return texts if "".join(texts).isascii() else list(map(encodable, texts))


def fields_with_text(documents: list[Document]) -> str:
    """The paths at which the first documents have text, fit for a header or a log line."""
    paths = dict.fromkeys(path for document in documents[:10] for path, _ in texts(document.values))
    return ", ".join(_UNSAFE_IN_HEADER.sub("?", path[:60]) for path in list(paths)[:_MAX_FIELDS_NAMED])


def unique_ids(documents: list[Document]) -> list[str]:
    names = all_encodable([str(rank if each.id is None else each.id) for rank, each in enumerate(documents)])
    if len(set(names)) < len(names):
        taken = set()
        for rank in range(len(names)):
            while names[rank] in taken:
                names[rank] += f"#{rank}"
            taken.add(names[rank])
    return names


def _plain(marked_up: list[str], characters: int) -> list[str]:
    if max(map(len, marked_up), default=0) <= characters:
        return list(map(plain_text, marked_up))
    cut = (text[: characters * (_MARKUP_ALLOWANCE if "<" in text else 2)] for text in marked_up)
    return [plain_text(text)[:characters] for text in cut]


def carried_category(record: Mapping[str, Any], fields: Sequence[str]) -> tuple[str, ...] | UnsetType:
    """The texts in these fields. Shops often store a name as HTML, such as `Home &amp; Garden`."""
    found = (text for field in fields for _, text in texts(values_at(record, field)) if text.strip())
    names = tuple(encodable(unescape(text[:_MOST_CHARACTERS])) for text in islice(found, _MOST_VALUES))
    return names or UNSET
