"""The formulas. Each takes the true labels and the guesses of the same hits, in the same order."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from dcproxy.contracts.answer import CategoryPath

Paths = Sequence[CategoryPath]

_LEVELS_OF_LEVEL_F = 3
_BINS = 10


class FlatMeasures(NamedTuple):
    """The four measures of the Deep Classifier paper."""

    micro_F1: float
    macro_precision: float
    macro_recall: float
    macro_F1: float


class Depth(Struct):
    """How many hits belong at least this deep, how many were placed so, and how many rightly."""

    depth: int
    hits: int
    placed: int
    right: int


class Bin(Struct):
    """The hits within a tenth of the range of confidence."""

    hits: int
    confidence: float
    accuracy: float


def flat_measures(truth: Paths, guesses: Paths, candidates: Collection[CategoryPath]) -> FlatMeasures:
    """P = right / said, R = right / true, F1 = 2 right / (said + true), for each class or over all.

    The classes are the candidates that are true or guessed. Any other guess counts as none.
    """
    true, said = Counter(truth), Counter(guess for guess in guesses if guess in candidates)
    right = Counter(path for path, guess in zip(truth, guesses, strict=True) if path == guess)
    classes = true + said
    return FlatMeasures(
        2 * right.total() / classes.total(),
        fmean(right[each] / max(said[each], 1) for each in classes),
        fmean(right[each] / max(true[each], 1) for each in classes),
        fmean(2 * right[each] / classes[each] for each in classes),
    )


def shared_depth(path: CategoryPath, other: CategoryPath) -> int:
    """How many categories two paths share."""
    depth = min(len(path), len(other))
    return next((level for level in range(depth) if path[level] != other[level]), depth)


def hierarchical_f(truth: Paths, guesses: Paths) -> float:
    """hF = 2 Σ |true ∩ guessed| / Σ (|true| + |guessed|), a path being the set of its categories."""
    return 2 * sum(map(shared_depth, truth, guesses)) / sum(map(len, [*truth, *guesses]))


def level_f(truth: Paths, guesses: Paths) -> float:
    """The F1 of each name at a level, weighted by its true hits; the mean of the first three levels."""
    total = 0.0
    for level in range(_LEVELS_OF_LEVEL_F):
        pairs = [(a[level : level + 1], b[level : level + 1]) for a, b in zip(truth, guesses, strict=True)]
        true, said = (Counter(side) for side in zip(*pairs, strict=True))
        total += sum(2 * true[a] / (true[a] + said[a]) for a, b in pairs if a == b)
    return total / (len(truth) * _LEVELS_OF_LEVEL_F)


def by_depth(truth: Paths, guesses: Paths) -> list[Depth]:
    depths = [*map(len, truth)], [*map(len, guesses)], [*map(shared_depth, truth, guesses)]
    return [
        Depth(depth, *(sum(reached >= depth for reached in each) for each in depths))
        for depth in range(1, max(depths[0], default=0) + 1)
    ]


def reliability(truth: Paths, guesses: Paths, confidences: Sequence[float]) -> list[Bin]:
    """The placed hits by confidence. A guess is right when the hit belongs in or under its category."""
    bins: dict[int, list[tuple[float, bool]]] = {}
    for path, guess, confidence in zip(truth, guesses, confidences, strict=True):
        if guess:
            number = min(int(confidence * _BINS), _BINS - 1)
            bins.setdefault(number, []).append((confidence, path[: len(guess)] == guess))
    return [Bin(len(hits), *np.mean(hits, axis=0).tolist()) for _, hits in sorted(bins.items())]


def calibration_error(bins: Sequence[Bin]) -> float:
    """The mean of |accuracy - confidence| over the bins, weighted by their hits."""
    return fmean([abs(each.accuracy - each.confidence) for each in bins], [each.hits for each in bins])


def adjusted_rand(senses: Sequence[Hashable], groups: Sequence[Hashable]) -> float:
    """ARI = (pairs together in both - expected) / (mean of the pairs together in each - expected)."""
    same_sense, same_group = _pairs(senses), _pairs(groups)
    expected = same_sense * same_group / (len(senses) * (len(senses) - 1) // 2)
    room = (same_sense + same_group) / 2 - expected
    return (_pairs(zip(senses, groups, strict=True)) - expected) / room if room else 1.0


def _pairs(labels: Iterable[Hashable]) -> int:
    return sum(size * (size - 1) // 2 for size in Counter(labels).values())
