import gzip

import pytest
from click.testing import CliRunner

from dcproxy.cli import main
from dcproxy.model.model import Model
from tests.sources import read, serving, tar, write

SHOP = "Gruppe;Name\n" + "Home > Pans;Steel wok\n" * 4 + "Toys > Kites;Box kite\n;Lost\n"


def build(*arguments, **keywords):
    return CliRunner().invoke(main, ["build", *map(str, arguments)], catch_exceptions=False, **keywords)


def test_a_build_ends_with_a_summary_on_standard_error(tmp_path):
    sources = write(tmp_path, "a.txt", "Home > Bath\n"), write(tmp_path, "b.csv", SHOP)
    result = build(*sources, "--option", "path=[Gruppe]", "--exclude", "toys", "--out", tmp_path / "model")
    assert (result.exit_code, result.stdout) == (0, "")
    assert "4 listings in 3 categories, 2 deep" in result.stderr
    assert "Skipped 1: listings without a category" in result.stderr
    assert Model(tmp_path / "model").tree.find(("Home", "Bath"))


def test_the_configuration_and_the_preset_reach_the_model(tmp_path):
    config = write(
        tmp_path, "config.yaml", "build:\n  include: [Home]\n  formats: [{name: csv, path: Gruppe}]\n"
    )
    flags = "--config", config, "--preset", "paper", "--language", "German", "--out", tmp_path / "model"
    assert build("-", "--format", "csv", *flags, input=SHOP).exit_code == 0
    manifest = Model(tmp_path / "model").manifest
    assert manifest.listings == 4
    assert [manifest.word_settings[key] for key in ("rule", "min_count", "language")] == [
        "paper",
        4,
        "german",
    ]


def test_a_model_of_curlie_carries_its_attribution(tmp_path):
    archive = tar({"rdf-A-c.tsv": "http://a.example/\tKite\tFlies\t1\n", "rdf-A-s.tsv": "1\tToys\t1\t\t\t\n"})
    with serving({"/all": archive}) as url:
        assert build("curlie", "--option", f"download={url}/all", "--out", tmp_path / "model").exit_code == 0
    assert "Curlie.org" in Model(tmp_path / "model").manifest.attribution[0].text


def test_the_printed_starter_is_the_starter(tmp_path):
    copy = write(tmp_path, "mine.txt", build("starter", "--print", "lines").stdout)
    assert read(copy) == read("starter")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("b.txt.gz", gzip.compress(b"A > B\n" * 100)[:-12], "truncated"),
        ("b.txt", "# Nothing\n", "is empty"),
        ("b.jsonl", '{"path": ["A"]}\n{"path"\n', "b.jsonl:2"),
        ("b.tgz", tar({"../b.txt": "A > B"}), "unsafe name"),
    ],
    ids=["truncated", "empty", "line", "member"],
)
def test_bad_input_leaves_the_previous_model_whole(tmp_path, name, content, cause):
    good, model = write(tmp_path, "a.txt", "Home > Bath\n"), tmp_path / "model"
    build(good, "--out", model)
    before = {file: file.read_bytes() for file in model.rglob("*") if file.is_file()}
    result = build(good, write(tmp_path, name, content), "--out", model)
    assert result.exit_code == 1
    assert cause in result.stderr
    assert before
    assert {file: file.read_bytes() for file in model.rglob("*") if file.is_file()} == before


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ((), "--out DIR"),
        (("--print", "lines", "--option", "path"), "write path=VALUE"),
        (("--print", "lines", "--option", "path=[a"), "write a list as"),
        (("--print", "lines", "--encoding", "klingon"), "unknown encoding"),
    ],
)
def test_a_wrong_flag_exits_with_2(flags, message):
    result = build("starter", *flags)
    assert result.exit_code == 2
    assert message in result.stderr


def test_a_build_ends_with_a_few_lines_of_its_tree(tmp_path):
    text = "Toys > Kites\nHome > Bath\nHome > Beds\nHome > Pans > Woks\nHome > Pans > Lids > Glass\n"
    assert build(write(tmp_path, "a.txt", text), "--out", tmp_path / "model").stderr.endswith(
        "The tree has 2 at the top level:\n"
        "  Home\n    Pans > Woks\n    Bath\n    and 1 more\n  Toys\n    Kites\n"
    )


def test_misread_names_stop_a_build_unless_the_user_accepts_them(tmp_path):
    file = write(tmp_path, "a.txt", "How do I pay for it?\nWhere is my parcel now?\n")
    assert build(file, "--out", tmp_path / "model").exit_code == 1
    assert not (tmp_path / "model").exists()
    assert build(file, "--no-check-names", "--print", "lines").exit_code == 0
