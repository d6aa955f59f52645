"""Sorts the sample with the finished model, as `tag` would, and makes the report of that."""

from collections.abc import Sequence

import numpy as np

from dcproxy.building.learning.fitting import SURE, sort
from dcproxy.building.learning.groups import Grouping
from dcproxy.building.learning.report import Changes, Group, Report, WeakTopic
from dcproxy.building.learning.sample import excerpt
from dcproxy.classify.engine import Engine
from dcproxy.config.method import MethodSettings
from dcproxy.config.registry import Registry
from dcproxy.contracts.answer import CategoryPath, Hit
from dcproxy.contracts.given import Ids
from dcproxy.errors import ModelError
from dcproxy.model.model import Model

_MOST_LISTED, _SAMPLES, _CHARACTERS = 20, 5, 200
# A group is listed if this share of it, and this many, have no topic.
_UNCOVERED_SHARE, _FEWEST = 0.2, 3


def review(
    model: Model, earlier: Model | None, hits: Sequence[Hit], grouping: Grouping, registry: Registry
) -> Report:
    """Groups and weak topics are found in the checked start of the sample, and scaled to all of it."""
    paths = Engine(model, MethodSettings(), registry).categorise(hits)
    sorting, scale = sort(model, grouping.hits, registry), len(hits) / len(grouping.hits)

    def samples(members: Ids) -> list[str]:
        return [excerpt(hits[each], _CHARACTERS) for each in members[:_SAMPLES]]

    homeless, uncovered = np.array([not path for path in paths]), []
    for group in grouping.groups:
        own = group.members[homeless[group.members]]
        if len(own) >= max(_UNCOVERED_SHARE * len(group.members), _FEWEST):
            words = grouping.holdings.telling_words(own) or group.words
            uncovered.append(Group(round(len(own) * scale), words, samples(own)))
    weakest = []
    for path, own in sorting.members().items():
        own = own[~homeless[own]]
        if len(own) >= _FEWEST and (confidence := float(sorting.confidences[own].mean())) < SURE:
            least_sure = samples(own[sorting.confidences[own].argsort(kind="stable")])
            weakest.append(WeakTopic(path, round(len(own) * scale), round(confidence, 2), least_sure))
    return Report(
        len(hits),
        round(1 - float(homeless.mean()), 4),
        sorted(uncovered, key=lambda group: -group.size)[:_MOST_LISTED],
        sorted(weakest, key=lambda topic: topic.confidence)[:_MOST_LISTED],
        _changes(earlier, model, hits, paths, registry) if earlier else None,
    )


def _changes(
    earlier: Model, model: Model, hits: Sequence[Hit], paths: list[CategoryPath], registry: Registry
) -> Changes | None:
    try:
        before = Engine(earlier, MethodSettings(), registry).categorise(hits)
    except ModelError:
        return None
    old, new = ({each.tree.path(category) for category in range(len(each.tree))} for each in (earlier, model))
    moved = sum(was != now for was, now in zip(before, paths, strict=True))
    return Changes(sorted(new - old), sorted(old - new), moved)
