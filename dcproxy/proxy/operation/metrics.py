"""Prometheus metrics. Each worker counts in mapped files of one folder, and any worker reports the sum."""

import asyncio
import os
import sys
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

from aiohttp import web
from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric

from dcproxy.cache import observer
from dcproxy.config.root import Config
from dcproxy.proxy.live.lookup import OUTCOMES
from dcproxy.proxy.operation.cells import Cells, Series, read_cells
from dcproxy.proxy.operation.drift import RecentAssignments, drift_metrics, forget_assignments
from dcproxy.proxy.outcome import Outcome

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
BUCKETS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0)

_COUNTERS = {
    "requests": ("Requests, by kind and HTTP status.", "kind", "code"),
    "searches": ("Searches, by what became of them.", "state", "reason"),
    "trees": ("Searches answered with a tree, with no topic chosen.",),
    "drill_downs": ("Searches answered for a chosen topic.",),
    "hits": ("Hits classified.",),
    "other_hits": ("Classified hits that stood under no topic.",),
    "tag_matches": ("Matches counted from stored tags.",),
    "untagged_matches": ("Those of them that were never tagged.",),
    "stale_matches": ("Those of them that lack today's stamp.",),
    "tagged_documents": ("Documents tagged on their way into the index.",),
    "tag_fallbacks": ("Searches that could not use stored tags.", "reason"),
    "cache_lookups": (
        "Keys found in the process or redis, joined to a search, or a miss.",
        "tier",
        "outcome",
    ),
    "redis_faults": ("Faults: timeout, connection, denied, full, error, corrupt or dropped.", "fault"),
    "live": ("Look-ups in a live directory: answered, late, limited, paused or failed.", "outcome"),
    "reloads": ("A model, edits or certificate that a worker loaded or refused.", "what", "result"),
    "worker_starts": ("Workers started, replacements included.",),
}
"""The description and the labels of each."""
_GAUGES = {
    "reload_refused": ("1 while the newest files are refused.", "what"),
    "redis_breaker_open": ("1 while any worker leaves Redis alone.",),
}
_FROM_ZERO = {
    "redis_faults": get_args(observer.Fault),
    "tag_fallbacks": ("tags-refused", "facet-cut", "untagged"),
    "live": OUTCOMES,
}
"""A rate misses the first increase of a series that was absent before."""


@contextmanager
def metrics_folder() -> Iterator[Path]:
    """A temporary folder, locked so that systemd-tmpfiles does not clear it away as old."""
    with TemporaryDirectory(prefix="dcproxy-metrics-") as name, ExitStack() as stack:
        if sys.platform != "win32":
            import fcntl

            descriptor = os.open(name, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            with suppress(OSError):
                fcntl.flock(descriptor, fcntl.LOCK_SH)
        yield Path(name)


def forget_worker(folder: Path, worker: int) -> None:
    """Drop the gauges of a worker that has ended. Its replacement goes on from its counters."""
    with closing(Cells(folder / f"{worker}.cells")) as cells:
        for series, place in cells.items():
            if series[0] in _GAUGES:
                cells.numbers[place] = 0
    forget_assignments(folder, worker)


class Metrics(observer.Observer):
    """The metrics of the worker with a given number."""

    def __init__(self, folder: Path, worker: int, config: Config) -> None:
        self.recent = RecentAssignments(folder, worker, config.metrics.recent_hits, config.listen.workers)
        self._folder, self._cells = folder, Cells(folder / f"{worker}.cells")
        for name, values in _FROM_ZERO.items():
            for value in values:
                self.count(name, value, amount=0)

    def count(self, *series: str, amount: int = 1) -> None:
        self._cells.numbers[self._cells[series]] += amount

    def record(self, outcome: Outcome) -> None:
        at, numbers, kind = self._cells, self._cells.numbers, outcome.kind
        numbers[at["requests", kind, outcome.http_status]] += 1
        for stage, seconds in outcome.timings.items():
            numbers[at["bucket", kind, stage, bisect_left(BUCKETS, seconds)]] += 1
            numbers[at["seconds", kind, stage]] += seconds
        if outcome.tagged:
            self.count("tagged_documents", amount=outcome.tagged)
        if outcome.state and kind != "pass":
            numbers[at["searches", outcome.state, outcome.reason]] += 1
        if outcome.state == "classified":
            self.count("drill_downs" if outcome.topics else "trees")
        if outcome.matches:
            self.count("tag_matches", amount=outcome.matches)
            self.count("untagged_matches", amount=outcome.untagged)
            self.count("stale_matches", amount=outcome.stale)
        if outcome.without_tags:
            self.count("tag_fallbacks", outcome.without_tags)
        for engine, answer in outcome.classified:
            self.count("hits", amount=len(answer.hits))
            self.count("other_hits", amount=answer.other.count)
            self.recent.add(engine.model.hash, answer)

    def reloaded(self, what: str, loaded: bool) -> None:
        self.count("reloads", what, "loaded" if loaded else "refused")
        self._cells.numbers[self._cells["reload_refused", what]] = not loaded

    def looked_up(self, tier: observer.TierName, origin: observer.Origin, count: int) -> None:
        self.count("cache_lookups", tier, origin, amount=count)

    def redis_failed(self, fault: observer.Fault) -> None:
        self.count("redis_faults", fault)

    def breaker_changed(self, is_open: bool) -> None:
        self._cells.numbers[self._cells["redis_breaker_open",]] = is_open

    def collect(self) -> Iterator[Metric]:
        """The sums over all workers. A gauge is 1 if it is in any of them."""
        found: dict[object, dict[Series, float]] = defaultdict(lambda: defaultdict(float))
        for series, number in read_cells(self._folder):
            found[series[0]][series[1:]] += number
        for name, (description, *labels) in (_COUNTERS | _GAUGES).items():
            kind = GaugeMetricFamily if name in _GAUGES else CounterMetricFamily
            family = kind(f"dcproxy_{name}", description, labels=labels)
            for values, number in found.get(name, {} if labels else {(): 0}).items():
                family.add_metric(list(map(str, values)), min(number, 1) if name in _GAUGES else number)
            yield family
        description = "Time of backend, window, classify and total."
        stages = HistogramMetricFamily("dcproxy_stage_seconds", description, labels=["kind", "stage"])
        for values, seconds in found["seconds"].items():
            counts = accumulate(found["bucket"][*values, bucket] for bucket in range(len(BUCKETS) + 1))
            buckets = zip([*map(str, BUCKETS), "+Inf"], counts, strict=True)
            stages.add_metric(list(map(str, values)), list(buckets), seconds)
        yield stages
        yield from drift_metrics(self._folder)

    async def scrape(self, _: web.Request) -> web.Response:
        body = await asyncio.to_thread(generate_latest, self)
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE, "Cache-Control": "no-store"})
