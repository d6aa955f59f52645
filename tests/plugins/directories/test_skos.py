import pytest
from pyoxigraph import RdfFormat, parse, serialize

from dcproxy.contracts.directory import Attribution, Category
from dcproxy.errors import InputError
from tests.sources import only, paths, read, reasons, write

PREFIXES = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://a.example/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix dc: <http://purl.org/dc/terms/> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
"""
THESAURUS = f"""{PREFIXES}
:scheme a skos:ConceptScheme ; dc:title "Things"@en ; dc:license <http://a.example/terms> .
:home a skos:Concept ; skos:prefLabel "H.1  Home"@en, "H.1  Haus"@de ; skos:notation "H.1" ;
    skos:narrower :kitchen .
:kitchen skos:prefLabel "Kitchen"@en-GB, "Küche"@de .
:tools a skos:Concept ; skos:prefLabel "Tools" .
:knives skos:prefLabel "Knives"@en, "Messer"@de ; skos:altLabel "blades"@en, "Klingen"@de ;
    skos:broader :kitchen, :tools ; skos:related :home .
:pans xl:prefLabel [ xl:literalForm "Pans"@en ] ; skos:broader :kitchen .
:old a skos:Concept ; skos:prefLabel "Old"@en ; owl:deprecated true .
"""
XML = """<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE r [{entities}]>
<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://www.w3.org/2004/02/skos/core#">
<Concept r:about="http://a.example/a"><prefLabel>Café &e9;</prefLabel></Concept></r:RDF>"""


@pytest.mark.parametrize("extension", ["ttl", "rdf", "nt", "nq", "trig", "jsonld"])
def test_every_syntax_gives_each_concept_its_shortest_path(tmp_path, extension):
    content = serialize(parse(THESAURUS, RdfFormat.TURTLE), format=RdfFormat.from_extension(extension))
    records = read(write(tmp_path, "thesaurus", content))
    assert only(Category, records) == [
        Category(("Home",)),
        Category(("Home", "Kitchen")),
        Category(("Home", "Kitchen", "Pans")),
        Category(("Tools",)),
        Category(("Tools", "Knives"), "blades"),
    ]
    assert reasons(records) == ["deprecated concepts"]
    assert only(Attribution, records) == [
        Attribution("Things, http://a.example/terms", "http://a.example/scheme")
    ]


@pytest.mark.parametrize("settings", [{"words": {"language": "german"}}, {"options": {"labels": "DE"}}])
def test_labels_are_in_the_wanted_language_where_it_has_one(tmp_path, settings):
    records = read(write(tmp_path, "a.ttl", THESAURUS), **settings)
    assert "Haus > Küche > Pans" in paths(records)
    assert Category(("Tools", "Messer"), "Klingen") in records


def test_a_deprecated_concept_stays_while_it_has_current_children(tmp_path):
    text = THESAURUS + ':new skos:prefLabel "New" ; skos:broader :old .'
    assert "Old > New" in paths(read(write(tmp_path, "a.ttl", text)))


def test_a_cycle_is_named(tmp_path):
    with pytest.raises(InputError, match="cycle: Home > Kitchen > Pans > Home"):
        read(write(tmp_path, "a.ttl", THESAURUS + ":home skos:broader :pans ."))


def test_an_absurd_chain_is_refused(tmp_path):
    chain = "".join(f':c{n} skos:prefLabel "C{n}" ; skos:narrower :c{n + 1} .\n' for n in range(5000))
    with pytest.raises(InputError, match="deep; the limit is 32"):
        read(write(tmp_path, "a.ttl", PREFIXES + chain))


def test_a_syntax_error_has_its_line(tmp_path):
    with pytest.raises(InputError, match=r"a\.ttl: is not valid RDF.* line 4"):
        read(write(tmp_path, "a.ttl", PREFIXES + ':a skos:prefLabel "A" "B" .'))


def test_plain_entities_are_read_and_others_refused(tmp_path):
    def reading(entities):
        return read(write(tmp_path, "a.rdf", XML.format(entities=entities).encode("latin-1")))

    assert paths(reading('<!ENTITY e9 "tables">')) == ["Café tables"]
    tenfold = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    with pytest.raises(InputError, match="entities expand"):
        reading(f'<!ENTITY e0 "ha">{tenfold}')
    with pytest.raises(InputError, match="not valid XML"):
        reading(f'<!ENTITY e9 SYSTEM "{write(tmp_path, "private", "text").as_uri()}">')
