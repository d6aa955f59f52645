import random

import pytest
from sklearn import metrics

from dcproxy.evaluation import measures
from dcproxy.evaluation.measures import Bin, Depth

CATS, DOGS, CARS = ("Animals", "Pets", "Cats"), ("Animals", "Pets", "Dogs"), ("Vehicles", "Cars")
TRUTH = [CATS, CATS, DOGS, CARS]
GUESSES = [CATS, ("Animals",), CATS, ()]


def test_hierarchical_f_counts_shared_categories():
    assert measures.hierarchical_f(TRUTH, GUESSES) == 2 * (3 + 1 + 2) / (11 + 7)


def test_a_name_under_another_parent_is_not_shared():
    assert measures.hierarchical_f([("A", "News")], [("B", "News")]) == 0


def test_depths_count_what_belongs_is_placed_and_is_right():
    assert measures.by_depth(TRUTH, GUESSES) == [Depth(1, 4, 3, 3), Depth(2, 4, 2, 2), Depth(3, 3, 2, 1)]


def test_calibration_takes_an_ancestor_as_right_and_leaves_out_the_unplaced():
    bins = measures.reliability(TRUTH, GUESSES, [1.0, 0.25, 0.9, 0.0])
    assert bins == [Bin(1, 0.25, 1.0), Bin(2, 0.95, 0.5)]
    assert measures.calibration_error(bins) == pytest.approx((0.75 + 2 * 0.45) / 3)


def test_a_guess_that_is_no_candidate_costs_recall_and_not_precision():
    found = measures.flat_measures([CATS, CATS], [CATS, ("Animals",)], {CATS, DOGS})
    assert found == pytest.approx((2 / 3, 1, 0.5, 2 / 3))


@pytest.mark.parametrize("seed", range(20))
def test_the_measures_agree_with_scikit_learn(seed):
    rng = random.Random(seed)
    paths = [(a, b, c)[: rng.randint(1, 3)] for a in "AB" for b in "cd" for c in "ef"]
    truth, guesses = (rng.choices(paths, k=12) for _ in range(2))
    true, said = (["/".join(path) for path in each] for each in (truth, guesses))
    macro = metrics.precision_recall_fscore_support(true, said, average="macro", zero_division=0)[:3]
    expected = metrics.f1_score(true, said, average="micro"), *macro
    assert measures.flat_measures(truth, guesses, set(paths)) == pytest.approx(expected)
    assert measures.adjusted_rand(true, said) == pytest.approx(metrics.adjusted_rand_score(true, said))
    names = [[["".join(path[n : n + 1]) for path in each] for each in (truth, guesses)] for n in range(3)]
    weighted = [metrics.f1_score(*level, average="weighted", zero_division=0) for level in names]
    assert measures.level_f(truth, guesses) == pytest.approx(sum(weighted) / 3)


def test_one_sense_in_one_group_is_a_perfect_match():
    assert measures.adjusted_rand("aaa", "xxx") == 1
