import pytest

from dcproxy.classify.reading import Reading
from dcproxy.classify.senses import find_senses
from dcproxy.contracts.answer import Hit, Search
from tests.directories import make_model


@pytest.fixture(scope="module")
def groups(tmp_path_factory):
    vocabulary = make_model(tmp_path_factory.mktemp("senses") / "model", train=False).vocabulary

    def groups(query, *titles):
        search = Search(query, [Hit(str(number), title) for number, title in enumerate(titles)])
        senses = find_senses(Reading(search, vocabulary)).tolist()
        return sorted(
            [hit for hit, own in enumerate(senses) if own == sense] for sense in range(max(senses) + 1)
        )

    return groups


def test_words_that_no_directory_knows_join_hits_and_the_query_joins_none(groups):
    titles = [
        "Crane hoist rigging",
        "Sandhill crane wetland",
        "Crane rigging permit",
        "Crane of the wetlands",
    ]
    assert groups("crane", *titles, "Crane origami") == [[0, 2], [1, 3], [4]]


def test_a_chain_of_merges_gives_one_sense(groups):
    assert groups("bass", *(f"bass guitar amplifier {number}" for number in range(40))) == [list(range(40))]


def test_hits_without_words_stay_alone(groups):
    assert groups("bass", "", "bass", "bass") == [[0], [1], [2]]
