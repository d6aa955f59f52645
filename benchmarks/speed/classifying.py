"""Classifying real lists that the process has never seen, against Carrot2's library."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.speed.carrot2 import ALGORITHMS
from benchmarks.speed.jvm import warm_up
from benchmarks.speed.report import Row
from benchmarks.speed.rounds import classify_all, take_turns
from benchmarks.speed.workspace import REAL, open_engine, progress

ROUNDS = 4
WARMING_LISTS = 20
MOST_AGAINST_STC = {"ambient": 1.5, "web-directory": 1}


def measure(workspace):
    searches, carrot2 = {name: workspace.searches(name) for name in REAL}, workspace.carrot2
    for name in REAL:
        carrot2.load(name, searches[name][WARMING_LISTS:])
    progress("Warming Carrot2")
    for algorithm in ALGORITHMS:
        warm_up(carrot2, partial(_cluster_lists, carrot2, algorithm))
    for name in REAL:
        yield from _rows(name, _times(workspace, name, searches[name]))


def _cluster_lists(carrot2, algorithm):
    for name in REAL:
        carrot2.cluster_all(name, algorithm)


def _times(workspace, name, searches):
    model, lists = workspace.model(name), searches[WARMING_LISTS:]
    contestants = {"unseen": partial(unseen, model, searches)}
    for preset in ("default", "paper"):
        classify_all(engine := open_engine(model, preset), lists)
        contestants[preset] = partial(classify_all, engine, lists)
    for algorithm in ALGORITHMS:
        contestants[algorithm] = partial(workspace.carrot2.cluster_all, name, algorithm)
    times = take_turns(contestants, ROUNDS)
    for each, samples in times.items():
        medians = " ".join(f"{np.median(part):.2f}" for part in np.array_split(samples, ROUNDS))
        progress(f"{name}, {each}, median ms by round: {medians}")
    return times


def _rows(name, times):
    medians, label = {each: np.median(samples) for each, samples in times.items()}, f"Unseen `{name}` lists"
    yield Row(f"{label}, against STC", medians["unseen"], medians["STC"], "ms", MOST_AGAINST_STC[name])
    yield Row(f"{label}, against Lingo", medians["unseen"], medians["Lingo"], "ms")
    slowest = np.percentile(times["unseen"], 99)
    yield Row(f"{label}: 99th percentile against median", slowest, medians["unseen"], "ms", 3)
    yield Row(f"`{name}` lists seen before, against STC", medians["default"], medians["STC"], "ms")
    yield Row(f"`{name}`: paper preset against default", medians["paper"], medians["default"], "ms", 1)


def unseen(model, searches):
    """Each list's milliseconds in a new process, after the first few, which warm it."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_classify_once, model, searches).result()[WARMING_LISTS:]


def _classify_once(model, searches):
    engine = open_engine(model)
    with threadpool_limits(1):
        return classify_all(engine, searches)
