import random

import pytest

from dcproxy.config.load import load_config
from dcproxy.config.registry import Registry
from dcproxy.contracts.answer import node_id
from dcproxy.tagging.values import is_own_value, open_tagger
from tests.directories import CATS, LISTINGS


def tagger_for(model, **settings):
    registry = Registry()
    return open_tagger(load_config(None, registry, {"model": model, **settings}), registry, "")


def test_the_values_lead_back_to_the_category_and_its_ancestors(model):
    tagger = tagger_for(model)
    values = tagger.values(CATS)
    assert values == [*map(node_id, [CATS[:1], CATS[:2], CATS]), tagger.stamp]
    assert all(map(is_own_value, values))
    assert not any(map(is_own_value, ["Animals", 123456789012, "", None]))


@pytest.mark.parametrize(
    ("setting", "value", "changes"),
    [
        ("method.min_confidence", 0.5, True),
        ("method.exclude", ["Games"], True),
        ("search.fields.title", "heading", True),
        ("proxy.limits.hit_characters", 50, True),
        ("method.max_groups", 5, False),
        ("proxy.window", 10, False),
    ],
)
def test_the_stamp_changes_only_with_what_can_change_a_tag(model, setting, value, changes):
    assert (tagger_for(model, **{setting: value}).stamp != tagger_for(model).stamp) == changes


def test_a_documents_category_does_not_depend_on_its_batch(model):
    rng, tagger = random.Random(0), tagger_for(model)
    words = [word for listing in LISTINGS for word in f"{listing.title} {listing.description}".split()]
    documents = [{"title": " ".join(rng.sample(words, rng.randint(0, 6)))} for _ in range(300)]
    assert tagger.paths(documents) == [tagger.paths([document])[0] for document in documents]
