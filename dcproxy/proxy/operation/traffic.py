"""The two metrics that every request moves: its status and its times.

They have fixed places in a mapped file for each worker, which costs far less than prometheus_client.
"""

import mmap
from bisect import bisect_left
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import get_args

import numpy as np
from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

from dcproxy.proxy.outcome import Kind, Outcome, Stage

BUCKETS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0)

_KINDS, _STAGES = get_args(Kind), get_args(Stage)
_CODES = 1000
_SUM = len(BUCKETS) + 1
"""A histogram is a count for each bucket, a count for the rest, and the sum."""
_COUNTERS = {kind: number * _CODES for number, kind in enumerate(_KINDS)}
_HISTOGRAMS = {
    labels: len(_KINDS) * _CODES + number * (_SUM + 1)
    for number, labels in enumerate(product(_KINDS, _STAGES))
}
_CELLS = max(_HISTOGRAMS.values()) + _SUM + 1


class Traffic:
    """One worker's counts, for its event loop alone. A replacement goes on from those of its number."""

    def __init__(self, folder: Path, worker: int) -> None:
        file = folder / f"{worker}.traffic"
        if not file.exists():
            np.zeros(_CELLS).tofile(partial := file.with_suffix(".partial"))
            partial.replace(file)
        with file.open("r+b") as stream:
            self._cells = memoryview(mmap.mmap(stream.fileno(), 0)).cast("d")

    def add(self, outcome: Outcome) -> None:
        cells, kind, code = self._cells, outcome.kind, outcome.http_status
        cells[_COUNTERS[kind] + (code if 0 < code < _CODES else 0)] += 1
        for stage, seconds in outcome.timings.items():
            start = _HISTOGRAMS[kind, stage]
            cells[start + bisect_left(BUCKETS, seconds)] += 1
            cells[start + _SUM] += seconds


class TrafficCollector(Collector):
    """The sums over all workers, of the series that have been counted in."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def collect(self) -> Iterator[Metric]:
        cells = sum(map(np.fromfile, self._folder.glob("*.traffic")), np.zeros(_CELLS))
        requests = CounterMetricFamily(
            "dcproxy_requests", "Requests, by kind and HTTP status.", labels=["code", "kind"]
        )
        for kind, start in _COUNTERS.items():
            for code in np.flatnonzero(cells[start : start + _CODES]):
                requests.add_metric([str(code), kind], cells[start + code])
        stages = HistogramMetricFamily(
            "dcproxy_stage_seconds", "Time of backend, window, classify and total.", labels=["kind", "stage"]
        )
        for labels, start in _HISTOGRAMS.items():
            if (counts := cells[start : start + _SUM].cumsum())[-1]:
                buckets = list(zip([*map(str, BUCKETS), "+Inf"], counts, strict=True))
                stages.add_metric(labels, buckets, cells[start + _SUM])
        yield from (family for family in (requests, stages) if family.samples)
