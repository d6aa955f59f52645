import pytest

from dcproxy.contracts.directory import Attribution, Category, Listing
from dcproxy.errors import InputError
from tests.sources import only, paths, read, reasons, serving, tar, write

LONG = "word " * 50_000
MEMBERS = {
    "curlie-rdf/rdf-Toys-c.tsv": (
        'http://a.example/\t"Big" kites\tA 5" reel\rand line\t11\n'
        f"http://b.example/\tAnts\t{LONG}\t21\r\n"
        "http://c.example/\tDrachen\tBunte Drachen\t31\n"
        "http://d.example/\tLost\tNo such category\t99\n"
        "half a row\n"
    ),
    "curlie-rdf/rdf-Toys-s.tsv": "1\t\t0\t\t\t\n11\tToys/Box_Kites\t1\t<p>Flown &amp; made</p>\t\t\n",
    "curlie-rdf/rdf-Français-s.tsv": (
        "21\tArts/Bands/A/Ants\t1\t\t1.5\t2.5\n22\tArts/Bands/A/Ants\t0\t\t\t\n31\tWorld/Deutsch/Spiele\t1\t\t\t\n"
    ),
    "curlie-rdf/LICENSE.txt": "Terms",
}


def test_the_word_curlie_downloads_the_archive_and_joins_its_files():
    messages = []
    with serving({"/directory-dl": "/all.tar.gz", "/all.tar.gz": tar(MEMBERS)}) as url:
        records = read("curlie", options={"download": f"{url}/directory-dl"}, messages=messages)
    assert only(Listing, records) == [
        Listing(("Toys", "Box Kites"), '"Big" kites', 'A 5" reel and line', "http://a.example/"),
        Listing(("Arts", "Bands", "Ants"), "Ants", LONG.strip(), "http://b.example/"),
    ]
    assert Category(("Toys", "Box Kites"), "Flown & made") in records
    assert only(Attribution, records)[0].url == "https://curlie.org/"
    assert reasons(records) == [
        "categories in the excluded branch World",
        "damaged listings",
        "listings in the excluded branch World",
        "listings whose category id is unknown",
    ]
    assert any(message.startswith("Downloading") for message in messages)


def test_the_archive_and_its_folder_read_alike(tmp_path):
    for name, text in MEMBERS.items():
        write(tmp_path, name, text)
    archive = write(tmp_path, "all.tar.gz", tar(dict(sorted(MEMBERS.items()))))
    assert read(archive) == read(tmp_path / "curlie-rdf")
    assert set(paths(read(archive, include=["World/Deutsch"]))) == {"World > Deutsch > Spiele"}


def test_listings_alone_are_refused(tmp_path):
    with pytest.raises(InputError, match="name the whole archive or its folder"):
        read(write(tmp_path, "rdf-Toys-c.tsv", MEMBERS["curlie-rdf/rdf-Toys-c.tsv"]))
