"""Standard and discriminative naive Bayes, without priors (Deep Classifier, section 4).

δ_ij is how often word j occurs in class i's training data, and v_j how often it occurs in a hit.
"""

from itertools import pairwise

import numpy as np
from pydantic import Field

from dcproxy.contracts.given import CountRows, Model, Reading
from dcproxy.contracts.method import Classifier, Ids, Scores, Selection
from dcproxy.contracts.plugin import Options
from dcproxy.contracts.store import Arrays
from dcproxy.toolkit.method import pack_matrix


class Smoothing(Options):
    epsilon: float = Field(0.01, gt=0, allow_inf_nan=False)
    """The ε added to every count."""


def counts_of(pruned_model: Arrays, words: Ids) -> Scores:
    """(classes, words) δ_ij for the hits' words alone, found by binary search in each count row."""
    values, columns, starts = (pruned_model[f"rows.{part}"] for part in ("values", "columns", "starts"))
    if not len(columns):
        return np.zeros((len(starts) - 1, len(words)))
    bounds = starts.tolist()
    places = np.array([columns[a:b].searchsorted(words) + a for a, b in pairwise(bounds)])
    found = (places < starts[1:, None]) & (columns.take(places, mode="clip") == words)
    return np.where(found, values.take(places, mode="clip"), np.float64(0))


class NaiveBayes(Classifier):
    """Multinomial naive Bayes: each word votes by how common it is in a class."""

    name = "naive-bayes"
    options_model = Smoothing
    options: Smoothing

    def __init__(self, options: Options, model: Model) -> None:
        super().__init__(options, model)
        self._vocabulary_size = max(int(np.count_nonzero(model.word_counts)), 1)

    def prune(self, selection: Selection, rows: CountRows) -> Arrays:
        counts = rows[selection.classes]
        return pack_matrix("rows", counts) | {"totals": counts.sum(axis=1, dtype=np.float64)}

    def score(self, pruned_model: Arrays, selection: Selection, reading: Reading) -> Scores:
        """(hits, classes) Σ_j v_j vote_ij, over the words of the training data."""
        smoothed = counts_of(pruned_model, reading.words) + self.options.epsilon
        votes = self.votes(smoothed, pruned_model["totals"], selection)
        scores: Scores = reading.counts @ (votes * (self.model.word_counts[reading.words] > 0)).T
        return scores

    def votes(self, smoothed: Scores, totals: Scores, selection: Selection) -> Scores:
        """(classes, words) ln P(w_j | c_i) = ln((δ_ij + ε) / Σ_j' (δ_ij' + ε))."""
        return np.log(smoothed / (totals + self.options.epsilon * self._vocabulary_size)[:, None])


class DiscriminativeNaiveBayes(NaiveBayes):
    """The paper's variant: each word votes by how well it tells the classes apart."""

    name = "discriminative-naive-bayes"

    def votes(self, smoothed: Scores, totals: Scores, selection: Selection) -> Scores:
        """(classes, words) ln P(c_i | w_j) = ln((δ_ij + ε) / Σ_i' (δ_i'j + ε)), i' over i's contest."""
        across_classes = np.add.reduceat(smoothed, selection.contest_starts, axis=0)
        votes: Scores = np.log(smoothed / across_classes[selection.contests])
        return votes
