"""The result of an evaluation, as it appears in JSON."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations
from statistics import fmean
from typing import Any

import numpy as np
from msgspec import Struct
from threadpoolctl import threadpool_limits

from dcproxy.classify.engine import Engine
from dcproxy.errors import placed_at
from dcproxy.evaluation.labelled import LabelledSearch
from dcproxy.evaluation.measures import Bin, Depth, FlatMeasures
from dcproxy.evaluation.significance import PairedTest, paired_tests
from dcproxy.evaluation.trial import Figures, Trial, calibration, depths, hit_figures, run_trial

FORMAT = 1
_AVERAGED_OVER_SEARCHES = (*FlatMeasures._fields, "ARI", "candidates", "milliseconds")
_MIN_KNOWN = 0.5
_MAX_LISTED = 0.01
_MIN_SEARCHES = 20


class SearchResult(Struct):
    query: str
    hits: int
    figures: Figures


class Result(Struct):
    """One configuration's figures."""

    name: str
    model: str
    method: dict[str, Any]
    figures: Figures
    depths: list[Depth]
    calibration: list[Bin]
    searches: list[SearchResult]


class Comparison(Struct):
    """Tests of the claim that the challenger beats the baseline, which was named before it."""

    challenger: str
    baseline: str
    tests: dict[str, PairedTest]


class Report(Struct):
    format: int
    searches: int
    hits: int
    labelled_hits: int
    configurations: list[Result]
    comparisons: list[Comparison]
    warnings: list[str]


def evaluate_engines(
    engines: Mapping[str, Engine], searches: Iterable[LabelledSearch], true_candidates: bool = False
) -> Report:
    """The engines take turns at each search, so that the machine's other load falls on them alike."""
    trials: dict[str, list[Trial]] = {name: [] for name in engines}
    with threadpool_limits(1):
        for labelled in searches:
            with placed_at(f"the search for {labelled.search.query[:60]!r}"):
                for name, engine in engines.items():
                    trials[name].append(run_trial(engine, labelled, true_candidates))
    results = [_result(name, engine, trials[name]) for name, engine in engines.items()]
    hits = [hit for trial in trials[results[0].name] for hit in trial.hits]
    return Report(
        format=FORMAT,
        searches=len(results[0].searches),
        hits=len(hits),
        labelled_hits=sum(bool(hit.truth or hit.sense) for hit in hits),
        configurations=results,
        comparisons=[_compare(challenger, baseline) for baseline, challenger in combinations(results, 2)],
        warnings=list(dict.fromkeys(_warnings(results))),
    )


def _result(name: str, engine: Engine, trials: list[Trial]) -> Result:
    hits = [hit for trial in trials for hit in trial.hits]
    figures = hit_figures(hits)
    for measure in _AVERAGED_OVER_SEARCHES:
        if values := [trial.figures[measure] for trial in trials if measure in trial.figures]:
            figures[measure] = fmean(values)
    figures["covered_searches"] = sum("micro_F1" in trial.figures for trial in trials)
    figures["most_groups"] = max(trial.figures["groups"] for trial in trials)
    figures["milliseconds_p95"] = float(np.percentile([each.figures["milliseconds"] for each in trials], 95))
    searches = [SearchResult(trial.query, len(trial.hits), trial.figures) for trial in trials]
    method = engine.method.model_dump(mode="json")
    return Result(name, engine.model.hash, method, figures, depths(hits), calibration(hits), searches)


def _compare(challenger: Result, baseline: Result) -> Comparison:
    ours, theirs = ([search.figures for search in each.searches] for each in (challenger, baseline))
    return Comparison(challenger.name, baseline.name, paired_tests(ours, theirs))


def _warnings(results: list[Result]) -> Iterator[str]:
    for result in results:
        if (known := result.figures.get("known", 1)) < _MIN_KNOWN:
            yield f"The model has the true category of only {known:.0%} of the hits. Is it the right model?"
        if (listed := result.figures["listed"]) > _MAX_LISTED:
            yield f"{listed:.0%} of the hits are listings that the model was trained on, which flatters it."
    if len({result.figures.get("coverage") for result in results}) > 1:
        yield (
            "The configurations cover different hits, so their micro and macro figures do not compare."
            " Compare hF and exact instead."
        )
    if len(results) > 1 and len(results[0].searches) < _MIN_SEARCHES:
        yield f"With fewer than {_MIN_SEARCHES} searches, the t-tests are only a rough guide."
