"""Texts as the default method sees them: weighted terms, and one vector each.

A term is a word of a title, a description or a URL, or a part of a name like `useHooks`. It is known by
its fingerprint, so words that no directory holds still connect the hits of a search.
"""

import re
import secrets
from collections.abc import Sequence
from itertools import accumulate, chain, compress
from urllib.parse import unquote

import numpy as np

from dcproxy.contracts.answer import Hit
from dcproxy.contracts.given import Terms
from dcproxy.kernels.compiler import Ints
from dcproxy.kernels.ranking import sparse_rows
from dcproxy.text.chunks import CAPACITY, ChunkReader
from dcproxy.text.token_table import (
    CODE,
    FAINT,
    GRAM,
    OTHER_SCRIPT,
    RECORD,
    UNSPACED_WORD,
    WIDTH,
    make_records,
    sum_terms,
    sum_vectors,
)
from dcproxy.text.vectors import WordVectors
from dcproxy.text.words import Words, fingerprints

# A field with more terms than this counts for no more in all, so a long snippet cannot drown its title.
FULL_FIELD = 15
URL_WEIGHT = 0.7

_AFTER_LATIN = "\u0370"
_SALT = secrets.randbits(62) | 1
# What web pages call themselves, whatever they are about.
_FURNITURE = frozenset(
    {"com", "encyclopedia", "free", "home", "homepage", "http", "https", "info", "information", "official"}
    | {"online", "page", "site", "web", "website", "welcome", "wikipedia", "www"}
)
_HUMPS = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_URL_NOISE = frozenset(
    {"asp", "aspx", "com", "htm", "html", "http", "https", "index", "jsp"}
    | {"net", "org", "php", "shtml", "www"}
)


class TermReader:
    """Reads terms with one model's words. Threads may share it."""

    def __init__(self, words: Words, vectors: WordVectors, capacity: int = CAPACITY) -> None:
        self._words = words
        self._vectors = vectors
        self._text = ChunkReader(self._encode_text, words.joiners, capacity)
        self._url = ChunkReader(self._encode_url, words.joiners + "%", capacity // 3)

    def read(self, hits: Sequence[Hit]) -> Terms:
        """A weight is the square root of a term's count, with each occurrence weighted by its field."""
        titles, descriptions = [hit.title for hit in hits], [hit.snippet for hit in hits]
        urls = [hit.url for hit in hits]
        values, starts = self._text.read(self._words.spaced([*titles, *descriptions]))
        fields = [1.0, 1.0]
        if any(urls):
            url_values, url_starts = self._url.read(urls)
            starts = np.concatenate([starts, url_starts[1:] + len(values)])
            values, fields = np.concatenate([values, url_values]), [*fields, URL_WEIGHT]
        records, starts = values.view(RECORD), starts // WIDTH
        keys, weights, shares, plain = sum_terms(records, starts, np.array(fields), FULL_FIELD, _SALT)
        vectors = sum_vectors(records, starts, shares, self._vectors.table)
        return Terms(keys, sparse_rows(*weights, len(keys)), vectors, plain)

    def _split(self, text: str) -> list[str]:
        rest = text[1:]
        if rest.islower() or text.isupper() or rest.isdigit() or (parted := _HUMPS.sub(" ", text)) == text:
            return [text.lower()] if text.isascii() and text.isalnum() else self._words.runs(text)
        tokens = self._words.runs(text)
        whole = set(tokens)
        return tokens + [part for part in self._words.runs(parted) if part not in whole]

    def _encode_text(self, chunks: list[str]) -> tuple[Ints, Ints]:
        tokens, kinds, bounds = self._tokens(chunks)
        words, cut = self._words.words(tokens), self._vectors.pieces
        pieces = [
            cut(token) if kind == UNSPACED_WORD or (word and kind != GRAM) else ()
            for token, word, kind in zip(tokens, words, kinds, strict=True)
        ]
        records, starts = make_records(
            fingerprints(words),
            np.frombuffer(kinds, np.uint8),
            np.where(list(map(_FURNITURE.__contains__, tokens)), FAINT, 1),
            np.fromiter(map(len, tokens), np.int32),
            np.fromiter(chain.from_iterable(pieces), np.int32),
            np.fromiter(map(len, pieces), np.int32),
            self._vectors.scales,
        )
        return records.view(np.int32), starts[bounds] * WIDTH

    def _tokens(self, chunks: list[str]) -> tuple[list[str], bytearray, list[int]]:
        """The chunks' tokens, the kind of each, and where each chunk's begin."""
        tokens: list[str] = []
        kinds, bounds = bytearray(), [0]
        for chunk in chunks:
            for token in self._split(chunk):
                if token.isascii():
                    kinds.append(token.isalpha())  # False is CODE, and True is LETTERS.
                elif grams := self._words.grams(token):
                    if not (grams := list(filter(self._words.word, grams))):
                        continue
                    tokens += grams
                    kinds.extend([GRAM] * len(grams) + [UNSPACED_WORD])
                elif self._words.any_script and token[0] >= _AFTER_LATIN:
                    kinds.append(OTHER_SCRIPT if token[0].isalpha() else CODE)
                else:
                    kinds.append(token.isalpha())
                tokens.append(token)
            bounds.append(len(tokens))
        return tokens, kinds, bounds

    def _encode_url(self, chunks: list[str]) -> tuple[Ints, Ints]:
        """A URL is mostly names and codes, so it gives terms but adds nothing to the vector."""
        by_chunk = list(map(self._split_url, chunks))
        words = self._words.words(list(chain.from_iterable(by_chunk)))
        kept = list(map(bool, words))
        records = np.zeros(sum(kept), RECORD)
        records["key"], records["count"] = fingerprints(compress(words, kept)), 1
        starts = np.cumsum([0, *kept])[list(accumulate(map(len, by_chunk), initial=0))]
        return records.view(np.int32), starts * WIDTH

    def _split_url(self, chunk: str) -> list[str]:
        text = unquote(chunk)
        runs = [run for run in self._split(text) if run not in _URL_NOISE]
        if text.isascii():
            return runs
        return [token for run in runs for token in self._words.grams(run) or [run]]
