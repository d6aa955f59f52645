"""The power-law exponent of recent assignments beside the training data's: drift, seen without labels.

Each worker keeps the latest assignments of each model in a mapped file, and a scrape pools the files.
"""

import math
import zlib
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np
from prometheus_client.core import GaugeMetricFamily, Metric

from dcproxy.contracts.answer import Answer, CategoryPath
from dcproxy.model.model import Model
from dcproxy.model.power_law import Expected, Fit, expected_exponent, fit_exponent


def _exponent(found: Fit | Expected | None) -> float:
    return found.exponent if found else math.nan


@lru_cache(maxsize=8192)
def _category_number(path: CategoryPath) -> int:
    """A positive number that stands for a category in every process."""
    return zlib.crc32("\0".join(path).encode()) + 1


class _Ring:
    """A file of floats: the training exponent, then the latest marks. Zero is an unused place."""

    def __init__(self, file: Path, training: float, size: int) -> None:
        self.file = file
        partial = file.with_suffix(".partial")
        np.concatenate([[training], np.zeros(size)]).tofile(partial)
        self._marks = np.asarray(np.memmap(partial.replace(file), np.float64, "r+"))[1:]
        self._next = 0

    def add(self, marks: list[int]) -> None:
        end = self._next + len(marks)
        self._marks.put(np.arange(self._next, end), marks, mode="wrap")
        self._next = end % len(self._marks)


class RecentAssignments:
    """One worker's share of the last `hits` assignments by each model that it serves."""

    def __init__(self, folder: Path, worker: int, hits: int, workers: int) -> None:
        self._folder, self._worker, self._hits, self._share = folder, worker, hits, hits // workers
        self._rings: dict[str, _Ring] = {}

    def follow(self, models: Iterable[Model]) -> None:
        """Start on new models, and forget those that no longer serve."""
        rings = {model.hash: self._rings.get(model.hash) or self._open(model) for model in models}
        before, self._rings = self._rings, rings
        for retired in before.keys() - rings.keys():
            before[retired].file.unlink()

    def _open(self, model: Model) -> _Ring:
        training = _exponent(expected_exponent(model.sizes, self._hits))
        return _Ring(self._folder / f"{model.hash}.{self._worker}.recent", training, self._share)

    def add(self, model_hash: str, answer: Answer) -> None:
        if ring := self._rings.get(model_hash):
            ring.add([_category_number(hit.category) for hit in answer.hits if hit.category])


def forget_assignments(folder: Path, worker: int) -> None:
    for file in folder.glob(f"*.{worker}.recent"):
        file.unlink()


def drift_metrics(folder: Path) -> list[Metric]:
    workers = GaugeMetricFamily("dcproxy_model_workers", "Workers that serve a model.", labels=["model"])
    hits = GaugeMetricFamily("dcproxy_recent_hits", "Hits behind the recent exponent.", labels=["model"])
    description = "The exponent of category sizes against their rank. NaN while there is too little data."
    exponent = GaugeMetricFamily("dcproxy_power_law_exponent", description, labels=["model", "data"])
    by_model = defaultdict(list)
    for file in sorted(folder.glob("*.recent")):
        with suppress(FileNotFoundError):
            ring = np.fromfile(file)
            by_model[file.name.partition(".")[0]].append(ring)
    for model, rings in by_model.items():
        marks = np.concatenate([ring[1:] for ring in rings])
        sizes = np.unique(marks[marks > 0], return_counts=True)[1]
        workers.add_metric([model], len(rings))
        hits.add_metric([model], sizes.sum())
        exponent.add_metric([model, "training"], rings[0][0])
        exponent.add_metric([model, "recent"], _exponent(fit_exponent(sizes)))
    return [workers, hits, exponent]
