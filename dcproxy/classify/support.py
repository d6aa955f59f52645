"""Lets the hits of one sense support each other, as far as the directory knows little about them."""

import numpy as np
from scipy import sparse

from dcproxy.classify.posterior import Evidence
from dcproxy.classify.reading import Reading
from dcproxy.contracts.method import Grouper, Ids, Scores, Shortlists
from dcproxy.kernels.ranking import best_products, renumber
from dcproxy.model.tree import ROOT

# Between these means of the hits' best probabilities, a window goes from strange to familiar.
STRANGE, FAMILIAR = 0.18, 0.26
SURE = 0.5
# Where the directory knows a window's hits better than this, each hit does best alone.
WELL_KNOWN = 0.5
# A taxonomy is finer than a query's senses, so a hit that clearly matches a name keeps this much say.
OWN_SAY = 0.7
# A large sense deserves its best name on weaker evidence than a few stray hits do.
LARGE_SENSE, LARGE_SENSE_BONUS = 25, 4


def knowledge(own: Shortlists, sizes: Ids) -> Scores:
    """(hits, 1) How well the directory knows each hit, from 0 to 1.

    It is the probability that the hit's category is one with listings, discounted for an unsure hit
    in a window whose hits are mostly unsure.
    """
    listed = (own.scores * (sizes.take(own.categories) > 0)).sum(axis=1, keepdims=True)
    best = own.scores.max(axis=1, keepdims=True)
    familiarity = min(max((float(best.mean()) - STRANGE) / (FAMILIAR - STRANGE), 0), 1)
    known: Scores = listed * np.where(best > SURE, 1, familiarity)
    return known


def supported(
    evidence: Evidence, reading: Reading, grouper: Grouper, sizes: Ids, ancestry: Ids, taxonomy: bool
) -> Shortlists:
    """P(c | hit) = k P(c | its own text) + (1 − k) P(c | its sense), where k is the hit's `knowledge`."""
    own = evidence.probabilities()
    known = knowledge(own, sizes)
    if len(known) < 2 or known.mean() > WELL_KNOWN:
        return own
    if taxonomy:
        known = np.maximum(known, OWN_SAY * own.scores.max(axis=1, keepdims=True))
    senses = np.unique(grouper.group(reading), return_inverse=True)[1]
    pooled = pool(evidence, senses, len(sizes))
    if not reading.in_query.any():
        pooled = favour_the_window(pooled, np.bincount(senses), ancestry)
    shared = pooled.probabilities()
    if not known.any():
        return Shortlists(shared.categories[senses], shared.scores[senses])
    return Shortlists(
        np.hstack([own.categories, shared.categories[senses]]),
        np.hstack([own.scores * known, shared.scores[senses] * (1 - known)]),
    )


def pool(evidence: Evidence, senses: Ids, size: int) -> Evidence:
    """One row for each sense: the mean of its members' scores.

    A hit's floor, the least of its scores, stands in for the categories that are not on its shortlist.
    """
    scores = np.where(evidence.categories == ROOT, evidence.none, evidence.scores)
    floors = np.minimum(scores.min(axis=1), evidence.none[:, 0])
    margins = (scores - floors[:, None]) * (evidence.categories != ROOT)
    (hits, places), members = scores.shape, np.bincount(senses)
    membership = np.ones(hits), senses.argsort(kind="stable"), np.append(0, members.cumsum())
    by_hit = margins.ravel(), evidence.categories.ravel(), np.arange(hits + 1) * places
    table = sparse.csr_array(by_hit, shape=(hits, size))
    categories, sums = best_products(sparse.csr_array(membership, shape=(len(members), hits)), table, places)
    floor, none = ((np.bincount(senses, each) / members)[:, None] for each in (floors, evidence.none[:, 0]))
    none -= LARGE_SENSE_BONUS * np.minimum(members / LARGE_SENSE, 1)[:, None]
    return Evidence(categories, floor + sums / members[:, None], none)


def favour_the_window(evidence: Evidence, members: Ids, ancestry: Ids) -> Evidence:
    """Add to each score the mean, along its path, of ln(1 + the hits that the other senses have there).

    It suits a list without a query, such as a page of a catalogue. A query's senses are unrelated.
    """
    paths = ancestry.take(evidence.categories, axis=0)
    on_path = paths != ROOT
    nodes, numbers = renumber(paths, len(ancestry))
    cells = np.arange(len(members))[:, None, None] * len(nodes) + numbers.take(paths)
    expected = (evidence.probabilities().scores * members[:, None])[:, :, None] * on_path
    by_sense = np.bincount(cells.ravel(), expected.ravel(), len(members) * len(nodes)).reshape(-1, len(nodes))
    others = (by_sense.sum(axis=0) - by_sense).take(cells)
    favour = np.log1p(others).sum(axis=2) / np.maximum(on_path.sum(axis=2), 1)
    return Evidence(evidence.categories, evidence.scores + favour, evidence.none)
