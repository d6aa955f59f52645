import numpy as np
import pytest
from scipy.special import softmax

from dcproxy.classify.posterior import Evidence


@pytest.mark.parametrize("scale", [1, 10_000])
def test_probabilities_are_a_softmax_with_none_and_without_empty_places(scale):
    numbers = np.random.default_rng(scale)
    categories, scores = numbers.integers(2, size=(40, 4)), scale * numbers.normal(size=(40, 5))
    found = Evidence(categories, scores[:, :4], scores[:, 4:]).probabilities().scores
    scores[:, :4][categories == 0] = -np.inf
    assert found == pytest.approx(softmax(scores, axis=1)[:, :4])
