"""How the time to classify grows with the directory and with the window."""

from functools import partial
from statistics import median

from msgspec.structs import replace

from benchmarks.speed.classifying import unseen
from benchmarks.speed.report import Row
from benchmarks.speed.rounds import classify_all, take_turns
from benchmarks.speed.workspace import GENERATED, REAL, open_engine
from dcproxy.contracts.answer import Search

ROUNDS = 8
SEARCHES = 100
STEADY_SEARCHES = 30
"""The words of all the large directory's searches would overflow the table of words seen."""


def measure_categories(workspace):
    cases = {name: (workspace.model(name), workspace.searches(name, SEARCHES)) for name in GENERATED}
    measure = f"{GENERATED['large']:,} categories against {GENERATED['small']:,}"
    times = _medians({name: (model, lists[:STEADY_SEARCHES]) for name, (model, lists) in cases.items()})
    yield Row(f"{measure}, lists seen before", times["large"], times["small"], "ms", most=2)
    first = take_turns({name: partial(unseen, *case) for name, case in cases.items()}, 2)
    yield Row(f"{measure}, unseen lists", median(first["large"]), median(first["small"]), "ms")


def measure_hits(workspace):
    for name in REAL:
        full = [search for search in workspace.searches(name) if len(search.hits) == 100]
        joined = [_joined(full[start : start + 10]) for start in range(0, len(full) - 9, 10)]
        model = workspace.model(name)
        times = _medians({1000: (model, joined), 100: (model, full[: 10 * len(joined)])})
        yield Row(f"`{name}`: 1,000 hits against 100", times[1000], times[100], "ms", most=12)


def _joined(searches):
    hits = (hit for search in searches for hit in search.hits)
    return Search(searches[0].query, [replace(hit, id=str(rank)) for rank, hit in enumerate(hits)])


def _medians(cases):
    """The steady state of each case: a model's folder and its searches."""
    contestants = {
        name: partial(classify_all, open_engine(model), searches) for name, (model, searches) in cases.items()
    }
    take_turns(contestants, 1)
    return {name: median(times) for name, times in take_turns(contestants, ROUNDS).items()}
