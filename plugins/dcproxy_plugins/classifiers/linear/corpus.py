"""Reads a directory once for training: its listings, and its categories' names and descriptions."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy import sparse

from dcproxy.contracts.answer import Hit
from dcproxy.contracts.directory import Listing
from dcproxy.contracts.given import Keys, Model, Vectors
from dcproxy.contracts.method import Ids, Mask
from dcproxy.toolkit.method import is_taxonomy, is_thin, unit, unit_rows
from dcproxy_plugins.classifiers.linear.features import Features

_BATCH = 10_000

_Batch = tuple[Keys, sparse.csr_array]


@dataclass(frozen=True)
class Texts:
    """Rows and vectors at length 1, or zero for an empty text."""

    rows: sparse.csr_array
    vectors: Vectors


@dataclass(frozen=True)
class Sample:
    """Some listings."""

    rows: sparse.csr_array
    """(listings, features)"""
    categories: Ids
    """(listings,)"""
    vector_sums: Vectors
    """(categories, dimensions) Over each category's own listings."""


@dataclass(frozen=True)
class Corpus:
    """All that training needs. A listing's vector is kept only if the listing is held out."""

    features: Features
    listings: Sample
    held_out_vectors: Vectors
    names: Texts
    descriptions: Texts
    common_words: Vectors
    thin: bool
    taxonomy: bool


def members(categories: Ids, size: int) -> sparse.csr_array:
    """(size, listings) A one where a category holds a listing."""
    places = categories.astype(np.int32), np.arange(len(categories), dtype=np.int32)
    return sparse.csr_array((np.ones(len(categories), np.float32), places), shape=(size, len(categories)))


def read_corpus(model: Model, listings: Iterable[Listing], held_out: Mask) -> Corpus:
    encoder, size, dimensions = model.encoder, len(model.tree), model.encoder.dimensions
    batches: list[_Batch] = []
    sums, kept = np.zeros((size, dimensions), np.float32), [np.zeros((0, dimensions), np.float32)]
    for number, terms in enumerate(encoder.encode_batches(_batches(iter(listings)))):
        span, vectors = slice(number * _BATCH, (number + 1) * _BATCH), unit(terms.vectors)
        categories, places = np.unique(model.listing_categories[span], return_inverse=True)
        sums[categories] += members(places, len(categories)) @ vectors
        kept.append(vectors[held_out[span]])
        batches.append((terms.keys.copy(), terms.weights.copy()))  # They are views of larger arrays.
    names = encoder.encode([Hit("", model.tree.names[category]) for category in range(size)])
    descriptions = encoder.encode([Hit("", model.descriptions[category]) for category in range(size)])
    texts = len(held_out) + int((model.sizes == 0).sum())
    features = _features([*batches, *((each.keys, each.weights) for each in (names, descriptions))], texts)
    return Corpus(
        features,
        Sample(_stack(features, batches), model.listing_categories, sums),
        np.concatenate(kept),
        Texts(features.rows(names), unit(names.vectors)),
        Texts(features.rows(descriptions), unit(descriptions.vectors)),
        encoder.common_words(),
        is_thin(model),
        is_taxonomy(model),
    )


def _batches(listings: Iterator[Listing]) -> Iterator[list[Hit]]:
    while batch := list(islice(listings, _BATCH)):
        yield [Hit("", listing.title, listing.description, listing.url) for listing in batch]


def _features(batches: list[_Batch], texts: int) -> Features:
    keys, places = np.unique(np.concatenate([keys for keys, _ in batches]), return_inverse=True)
    spreads = [np.bincount(weights.indices, minlength=len(keys)) for keys, weights in batches]
    spread = np.bincount(places, np.concatenate(spreads), len(keys) + 1)
    return Features(keys, (1 + np.log((1 + texts) / (1 + np.minimum(spread, texts)))).astype(np.float32))


def _stack(features: Features, batches: list[_Batch]) -> sparse.csr_array:
    blocks = [sparse.csr_array((0, len(features.rarity)), dtype=np.float32)]
    for keys, weights in batches:
        columns = features.find(keys)[weights.indices]
        parts = weights.data * features.rarity[columns], columns, weights.indptr
        blocks.append(unit_rows(sparse.csr_array(parts, shape=(weights.shape[0], len(features.rarity)))))
    batches.clear()
    return sparse.vstack(blocks, format="csr")
