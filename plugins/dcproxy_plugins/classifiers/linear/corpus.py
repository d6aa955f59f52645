"""Reads a directory once for training: its listings, and its categories' names and descriptions."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from dcproxy.contracts.answer import Hit
from dcproxy.contracts.directory import Listing
from dcproxy.contracts.given import Encodes, Ids, Keys, Mask, Model, Scores, Terms, Vectors
from dcproxy.toolkit.method import quantise, sparse_rows, unit
from dcproxy_plugins.classifiers.linear.growing import Growing, stacked
from dcproxy_plugins.classifiers.linear.options import WordingOptions
from dcproxy_plugins.classifiers.linear.table import Features, scaled_vectors
from dcproxy_plugins.classifiers.linear.wording import WordingFeatures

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
    wording: WordingFeatures
    names: Texts
    descriptions: Texts
    listings: Texts


def read_corpus(model: Model, listings: Iterable[Listing], options: WordingOptions) -> Corpus:
    size, count = len(model.tree), len(model.listing_categories)
    given = [
        [Hit("", texts[each]) for each in range(size)] for texts in (model.tree.names, model.descriptions)
    ]
    encoded = [_encode(model.encoder, batches) for batches in ([given[0]], [given[1]], _batches(listings))]
    features = _features(encoded, count + int((model.sizes == 0).sum()))

    sample = islice(listings, 0, None, count // _MOST_LISTINGS_FOR_WORDING + 1)
    listed = [
        hits[each] for hits in given for each in np.flatnonzero(model.known_by.listings) if hits[each].title
    ]
    has_wording = np.count_nonzero(model.sizes) <= options.most_categories
    read = filter(None, chain([listed], _batches(sample))) if has_wording else ()
    wording = WordingFeatures.learn(read, options.gram_length if count <= _MOST_LISTINGS_FOR_GRAMS else 0)

    wordings = *map(wording.rows, given), stacked(map(wording.rows, chain([[]], _batches(listings))))
    texts = (
        Texts(features.rows(each.keys, each.weights), rows, each.table, each.scales)
        for each, rows in zip(encoded, wordings, strict=True)
    )
    return Corpus(features, wording, *texts)


class _Encoded(NamedTuple):
    """Texts whose terms are numbered batch by batch, so that one key may have several numbers."""

    keys: Keys
    weights: sparse.csr_array
    table: NDArray[np.int8]
    scales: Scores


def _encode(encoder: Encodes, batches: Iterable[list[Hit]]) -> _Encoded:
    keys, table, scales = Growing(np.uint64), Growing(np.int8), Growing(np.float32)

    def add(terms: Terms) -> sparse.csr_array:
        columns = terms.weights.indices + len(keys)
        keys.extend(terms.keys)
        rows, factors = quantise(unit(terms.vectors))
        table.extend(rows)
        scales.extend(factors)
        return sparse_rows(terms.weights.data, columns, terms.weights.indptr, len(keys))

    weights = stacked(map(add, encoder.encode_batches(batches)))
    return _Encoded(
        keys.finished(), weights, table.finished().reshape(-1, encoder.dimensions), scales.finished()
    )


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
        yield as_hits(batch)


def as_hits(listings: Iterable[Listing]) -> list[Hit]:
    return [Hit("", listing.title, listing.description, listing.url) for listing in listings]


def _features(encoded: list[_Encoded], texts: int) -> Features:
    spreads = [np.bincount(each.weights.indices, minlength=len(each.keys)) for each in encoded]
    return Features.of(np.concatenate([each.keys for each in encoded]), np.concatenate(spreads), texts)
