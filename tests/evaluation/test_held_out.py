import pytest
from msgspec.structs import replace

from dcproxy.config.registry import Registry
from dcproxy.config.words import WordSettings
from dcproxy.contracts.directory import Category
from dcproxy.errors import InputError
from dcproxy.evaluation.engines import Split
from dcproxy.evaluation.held_out import draw_queries, embedded_engine, read_queries, search_listings
from dcproxy.text.words import Words
from tests.directories import CARS, CATS, CONSOLES, LISTINGS
from tests.evaluation.support import listings


def test_a_split_loses_nothing_and_keeps_copies_of_a_page_together(tmp_path):
    originals = list(listings(1000))
    copies = [replace(each, title="Copy", url=each.url.replace("https", "http")) for each in originals]
    split = Split([Category(("Empty",)), *originals, *copies], 0.2, 0, tmp_path)
    category, *training = split
    assert category == Category(("Empty",))
    assert set(training) | set(split.held_out) == {*originals, *copies}
    assert 320 < len(split.held_out) == 2000 - len(training) < 480
    pages = [{each.url.partition(":")[2] for each in part} for part in (training, split.held_out)]
    assert not pages[0] & pages[1]


def test_the_seed_decides_the_split(tmp_path):
    first, again, other = (Split(listings(100), 0.5, seed, tmp_path).held_out for seed in (1, 1, 2))
    assert first == again != other


def test_a_directory_of_names_cannot_be_split(tmp_path):
    with pytest.raises(InputError, match="0 listings, too few"):
        Split([Category(("A",))], 0.2, 0, tmp_path)


def test_queries_are_common_words_once_each():
    pages = ["The cats and the cat 100 tigers"] * 3 + ["ocelot"]
    assert sorted(draw_queries(pages, Words(WordSettings()), 10, 0)) == ["cats", "tigers"]


def test_a_file_of_queries_as_windows_saves_it(tmp_path):
    (tmp_path / "queries.txt").write_bytes("jaguar\r\n\r\n  big   cat \r\njaguar\r\n".encode("utf-16"))
    assert read_queries(str(tmp_path / "queries.txt")) == ["jaguar", "big cat"]


def test_an_empty_file_of_queries_is_named(tmp_path):
    (tmp_path / "queries.txt").write_text("\n")
    with pytest.raises(InputError, match=r"queries\.txt: is empty"):
        read_queries(str(tmp_path / "queries.txt"))


@pytest.mark.parametrize("language", ["english", "catalan"])
def test_the_engine_finds_text_and_not_category_names(tmp_path, language):
    engine = embedded_engine(LISTINGS, language, tmp_path, Registry())
    (found,) = search_listings(engine, LISTINGS, ["jaguar", "mammals"], 100)
    assert sorted(found.paths.values()) == [CATS, CATS, CONSOLES, CARS, CARS]
    assert len(search_listings(engine, LISTINGS, ["jaguar"], 2)[0].search.hits) == 2
    with pytest.raises(InputError, match="no query finds any"):
        search_listings(engine, LISTINGS, ["mammals"], 100)
