"""From trials to figures, for each search and for all. A figure that the labels do not allow is absent."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from dcproxy.evaluation import measures
from dcproxy.evaluation.trial import Trial, TriedHit

Figures = dict[str, float]

_AVERAGED_OVER_SEARCHES = (*measures.FlatMeasures._fields, "ARI", "candidates", "milliseconds")


def search_figures(trial: Trial) -> Figures:
    figures = _hit_figures([trial])
    if covered := [hit for hit in trial.hits if hit.truth in trial.candidates and hit.truth]:
        figures |= measures.flat_measures(*_paths(covered), trial.candidates)._asdict()
    if len(judged := [hit for hit in trial.hits if hit.sense]) > 1:
        figures["ARI"] = measures.adjusted_rand([hit.sense for hit in judged], [hit.group for hit in judged])
    return figures | {
        "candidates": len(trial.candidates),
        "groups": len({hit.group for hit in trial.hits if hit.group}),
        "milliseconds": trial.milliseconds,
    }


def overall_figures(trials: Sequence[Trial], searches: Sequence[Figures]) -> Figures:
    figures = _hit_figures(trials)
    for name in _AVERAGED_OVER_SEARCHES:
        if values := [search[name] for search in searches if name in search]:
            figures[name] = fmean(values)
    return figures | {
        "covered_searches": sum("micro_F1" in search for search in searches),
        "most_groups": max(search["groups"] for search in searches),
        "milliseconds_p95": float(np.percentile([trial.milliseconds for trial in trials], 95)),
    }


def depths(trials: Sequence[Trial]) -> list[measures.Depth]:
    return measures.by_depth(*_paths(_with_truth(trials)))


def calibration(trials: Sequence[Trial]) -> list[measures.Bin]:
    hits = _with_truth(trials)
    return measures.reliability(*_paths(hits), [hit.confidence for hit in hits])


def _hit_figures(trials: Sequence[Trial]) -> Figures:
    """The figures in which every hit weighs the same, whatever its search."""
    hits = [hit for trial in trials for hit in trial.hits]
    figures = {
        "other_share": fmean(not hit.group for hit in hits),
        "group_depth": fmean(len(hit.group) for hit in hits),
        "listed": fmean(hit.listed for hit in hits),
    }
    if judged := _with_truth(trials):
        truth, guesses = _paths(judged)
        figures |= {
            "hF": measures.hierarchical_f(truth, guesses),
            "exact": fmean(hit.truth == hit.path for hit in judged),
            "level_F": measures.level_f(truth, guesses),
            "tree_hF": measures.hierarchical_f(truth, [hit.group for hit in judged]),
            "known": fmean(hit.known for hit in judged),
            "coverage": fmean(hit.truth in each.candidates for each in trials for hit in _with_truth([each])),
        }
    if bins := calibration(trials):
        figures["calibration_error"] = measures.calibration_error(bins)
    return figures


def _with_truth(trials: Sequence[Trial]) -> list[TriedHit]:
    return [hit for trial in trials for hit in trial.hits if hit.truth]


def _paths(hits: Sequence[TriedHit]) -> tuple[measures.Paths, measures.Paths]:
    return [hit.truth for hit in hits], [hit.path for hit in hits]
