import json

import pytest
from click.testing import CliRunner
from matplotlib.image import imread

from dcproxy.cli import main
from tests.directories import make_model
from tests.evaluation.support import listings, write_lines

DOCUMENTS = [
    {"title": each.title, "description": each.description, "url": each.url} for each in listings(300, 1)
]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return make_model(tmp_path_factory.mktemp("power-law") / "model", listings(2000), train=False).folder


@pytest.fixture
def run(model, tmp_path):
    def run(lines, *flags, code=0):
        arguments = [write_lines(tmp_path / "documents.jsonl", lines), "--model", model, "--preset", "paper"]
        result = CliRunner().invoke(
            main, ["power-law", *map(str, [*arguments, *flags])], catch_exceptions=False
        )
        assert result.exit_code == code, result.output
        return result

    return run


def test_the_accurate_classifier_ranks_first_and_each_level_is_drawn(run, tmp_path):
    blurred = "flat,classifier.epsilon=1000"
    flags = "--compare", blurred, "--compare", "flat,naive-bayes", "--plots", tmp_path / "plots"
    ranking = json.loads(run(DOCUMENTS, *flags, "--json").stdout)
    assert [each["name"] for each in ranking["configurations"]] == ["flat,naive-bayes", blurred]
    assert (ranking["documents"], ranking["ranked_levels"]) == (300, [1, 2])
    for level in (1, 2):
        assert imread(tmp_path / "plots" / f"level-{level}.png").std() > 0


def test_searches_give_their_hits_once_each_and_a_sample_is_seeded(run):
    searches = [{"query": "a", "hits": DOCUMENTS[:200]}, {"query": "b", "Hits": DOCUMENTS[100:]}]
    text = run(searches, "--sample", 250).stdout
    assert text.startswith("250 documents, ranked on levels 1, 2")
    assert (
        text == run(DOCUMENTS, "--sample", 250).stdout != run(DOCUMENTS, "--sample", 250, "--seed", 1).stdout
    )


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (DOCUMENTS[:50], "too little data: a fit needs 100 documents"),
        ([{"prose": "Cats"}], 'no document has a "title"'),
        (["Cats"], "documents.jsonl:1: expected one document a line"),
        ([{"title": ["Cats"]}], "documents.jsonl:1: Expected"),
    ],
)
def test_unusable_documents_are_named(run, lines, message):
    assert message in run(lines, code=1).stderr


def test_models_of_different_directories_are_refused(run, tmp_path):
    other = make_model(tmp_path / "other", train=False).folder
    flags = "--compare", "flat", "--compare", f"model={other}"
    assert "the same directory" in run(DOCUMENTS, *flags, code=2).stderr
