"""The power-law check: the better classifier is the one whose exponents are nearer the training data's."""

import math
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from dcproxy.contracts.answer import CategoryPath
from dcproxy.errors import InputError
from dcproxy.model.model import Model
from dcproxy.model.power_law import (
    MIN_CATEGORIES,
    MIN_DOCUMENTS,
    Expected,
    Fit,
    expected_exponent,
    fit_exponent,
    ranked,
    thin,
)
from dcproxy.model.tree import Tree

FORMAT = 1
_MIN_REACH = 0.5
"""A level counts only if this share of the listings is at least so deep."""
_NEEDS = f"a fit needs {MIN_DOCUMENTS} documents in {MIN_CATEGORIES} categories of one level"


Sizes = NDArray[np.integer[Any]]


class TrainingLevel(Struct):
    """All the listings at or under a level's categories."""

    level: int
    listings: int
    categories: int
    fit: Fit | None


class Level(Struct):
    """What a classifier placed at or under a level's categories, and equally many listings."""

    level: int
    documents: int
    exponent: float | None
    expected: Expected | None
    """The exponent of the training data in samples as large."""
    sizes: list[int]
    training_sizes: list[int]
    """Those of one such sample."""

    @property
    def gap(self) -> float | None:
        return None if self.exponent is None or not self.expected else self.exponent - self.expected.exponent


class Standing(Struct):
    """One configuration. Without a fit at every ranked level, it has no distance and no rank."""

    name: str
    rank: int | None
    distance: float | None
    """The mean of |exponent - expected| over the ranked levels."""
    noise: float | None
    """The mean standard deviation of the exponent between samples of the training data."""
    unplaced: int
    levels: list[Level]


class Ranking(Struct):
    format: int
    documents: int
    training: list[TrainingLevel]
    ranked_levels: list[int]
    configurations: list[Standing]
    warnings: list[str]


def _sizes_by_level(own_sizes: Sizes, tree: Tree) -> dict[int, Sizes]:
    """The documents in each category's subtree, largest first, for each level from 1."""
    before = np.concatenate([[0], np.cumsum(own_sizes)])
    sizes = before[tree.ends] - before[:-1]
    return {level: ranked(sizes[tree.depths == level]) for level in range(1, int(tree.depths.max()) + 1)}


def _compare_level(level: int, placed: Sizes, training: Sizes) -> Level:
    """Whichever side has more documents is thinned to the other's number."""
    count = int(min(placed.sum(), training.sum()))
    found = expected_exponent(placed, count)
    return Level(
        level=level,
        documents=int(placed.sum()),
        exponent=found.exponent if found else None,
        expected=expected_exponent(training, count),
        sizes=ranked(thin(placed, count)).tolist(),
        training_sizes=ranked(thin(training, count)).tolist(),
    )


def ranked_levels(model: Model, documents: int) -> list[int]:
    """The levels that most listings reach, and that so many documents can fit. InputError if none."""
    listings = model.manifest.listings
    if not listings:
        raise InputError(
            "too little data: the model has no listings, so its categories have no sizes;"
            " give a --model or a --directory that has some"
        )
    levels = [
        level
        for level, sizes in _sizes_by_level(model.sizes, model.tree).items()
        if sizes.sum() >= _MIN_REACH * listings
        and expected_exponent(sizes, documents * int(sizes.sum()) // listings)
    ]
    if not levels:
        raise InputError(
            f"too little data: {_NEEDS}, and there are {documents:,} documents"
            f" and {listings:,} listings in {np.count_nonzero(model.sizes):,} categories"
        )
    return levels


def rank(model: Model, placed: Mapping[str, Sequence[CategoryPath]]) -> Ranking:
    """`placed` holds each configuration's paths for the same documents."""
    documents = len(next(iter(placed.values())))
    levels, training = ranked_levels(model, documents), _sizes_by_level(model.sizes, model.tree)
    standings = [_standing(name, paths, model, training, levels) for name, paths in placed.items()]
    standings.sort(key=lambda each: math.inf if each.distance is None else each.distance)
    distances = [each.distance for each in standings]
    for standing in standings:
        standing.rank = None if standing.distance is None else distances.index(standing.distance) + 1
    fits = [
        TrainingLevel(at, int(each.sum()), len(each), fit_exponent(each)) for at, each in training.items()
    ]
    return Ranking(FORMAT, documents, fits, levels, standings, list(_warnings(standings, levels)))


def _standing(
    name: str, paths: Sequence[CategoryPath], model: Model, training: dict[int, Sizes], counted: list[int]
) -> Standing:
    own_sizes = np.bincount([model.tree.nearest(path) for path in paths], minlength=len(model.tree))
    placed = _sizes_by_level(own_sizes, model.tree)
    levels = [_compare_level(level, placed[level], training[level]) for level in training]
    judged = [each for each in levels if each.level in counted]
    gaps = [abs(each.gap) for each in judged if each.gap is not None]
    standing = Standing(name, None, None, None, int(own_sizes[0]), levels)
    if len(gaps) == len(counted):
        standing.distance = fmean(gaps)
        standing.noise = fmean(each.expected.spread for each in judged if each.expected)
    return standing


def _warnings(standings: Sequence[Standing], counted: list[int]) -> Iterator[str]:
    for standing in standings:
        for level in standing.levels:
            if level.level in counted and level.gap is None:
                yield (
                    f"{standing.name} is not ranked: too little data. At level {level.level} it placed"
                    f" {level.documents:,} documents in {len(level.sizes)} categories; {_NEEDS}."
                )
                break
    if len(standings) > 1:
        first, second = standings[:2]
        if second.distance is not None and second.distance - (first.distance or 0) <= (first.noise or 0):
            yield f"{first.name} and {second.name} differ by less than the noise: call it a tie."
