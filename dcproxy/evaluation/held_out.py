"""An evaluation from a directory alone: train on one part, and search the other with the embedded engine."""

import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from dcproxy.building.language import SAMPLE, detect_languages
from dcproxy.classify.engine import Engine
from dcproxy.config.choice import Choice
from dcproxy.config.registry import Registry
from dcproxy.config.words import WordSettings
from dcproxy.contracts.answer import Hit, Search
from dcproxy.contracts.directory import Listing
from dcproxy.contracts.search import EmbeddedSource, Window
from dcproxy.errors import ConfigError, InputError
from dcproxy.evaluation.engines import Bench
from dcproxy.evaluation.labelled import LabelledSearch
from dcproxy.files.opening import open_files
from dcproxy.text.words import Words

SHARE, QUERIES = 0.2, 100
_MIN_LISTINGS_OF_QUERY = 3
_WORDS_PER_QUERY = 10
"""Queries are drawn from this many times as many of the commonest words."""


def draw_queries(texts: Sequence[str], words: Words, count: int, seed: int) -> list[str]:
    """Up to `count` one-word queries, drawn at random from the texts' common words."""
    holders = Counter(token for text in texts for token in dict.fromkeys(words.tokens(text)))
    by_word: dict[str, str] = {}
    for token, size in holders.most_common():
        if size < _MIN_LISTINGS_OF_QUERY or len(by_word) == count * _WORDS_PER_QUERY:
            break
        is_long = len(token) > 2 or (len(token) == 2 and words.grams(token))
        if is_long and token.isalpha() and (word := words.word(token)):
            by_word.setdefault(word, token)
    if not by_word:
        raise InputError(
            f"no word is in {_MIN_LISTINGS_OF_QUERY} of the {len(texts)} held-out listings;"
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


def hold_out(
    bench: Bench, share: float = SHARE, queries: int | Sequence[str] = QUERIES, seed: int = 0
) -> tuple[dict[str, Engine], list[LabelledSearch]]:
    """`queries` may be how many to draw. The first configuration gives the language and the window."""
    split, language = bench.split(share, seed), bench.first.build.words.language
    texts = [f"{each.title} {each.description}" for each in split.held_out]
    if language == "auto":
        language = detect_languages(sample := texts[:SAMPLE], [1] * len(sample))
    if isinstance(queries, int):
        queries = draw_queries(texts, Words(WordSettings(language=language)), queries, seed)
    source = embedded_engine(split.held_out, language.split(",")[0], bench.scratch, bench.registry)
    searches = search_listings(source, split.held_out, queries, bench.first.proxy.window)
    bench.progress(f"Held out {len(texts):,} listings; {len(searches)} of {len(queries)} queries have hits")
    return bench.build(split), searches


def embedded_engine(listings: Sequence[Listing], language: str, scratch: Path, registry: Registry) -> Any:
    """It sees the listings' text and not their categories. A document's id is its position."""
    documents = [{"title": each.title, "description": each.description} for each in listings]
    (file := scratch / "held-out.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(documents))
    choice = {"name": "embedded", "documents": file}
    try:
        return registry.searches.create(Choice.model_validate(choice | {"language": language}))
    except ConfigError:  # The engine stems fewer languages than a model does.
        return registry.searches.create(Choice.model_validate(choice))


def search_listings(
    source: EmbeddedSource, listings: Sequence[Listing], queries: Sequence[str], window: int
) -> list[LabelledSearch]:
    """The first `window` hits of each query that has any."""
    searches = []
    for query in queries:
        try:
            (search,) = source.read(source.plain_request(query, ""))
        except ValueError as error:
            raise InputError(f"the query that starts {query[:40]!r}: {error}") from None
        response = source.respond(search.window_request(Window(window, source.options.fields)))
        if found := {each.id: listings[int(each.id)] for each in search.documents(response.body) if each.id}:
            hits = [Hit(name, each.title, each.description, each.url) for name, each in found.items()]
            paths = {name: each.path for name, each in found.items()}
            searches.append(LabelledSearch(Search(query, hits), paths, {}))
    if not searches:
        raise InputError(f"no query finds any of the {len(listings):,} held-out listings")
    return searches
