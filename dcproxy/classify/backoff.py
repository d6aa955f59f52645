"""Stops each hit at the deepest category that its evidence supports."""

import numpy as np

from dcproxy.contracts.method import Ids, Scores, Shortlists
from dcproxy.kernels.compiler import DoubleRows, Doubles, IntRows, Ints, kernel
from dcproxy.model.model import Model
from dcproxy.model.tree import ROOT

# How often a step to a category of which only the name is known proves right when it seems certain.
_TRUST_IN_A_NAME = 0.65


def trust(model: Model, ancestry: Ids) -> Scores:
    """(categories,) The factor on a confidence: no listing or description can vouch for a bare name."""
    before = np.concatenate([[0], ((model.sizes > 0) | (model.descriptions.sizes > 0)).cumsum()])
    bare = before[model.tree.ends] == before[:-1]
    bare[ROOT] = False
    factors: Scores = np.float32(_TRUST_IN_A_NAME) ** bare[ancestry].sum(axis=1, dtype=np.float32)
    return factors


def back_off(choices: Shortlists, ancestry: Ids, least: float) -> tuple[Ids, Scores]:
    """Each hit's category and its probability, from the probabilities of its choices.

    The category maximises Σ (P(subtree | hit) − least) over its path, so every step on the way is more
    likely than `least`. It is the root, at probability 0, when there is no such step.
    """
    return _back_off(choices.categories, choices.scores, ancestry, least)


@kernel
def _back_off(
    categories: IntRows, scores: DoubleRows, ancestry: IntRows, least: float
) -> tuple[Ints, Doubles]:
    """Of two categories that gain the same, the lower id wins."""
    hits = len(categories)
    chosen, confidences, subtrees = np.zeros(hits, np.int32), np.zeros(hits), np.empty(len(ancestry))
    for hit in range(hits):
        for category in categories[hit]:
            for step in ancestry[category]:
                subtrees[np.uint32(step)] = 0
        for category, score in zip(categories[hit], scores[hit]):  # noqa: B905
            for step in ancestry[category]:
                subtrees[np.uint32(step)] += score
        most = subtrees[0] = 0.0
        for category in categories[hit]:
            gain = 0.0
            for step in ancestry[category]:
                if subtrees[step] <= least:
                    break
                gain += subtrees[step] - least
                if gain > most or (gain == most and step < chosen[hit]):
                    most, chosen[hit], confidences[hit] = gain, step, subtrees[step]
    return chosen, confidences


def likeliest(choices: Shortlists) -> tuple[Ids, Scores]:
    """Each hit's most probable choice and its probability."""
    chosen = np.arange(len(choices.scores)), choices.scores.argmax(axis=1)
    return choices.categories[chosen], choices.scores[chosen]
