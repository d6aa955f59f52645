"""Stops each hit at the deepest category that its evidence supports."""

import numpy as np

from dcproxy.contracts.method import Ids, Scores, Shortlists
from dcproxy.directory.model import Model
from dcproxy.directory.tree import ROOT

# How often a step to a category of which only the name is known proves right when it seems certain.
_TRUST_IN_A_NAME = 0.65


def trust(model: Model, ancestry: Ids) -> Scores:
    """(categories,) The factor on a confidence: no listing or description can vouch for a bare name."""
    before = np.concatenate([[0], ((model.sizes > 0) | (model.descriptions.sizes > 0)).cumsum()])
    bare = before[model.tree.ends] == before[:-1]
    bare[ROOT] = False
    factors: Scores = np.float32(_TRUST_IN_A_NAME) ** bare[ancestry].sum(axis=1, dtype=np.float32)
    return factors


def subtree_probabilities(choices: Shortlists, ancestry: Ids) -> tuple[Ids, Scores]:
    """(depths, hits, places) The categories on the path of each choice, and P(subtree | hit) for each.

    Ids follow depth-first order, so once a hit's choices are sorted, those under one ancestor are adjacent.
    """
    hits, places = choices.categories.shape
    order = choices.categories.argsort(axis=1, kind="stable") + np.arange(0, hits * places, places)[:, None]
    paths = np.ascontiguousarray(ancestry.take(choices.categories.take(order).ravel(), axis=0).T)
    paths = paths[: max(int(paths.any(axis=1).sum()), 1)]
    starts_run = np.ones(paths.shape, np.bool)
    starts_run[:, 1:] = paths[:, 1:] != paths[:, :-1]
    starts_run[:, ::places] = True
    runs = starts_run.ravel().cumsum()
    probabilities = ((paths != ROOT) * choices.scores.take(order).ravel()).ravel()
    shape = len(paths), hits, places
    sums = np.asarray(np.bincount(runs, probabilities), np.float64)
    return paths.reshape(shape), sums.take(runs).reshape(shape)


def back_off(choices: Shortlists, ancestry: Ids, least: float) -> tuple[Ids, Scores]:
    """Each hit's category and its probability, from the probabilities of its choices.

    The category maximises Σ (P(subtree | hit) − least) over its path, so every step on the way is more
    likely than `least`. It is the root, at probability 0, when there is no such step.
    """
    paths, probabilities = subtree_probabilities(choices, ancestry)
    steps = probabilities > least
    best = ((probabilities - least) * steps).sum(axis=0).argmax(axis=1)
    hits = np.arange(len(best))
    depths = steps[:, hits, best].sum(axis=0)
    chosen = np.maximum(depths - 1, 0), hits, best
    return paths[chosen] * (depths > 0), probabilities[chosen] * (depths > 0)


def likeliest(choices: Shortlists) -> tuple[Ids, Scores]:
    """Each hit's most probable choice and its probability."""
    chosen = np.arange(len(choices.scores)), choices.scores.argmax(axis=1)
    return choices.categories[chosen], choices.scores[chosen]
