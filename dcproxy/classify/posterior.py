"""From the scores of classes to the probabilities of candidates."""

from dataclasses import dataclass

import numpy as np

from dcproxy.contracts.method import Ids, Scores, Selection, Shortlists
from dcproxy.directory.tree import ROOT

_NEVER = -1e9


@dataclass(frozen=True)
class Evidence:
    """Log-probabilities, up to a constant, of each hit's shortlist and of its being none of these."""

    categories: Ids
    """(hits, places) The root marks an empty place."""
    scores: Scores
    """(hits, places)"""
    none: Scores
    """(hits, 1)"""

    def probabilities(self) -> Shortlists:
        scores = np.where(self.categories == ROOT, _NEVER, self.scores)
        top = np.maximum(scores.max(axis=1, keepdims=True), self.none)
        odds = np.exp(np.maximum(scores - top, -50)) * (self.categories != ROOT)
        return Shortlists(self.categories, odds / (odds.sum(axis=1, keepdims=True) + np.exp(self.none - top)))


def log_softmax_by_contest(scores: Scores, selection: Selection) -> Scores:
    """(hits, classes) ln P(class | hit), among the classes of its own contest."""
    starts, contests = selection.contest_starts, selection.contests
    shifted = scores - np.maximum.reduceat(scores, starts, axis=1)[:, contests]
    normalised: Scores = shifted - np.log(np.add.reduceat(np.exp(shifted), starts, axis=1))[:, contests]
    return normalised


def candidate_log_probabilities(scores: Scores, selection: Selection) -> Scores:
    """(hits, candidates) ln P(c | x) = Σ_k ln P(c^k | x, c^1 … c^k-1), over the contests on c's route."""
    conditional = log_softmax_by_contest(scores, selection)
    if selection.routes is None:
        return conditional
    along_routes: Scores = (selection.routes @ conditional.T).T
    return along_routes
