import sys

import pytest

from benchmarks.tagging import replayed
from tests.directories import make_model
from tests.indexes import product


@pytest.mark.skipif(sys.platform != "linux", reason="the benchmark reads /proc")
def test_two_slices_write_all_that_the_replaying_backend_holds(tmp_path):
    """`replayed` raises unless the backend got one update for each document."""
    cost = replayed([product(number) for number in range(50)], make_model(tmp_path / "model").folder, 4000, 2)
    assert cost.cpu_seconds > 0
    assert 10 < cost.megabytes < 2000
