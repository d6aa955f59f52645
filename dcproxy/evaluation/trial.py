"""Runs an engine on a labelled search, and works out the figures that the labels allow."""

import gc
import time
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from msgspec.structs import replace

from dcproxy.classify.answer import walk
from dcproxy.classify.engine import Engine
from dcproxy.contracts.answer import Answer, CategoryPath, Search
from dcproxy.evaluation import measures
from dcproxy.evaluation.labelled import LabelledSearch
from dcproxy.model.tree import Tree

Figures = dict[str, float]


class TriedHit(NamedTuple):
    """`truth` and `sense` are empty where the hit has no such label, and `group` is for `other`."""

    truth: CategoryPath
    sense: str
    path: CategoryPath
    confidence: float
    group: CategoryPath
    known: bool
    """Whether the model has the true category."""
    covered: bool
    """Whether that is among the search's candidates."""
    listed: bool
    """Whether the hit's URL is a listing of the model."""


class Trial(NamedTuple):
    """What one engine made of one search."""

    query: str
    hits: list[TriedHit]
    figures: Figures


def run_trial(engine: Engine, labelled: LabelledSearch, true_candidates: bool) -> Trial:
    tree = engine.model.tree
    truth = {hit: as_in_tree(path, tree) for hit, path in labelled.paths.items()}
    known = {path for path in truth.values() if tree.find(path)}
    search = replace(labelled.search, candidates=sorted(known)) if true_candidates else labelled.search
    candidates = frozenset(map(tree.path, engine.candidates(search).tolist()))
    answer, milliseconds = _timed(engine, search)
    groups = {hit: node.path for node in walk(answer.tree) for hit in node.hits}
    listed = engine.model.listed([hit.url for hit in search.hits])
    hits = [
        TriedHit(
            truth=truth.get(hit.id, ()),
            sense=labelled.senses.get(hit.id, ""),
            path=hit.path,
            confidence=hit.confidence,
            group=groups.get(hit.id, ()),
            known=truth.get(hit.id) in known,
            covered=truth.get(hit.id) in candidates,
            listed=category >= 0,
        )
        for hit, category in zip(answer.hits, listed, strict=True)
    ]
    figures = hit_figures(hits)
    if covered := [hit for hit in hits if hit.covered]:
        figures |= measures.flat_measures(*_paths(covered), candidates)._asdict()
    if len(judged := [hit for hit in hits if hit.sense]) > 1:
        figures["ARI"] = measures.adjusted_rand([hit.sense for hit in judged], [hit.group for hit in judged])
    figures |= {
        "candidates": len(candidates),
        "groups": len({*groups.values()}),
        "milliseconds": milliseconds,
    }
    return Trial(search.query, hits, figures)


def hit_figures(hits: Sequence[TriedHit]) -> Figures:
    """The figures in which every hit weighs the same, whatever its search."""
    figures = {
        "other_share": fmean(not hit.group for hit in hits),
        "group_depth": fmean(len(hit.group) for hit in hits),
        "listed": fmean(hit.listed for hit in hits),
    }
    if judged := [hit for hit in hits if hit.truth]:
        truth, guesses = _paths(judged)
        figures |= {
            "hF": measures.hierarchical_f(truth, guesses),
            "exact": fmean(hit.truth == hit.path for hit in judged),
            "level_F": measures.level_f(truth, guesses),
            "tree_hF": measures.hierarchical_f(truth, [hit.group for hit in judged]),
            "known": fmean(hit.known for hit in judged),
            "coverage": fmean(hit.covered for hit in judged),
        }
    if bins := calibration(hits):
        figures["calibration_error"] = measures.calibration_error(bins)
    return figures


def depths(hits: Sequence[TriedHit]) -> list[measures.Depth]:
    return measures.by_depth(*_paths(hits))


def calibration(hits: Sequence[TriedHit]) -> list[measures.Bin]:
    return measures.reliability(*_paths(hits), [hit.confidence for hit in hits if hit.truth])


def _paths(hits: Sequence[TriedHit]) -> tuple[measures.Paths, measures.Paths]:
    """The true and the given paths of the hits that have a true one."""
    return [hit.truth for hit in hits if hit.truth], [hit.path for hit in hits if hit.truth]


def as_in_tree(path: CategoryPath, tree: Tree) -> CategoryPath:
    """A label in the model's spelling, as far as the model has it."""
    start = tree.path(tree.nearest(path))
    return (*start, *path[len(start) :])


def _timed(engine: Engine, search: Search) -> tuple[Answer, float]:
    """The second run counts, or an engine would pay for the word look-ups of others that share its model.

    Collecting garbage waits, since most of the objects to scan are the evaluation's own.
    """
    engine.classify(search)
    gc.disable()
    try:
        started = time.process_time()
        return engine.classify(search), (time.process_time() - started) * 1000
    finally:
        gc.enable()
