"""From the scores of classes to the probabilities of candidates."""

from dataclasses import dataclass

import numpy as np

from dcproxy.contracts.method import Ids, Scores, Selection, Shortlists
from dcproxy.kernels.compiler import DoubleRows, IntRows, kernel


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
        return Shortlists(self.categories, _probabilities(self.categories, self.scores, self.none))


@kernel
def _probabilities(categories: IntRows, scores: DoubleRows, none: DoubleRows) -> DoubleRows:
    """A softmax over each row's places that are not 0, the root, and its `none`."""
    odds = np.zeros(scores.shape)
    for row in range(len(scores)):
        top = none[row, 0]
        for place in range(scores.shape[1]):
            if categories[row, place]:
                top = max(top, scores[row, place])
        total = np.exp(none[row, 0] - top)
        for place in range(scores.shape[1]):
            if categories[row, place]:
                odds[row, place] = np.exp(max(scores[row, place] - top, -50))
                total += odds[row, place]
        for place in range(scores.shape[1]):
            odds[row, place] /= total
    return odds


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
