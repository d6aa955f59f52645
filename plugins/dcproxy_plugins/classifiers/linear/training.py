"""Trains twice: without some listings, to fit the mixture on them, and then on all."""

from collections.abc import Iterable

import numpy as np

from dcproxy.contracts.directory import Listing
from dcproxy.contracts.given import Model, Tree
from dcproxy.contracts.method import Mask
from dcproxy.contracts.store import Arrays
from dcproxy.toolkit.method import ancestry, best_products
from dcproxy_plugins.classifiers.linear.corpus import Corpus, Sample, members, read_corpus
from dcproxy_plugins.classifiers.linear.descent import Tables
from dcproxy_plugins.classifiers.linear.mixture import UNFITTED, Mixture, fit_mixture
from dcproxy_plugins.classifiers.linear.parts import Parts

_HELD_OUT_SHARE = 0.1
_FEWEST_HELD_OUT, _MOST_HELD_OUT = 10, 4000
# So small a share held out is not worth a second descent. Its listings still enter the centroids.
_NEGLIGIBLE_SHARE = 0.02
_PLACES = 16
_LISTINGS_AT_ONCE = 200
# The categories known by name are also searched by vector: this many, the shallowest first.
MOST_LANDMARKS = 1024


def train(model: Model, listings: Iterable[Listing]) -> Arrays:
    tree, held_out = model.tree, _hold_out(len(model.listing_categories))
    corpus = read_corpus(model, listings, held_out)
    mixture, trained = _fit(tree, corpus, held_out) if held_out.any() else (UNFITTED, None)
    parts = Parts(tree, corpus, corpus.listings, trained)
    named = np.flatnonzero(parts.by_name)
    landmarks = np.sort(named[np.argsort(tree.depths[named], kind="stable")[:MOST_LANDMARKS]])
    arrays = parts.mixed(mixture).pack()
    arrays.update(keys=corpus.features.keys, rarity=corpus.features.rarity, landmarks=landmarks)
    return arrays


def _hold_out(listings: int) -> Mask:
    count = min(int(listings * _HELD_OUT_SHARE), _MOST_HELD_OUT)
    return np.random.default_rng(0).permutation(listings) < (count if count >= _FEWEST_HELD_OUT else 0)


def _fit(tree: Tree, corpus: Corpus, held_out: Mask) -> tuple[Mixture, Tables | None]:
    """The mixture, and the weights trained on the way if they can serve as the final ones."""
    whole, vectors = corpus.listings, corpus.held_out_vectors
    rows, truth, rest = whole.rows[held_out], whole.categories[held_out], whole.categories[~held_out]
    sums = whole.vector_sums - members(truth, len(tree)) @ vectors
    sums[np.bincount(rest, minlength=len(tree)) == 0] = 0
    parts = Parts(tree, corpus, Sample(whole.rows[~held_out], rest, sums))
    places = best_products(rows, parts.mixed_own(UNFITTED), _PLACES)[0]
    spans = [slice(start, start + _LISTINGS_AT_ONCE) for start in range(0, len(truth), _LISTINGS_AT_ONCE)]
    scores = np.concatenate([parts.scores(rows[span], vectors[span], places[span]) for span in spans])
    mixture = fit_mixture(scores, places, truth, ancestry(tree))
    return mixture, parts.trained if held_out.mean() < _NEGLIGIBLE_SHARE else None
