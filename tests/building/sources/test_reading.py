import json
import random

import pytest

from dcproxy.building.sources import read_sources
from dcproxy.cli.build import as_lines, as_listings
from dcproxy.config.build import BuildSettings
from dcproxy.config.registry import Registry
from dcproxy.contracts.directory import Category, DirectorySource, Listing, Match
from dcproxy.errors import ConfigError, InputError
from dcproxy.hookspecs import hookimpl
from tests.directories import make_model
from tests.sources import paths, read, reasons, write

TREE = "Home > Kitchen > Pans\nHome > Kitchen > Kettles\nHome > Bath\nHomework\nTV/Video > Screens\n"


def test_examples_meet_the_taxonomy_whatever_their_case_and_spacing(tmp_path):
    taxonomy = write(tmp_path, "a.txt", "Home & Garden > Cafés\n")
    examples = write(
        tmp_path, "b.csv", "Category,Title\nHOME&GARDEN>cafe\u0301s ,Cup\nhome &  garden > New,Pot\n"
    )
    assert read(taxonomy, examples) == [
        Category(("Home & Garden", "Cafés")),
        Listing(("Home & Garden", "Cafés"), "Cup"),
        Listing(("Home & Garden", "New"), "Pot"),
    ]


@pytest.mark.parametrize(
    ("settings", "kept"),
    [
        ({"include": ["home"]}, ["Pans", "Kettles", "Bath"]),
        ({"include": ["Home/Kitchen", "tv/video"]}, ["Pans", "Kettles", "Screens"]),
        ({"exclude": ["Home > Kitchen"]}, ["Bath", "Homework", "Screens"]),
        ({"include": ["Home"], "exclude": ["Home > Kitchen"]}, ["Bath"]),
        ({"include": ["Home", "Home > Kitchen > Pans"], "exclude": ["Home > Kitchen"]}, ["Pans", "Bath"]),
    ],
)
def test_the_deepest_branch_decides(tmp_path, settings, kept):
    records = read(write(tmp_path, "a.txt", TREE), **settings)
    assert [path.rpartition(" > ")[2] for path in paths(records)] == kept
    assert len(reasons(records)) == 5 - len(kept)


def test_a_mistyped_branch_is_reported(tmp_path):
    file, messages = write(tmp_path, "a.txt", TREE), []
    with pytest.raises(InputError, match="included branch 'Hom'"):
        read(file, include=["Hom"])
    with pytest.raises(InputError, match="every category is in an excluded branch"):
        read(file, exclude=["Home", "Homework", "TV/Video"])
    read(file, exclude=["Hom"], messages=messages)
    assert "excluded branch 'Hom'" in messages[-1]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "A > B\n" + " > ".join("x" * 100_000), r"a\.txt:2: .* is 100,000 deep; the limit is 32"),
        ("a.jsonl", json.dumps({"path": ["x"] * 33}), r"a\.jsonl:1: .* is 33 deep"),
        ("a.csv", "path\n" + "x" * 501, r"a\.csv:2: .* has 501 characters"),
    ],
    ids=["lines", "listings", "csv"],
)
def test_a_path_past_the_limits_is_refused_with_its_place(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(write(tmp_path, name, content))


def test_formats_are_named_for_all_sources_or_for_each(tmp_path):
    odd, table = write(tmp_path, "a.dat", "Toys\n"), write(tmp_path, "b.csv", "path\nA > B\n")
    with pytest.raises(InputError, match="no known format; name one with --format"):
        read(odd)
    assert paths(read(odd, table, formats=["lines"])) == ["Toys", "path", "A > B"]
    assert paths(read(odd, table, formats=["lines", "auto"])) == ["Toys", "A > B"]
    with pytest.raises(ConfigError, match="did you mean 'lines'"):
        read(odd, formats=["line"])
    with pytest.raises(ConfigError, match="once for each"):
        read(odd, formats=["lines", "csv"])


def test_options_come_from_settings_and_flags_and_may_name_their_format(tmp_path):
    first, second = write(tmp_path, "a.csv", "x,y\nA,B\n"), write(tmp_path, "b.jsonl", '{"x": "C", "y": "D"}')
    assert paths(read(first, second, options={"path": "x"})) == ["A", "C"]
    assert paths(read(first, second, options={"csv.path": "y", "listings.path": "x"})) == ["B", "C"]
    settings = BuildSettings(formats=[{"name": "csv", "path": "y"}])
    assert paths(read_sources([first], Registry(), settings)) == ["B"]
    assert paths(read_sources([first], Registry(), settings, options={"path": "x"})) == ["A"]
    with pytest.raises(ConfigError, match="no option 'pth' for csv; did you mean 'path'"):
        read(first, options={"pth": "x"})


class Shelves(DirectorySource):
    name = "shelves"

    @classmethod
    def claims(cls, location):
        return location.startswith("shelf:")

    @classmethod
    def recognises(cls, file):
        return Match.CERTAIN if file.head.startswith("SHELVES") else Match.NONE

    def read(self, source):
        if self.claims(source.location):
            yield Listing((source.location, source.language), "Claimed")
        else:
            yield from (Category((line,)) for file in source.files() for line in file.lines())


class ShelvesPlugin:
    @hookimpl
    def dcproxy_directory_sources(self):
        return [Shelves]


def test_a_plugin_claims_locations_and_outranks_a_general_format(tmp_path):
    locations = ["shelf:7", write(tmp_path, "a.txt", "SHELVES\nA|B\n")]
    records = read_sources(locations, Registry([ShelvesPlugin()]), BuildSettings())
    assert paths(records) == ["shelf:7 > english", "SHELVES", "A|B"]


@pytest.mark.parametrize(("printer", "name"), [(as_lines, "a.txt"), (as_listings, "a.jsonl")])
def test_what_is_printed_reads_back_the_same(tmp_path, printer, name):
    draw = random.Random(2)

    def text(number):
        return (
            "".join(draw.choices(["a", "é", ">", "|", "#", "\\", "/", "»", "a ->", "→", "- a", "* a"], k=3))
            + number
        )

    records = [Category((text(str(n)), text("")), text("")) for n in range(300)]
    assert read(write(tmp_path, name, "\n".join(printer(records))), check_names=False) == records


def test_the_categories_that_examples_add_are_named(tmp_path):
    examples = write(tmp_path, "b.csv", "category,title\nHome > Bath,Towel\nPans,Wok\nHome > Kitchn,Pot\n")
    said = []
    list(
        read_sources(
            [write(tmp_path, "a.txt", TREE), examples], Registry(), BuildSettings(), progress=said.append
        )
    )
    assert said[-1].endswith("b.csv that no earlier source has (2): Pans; Home > Kitchn")


def test_a_model_is_no_source(tmp_path):
    with pytest.raises(InputError, match="is a model"):
        read(make_model(tmp_path / "model", train=False).folder)
