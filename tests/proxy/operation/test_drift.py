import math
import random
from types import SimpleNamespace

import pytest

from dcproxy.contracts.answer import Answer, Other, Placement
from dcproxy.proxy.operation.drift import RecentAssignments, drift_metrics, forget_assignments

MODEL = SimpleNamespace(hash="m", sizes=[10_000 / rank**0.7 for rank in range(1, 200)])


def assign(workers, exponent, total):
    """Deals `total` hits, whose category sizes follow a power law, to the workers in lists of 100."""
    weights = [rank**-exponent for rank in range(1, 41)]
    paths = [("Top", str(n)) for n, w in enumerate(weights) for _ in range(round(total * w / sum(weights)))]
    random.Random(0).shuffle(paths)
    for number, start in enumerate(range(0, len(paths), 100)):
        categories = [*paths[start : start + 100], ()]
        hits = [Placement("1", (*each, f"phrase {start}"), 1, category=each) for each in categories]
        workers[number % len(workers)].add("m", Answer("m", len(hits), [], Other(0, []), hits))


def collected(folder):
    samples = [sample for metric in drift_metrics(folder) for sample in metric.samples]
    return {sample.labels.get("data", sample.name): sample.value for sample in samples}


@pytest.fixture
def workers(tmp_path):
    workers = [RecentAssignments(tmp_path, number, 10_000, 2) for number in range(2)]
    for worker in workers:
        worker.follow([MODEL])
    return workers


def test_the_exponent_pools_the_workers_and_follows_the_latest_hits(workers, tmp_path):
    assert math.isnan(collected(tmp_path)["recent"])
    assign(workers, 0.7, 10_000)
    assert collected(tmp_path)["recent"] == pytest.approx(0.7, abs=0.02)
    assign(workers, 1.5, 10_200)
    assert collected(tmp_path) == {
        "recent": pytest.approx(1.5, abs=0.03),
        "training": pytest.approx(0.7, abs=0.02),
        "dcproxy_recent_hits": 10_000,
        "dcproxy_model_workers": 2,
    }


def test_a_reload_keeps_the_hits_of_a_model_that_stays(workers, tmp_path):
    assign(workers, 1, 1000)
    before = collected(tmp_path)
    workers[0].follow([MODEL])
    assert collected(tmp_path) == before


def test_retired_models_and_dead_workers_leave_no_series(workers, tmp_path):
    workers[0].follow([])
    assign(workers, 1, 1000)
    assert collected(tmp_path)["dcproxy_model_workers"] == 1
    forget_assignments(tmp_path, 1)
    assert collected(tmp_path) == {}
