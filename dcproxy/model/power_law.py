"""The rank-size law of category sizes: the j-th largest holds about N1 * j ** -exponent documents."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

MIN_CATEGORIES = 10
MIN_DOCUMENTS = 100
_DRAWS = 20


@dataclass(frozen=True)
class Fit:
    """A straight line through log size against log rank."""

    exponent: float
    largest: float
    """N1, the line's size at rank 1."""
    r_squared: float
    categories: int


@dataclass(frozen=True)
class Expected:
    """The mean and the standard deviation of the exponent over samples of one size."""

    exponent: float
    spread: float


def ranked(sizes: ArrayLike) -> NDArray[Any]:
    """The sizes that are not zero, largest first."""
    every = np.asarray(sizes)
    return np.sort(every[every > 0])[::-1]


def fit_exponent(sizes: ArrayLike) -> Fit | None:
    """The least-squares fit of ln N_j = ln N1 - exponent ln j. None when there is too little data.

    Rank j has the weight 1 / j, so every stretch of the log-log plot counts alike. With equal weights,
    the many categories of one or two documents would decide the slope.
    """
    ordered = ranked(sizes)
    if len(ordered) < MIN_CATEGORIES or ordered.sum() < MIN_DOCUMENTS:
        return None
    if ordered[0] == ordered[-1]:
        return Fit(0.0, float(ordered[0]), 1.0, len(ordered))
    ranks = np.arange(1, len(ordered) + 1)
    points, weights = np.log([ranks, ordered]), 1 / ranks
    (across, together), (_, upward) = np.cov(points, aweights=weights)
    log_rank, log_size = np.average(points, axis=1, weights=weights)
    exponent = -together / across
    largest = np.exp(log_size + exponent * log_rank)
    return Fit(float(exponent), float(largest), float(together**2 / (across * upward)), len(ordered))


def thin(sizes: ArrayLike, documents: int, seed: int = 0) -> NDArray[np.int64]:
    """The sizes among `documents` documents drawn without replacement, or among all if there are fewer."""
    ordered = ranked(sizes).astype(np.int64)
    return np.random.default_rng(seed).multivariate_hypergeometric(ordered, min(documents, ordered.sum()))


def expected_exponent(sizes: ArrayLike, documents: int) -> Expected | None:
    """The exponent that a sample of these documents has. None when there is too little data.

    A small sample misses most rare categories, so only exponents of equally large samples compare.
    """
    fits = [fit_exponent(thin(sizes, documents, seed)) for seed in range(_DRAWS)]
    exponents = [fit.exponent for fit in fits if fit]
    if len(exponents) < _DRAWS / 2:
        return None
    return Expected(float(np.mean(exponents)), float(np.std(exponents, ddof=1)))
