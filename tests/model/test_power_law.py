import numpy as np
import pytest

from dcproxy.model.power_law import expected_exponent, fit_exponent, thin


def law(exponent, categories):
    shares = np.arange(1, categories + 1) ** -exponent
    return shares / shares.sum()


@pytest.mark.parametrize("exponent", [0.3, 0.8, 1.0, 1.7])
def test_an_exact_law_gives_its_exponent_in_any_order_and_with_empty_categories(exponent):
    sizes = np.random.default_rng(0).permutation([*5000 * np.arange(1, 301) ** -exponent, 0, 0])
    fit = fit_exponent(sizes)
    assert (fit.exponent, fit.largest, fit.r_squared, fit.categories) == pytest.approx(
        (exponent, 5000, 1, 300)
    )


@pytest.mark.parametrize("exponent", [0.6, 1.0, 1.4])
@pytest.mark.parametrize(("documents", "tolerance"), [(200_000, 0.03), (3000, 0.1)])
def test_samples_of_a_law_give_its_exponent(exponent, documents, tolerance):
    sizes = np.random.default_rng(1).multinomial(documents, law(exponent, 1000))
    assert fit_exponent(sizes).exponent == pytest.approx(exponent, abs=tolerance)


def test_equal_sizes_are_flat_and_a_bent_curve_fits_badly():
    assert fit_exponent([20] * 30).exponent == 0
    assert fit_exponent([1000] * 20 + [1] * 20).r_squared < 0.6


@pytest.mark.parametrize("sizes", [[], [0] * 50, [500] * 9, [1] * 99])
def test_too_little_data_gives_no_fit(sizes):
    assert fit_exponent(sizes) is None
    assert expected_exponent(sizes, 1000) is None


def test_thinning_keeps_the_number_asked_for_or_all():
    assert thin([50, 0, 30, 20], 40).sum() == 40
    assert thin([30, 0, 50], 1000).tolist() == [50, 30]


def test_a_small_sample_matches_the_thinned_training_data_and_not_the_whole():
    rng, shares = np.random.default_rng(2), law(0.7, 10_000)
    training = rng.multinomial(100_000, shares)
    small = np.mean([fit_exponent(rng.multinomial(500, shares)).exponent for _ in range(30)])
    expected = expected_exponent(training, 500)
    assert abs(small - expected.exponent) < expected.spread < 0.1
    assert fit_exponent(training).exponent - small > 0.15
