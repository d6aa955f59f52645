"""Lets the hits of one sense support each other, as far as the directory knows little about them."""

import numpy as np

from dcproxy.classify.posterior import Evidence
from dcproxy.classify.reading import Reading
from dcproxy.classify.senses import find_senses
from dcproxy.contracts.method import Ids, Scores, Shortlists
from dcproxy.directory.tree import ROOT

# Where the directory knows a window's hits better than this, each hit does best alone.
WELL_KNOWN = 0.5
POOLING = 0.5
PRIOR = 1.0
HARD = 1.0


def supported(evidence: Evidence, reading: Reading, sizes: Ids, ancestry: Ids) -> Shortlists:
    """P(c | hit) = k P(c | its own text) + (1 − k) P(c | its sense).

    k, how well the directory knows a hit, is the probability that its category is one with listings.
    """
    own = evidence.probabilities()
    known = (own.scores * (sizes[own.categories] > 0)).sum(axis=1, keepdims=True)
    if len(known) < 2 or known.mean() > WELL_KNOWN:
        return own
    senses = find_senses(reading.terms)
    pooled = pool(evidence, senses)
    shared = favour_the_window(pooled, np.bincount(senses), ancestry).probabilities()
    if not known.any():
        return Shortlists(shared.categories[senses], shared.scores[senses])
    return Shortlists(
        np.hstack([own.categories, shared.categories[senses]]),
        np.hstack([own.scores * known, shared.scores[senses] * (1 - known)]),
    )


def pool(evidence: Evidence, senses: Ids) -> Evidence:
    """One row for each sense: the members' mean floor, plus their margins over it, summed and over √size.

    A hit's floor is the score of "none of these" or of its last candidate, which stands in for the
    categories off its shortlist.
    """
    real = evidence.categories != ROOT
    floors = np.where(real, evidence.scores, np.inf).min(axis=1, initial=np.inf)
    floors = np.where(real.any(axis=1), np.maximum(floors, -1e9), evidence.none)
    floors = np.minimum(floors, evidence.none + FLOOR)
    margins = np.where(real, evidence.scores - floors[:, None], 0)
    categories, columns = np.unique(evidence.categories, return_inverse=True)
    sizes = np.bincount(senses)
    cells = senses[:, None] * len(categories) + columns.reshape(real.shape)
    sums = np.bincount(cells.ravel(), margins.ravel(), len(sizes) * len(categories)).reshape(len(sizes), -1)
    best = np.argsort(-sums, axis=1, kind="stable")[:, : real.shape[1]]
    sums = np.take_along_axis(sums, best, axis=1)
    scores = sums / (sizes**POOLING)[:, None] + (np.bincount(senses, floors) / sizes)[:, None]
    return Evidence(categories[best] * (sums > 0), scores, evidence.none)


FLOOR = 100.0


def favour_the_window(evidence: Evidence, sizes: Ids, ancestry: Ids) -> Evidence:
    """Add to each score the mean, along its path, of ln(1 + the hits that other senses have there)."""
    paths = ancestry[evidence.categories]
    expected: Scores = evidence.probabilities().scores * sizes[:, None]
    nodes, columns = np.unique(paths, return_inverse=True)
    cells = np.arange(len(sizes))[:, None, None] * len(nodes) + columns.reshape(paths.shape)
    weights = expected[:, :, None] * (paths != ROOT)
    by_sense = np.bincount(cells.ravel(), weights.ravel(), len(sizes) * len(nodes)).reshape(len(sizes), -1)
    others = (by_sense.sum(axis=0) - by_sense).take(cells)
    favour = np.log1p(others).sum(axis=2) / np.maximum((paths != ROOT).sum(axis=2), 1)
    return Evidence(evidence.categories, evidence.scores + PRIOR * favour, evidence.none)
