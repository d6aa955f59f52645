from prometheus_client import CollectorRegistry, Counter, Histogram, values

from dcproxy.proxy.operation.traffic import BUCKETS, Traffic, TrafficCollector
from dcproxy.proxy.outcome import Outcome

OUTCOMES = [
    Outcome("pass", "GET", "/", 200, timings={"total": 0.001}),
    Outcome("pass", "GET", "/", 999, timings={"total": 0.0}),
    Outcome("search", "GET", "/", 200, timings={"backend": 0.25, "window": 0.5, "total": 64.0}),
    Outcome("own", "GET", "/", 499, timings={"classify": 10.0}),
]


def samples(collector):
    found = [sample for family in collector.collect() for sample in family.samples]
    return {(s.name, *sorted(s.labels.items())): s.value for s in found if not s.name.endswith("_created")}


def test_the_sums_over_workers_and_their_replacements_are_those_of_prometheus_client(tmp_path, monkeypatch):
    monkeypatch.setattr(values, "ValueClass", values.MutexValue)
    registry = CollectorRegistry()
    requests = Counter("dcproxy_requests", "", ["kind", "code"], registry=registry)
    stages = Histogram("dcproxy_stage_seconds", "", ["kind", "stage"], registry=registry, buckets=BUCKETS)
    for worker in (0, 1, 0):
        traffic = Traffic(tmp_path, worker)
        for outcome in OUTCOMES:
            traffic.add(outcome)
            requests.labels(outcome.kind, outcome.http_status).inc()
            for stage, seconds in outcome.timings.items():
                stages.labels(outcome.kind, stage).observe(seconds)
    assert samples(TrafficCollector(tmp_path)) == samples(registry)


def test_there_is_no_series_before_the_first_request(tmp_path):
    Traffic(tmp_path, 0)
    assert list(TrafficCollector(tmp_path).collect()) == []
