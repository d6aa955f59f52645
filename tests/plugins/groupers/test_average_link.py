import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from dcproxy.classify.reading import Reading
from dcproxy.contracts.answer import Hit, Search
from dcproxy.testing import GrouperContract
from dcproxy_plugins.groupers.average_link import AverageLink, AverageLinkOptions, _group
from tests.directories import make_model


@pytest.fixture(scope="module")
def groups(tmp_path_factory):
    model = make_model(tmp_path_factory.mktemp("senses") / "model", train=False)

    def groups(query, *titles):
        search = Search(query, [Hit(str(number), title) for number, title in enumerate(titles)])
        senses = AverageLink(AverageLinkOptions()).group(Reading(search, model)).tolist()
        return sorted([hit for hit, own in enumerate(senses) if own == sense] for sense in set(senses))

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


@pytest.mark.parametrize("seed", range(30))
def test_groups_are_those_of_average_linkage(seed):
    numbers = np.random.default_rng(seed)
    similarity, least = np.corrcoef(numbers.normal(size=(numbers.integers(2, 60), 6))), numbers.random()
    expected = fcluster(linkage(squareform(1 - similarity, checks=False), "average"), 1 - least, "distance")
    found = _group(similarity, least)
    assert np.array_equal(found == found[:, None], expected == expected[:, None])


class TestContract(GrouperContract):
    plugin = AverageLink
