"""Reads a directory once for training: its listings, and its categories' names and descriptions."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from dcproxy.contracts.answer import Hit
from dcproxy.contracts.directory import Listing
from dcproxy.contracts.given import Ids, Keys, Mask, Model, Scores, Vectors
from dcproxy.toolkit.method import quantise, unit
from dcproxy_plugins.classifiers.linear.table import Features

BATCH = 10_000


@dataclass(frozen=True)
class Texts:
    """Rows and vectors at length 1, or zero for an empty text."""

    rows: sparse.csr_array
    """(texts, features)"""
    table: NDArray[np.int8]
    """(texts, dimensions) The vectors in bytes, to be multiplied by `scales`."""
    scales: Scores

    def __getitem__(self, chosen: Ids | Mask | slice) -> Self:
        return type(self)(self.rows[chosen], self.table[chosen], self.scales[chosen])

    def vectors(self, chosen: slice = slice(None)) -> Vectors:
        return np.multiply(self.table[chosen], self.scales[chosen, None], dtype=np.float32)


def read_corpus(model: Model, listings: Iterable[Listing]) -> tuple[Features, Texts, Texts, Texts]:
    """The features, and by them the categories' names, their descriptions and the listings."""
    categories = range(len(model.tree))
    given = [
        [Hit("", texts[each]) for each in categories] for texts in (model.tree.names, model.descriptions)
    ]
    terms, vectors = [], []
    for each in model.encoder.encode_batches(chain(given, batches(listings))):
        terms.append((each.keys.copy(), each.weights.copy()))  # They are views of larger arrays.
        vectors.append(quantise(unit(each.vectors)))
    features = _features(terms, len(model.listing_categories) + int((model.sizes == 0).sum()))
    names, descriptions, *rest = [Texts(features.rows(*terms.pop(0)), *each) for each in vectors]
    return features, names, descriptions, joined([names[:0], *rest])


def joined(parts: list[Texts]) -> Texts:
    table, scales = (
        np.concatenate([each.table for each in parts]),
        np.concatenate([each.scales for each in parts]),
    )
    return Texts(sparse.vstack([each.rows for each in parts], format="csr"), table, scales)


def batches(listings: Iterable[Listing]) -> Iterator[list[Hit]]:
    remaining = iter(listings)
    while batch := list(islice(remaining, BATCH)):
        yield [Hit("", listing.title, listing.description, listing.url) for listing in batch]


def _features(terms: list[tuple[Keys, sparse.csr_array]], texts: int) -> Features:
    keys, places = np.unique(np.concatenate([keys for keys, _ in terms]), return_inverse=True)
    spreads = [np.bincount(weights.indices, minlength=len(keys)) for keys, weights in terms]
    spread = np.bincount(places, np.concatenate(spreads), len(keys) + 1)
    return Features(keys, (1 + np.log((1 + texts) / (1 + np.minimum(spread, texts)))).astype(np.float32))
