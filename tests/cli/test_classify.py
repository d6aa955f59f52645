import gzip
import json

import pytest
from click.testing import CliRunner

from dcproxy.cli import main
from tests.directories import CARS, CATS, make_model

SEARCH = {
    "query": "jaguar",
    "hits": [
        {"id": "1", "title": "Le café", "snippet": "A big cat hunts prey in the rainforest", "url": ""},
        {"id": "2", "title": "Jaguar dealer", "snippet": "Used luxury cars", "url": ""},
    ],
}
LINE = json.dumps(SEARCH, ensure_ascii=False)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return make_model(tmp_path_factory.mktemp("cli") / "model")


@pytest.fixture
def classify(model, tmp_path):
    def classify(data, *flags):
        (tmp_path / "searches").write_bytes(data)
        return CliRunner().invoke(
            main, ["classify", "--model", str(model.folder), *flags, str(tmp_path / "searches")]
        )

    return classify


def paths(result):
    assert result.exit_code == 0, result.output
    return [[tuple(hit["path"]) for hit in json.loads(line)["hits"]] for line in result.stdout.splitlines()]


@pytest.mark.parametrize("strategy", ["flat", "hierarchical", "ancestor-assistant"])
@pytest.mark.parametrize("classifier", ["naive-bayes", "discriminative-naive-bayes"])
def test_every_combination(classify, strategy, classifier):
    flags = "--preset", "paper", "--strategy", strategy, "--classifier", classifier
    assert paths(classify(LINE.encode(), *flags)) == [[CATS, CARS]]


@pytest.mark.parametrize(
    "data",
    [
        gzip.compress(LINE.encode()),
        f"\r\n{LINE}\r\n\r\n".encode("utf-8-sig"),
        f"{LINE}\r\n".encode("utf-16"),
        LINE.replace('"snippet"', '"Description"').replace('"hits"', '"Hits"').encode(),
    ],
    ids=["gzip", "windows", "powershell", "other keys"],
)
def test_files_as_people_save_them(classify, data):
    assert classify(data).stdout == classify(LINE.encode()).stdout != ""


def test_a_search_without_hits_gets_an_empty_answer(classify, model):
    answer = json.loads(classify(b'{"query": "jaguar", "hits": []}').stdout)
    assert answer == {
        "model": model.hash,
        "window": 0,
        "tree": [],
        "other": {"count": 0, "hits": []},
        "hits": [],
        "calibrated": False,
        "scope": "window",
    }


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{", "expected one JSON value a line"),
        ("[" * 100_000, "expected one JSON value a line"),
        ('{"query": "x"}', "missing required field `hits`"),
        ('{"hits": [{"title": []}]}', "$.hits[0].title"),
        ('{"hits": [{"id": 1}, {"id": "1"}]}', "2 hits have the id '1'"),
        (json.dumps({"hits": [{}] * 10_001}), "the limit is 10000"),
    ],
    ids=range(6),
)
def test_a_bad_line_is_named_and_earlier_answers_are_kept(classify, line, message):
    result = classify(f"{LINE}\n\n{line}\n".encode())
    assert (result.exit_code, len(result.stdout.splitlines())) == (1, 1)
    assert "searches:3: " in result.stderr
    assert message in result.stderr


def test_standard_input(model):
    assert paths(CliRunner().invoke(main, ["classify", "--model", str(model.folder), "-"], LINE)) == [
        [CATS, CARS]
    ]


def test_a_wrong_flag_value_exits_with_2(classify):
    result = classify(b"", "--classifier", "naive-bays")
    assert (result.exit_code, "did you mean 'naive-bayes'?" in result.stderr) == (2, True)
