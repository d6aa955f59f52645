import pytest

from dcproxy.contracts.directory import Category
from dcproxy.errors import InputError
from tests.sources import paths, read, write

PATHS = ["Home", "Home > Kitchen", "Home > Kitchen > Pans", "Home > Bath", "Toys"]


def test_a_line_has_a_path_and_optional_words(tmp_path):
    text = "# Topics\n\nCode > C# | dotnet, a > b | c\n  Code>  TCP/IP\nMaths > x \\> y\n"
    assert read(write(tmp_path, "a.txt", text)) == [
        Category(("Code", "C#"), "dotnet, a > b | c"),
        Category(("Code", "TCP/IP")),
        Category(("Maths", "x > y")),
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("lines", "\n".join(PATHS).replace(">", "›")),
        ("lines", "\n".join(PATHS).replace(">", "->")),
        ("lines", "\n".join(PATHS).replace(" > ", "/")),
        ("lines", "\n".join(PATHS).replace(">", "::")),
        ("lines", "Home\n\tKitchen\n\t\tPans\n\tBath\nToys\n"),
        ("lines", "```\n- Home\n  - Kitchen\n    - Pans\n  - Bath\n- Toys\n```\n"),
        ("google", "\n".join(f"{number} - {path}" for number, path in enumerate(PATHS))),
        ("google", "# Google_Product_Taxonomy_Version: 1\n" + "\n".join(PATHS)),
        (
            "shopify",
            "# Shop\n" + "\n".join(f"gid://shopify/TaxonomyCategory/a-1   : {path}" for path in PATHS),
        ),
    ],
)
def test_every_way_to_write_a_taxonomy_gives_the_same_tree(tmp_path, name, text):
    messages = []
    assert paths(read(write(tmp_path, "a.txt", text), messages=messages)) == PATHS
    assert messages[0].endswith(f"as {name}")


def test_a_name_may_look_like_an_id_or_a_column(tmp_path):
    text = "Topics\n1914 - 1918 > Battles\nCategory > Title | words\n"
    assert paths(read(write(tmp_path, "a.txt", text))) == [
        "Topics",
        "1914 - 1918 > Battles",
        "Category > Title",
    ]


def test_binary_content_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a text file"):
        read(write(tmp_path, "a.txt", bytes(range(128)) * 4))


def test_the_word_starter_names_the_built_in_directory(tmp_path):
    records = read("starter", write(tmp_path, "mine.txt", "ANIMALS > My pets | Rex\n"))
    assert len(records) > 1200
    assert records[-1] == Category(("Animals", "My pets"), "Rex")
