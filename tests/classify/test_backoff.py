import random

import numpy as np
import pytest

from dcproxy.classify.backoff import back_off
from dcproxy.contracts.method import Shortlists
from dcproxy.model.tree import Tree, ancestry


@pytest.mark.parametrize("seed", range(25))
def test_back_off_finds_the_category_of_greatest_gain(seed):
    dice, numbers = random.Random(seed), np.random.default_rng(seed)
    tree = Tree(Tree.pack({tuple(dice.choices("ABC", k=dice.randint(1, 5))) for _ in range(20)})[0])
    shape, least = (12, dice.randint(1, 8)), dice.uniform(0.05, 0.6)
    categories = numbers.integers(len(tree), size=shape)
    probabilities = numbers.dirichlet(np.ones(shape[1] + 1), shape[0])[:, 1:]
    found = back_off(Shortlists(categories, probabilities), ancestry(tree), least)
    for row, shares, category, confidence in zip(categories, probabilities, *found, strict=True):
        mass = [shares[(row >= node) & (row < tree.ends[node])].sum() for node in range(len(tree))]
        gains = [0.0]
        for node in range(1, len(tree)):
            gains.append(gains[tree.parents[node]] + mass[node] - least)
        assert gains[category] == pytest.approx(max(gains))
        assert confidence == pytest.approx(mass[category] if category else 0)
