"""Classifying real lists, against Carrot2 and against the paper preset."""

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
from dcproxy.contracts.answer import Hit, Search

ROUNDS = 6
LISTS_PER_ROUND = 130
"""STC and ours pass over a short file several times in a round. Lingo, which is slow, passes once."""
MOST = {"ambient": {"STC": 1, "Lingo": 0.1}, "web-directory": {"STC": 2, "Lingo": 0.2}}


def measure(workspace):
    searches = {name: workspace.searches(name) for name in REAL}
    for name in REAL:
        workspace.solr.load_lists(name, searches[name])
    progress("Warming Carrot2")
    for algorithm in ALGORITHMS:
        warm_up(workspace.solr, partial(_cluster_lists, workspace.solr, searches, algorithm))
    for name in REAL:
        yield from _rows(name, _times(workspace, name, searches[name]))


def _cluster_lists(solr, searches, algorithm):
    for name, lists in searches.items():
        solr.cluster_all(name, lists, algorithm)


def _times(workspace, name, searches):
    model, passes = workspace.model(name), -(-LISTS_PER_ROUND // len(searches))
    contestants = {}
    for preset in ("default", "paper"):
        classify_all(engine := open_engine(model, preset), searches)
        contestants[preset] = partial(classify_all, engine, searches, passes)
    contestants["STC"] = partial(workspace.solr.cluster_all, name, searches, "STC", passes)
    contestants["Lingo"] = partial(workspace.solr.cluster_all, name, searches, "Lingo")
    contestants["first pass"] = partial(first_pass, model, searches)
    times = take_turns(contestants, ROUNDS)
    for each, samples in times.items():
        medians = " ".join(f"{np.median(part):.2f}" for part in np.array_split(samples, ROUNDS))
        progress(f"{name}, {each}, median ms by round: {medians}")
    return times


def _rows(name, times):
    medians = {each: np.median(samples) for each, samples in times.items()}
    for each, state in (("default", "steady state"), ("first pass", "first pass")):
        label, ours, has_target = f"`{name}`, {state}", medians[each], each == "default"
        for algorithm in ALGORITHMS:
            most = MOST[name][algorithm] if has_target else None
            yield Row(f"{label}, against {algorithm}", ours, medians[algorithm], "ms", most)
        slowest = np.percentile(times[each], 99)
        yield Row(f"{label}: 99th percentile against median", slowest, ours, "ms", 3 if has_target else None)
    yield Row(f"`{name}`: paper preset against default", medians["paper"], medians["default"], "ms", 1)


def first_pass(model, searches):
    """Each list's milliseconds in a new process, which has seen only the words of the lists before it."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_classify_once, model, searches).result()


def _classify_once(model, searches):
    engine = open_engine(model)
    with threadpool_limits(1):
        engine.classify(Search("start", [Hit("1", "start", "one", ""), Hit("2", "start", "two", "")]))
        return classify_all(engine, searches)
