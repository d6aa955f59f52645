import numpy as np
import pytest

from dcproxy.contracts.answer import Hit
from dcproxy_plugins.classifiers.linear.wording import Wording


def likeness(one, other, gram_length=5):
    hits = [Hit("", one), Hit("", other)]
    rows = Wording.learn([hits], gram_length).rows(hits).toarray()
    return rows[0] @ rows[1]


def test_the_order_of_words_counts():
    assert likeness("dog bites man", "Dog bites man!", 0) == pytest.approx(1)
    assert 0 < likeness("dog bites man", "man bites dog", 0) < 0.5


def test_n_grams_connect_a_compound_with_its_part():
    assert (
        likeness("Wirtschaftsrecht", "Volkswirtschaft")
        > 0.1
        > likeness("Wirtschaftsrecht", "Volkswirtschaft", 0)
    )


def test_the_keys_that_models_store_never_change():
    keys = Wording.learn([[Hit("", "Größere Sockets, C++ 猫科", "x")]], 5).keys
    assert (len(keys), int(np.bitwise_xor.reduce(keys))) == (21, 17083144966427268864)
