"""Reads a directory once for training: its listings, and its categories' names and descriptions."""

from array import array
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from dcproxy.contracts.answer import Hit
from dcproxy.contracts.directory import Listing
from dcproxy.contracts.given import Encodes, Ids, Keys, Mask, Model, Scores, Vectors
from dcproxy.toolkit.method import quantise, sparse_rows, unit
from dcproxy_plugins.classifiers.linear.options import WordingOptions
from dcproxy_plugins.classifiers.linear.table import Features, scaled_vectors
from dcproxy_plugins.classifiers.linear.wording import Wording

BATCH = 10_000
_MOST_LISTINGS_FOR_WORDING, _MOST_LISTINGS_FOR_GRAMS = 100_000, 200_000


class Texts(NamedTuple):
    """Some texts as numbers. Terms and vectors have length 1, or 0 for an empty text."""

    terms: sparse.csr_array
    """(texts, features)"""
    wording: sparse.csr_array
    """(texts, features of the wording)"""
    table: NDArray[np.int8]
    """(texts, dimensions) The vectors in bytes, to be multiplied by `scales`."""
    scales: Scores

    def part(self, chosen: Ids | Mask | slice) -> "Texts":
        return Texts(self.terms[chosen], self.wording[chosen], self.table[chosen], self.scales[chosen])

    def vectors(self, chosen: slice = slice(None)) -> Vectors:
        return scaled_vectors(self.table[chosen], self.scales[chosen])


class Corpus(NamedTuple):
    features: Features
    wording: Wording
    names: Texts
    descriptions: Texts
    listings: Texts


def read_corpus(model: Model, listings: Iterable[Listing], options: WordingOptions) -> Corpus:
    size, count = len(model.tree), len(model.listing_categories)
    given = [
        [Hit("", texts[each]) for each in range(size)] for texts in (model.tree.names, model.descriptions)
    ]
    encoded = [_Encoded(model.encoder, batches) for batches in ([given[0]], [given[1]], _batches(listings))]
    features = _features(encoded, count + int((model.sizes == 0).sum()))

    sample = islice(listings, 0, None, count // _MOST_LISTINGS_FOR_WORDING + 1)
    listed = [
        hits[each] for hits in given for each in np.flatnonzero(model.known_by.listings) if hits[each].title
    ]
    read = (
        chain([listed], _batches(sample)) if np.count_nonzero(model.sizes) <= options.most_categories else ()
    )
    wording = Wording.learn(read, options.gram_length if count <= _MOST_LISTINGS_FOR_GRAMS else 0)

    listing_wording = sparse.vstack([wording.rows(hits) for hits in chain([[]], _batches(listings))], "csr")
    wordings = *map(wording.rows, given), listing_wording
    texts = (each.texts(features, rows) for each, rows in zip(encoded, wordings, strict=True))
    return Corpus(features, wording, *texts)


class _Encoded:
    """Batches of texts, in buffers that grow in place. Joining arrays would need twice the room."""

    def __init__(self, encoder: Encodes, batches: Iterable[list[Hit]]) -> None:
        self._dimensions = encoder.dimensions
        self._keys, self._weights, self._terms = array("Q"), array("f"), array("i")
        self._starts, self._table, self._scales = array("i", [0]), array("b"), array("f")
        for each in encoder.encode_batches(batches):
            # A batch numbers its own terms, so a term of several batches has several numbers.
            _extend(self._starts, each.weights.indptr[1:] + len(self._weights))
            _extend(self._terms, each.weights.indices + len(self._keys))
            _extend(self._keys, each.keys)
            _extend(self._weights, each.weights.data)
            table, scales = quantise(unit(each.vectors))
            _extend(self._table, table)
            _extend(self._scales, scales)

    @property
    def keys(self) -> Keys:
        """The key of each term number."""
        return np.asarray(self._keys, np.uint64)

    def holders(self) -> Ids:
        """How many texts hold each term number."""
        return np.bincount(np.asarray(self._terms), minlength=len(self._keys))

    def texts(self, features: Features, wording: sparse.csr_array) -> Texts:
        values, terms, starts = map(np.asarray, (self._weights, self._terms, self._starts))
        weights = sparse_rows(values, terms, starts, len(self._keys))
        table = np.asarray(self._table).reshape(-1, self._dimensions)
        return Texts(features.rows(self.keys, weights), wording, table, np.asarray(self._scales))


def _extend(buffer: "array[Any]", values: NDArray[Any]) -> None:
    buffer.frombytes(values.astype(buffer.typecode).tobytes())


def joined(parts: list[Texts]) -> Texts:
    terms, wording, tables, scales = zip(*parts, strict=True)
    rows = sparse.vstack(terms, format="csr"), sparse.vstack(wording, format="csr")
    return Texts(*rows, np.concatenate(tables), np.concatenate(scales))


def spans(count: int) -> list[slice]:
    """Batches that cover so many texts."""
    return [slice(start, start + BATCH) for start in range(0, count, BATCH)]


def _batches(listings: Iterable[Listing]) -> Iterator[list[Hit]]:
    remaining = iter(listings)
    while batch := list(islice(remaining, BATCH)):
        yield [Hit("", listing.title, listing.description, listing.url) for listing in batch]


def _features(encoded: list[_Encoded], texts: int) -> Features:
    keys, places = np.unique(np.concatenate([each.keys for each in encoded]), return_inverse=True)
    spread = np.bincount(places, np.concatenate([each.holders() for each in encoded]), len(keys) + 1)
    return Features(keys, (1 + np.log((1 + texts) / (1 + np.minimum(spread, texts)))).astype(np.float32))
