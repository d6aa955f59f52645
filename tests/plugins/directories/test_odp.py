import pytest

from dcproxy.contracts.directory import Attribution, Category, Listing
from dcproxy.errors import InputError
from dcproxy_plugins.directories.odp_paths import odp_path
from tests.sources import only, paths, read, reasons, write


def dump(body, namespace="http://dmoz.org/rdf/"):
    start = f'<?xml version="1.0"?>\n<RDF xmlns:r="http://www.w3.org/TR/RDF/" xmlns="{namespace}">'
    return f"{start}\n{body}</RDF>\n"


def page(topic, title="Kites", text="How to fly one.", url="http://a.example/"):
    named = f"<topic>{topic}</topic>" if topic else ""
    fields = f"<d:Title>{title}</d:Title>\n<d:Description>{text}</d:Description>\n{named}"
    return f'<ExternalPage about="{url}">\n{fields}\n</ExternalPage>\n'


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("Top/Arts/Rock_Bands/A/Ants", "Arts > Rock Bands > Ants"),
        ("Top/Arts/Bands/A", "Arts > Bands"),
        ("Top/Arts/Bands/0-9/4_Ants", "Arts > Bands > 4 Ants"),
        ("Kids_and_Teens/Games/3/3D_Maze/", "Kids and Teens > Games > 3D Maze"),
        ("Top/World/Russian/Группы/Я/Ящик", "World > Russian > Группы > Ящик"),
        ("Top/World/Japanese/ペット/犬/あ/秋田", "World > Japanese > ペット > 犬 > 秋田"),
        ("Top/Computers/Programming/Languages/C/Books", "Computers > Programming > Languages > C > Books"),
        ("Recreation/Autos/Makes_and_Models/Mazda/3", "Recreation > Autos > Makes and Models > Mazda > 3"),
        ("Top/Arts/Top/Songs", "Arts > Top > Songs"),
        ("Top", ""),
    ],
)
def test_paths_lose_their_root_and_alphabet_bars(text, path):
    assert " > ".join(odp_path(text)) == path


def test_a_page_is_in_its_topic_or_else_in_the_one_before_it(tmp_path):
    body = '<Topic r:id="Top"/><Topic r:id="Top/Toys">\n</Topic>' + page("") + page("Top/Cats_&amp;_Dogs")
    records = read(write(tmp_path, "content.rdf.u8", dump(body, "http://dmoz.org/rdf")))
    assert only(Listing, records) == [
        Listing(("Toys",), "Kites", "How to fly one.", "http://a.example/"),
        Listing(("Cats & Dogs",), "Kites", "How to fly one.", "http://a.example/"),
    ]
    assert "CC BY 3.0" in only(Attribution, records)[0].text
    assert reasons(records) == []


def test_the_structure_gives_descriptions_and_children_but_no_links(tmp_path):
    body = """<Topic r:id="Top/Toys">
      <d:Description>&lt;p&gt;Things to &lt;b&gt;play&lt;/b&gt; with</d:Description>
      <narrow1 r:resource="Top/Toys/Kites"/><narrow r:resource="Top/Toys/Children's"></narrow>
      <symbolic r:resource="Dice:Top/Games/Dice"/><related r:resource="Top/Games"/>
      <altlang r:resource="Deutsch:Top/Spielzeug"/></Topic>
      <Alias r:id="Dice:Top/Games/Dice"><Target r:resource="Top/Games/Dice"/></Alias>"""
    assert only(Category, read(write(tmp_path, "structure.rdf.u8", dump(body)))) == [
        Category(("Toys",), "Things to play with"),
        Category(("Toys", "Kites")),
        Category(("Toys", "Children's")),
    ]


def test_defects_cost_one_record_at_most_and_are_counted(tmp_path):
    body = (
        page("Top/Toys", "Q&A \x02on <b>kites</b>", "Café BAD &amp; more", "http://a.example/?a=1&copy=2")
        + page("Top/ToBADys")
        + page("Top/Toys").replace("</ExternalPage>", "")
        + "<Topic r:id=Top/Games></Topic>"
        + page("")
        + page("Top/Toys", "R&amp;D")
    )
    records = read(write(tmp_path, "a.u8", dump(body).encode().replace(b"BAD", b"\xff")))
    assert only(Listing, records) == [
        Listing(("Toys",), "Q&A on kites", "Café \ufffd & more", "http://a.example/?a=1&copy=2"),
        Listing(("Toys",), "R&D", "How to fly one.", "http://a.example/"),
    ]
    assert reasons(records) == ["damaged categories"] + ["damaged listings"] * 3


def test_no_record_is_lost_between_the_pieces_of_a_large_dump(tmp_path):
    body = "".join(page("Top/Toys", f"é{number}", "x" * (number % 97)) for number in range(15_000))
    listings = only(Listing, read(write(tmp_path, "a.u8", dump(body))))
    assert [listing.title for listing in listings] == [f"é{number}" for number in range(15_000)]


@pytest.mark.parametrize(
    ("settings", "kept"),
    [
        ({}, ["Arts", "Toys"]),
        ({"exclude": ["Toys"]}, ["Arts"]),
        ({"include": ["Top/World/Deutsch"]}, ["World > Deutsch > Regional"]),
        ({"include": ["Regional", "Arts"]}, ["Arts", "Regional > North America"]),
        ({"include": ["Regional/North_America"]}, ["Regional > North America"]),
        ({"options": {"left_out": ["Adult", "World", "Arts"]}}, ["Toys", "Regional > North America"]),
    ],
)
def test_adult_regional_and_world_are_left_out_unless_included(tmp_path, settings, kept):
    topics = ["Arts", "Toys", "Adult", "Regional/North_America", "World/Deutsch/Regional", "World/Dansk"]
    file = write(tmp_path, "a.u8", dump("".join(page(f"Top/{topic}") for topic in topics)))
    assert paths(read(file, **settings)) == kept


def test_a_truncated_dump_and_declared_entities_are_refused(tmp_path):
    whole = dump(page("Top/Toys"))
    with pytest.raises(InputError, match="truncated"):
        read(write(tmp_path, "a.u8", whole[:-8]))
    with pytest.raises(InputError, match="XML entities"):
        read(write(tmp_path, "a.u8", whole.replace("<RDF", '<!DOCTYPE RDF [<!ENTITY a "b">]><RDF')))
