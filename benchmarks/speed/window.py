"""What the window request costs a backend."""

from functools import partial
from itertools import chain

import numpy as np

from benchmarks.speed.jvm import cpu_seconds, warm_up
from benchmarks.speed.load import Load
from benchmarks.speed.report import Row
from benchmarks.speed.rounds import take_turns
from benchmarks.speed.searches import opensearch_search, solr_search, window_requests
from benchmarks.speed.workspace import progress
from tests.servers import OpenSearch

SIZES = 30, 100
ROUNDS = 7


def measure_solr(workspace):
    yield from _rows("Solr", workspace.solr, "solr", list(map(solr_search, workspace.queries)))


def measure_opensearch(workspace):
    progress("Starting OpenSearch")
    with OpenSearch(heap="1g") as server:
        server.load("documents", workspace.documents)
        yield from _rows(
            "OpenSearch", server, "elasticsearch", list(map(opensearch_search, workspace.queries))
        )


def _rows(name, server, source, searches):
    loads = {0: Load(server, searches, text='"title"', connections=2)}
    for size in SIZES:
        pairs = zip(searches, window_requests(source, searches, size), strict=True)
        loads[size] = Load(server, list(chain.from_iterable(pairs)), text='"title"', connections=2)
    warm_up(server, partial(loads[max(SIZES)].run, 4))
    costs = take_turns({size: partial(_cost, load, len(searches)) for size, load in loads.items()}, ROUNDS)
    for size, samples in costs.items():
        progress(f"{name}, window {size}, CPU ms by round: {' '.join(f'{cpu:.2f}' for cpu, _ in samples)}")
    medians = {size: np.median(samples, axis=0) for size, samples in costs.items()}
    for column, (what, unit) in enumerate([("CPU time", "ms"), ("bytes sent", "kB")]):
        for size in SIZES:
            measure = f"{name}'s {what} per search, window of {size} against none"
            most = 3 if (unit, size) == ("ms", 100) else None
            yield Row(measure, medians[size][column], medians[0][column], unit, most=most)


def _cost(load, distinct_searches):
    """The milliseconds of CPU time and the kilobytes of one search, with its window request if it has one."""
    run, _, seconds = cpu_seconds(load.server, partial(load.run, 1))
    searches = run.responses * distinct_searches / len(load.requests)
    return [(seconds * 1000 / searches, run.received_bytes / 1000 / searches)]
