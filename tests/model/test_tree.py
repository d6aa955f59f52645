import pytest

from dcproxy.model.tree import Tree

PATHS = [("Food", "Caf\u00e9 bars"), ("Food", "Ice cream"), ("Food", "ice_cream")]


@pytest.mark.parametrize(
    ("name", "found"),
    [
        ("Cafe\u0301 bars", "Caf\u00e9 bars"),
        ("CAF\u00c9_BARS", "Caf\u00e9 bars"),
        (" caf\u00e9bars", "Caf\u00e9 bars"),
        ("Ice cream", "Ice cream"),
        ("ice_cream", "ice_cream"),
        ("Cafe bars", None),
    ],
)
def test_a_path_is_found_in_every_spelling_that_a_build_merges(name, found):
    arrays, ids = Tree.pack(PATHS)
    assert Tree(arrays).find(["food", name]) == ids.get(("Food", found))
