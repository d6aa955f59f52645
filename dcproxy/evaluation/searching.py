"""Turns held-out listings into labelled searches with the embedded search engine."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from dcproxy.config.choice import Choice
from dcproxy.config.registry import Registry
from dcproxy.contracts.answer import Hit, Search
from dcproxy.contracts.directory import Listing
from dcproxy.contracts.search import EmbeddedSource, Window
from dcproxy.errors import ConfigError, InputError
from dcproxy.evaluation.labelled import LabelledSearch
from dcproxy.files.opening import open_files
from dcproxy.text.words import Words

_MIN_LISTINGS_OF_QUERY = 3
_WORDS_PER_QUERY = 10
"""Queries are drawn from this many times as many of the commonest words."""


def draw_queries(listings: Sequence[Listing], words: Words, count: int, seed: int) -> list[str]:
    """Up to `count` one-word queries, drawn at random from the listings' common words."""
    holders = Counter(
        token
        for listing in listings
        for token in dict.fromkeys(words.tokens(f"{listing.title} {listing.description}"))
    )
    by_word: dict[str, str] = {}
    for token, size in holders.most_common():
        if size < _MIN_LISTINGS_OF_QUERY or len(by_word) == count * _WORDS_PER_QUERY:
            break
        if (
            (len(token) > 2 or (len(token) == 2 and words.grams(token)))
            and token.isalpha()
            and (word := words.word(token))
        ):
            by_word.setdefault(word, token)
    if not by_word:
        raise InputError(
            f"no word is in {_MIN_LISTINGS_OF_QUERY} of the {len(listings)} held-out listings;"
            " give --queries FILE or a larger --hold-out"
        )
    return random.Random(seed).sample(list(by_word.values()), min(count, len(by_word)))


def read_queries(location: str) -> list[str]:
    """The distinct lines of a text file."""
    with open_files(location) as files:
        lines = dict.fromkeys(" ".join(line.split()) for file in files for line in file.lines())
    if not (queries := [query for query in lines if query]):
        raise InputError(f"{files[0].name}: is empty; write one query a line")
    return queries


class HeldOutSearch:
    """The embedded engine over listings. It sees their text and not their categories."""

    def __init__(self, listings: Sequence[Listing], language: str, scratch: Path, registry: Registry) -> None:
        self._listings = listings
        file = scratch / "held-out.jsonl"
        with file.open("wb") as out:
            for number, listing in enumerate(listings):
                document = {"id": str(number), "title": listing.title, "description": listing.description}
                out.write(msgspec.json.encode(document) + b"\n")
        choice = {"name": "embedded", "documents": file}
        try:
            source = registry.searches.create(Choice.model_validate(choice | {"language": language}))
        except ConfigError:  # The engine stems fewer languages than a model does.
            source = registry.searches.create(Choice.model_validate(choice))
        assert isinstance(source, EmbeddedSource)
        self._source = source

    def searches(self, queries: Sequence[str], window: int) -> list[LabelledSearch]:
        """The first `window` hits of each query that has any."""
        searches = []
        for query in queries:
            found = {name: self._listings[int(name)] for name in self._find(query, window)}
            hits = [Hit(name, each.title, each.description, each.url) for name, each in found.items()]
            if hits:
                paths = {name: each.path for name, each in found.items()}
                searches.append(LabelledSearch(Search(query, hits), paths, {}))
        if not searches:
            raise InputError(f"no query finds any of the {len(self._listings):,} held-out listings")
        return searches

    def _find(self, query: str, window: int) -> Iterator[str]:
        try:
            (search,) = self._source.read(self._source.plain_request(query, ""))
        except ValueError as error:
            raise InputError(f"the query that starts {query[:40]!r}: {error}") from None
        response = self._source.respond(search.window_request(Window(window, self._source.options.fields)))
        return (str(document.id) for document in search.documents(response.body))
