import random

import numpy as np
import pytest

from dcproxy.model.known_by import known_by
from dcproxy.model.tree import Tree


def shares(categories):
    """From each path's number of listings and bytes of description, its three shares."""
    arrays, ids = Tree.pack(categories)
    sizes, lengths = np.array([categories.get(path, (0, 0)) for path in ids]).T
    found = np.array(known_by(Tree(arrays), sizes, lengths))
    return {path: found[:, number].tolist() for path, number in ids.items() if path}


def test_each_kind_of_evidence_alone():
    found = shares({("Listed",): (5, 0), ("Described",): (0, 120), ("Bare",): (0, 0)})
    assert found == {("Listed",): [1, 0, 0], ("Described",): [0, 1, 0], ("Bare",): [0, 0, 1]}


def test_listings_take_over_from_a_name_one_by_one():
    siblings = {("Shop", str(number)): (0, 0) for number in range(100)}
    listed = [shares(siblings | {("Shop", "0"): (count, 0)})["Shop", "0"][0] for count in range(4)]
    assert listed == pytest.approx([0, 1 / 3, 2 / 3, 1], abs=0.02)


@pytest.mark.parametrize("seed", range(10))
def test_shares_add_up_and_ignore_other_branches(seed):
    dice = random.Random(seed)
    own, other = (
        {
            (top, *dice.choices("abc", k=3)): (dice.choice([0, 0, 1, 9]), dice.choice([0, 50, 200]))
            for _ in range(9)
        }
        for top in "AB"
    )
    alone, together = shares(own), shares(own | other)
    for path, three in alone.items():
        assert together[path] == pytest.approx(three)
        assert min(three) >= 0
        assert sum(three) == pytest.approx(1, abs=1e-5)
