"""The result of an evaluation, as it appears in JSON."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations
from typing import Any

from msgspec import Struct
from threadpoolctl import threadpool_limits

from dcproxy.classify.engine import Engine
from dcproxy.evaluation import scoring
from dcproxy.evaluation.labelled import LabelledSearch
from dcproxy.evaluation.measures import Bin, Depth
from dcproxy.evaluation.significance import PairedTest, paired_tests
from dcproxy.evaluation.trial import Trial, run_trials

FORMAT = 1
_MIN_KNOWN = 0.5
_MAX_LISTED = 0.01
_MIN_SEARCHES = 20


class SearchResult(Struct):
    query: str
    hits: int
    figures: scoring.Figures


class Result(Struct):
    """One configuration's figures."""

    name: str
    model: str
    method: dict[str, Any]
    figures: scoring.Figures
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
    with threadpool_limits(1):
        trials = run_trials(engines, searches, true_candidates)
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
    searches = [SearchResult(each.query, len(each.hits), scoring.search_figures(each)) for each in trials]
    return Result(
        name=name,
        model=engine.model.hash,
        method=engine.method.model_dump(mode="json"),
        figures=scoring.overall_figures(trials, [search.figures for search in searches]),
        depths=scoring.depths(trials),
        calibration=scoring.calibration(trials),
        searches=searches,
    )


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
