import pytest

from dcproxy.errors import InputError
from dcproxy.evaluation.labelled import read_labelled
from tests.evaluation.support import write_lines


@pytest.fixture
def read(tmp_path):
    return lambda *hits: read_labelled(write_lines(tmp_path / "searches.jsonl", [{"hits": hits}]))


@pytest.mark.parametrize(
    "label",
    [{"path": ["Games", "2048"]}, {"Path": " Games>2048 "}, {"path": ["Games ", 2048, "", None]}],
)
def test_ways_to_write_a_path(read, label):
    assert read({"title": "unlabelled"}, label)[0].paths == {"1": ("Games", "2048")}


def test_senses_are_names_or_numbers_in_any_case(read):
    (search,) = read(
        {"sense": "Big cat"}, {"SENSE": "big Cat "}, {"sense": 0}, {"sense": None}, {"sense": ""}
    )
    assert search.senses == {"0": "bigcat", "1": "bigcat", "2": "0"}


@pytest.mark.parametrize(
    ("hit", "message"),
    [
        ({"path": [["A"], ["B"]]}, r"searches.jsonl:1: hit '0': write the path as a list"),
        ({"path": 7}, "write the path as a list"),
        ({"path": ["A"] * 40}, "the limit is 32"),
        ({"sense": ["a", "b"]}, "one name or number"),
        ({"category": "A"}, "no hit has a label"),
    ],
)
def test_a_wrong_label_is_named(read, hit, message):
    with pytest.raises(InputError, match=message):
        read(hit)
