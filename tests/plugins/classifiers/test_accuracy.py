"""A small check of accuracy on generated listings. Each case needs a different part of the method."""

import random
from statistics import fmean

import pytest

from dcproxy.classify.engine import Engine
from dcproxy.config.method import MethodSettings
from dcproxy.config.registry import Registry
from dcproxy.contracts.answer import Hit
from dcproxy.contracts.directory import Category, Listing
from tests.directories import make_model

TOPICS = range(8)
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]


def word(seed, syllables=3):
    return "".join(random.Random(str(seed)).choices(SYLLABLES, k=syllables)) + "k"


def own_words(dice, topic):
    """Half of the words are the topic's, and the rest are any topic's."""
    return " ".join(word((dice.choice([topic, dice.choice(TOPICS)]), dice.randrange(8))) for _ in range(10))


def word_order(dice, topic):
    """Every text has the same words. The topic shows only in which word follows the first."""
    others = [word(each) for each in TOPICS if each != topic]
    return " ".join([word("first"), word(topic), *dice.sample(others, len(others))])


def compounds(dice, topic):
    """No word occurs twice, but each holds one of the topic's stems."""
    return word(dice.random()) + word((topic, dice.randrange(3)), 4) + word(dice.random())


def without_spaces(dice, topic):
    """Two-character words of the topic and of any topic, run together."""
    starts = [40 * dice.choice([topic, dice.choice(TOPICS)]) + 2 * dice.randrange(8) for _ in range(10)]
    return "".join(chr(0x4E00 + start) + chr(0x4E01 + start) for start in starts)


def listings(text, count, seed):
    dice = random.Random(seed)
    return [Listing((f"Topic {topic}",), text(dice, topic)) for topic in dice.choices(TOPICS, k=count)]


def exact(model, unseen):
    paths = Engine(model, MethodSettings(), Registry()).categorise([Hit("", each.title) for each in unseen])
    return fmean(path == each.path for path, each in zip(paths, unseen, strict=True))


@pytest.mark.parametrize("text", [own_words, word_order, compounds, without_spaces])
def test_new_hits_find_their_category(tmp_path, text):
    assert exact(make_model(tmp_path / "model", listings(text, 400, 1)), listings(text, 300, 2)) > 0.88


def test_more_examples_do_better(tmp_path):
    names, unseen = [Category((f"Topic {topic}",)) for topic in TOPICS], listings(own_words, 300, 2)
    shares = [
        exact(make_model(tmp_path / str(count), names + listings(own_words, count, 1)), unseen)
        for count in (0, 6, 24, 200)
    ]
    assert shares == sorted(set(shares))
    assert shares[-1] > 0.85
