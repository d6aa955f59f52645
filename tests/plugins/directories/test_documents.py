import random

import pytest

from dcproxy.errors import InputError
from dcproxy_plugins.directories.documents import DocumentFields, levels_of, texts_of
from dcproxy_plugins.directories.own_index import category_fields
from dcproxy_plugins.directories.values import read_paths

AB, AC, D = ("A", "B"), ("A", "C"), ("D",)


def read(documents, path="c", **options):
    fields = DocumentFields(path=path, **options)
    levels = [levels_of(document, fields.path) for document in documents]
    return list(map(read_paths(levels, fields, "index").get, levels))


@pytest.mark.parametrize(
    ("value", "paths"),
    [
        ("A > B", [AB]),
        ("/A/B/", [AB]),
        (" A | B ", [AB]),
        (["A > B"], [AB]),
        (["A", "B"], [AB]),
        (["A", None, "B", ""], [AB]),
        (["A > B", "D", "A > B"], [AB, D]),
        (["A", "A/B", "A/C"], [AB, AC]),
        (["0/A", "1/A/B"], [AB]),
        ([["A", "B"], ["D"]], [AB, D]),
        ({"lvl1": ["A > B", "A > C"], "lvl0": "A"}, [AB, AC]),
        ({"level10": "B", "level9": "A"}, [AB]),
        ([2024, 7.0], [("2024", "7")]),
        (None, []),
        ([], []),
        (" ", []),
    ],
)
def test_shapes_of_one_field(value, paths):
    assert read([{"c": value}]) == [paths]


@pytest.mark.parametrize(
    ("document", "paths"),
    [
        ({"l1": "A", "l2": "B"}, [AB]),
        ({"l1": ["D"]}, [D]),
        ({"l1": "TV/Video", "l2": "AC/DC"}, [("TV/Video", "AC/DC")]),
        ({"l1": ["A", "D"], "l2": ["B", "E"]}, [AB, ("D", "E")]),
        ({"l1": "A", "l2": ["B", "C"]}, [AB, AC]),
        ({"l1": ["A", "D"], "l2": "A > B"}, [D, AB]),
        ({"l1": ["A", "D"], "l2": "B"}, [("A",), D]),
    ],
)
def test_one_field_for_each_level(document, paths):
    assert read([document, {"l1": "X", "l2": "Y"}], ["l1", "l2"])[0] == paths


def test_dotted_names_keep_arrays_apart():
    documents = [{"c": [{"p": ["A", "B"]}, {"p": ["D"]}]}, {"c.p": ["A", "C"]}]
    assert read(documents, "c.p") == [[AB, D], [AC]]


def test_a_rare_slash_in_lists_belongs_to_a_name():
    lists = [["Music", "AC/DC"], ["Music", "Jazz"], ["Film", "Drama"]]
    assert read([{"c": names} for names in lists]) == [[tuple(names)] for names in lists]


def test_a_top_level_name_may_come_again_in_a_few_paths():
    lists = [["Art", "Books"], ["Books", "Crime"], ["Books", "Travel"], ["Art", "Oil"]]
    assert read([{"c": names} for names in lists]) == [[tuple(names)] for names in lists]


def test_tags_are_not_silently_read_as_levels():
    tags = [{"c": ["News", "Sport"]}, {"c": ["Sport"]}, {"c": ["Sport", "News"]}]
    with pytest.raises(InputError, match="one path or several categories"):
        read(tags)
    assert read(tags, lists="categories")[0] == [("News",), ("Sport",)]
    assert read(tags, lists="levels")[0] == [("News", "Sport")]


@pytest.mark.parametrize("seed", range(10))
def test_every_way_of_writing_a_tree_reads_the_same(seed):
    draw = random.Random(seed)
    paths = [tuple(f"n{at} {draw.randrange(4)}" for at in range(draw.randint(2, 4))) for _ in range(30)]
    for write in (
        list,
        " > ".join,
        "/".join,
        lambda path: ["|".join(path[: at + 1]) for at in range(len(path))],
        lambda path: {f"lvl{at}": " > ".join(path[: at + 1]) for at in range(len(path))},
    ):
        assert read([{"c": write(path)} for path in paths]) == [[path] for path in paths]


@pytest.mark.parametrize(
    "names",
    [
        ("Category",),
        ("category_ss",),
        ("level1", "level2"),
        ("category", "subcategory"),
        ("hierarchicalCategories.lvl0", "hierarchicalCategories.lvl1"),
    ],
)
def test_usual_field_names_are_found(names):
    assert category_fields(["id", "title", *names], "index") == names


def test_text_is_plain_and_comes_from_the_usual_or_the_named_fields():
    document = {"name": ["Red <b>fox</b>"], "body": "Fur &amp; tail", "link": "u", "more": {"text": "Den"}}
    assert texts_of(document, DocumentFields()) == ("Red fox", "Fur & tail", "u")
    assert texts_of(document, DocumentFields(description=["more.text", "body"]))[1] == "Den Fur & tail"
