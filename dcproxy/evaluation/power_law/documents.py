"""Reads unlabelled documents and classifies each on its own."""

import heapq
import random
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from dcproxy.classify.engine import Engine
from dcproxy.contracts.answer import CategoryPath, Hit, Search
from dcproxy.errors import InputError
from dcproxy.files.jsonlines import read_json_lines
from dcproxy.wire.searches import read_search


def read_documents(file: Path | str, limit: int, seed: int) -> list[Hit]:
    """A random sample of the distinct documents with text. A line is a document, or a search with hits."""
    lots = random.Random(seed)
    documents = heapq.nsmallest(limit, _distinct(file), key=lambda _: lots.random())
    if not documents:
        raise InputError(f'{file}: no document has a "title", a "description" or a "snippet"')
    return documents


def place_documents(engine: Engine, documents: Iterable[Hit]) -> list[CategoryPath]:
    """A document is its own query, so methods that take their candidates from the query have some."""
    with threadpool_limits(1):
        return [engine.place(Search(f"{each.title} {each.snippet}", [each]))[0].path for each in documents]


def _distinct(file: Path | str) -> Iterator[Hit]:
    seen = set()
    for place, value in read_json_lines(file):
        for hit in _hits(value, place):
            if (hit.title or hit.snippet) and (mark := hash((hit.title, hit.snippet, hit.url))) not in seen:
                seen.add(mark)
                yield hit


def _hits(value: Any, place: str) -> list[Hit]:
    if not isinstance(value, dict):
        raise InputError(f'{place}: expected one document a line, such as {{"title": "Big cats"}}')
    is_search = any(key.lower() == "hits" and isinstance(inner, list) for key, inner in value.items())
    try:
        return read_search(value if is_search else {"hits": [value]}).hits
    except InputError as error:
        raise InputError(f"{place}: {str(error).removeprefix('not a search: ')}") from None
