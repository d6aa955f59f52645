"""How much each signal counts, and how sure a score makes us. Both are fitted on held-out listings."""

from typing import NamedTuple

import numpy as np
import scipy  # It loads `optimize` and `special` on first use, which a build without listings never makes.

from dcproxy.contracts.given import Ids, Scores
from dcproxy.toolkit.method import ROOT

# What it costs, in nats, to move a number from its unfitted value by its spread.
_STIFFNESS = 2.0
_STEEPEST = 0.8
# A fit on fewer listings than this counts in proportion.
_FULLY_TRUSTED = 400


class Mixture(NamedTuple):
    """A coefficient for each signal."""

    own_terms: float
    branch_terms: float
    wording: float
    trained_terms: float
    trained_wording: float
    own_vector: float
    mean_vector: float
    profile_vector: float
    parent_vector: float
    trained_vector: float
    log_size: float
    listed: float


class Calibration(NamedTuple):
    """The three numbers of `weights.log_odds`."""

    sharpness: float
    none: float
    none_slope: float


UNFITTED, UNCALIBRATED = Mixture(16, 3, 7, 0.7, 0.7, 36, -12, 12, 6, 0.7, 0.3, 0), Calibration(0.35, 4, 0)
"""Where a fit starts, and where it stays with few listings."""
_SPREADS = Mixture(8, 3, 6, 0.5, 0.5, 16, 12, 6, 6, 0.5, 0.5, 2)
_CALIBRATION_SPREADS = Calibration(0.25, 4, 0.2)


def fit(signals: Scores, places: Ids, truth: Ids, ancestry: Ids) -> tuple[Mixture, Calibration]:
    """`signals` is (listings, places, coefficients), for the (listings, places) shortlists.

    The mixture is scaled so that the best scores are as high as unfitted ones, since its categories compete
    with others that have no listings. The calibration's sharpness undoes that.
    """
    right, empty = places == truth[:, None], -1e4 * (places == ROOT)
    found, matched = right.any(axis=1), places.any(axis=1)
    if not found.any():
        return UNFITTED, UNCALIBRATED
    start, fitted = np.array(UNFITTED), _fit_ranking(signals[found], right[found], empty[found])
    usual, own = ((signals @ each + empty).max(axis=1)[matched].mean() for each in (start, fitted))
    stretch = float(np.clip(usual / max(own, 1e-6), 0.5, 4))
    trust = min(len(truth) / _FULLY_TRUSTED, 1)
    mixed = trust * stretch * fitted + (1 - trust) * start
    scores = (signals @ mixed + empty)[matched]
    sharpness = trust / stretch + (1 - trust) * UNCALIBRATED.sharpness
    calibration = _fit_calibration(scores, places[matched], truth[matched], ancestry, sharpness)
    return Mixture._make(mixed.tolist()), calibration


def _fit_ranking(signals: Scores, right: Scores, empty: Scores) -> Scores:
    """The coefficients under which the true categories are likeliest among their shortlists."""
    start, spreads = np.array(UNFITTED) * UNCALIBRATED.sharpness, np.array(_SPREADS)
    flat = signals.reshape(-1, len(start)).astype(np.float64)

    def loss(moves: Scores) -> tuple[float, Scores]:
        logs = scipy.special.log_softmax(
            (flat @ (start + moves * spreads)).reshape(right.shape) + empty, axis=1
        )
        slope = (np.exp(logs) - right).ravel() @ flat * spreads
        return _STIFFNESS * moves @ moves - (logs * right).sum(), 2 * _STIFFNESS * moves + slope

    best = scipy.optimize.minimize(loss, np.zeros(len(start)), jac=True, method="L-BFGS-B")
    return np.asarray(start + spreads * best.x)


def _fit_calibration(scores: Scores, places: Ids, truth: Ids, ancestry: Ids, sharpness: float) -> Calibration:
    """Minimises the log-loss of P(subtree | listing), for each step on the path to the best category."""
    best = np.arange(len(truth)), scores.argmax(axis=1)
    paths, tops = ancestry[places[best]], np.maximum(scores[best], 0)
    beneath, right = (ancestry[places] == paths[:, None, :]).astype(np.float64), paths == ancestry[truth]

    def moved(moves: Scores) -> Calibration:
        factor, none, slope = moves * _CALIBRATION_SPREADS + (0, *UNCALIBRATED[1:])
        return Calibration(*map(float, (sharpness * np.exp(factor), none, np.clip(slope, 0, _STEEPEST))))

    def loss(moves: Scores) -> float:
        factor, none, slope = moved(moves)
        shares = scipy.special.softmax(factor * np.column_stack([scores, none + slope * tops]), axis=1)
        probabilities = (shares[:, None, :-1] @ beneath)[:, 0]
        likelihoods = np.where(right, probabilities, 1 - probabilities)[paths != ROOT]
        return float(_STIFFNESS * moves @ moves - np.log(likelihoods.clip(1e-3)).sum())

    return moved(scipy.optimize.minimize(loss, np.zeros(3), method="L-BFGS-B", options={"ftol": 1e-5}).x)
