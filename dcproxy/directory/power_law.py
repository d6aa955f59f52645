"""The rank-size law of category sizes: the j-th largest holds about N1 * j ** -exponent documents."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

MIN_CATEGORIES = 10
MIN_DOCUMENTS = 100


@dataclass(frozen=True)
class Fit:
    """A straight line through log size against log rank."""

    exponent: float
    largest: float
    """N1, the line's size at rank 1."""
    r_squared: float
    categories: int


def fit_exponent(sizes: ArrayLike) -> Fit | None:
    """The least-squares fit over the categories that are not empty. None when there is too little data."""
    ranked = np.sort(np.asarray(sizes, np.float64))[::-1]
    ranked = ranked[ranked > 0]
    if len(ranked) < MIN_CATEGORIES or ranked.sum() < MIN_DOCUMENTS:
        return None
    log_ranks, log_sizes = np.log(np.arange(1, len(ranked) + 1)), np.log(ranked)
    slope, intercept = np.polyfit(log_ranks, log_sizes, 1)
    residual = np.var(log_sizes - slope * log_ranks)
    r_squared = 1 - residual / np.var(log_sizes) if ranked[0] > ranked[-1] else 1.0
    return Fit(float(-slope), float(np.exp(intercept)), float(r_squared), len(ranked))
