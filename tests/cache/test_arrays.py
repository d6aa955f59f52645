import numpy as np
import pytest

from tests.cache.support import Instance, row


def fetch(caches, tier, keys):
    """The positions that each call of `compute` was given."""
    calls = []

    def compute(missing):
        calls.append(missing)
        return [row(keys[at]) for at in missing]

    assert [value["data"].tobytes() for value in caches.fetch(tier, keys, compute)] == keys
    return calls


def test_only_missing_rows_are_computed_in_one_call():
    caches = Instance()
    assert fetch(caches, "rows", [b"a", b"b"]) == [[0, 1]]
    assert fetch(caches, "rows", [b"c", b"a", b"d", b"c"]) == [[0, 2, 3]]
    assert fetch(caches, "rows", [b"d", b"b"]) == []
    assert fetch(caches, "models", [b"a"]) == [[0]]
    assert caches.seen.lookups == {("rows", "miss"): 5, ("rows", "process"): 3, ("models", "miss"): 1}


@pytest.mark.parametrize("setting", [{"enabled": False}, {"enabled": True, "memory_mb": 0}])
def test_a_tier_can_be_switched_off(setting):
    caches = Instance(rows=setting)
    assert fetch(caches, "rows", [b"a"]) == fetch(caches, "rows", [b"a"]) == [[0]]


def test_a_batch_larger_than_the_memory_is_still_whole():
    keys = [b"%d" % number for number in range(200)]
    assert fetch(Instance(rows={"enabled": True, "memory_mb": 0.002}), "rows", keys) == [list(range(200))]


def test_a_kept_row_is_read_only_and_lets_go_of_its_batch():
    batch = np.arange(1000)
    (value,) = Instance().fetch("rows", [b"a"], lambda _: [{"data": batch[:3]}])
    assert not np.shares_memory(value["data"], batch)
    with pytest.raises(ValueError, match="read-only"):
        value["data"][0] = 7
