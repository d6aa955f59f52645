import numpy as np
import pytest
from scipy.stats import ttest_rel

from dcproxy.evaluation.significance import p_value, paired_tests


@pytest.mark.parametrize("seed", range(5))
def test_p_is_one_tailed_and_less_time_is_better(seed):
    ours, theirs = np.random.default_rng(seed).random((2, 15))
    tests = paired_tests(*([{"hF": x, "milliseconds": x} for x in each] for each in (ours, theirs)))
    assert tests["hF"].p == pytest.approx(ttest_rel(ours, theirs, alternative="greater").pvalue)
    assert tests["milliseconds"].p == pytest.approx(1 - tests["hF"].p)
    assert tests["hF"].difference == pytest.approx(np.mean(ours - theirs))


def test_only_searches_that_both_have_measured_are_paired():
    tests = paired_tests([{"ARI": 0.5}, {"ARI": 0.9}, {}], [{"ARI": 0.25}, {}, {"ARI": 0.1}])
    assert list(tests) == ["ARI"]
    assert (tests["ARI"].searches, tests["ARI"].difference, tests["ARI"].p) == (1, 0.25, None)


@pytest.mark.parametrize(("gains", "p"), [([0, 0, 0], None), ([0.5, 0.5], 0), ([-0.5, -0.5], 1)])
def test_differences_that_do_not_vary(gains, p):
    assert p_value(gains) == p
