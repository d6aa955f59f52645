"""One-tailed paired t-tests over searches (Deep Classifier, section 6.3.4)."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from scipy.special import stdtr

from dcproxy.evaluation.measures import FlatMeasures
from dcproxy.evaluation.trial import Figures

TESTED = (*FlatMeasures._fields, "coverage", "hF", "exact", "level_F", "tree_hF", "ARI", "milliseconds")
_LOWER_IS_BETTER = {"milliseconds"}


class PairedTest(Struct):
    """Whether a challenger is better than a baseline, over the searches for which both have the measure."""

    searches: int
    difference: float
    """The mean of the challenger's figure less the baseline's."""
    p: float | None
    """The chance of so large a gain if there is none. None for one search, or when no search differs."""


def p_value(gains: Sequence[float]) -> float | None:
    """P(T ≥ t) for t = mean / (sd / √n), with n - 1 degrees of freedom."""
    if len(gains) < 2 or np.allclose(gains, 0, atol=1e-12):
        return None
    mean, error = np.mean(gains), np.std(gains, ddof=1) / np.sqrt(len(gains))
    return float(stdtr(len(gains) - 1, -mean / error) if error else mean < 0)


def paired_tests(challenger: Sequence[Figures], baseline: Sequence[Figures]) -> dict[str, PairedTest]:
    tests = {}
    for name in TESTED:
        pairs = zip(challenger, baseline, strict=True)
        if differences := [one[name] - other[name] for one, other in pairs if name in one and name in other]:
            gains = [-each for each in differences] if name in _LOWER_IS_BETTER else differences
            tests[name] = PairedTest(len(gains), float(np.mean(differences)), p_value(gains))
    return tests
