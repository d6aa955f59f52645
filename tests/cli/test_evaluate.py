import json
import sys

import msgspec
import pytest
from click.testing import CliRunner
from matplotlib.image import imread

from dcproxy.cli import main
from tests.directories import CARS, CATS, CONSOLES, LISTINGS, make_model
from tests.evaluation.support import listings, write_lines

BAYES = "paper,flat,naive-bayes"
CAT, CAR = "A big cat hunts prey in the rainforest", "Used luxury cars, sedan and coupe"
SEARCHES = [
    {
        "query": "jaguar",
        "hits": [
            {"title": CAT, "path": "animals > MAMMALS > big cats", "sense": "cat"},
            {"title": CAR, "path": CARS, "sense": "car"},
            {"title": CAR, "path": CONSOLES, "sense": "car"},
            {"title": CAT, "path": ["Animals", "Birds"]},
            {"title": CAT},
        ],
    },
    {"query": "jaguar | \x1b[2J$x^$", "hits": [{"title": CAT, "path": CATS}]},
]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return str(make_model(tmp_path_factory.mktemp("evaluate") / "model").folder)


@pytest.fixture
def searches(tmp_path):
    return write_lines(tmp_path / "searches.jsonl", SEARCHES)


def evaluate(*arguments, code=0):
    result = CliRunner().invoke(main, ["evaluate", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def report(*arguments):
    return json.loads(evaluate(*arguments, "--json").stdout)


def test_the_figures_of_answers_that_are_known(searches, model):
    found = report(searches, "--model", model, "--compare", BAYES)
    assert (found["searches"], found["hits"], found["labelled_hits"]) == (2, 6, 5)
    (result,) = found["configurations"]
    expected = {
        "hF": 2 * 10 / (14 + 15),
        "exact": 3 / 5,
        "known": 4 / 5,
        "coverage": 4 / 5,
        "micro_F1": (2 / 3 + 1) / 2,
        "macro_precision": (1.5 / 3 + 1) / 2,
        "macro_recall": (2 / 3 + 1) / 2,
        "ARI": 1,
        "most_groups": 2,
        "other_share": 0,
    }
    assert {name: result["figures"][name] for name in expected} == pytest.approx(expected)
    assert result["depths"][0] == {"depth": 1, "hits": 5, "placed": 5, "right": 4}
    assert [each["figures"]["exact"] for each in result["searches"]] == [0.5, 1]


def test_a_listed_url_does_not_give_the_answer_away(model, tmp_path):
    hit = {"title": f"{CAR} {CAR}", "url": LISTINGS[0].url, "path": CATS}
    file = write_lines(tmp_path / "listed.jsonl", [{"query": "jaguar", "hits": [hit]}])
    found = report(file, "--model", model, "--compare", f"{BAYES},listed_urls=true")
    assert found["configurations"][0]["figures"]["exact"] == 0
    assert "100% of the hits are listings" in found["warnings"][0]


def test_true_candidates_cover_what_the_query_misses(model, tmp_path):
    file = write_lines(tmp_path / "s.jsonl", [{"query": "python", "hits": [{"title": CAR, "path": CARS}]}])
    plain, given = (
        report(file, "--model", model, "--preset", "paper", *flags)["configurations"][0]["figures"]
        for flags in ([], ["--true-candidates"])
    )
    assert (plain["coverage"], given["coverage"], given["micro_F1"]) == (0, 1, 1)
    assert "micro_F1" not in plain


def test_tables_and_plots_keep_users_text_as_text(searches, model, tmp_path):
    flags = "--compare", BAYES, "--compare", "default", "--per-search", "--plots", tmp_path / "plots"
    text = evaluate(searches, "--model", model, *flags).stdout
    assert f"| A: {BAYES} | 0.690 | 0.600 |" in text
    assert "| B beats A |" in text
    assert r"| jaguar \|  \[2J$x^$ |" in text
    for name in ("measures", "depth", "calibration", "time"):
        assert imread(tmp_path / "plots" / f"{name}.png").std() > 0


def test_senses_alone_give_only_the_figures_of_groups(model, tmp_path):
    hits = [{"title": CAT, "sense": 1}, {"title": CAR, "sense": 2}]
    file = write_lines(tmp_path / "senses.jsonl", [{"query": "jaguar", "hits": hits}])
    text = evaluate(file, "--model", model, "--plots", tmp_path / "plots").stdout
    assert "ARI" in text
    assert "hF" not in text
    assert sorted(each.name for each in (tmp_path / "plots").iterdir()) == ["measures.png", "time.png"]


def test_a_split_directory_shows_that_candidates_from_the_hits_help(tmp_path):
    directory = write_lines(tmp_path / "listings.jsonl", msgspec.to_builtins(list(listings(1500))))
    (tmp_path / "queries.txt").write_text("guide\nreview\nshop\nclub\nnothing\n")
    flags = "--compare", f"{BAYES},query_candidates=2", "--compare", "default"
    found = report("--directory", directory, "--queries", tmp_path / "queries.txt", *flags)
    few, default = (each["figures"] for each in found["configurations"])
    assert found["searches"] == 4
    assert few["exact"] < 0.6 < 0.9 < default["exact"]
    assert default["listed"] == 0
    assert found["comparisons"][0]["tests"]["hF"]["p"] < 0.01
    assert report("--directory", directory, "--queries", 7, "--preset", "paper")["searches"] == 7


def test_labelled_searches_with_a_directory_build_each_presets_own_words(searches, tmp_path):
    directory = write_lines(tmp_path / "listings.jsonl", msgspec.to_builtins(LISTINGS))
    flags = "--compare", "paper", "--compare", "naive-bayes", "--compare", BAYES
    paper, other, bayes = report(searches, "--directory", directory, *flags)["configurations"]
    assert paper["model"] == bayes["model"] != other["model"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give a file of labelled SEARCHES"),
        (["s.jsonl", "--queries", "5"], "are for a split"),
        (["--directory", "d", "--model", "m"], "name no model"),
        (["--directory", "d", "--queries", "0"], "at least one"),
        (["s.jsonl", "--compare", "paper", "--compare", "paper"], "given twice"),
    ],
)
def test_wrong_flags(arguments, message):
    assert message in evaluate(*arguments, code=2).stderr


@pytest.mark.parametrize(
    ("library", "flags", "extra"),
    [("matplotlib", ["--plots", "plots"], "plots"), ("sklearn", ["--classifier", "svm"], "svm")],
)
def test_a_missing_extra_gives_the_install_command(searches, model, monkeypatch, library, flags, extra):
    monkeypatch.setitem(sys.modules, library, None)
    assert f'pip install ".[{extra}]"' in evaluate(searches, "--model", model, *flags, code=2).stderr
