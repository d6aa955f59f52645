import numpy as np
import pytest

from dcproxy.config.words import WordSettings
from dcproxy.contracts.answer import Hit
from dcproxy.text.chunks import MAX_CHARACTERS
from dcproxy.text.terms import FULL_FIELD, URL_WEIGHT, TermReader
from dcproxy.text.vectors import unit, unit_without, word_vectors
from dcproxy.text.words import Words

READER = TermReader(Words(WordSettings()), word_vectors())


def counts(title, description="", url=""):
    terms = READER.read([Hit("", title, description, url)])
    return dict(zip(terms.keys.tolist(), (terms.weights.toarray()[0] ** 2).tolist(), strict=True))


def test_case_punctuation_endings_and_stop_words_do_not_matter():
    assert counts("The CATS, (running)!\tＣａｔ") == pytest.approx(counts("cat cat run"))


def test_a_name_with_humps_also_gives_its_parts():
    assert counts("useHooks XMLParser") == counts("usehooks use hooks xmlparser xml parser")


def test_a_url_gives_its_words_at_a_lower_weight_and_no_vector():
    url = "https://www.cats.org/big%20paws/index.html"
    assert counts("", url=url) == pytest.approx(dict.fromkeys(counts("cats big paws"), URL_WEIGHT))
    assert not READER.read([Hit("", url=url)]).vectors.any()


def test_a_long_description_cannot_drown_the_title():
    found = counts("cat", " ".join(f"w{number}" for number in range(500)))
    assert sum(found.values()) == pytest.approx(1 + FULL_FIELD, rel=1e-4)


def test_the_rest_of_a_very_long_text_is_not_read():
    assert counts("cat".ljust(MAX_CHARACTERS) + "dog") == counts("cat")


def test_related_words_have_near_vectors():
    boots, shoes, tax = unit(READER.read([Hit("", word) for word in ("boots", "shoes", "taxation")]).vectors)
    assert boots @ shoes > 0.3 > abs(boots @ tax)


@pytest.mark.parametrize("share", [0.4, 1])
def test_a_share_of_a_direction_is_taken_out(share):
    vectors = np.random.default_rng(0).normal(size=(9, 256)).astype(np.float32)
    direction, others = unit(vectors)[0], vectors[1:]
    wanted = unit(others - share * np.outer(others @ direction, direction))
    assert unit_without(others, direction, share) == pytest.approx(wanted, abs=1e-5)


def test_a_text_that_is_only_the_query_has_no_direction_left():
    vectors = READER.read([Hit("", "Jaguar"), Hit("", "jaguar jaguar jaguar"), Hit("", "")]).vectors
    assert not unit_without(vectors, unit(vectors)[0], 1).any()


def test_a_small_table_changes_nothing():
    titles = [Hit("", "Big cats hunt"), Hit("", "cats of the big rainforest")]
    forgetful = TermReader(Words(WordSettings()), word_vectors(), capacity=3)
    assert np.array_equal(forgetful.read(titles).vectors, READER.read(titles).vectors)
