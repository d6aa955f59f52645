import numpy as np
import pytest
from scipy import sparse

from dcproxy_plugins.classifiers.linear.table import scores_at


@pytest.mark.parametrize("seed", range(10))
def test_scores_are_cells_of_the_product(seed):
    numbers = np.random.default_rng(seed)
    rows, table = (numbers.normal(size=shape) * (numbers.random(shape) < 0.2) for shape in ((6, 9), (9, 20)))
    categories, paths = numbers.integers(20, size=(6, 4)), numbers.integers(20, size=(20, 3))
    product = rows @ table * (np.arange(20) > 0)
    arguments = sparse.csr_array(rows), sparse.csr_array(table), categories
    along_paths = product[:, paths].sum(axis=2)
    for found, whole in ((scores_at(*arguments), product), (scores_at(*arguments, paths), along_paths)):
        assert found == pytest.approx(np.take_along_axis(whole, categories, axis=1), abs=1e-5)
