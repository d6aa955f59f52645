"""Under `topics: mixed`, a category without listings is shown only as far as a group's hits agree on it."""

from dataclasses import dataclass

import numpy as np

from dcproxy.classify.backoff import back_off
from dcproxy.classify.posterior import Evidence
from dcproxy.classify.support import pool
from dcproxy.config.method import MixedSettings
from dcproxy.contracts.given import Ids, Scores
from dcproxy.contracts.method import Shortlists
from dcproxy.model.tree import ROOT

# A list shorter than this has too few hits to back each other up, or to show its subject.
_SHORT_LIST = 10
# A group of at most this many hits may well have matched a category by accident.
_STRAY = 2
# Over a phrase, each level must be this much surer than the last; with no phrase to fall back on, half.
_STEP = 0.06


@dataclass(frozen=True)
class Agreement:
    """One entry for each hit."""

    categories: Ids
    sureness: Scores
    firm: Ids
    """The category, or an ancestor of it, that is sure enough to stand over a phrase."""
    support: list[list[float]]
    """(hits, depths) By its own text, the probability of each subtree on its group's path."""


def agree(
    evidence: Evidence, own: Shortlists, groups: Ids, words: Ids, ancestry: Ids, sure: float
) -> Agreement:
    """Each hit's category by its group. `words` is (hits,) how many terms each has.

    Sureness is √(P(subtree | the group's pooled scores) × the mean of P(subtree | hit) over its hits). The
    first is high for any large group with a lean, and the second only where the hits agree one by one. In a
    short text one ambiguous word can carry both, so sureness is lowered for those.
    """
    pooled, members = pool(evidence, groups, len(ancestry)).probabilities(), np.bincount(groups)
    paths = ancestry[back_off(pooled, ancestry, sure / 2)[0]]
    together = _along(pooled, paths, ancestry)
    support = _along(own, paths[groups], ancestry)
    apart = (groups == np.arange(len(members))[:, None]) @ support / members[:, None]
    agreed, length = (
        np.sqrt(together * apart) * (paths != ROOT),
        (np.bincount(groups, words) / members)[:, None],
    )
    sureness = agreed * length / (length + 1)
    steps = _STEP * np.arange(paths.shape[1])
    shown = (sureness >= sure + steps / 2) & (paths != ROOT)
    if len(groups) >= _SHORT_LIST:
        backed = np.zeros(len(ancestry), np.bool)
        backed[paths[shown & (members > _STRAY)[:, None]]] = True
        shown &= backed[paths]
    size = members[:, None]
    firm = shown & (agreed * length / (length + 2) * size / (size + 0.5) >= sure + steps)
    # Ids rise and sureness falls on the way down a path.
    deepest = np.where(shown, sureness, 1).min(axis=1) * shown[:, 0]
    categories, firm_categories = ((paths * each).max(axis=1)[groups] for each in (shown, firm))
    return Agreement(categories, deepest[groups], firm_categories, support.tolist())


def subject(own: Shortlists, ancestry: Ids, settings: MixedSettings) -> int:
    """The top-level category that nearly all hits share, or the root. It is no choice for a reader."""
    masses = np.bincount(ancestry[own.categories, 0].ravel(), own.scores.ravel())
    hits, top = len(own.scores), int(masses.argmax())
    return (
        top
        if hits >= _SHORT_LIST and masses[top] >= max(settings.subject_share * masses.sum(), hits / 4)
        else ROOT
    )


def _along(choices: Shortlists, paths: Ids, ancestry: Ids) -> Scores:
    """(rows, depths) The probability of each subtree on each row's path."""
    beneath = ancestry.take(choices.categories, axis=0) == paths[:, None]
    probabilities: Scores = (choices.scores[:, None] @ beneath)[:, 0]
    return probabilities
