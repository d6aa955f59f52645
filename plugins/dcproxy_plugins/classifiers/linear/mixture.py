"""How much each kind of evidence counts, fitted on listings that the rest of training has not seen."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from dcproxy.contracts.method import Ids, Scores
from dcproxy.toolkit.method import ROOT, Evidence
from dcproxy_plugins.classifiers.linear.weights import none_scores

# What it costs, in nats, to move a coefficient from its unfitted value by its spread.
_STIFFNESS = 2.0
_STEEPEST = 0.8


class Mixture(NamedTuple):
    """A coefficient for each part of a score, and the score of "none of these"."""

    own_terms: float = 23.0
    branch_terms: float = 3.0
    trained: float = 0.7
    own_vector: float = 48.0
    mean_vector: float = -22.0
    name_vector: float = 0.0
    parent_vector: float = 0.0
    log_size: float = 0.3
    listed: float = 0.0
    none: float = 14.0
    none_slope: float = 0.0


UNFITTED = Mixture()
"""For a directory without listings, and where the fit starts and stays if it has few."""
_SPREADS = np.array(Mixture(8, 3, 0.5, 16, 12, 4, 4, 0.5, 2, 4, 0.3))


def fit_mixture(parts: Scores, shortlists: Ids, truth: Ids, ancestry: Ids) -> Mixture:
    """`parts` is (listings, places, coefficients but the last two), for the (listings, places) shortlists."""
    found = (shortlists == truth[:, None]).any(axis=1)
    coefficients = _fit_ranking(parts[found], shortlists[found], truth[found])
    sharpness, none, slope = _fit_confidence(parts @ coefficients, shortlists, truth, ancestry)
    return Mixture._make([*(sharpness * coefficients).tolist(), none, slope])


def _fit_ranking(parts: Scores, shortlists: Ids, truth: Ids) -> Scores:
    """The coefficients under which the true categories are likeliest among their shortlists."""
    start, spreads = np.array(UNFITTED[:-2]), _SPREADS[:-2]
    right = shortlists == truth[:, None]

    def loss(moves: Scores) -> tuple[float, Scores]:
        logs = log_softmax(parts @ (start + moves * spreads) - 1e4 * (shortlists == ROOT), axis=1)
        slope = np.einsum("lp,lpc->c", np.exp(logs) - right, parts) * spreads
        return _STIFFNESS * moves @ moves - logs[right].sum(), 2 * _STIFFNESS * moves + slope

    moves = minimize(loss, np.zeros(len(start)), jac=True, method="L-BFGS-B").x if len(truth) else 0
    fitted: Scores = start + moves * spreads
    return fitted


def _fit_confidence(scores: Scores, shortlists: Ids, truth: Ids, ancestry: Ids) -> list[float]:
    """The factor on all scores, and the score of "none of these", that make confidences come true.

    It minimises the log-loss of P(subtree | listing), for each step on the path to the best category.
    """
    listings = np.arange(len(truth))
    best = shortlists[listings, np.where(shortlists == ROOT, -np.inf, scores).argmax(axis=1)]
    paths = ancestry[best]
    beneath, right = ancestry[shortlists] == paths[:, None, :], paths == ancestry[truth]

    def settings(moves: Scores) -> list[float]:
        sharpness = float(np.exp(moves[0] / 3))
        none, slope = UNFITTED[-2:] + moves[1:] * _SPREADS[-2:]
        return [sharpness, sharpness * float(none), float(np.clip(slope, 0, _STEEPEST))]

    def loss(moves: Scores) -> float:
        sharpness, *none = settings(moves)
        sharpened = sharpness * scores
        choices = Evidence(shortlists, sharpened, none_scores(shortlists, sharpened, *none)).probabilities()
        probabilities = np.einsum("lp,lpd->ld", choices.scores, beneath, dtype=np.float64)
        likelihoods = np.where(right, probabilities, 1 - probabilities)[paths != ROOT]
        return float(_STIFFNESS * moves @ moves - np.log(likelihoods.clip(1e-3)).sum())

    return settings(minimize(loss, np.zeros(3), method="L-BFGS-B", options={"ftol": 1e-5}).x)
