from prometheus_client import CollectorRegistry, Counter, Histogram

from dcproxy.config.root import Config
from dcproxy.proxy.operation import cells
from dcproxy.proxy.operation.metrics import BUCKETS, Metrics, forget_worker
from dcproxy.proxy.outcome import Outcome

OUTCOMES = [
    Outcome("pass", "GET", "/", 200, timings={"total": 0.001}),
    Outcome("pass", "GET", "/", 999, timings={"total": 0.0}),
    Outcome("search", "GET", "/", 200, timings={"backend": 0.25, "window": 0.5, "total": 64.0}),
    Outcome("own", "GET", "/", 499, timings={"classify": 10.0}),
]


def samples(collector, names=("dcproxy_requests", "dcproxy_stage_seconds")):
    found = [sample for family in collector.collect() if family.name in names for sample in family.samples]
    return {(s.name, *sorted(s.labels.items())): s.value for s in found if not s.name.endswith("_created")}


def test_the_sums_over_workers_and_their_replacements_are_those_of_prometheus_client(tmp_path):
    registry = CollectorRegistry()
    requests = Counter("dcproxy_requests", "", ["kind", "code"], registry=registry)
    stages = Histogram("dcproxy_stage_seconds", "", ["kind", "stage"], registry=registry, buckets=BUCKETS)
    for worker in (0, 1, 0):
        metrics = Metrics(tmp_path, worker, Config())
        for outcome in OUTCOMES:
            metrics.record(outcome)
            requests.labels(outcome.kind, outcome.http_status).inc()
            for stage, seconds in outcome.timings.items():
                stages.labels(outcome.kind, stage).observe(seconds)
    assert samples(metrics) == samples(registry)


def test_there_is_no_series_before_the_first_request(tmp_path):
    assert samples(Metrics(tmp_path, 0, Config())) == {}


def test_a_gauge_is_set_while_any_living_worker_has_set_it(tmp_path):
    workers, name = [Metrics(tmp_path, worker, Config()) for worker in range(2)], "dcproxy_redis_breaker_open"
    for metrics in workers:
        metrics.breaker_changed(True)
    for ended in range(2):
        assert samples(workers[0], [name]) == {(name,): 1}
        forget_worker(tmp_path, ended)
    assert samples(workers[0], [name]) == {(name,): 0}


def test_series_past_the_limit_are_left_out(tmp_path, monkeypatch):
    monkeypatch.setattr(cells, "_MOST_SERIES", 2)
    counted = cells.Cells(tmp_path / "0.cells")
    for name in "abcda":
        counted.numbers[counted[name,]] += 1
    assert dict(cells.read_cells(tmp_path)) == {("a",): 2, ("b",): 1}
