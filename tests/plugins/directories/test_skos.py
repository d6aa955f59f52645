import random

import pytest
from pyoxigraph import RdfFormat, parse, serialize

from dcproxy.config.words import LANGUAGE_CODES
from dcproxy.contracts.directory import Attribution, Category, Identifier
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


@pytest.mark.parametrize(("language", "tag"), (LANGUAGE_CODES | {"norwegian": "nb"}).items())
def test_every_language_of_a_model_finds_its_labels(tmp_path, language, tag):
    text = f'{PREFIXES} :home a skos:Concept ; skos:prefLabel "Wanted"@{tag}, "Without a language" .'
    records = read(write(tmp_path, "a.ttl", text), words={"language": language})
    assert only(Category, records) == [Category(("Wanted",))]


def test_a_deprecated_concept_stays_while_it_has_current_children(tmp_path):
    text = THESAURUS + ':new skos:prefLabel "New" ; skos:broader :old .'
    assert "Old > New" in paths(read(write(tmp_path, "a.ttl", text)))


def concepts(**broader):
    lines = [f':{name} a skos:Concept ; skos:prefLabel "{name}" .' for name in broader]
    lines += [
        f":{name} skos:broader :{parent} ." for name, above in broader.items() for parent in above.split()
    ]
    return PREFIXES + "\n".join(lines)


@pytest.mark.parametrize(
    ("text", "expected", "loop"),
    [
        (concepts(A="", B="A C", C="B"), ["A", "A > B", "A > B > C"], "B > C > B"),
        (concepts(A="Y", X="Y", Y="X"), ["Y", "Y > A", "Y > X"], "Y > X > Y"),
        (concepts(A="A"), ["A"], "A > A"),
        (concepts(A="", B="A", C="B", D="A C"), ["A", "A > B", "A > B > C", "A > B > C > D"], None),
        (concepts(A="", C="gap") + ":gap skos:broader :A .", ["A", "A > C"], None),
    ],
    ids=["loop", "loop at the top", "own parent", "implied link", "parent without a label"],
)
def test_links_as_thesauri_are_published(tmp_path, text, expected, loop):
    messages = []
    assert paths(read(write(tmp_path, "a.ttl", text), messages=messages)) == expected
    assert [each.rpartition(": ")[2] for each in messages if "cycle" in each] == [loop] * bool(loop)


@pytest.mark.parametrize("seed", range(20))
def test_any_graph_places_each_concept_once_below_a_broader_one(tmp_path, seed):
    draw = random.Random(seed)
    names = [f"c{letter}" for letter in "abcdefghijklmno"]
    broader = {name: " ".join(draw.sample(names, draw.randrange(4))) for name in names}
    found = [record.path for record in only(Category, read(write(tmp_path, "a.ttl", concepts(**broader))))]
    assert sorted(path[-1] for path in found) == names
    assert all(path[:-1] in found and path[-2] in broader[path[-1]] for path in found if len(path) > 1)


@pytest.mark.parametrize("link", [":{group} skos:member :{top} .", ":{top} skos:inScheme :all, :{group} ."])
def test_groups_become_the_top_level_where_it_would_be_long(tmp_path, link):
    def tops(count, **options):
        names = [f"Topic{number}" for number in range(count)]
        text = concepts(**dict.fromkeys(names, "")) + ':all skos:prefLabel "All" .'
        text += "".join(link.format(group=f"g{at % 3}", top=name) for at, name in enumerate(names))
        text += ':g0 skos:prefLabel "Land" . :g1 skos:prefLabel "Sea" . :g2 skos:prefLabel "Air" .'
        text += ':wide skos:prefLabel "Earth" ; skos:member :g0, :g1 .'
        found = paths(read(write(tmp_path, "a.ttl", text), options=options))
        return {path.rpartition(" > ")[0] for path in found if "Topic" in path}

    assert tops(150) == tops(9, groups="true") == {"Air", "Earth > Land", "Earth > Sea"}
    assert tops(9) == tops(150, groups="false") == {""}


@pytest.mark.parametrize("uri", ["http://a.example/kitchen", "<http://a.example/kitchen>"])
def test_a_branch_can_be_named_by_its_uri(tmp_path, uri):
    file = write(tmp_path, "a.ttl", THESAURUS)
    assert paths(read(file, include=[uri])) == ["Home > Kitchen", "Home > Kitchen > Pans"]
    assert paths(read(file, exclude=[uri])) == ["Home", "Tools", "Tools > Knives"]
    with pytest.raises(InputError, match="no source has the included branch"):
        read(file, include=["http://a.example/attic"])


ONTOLOGY = f"""{PREFIXES} @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:food a owl:Class ; rdfs:label "Food" ; rdfs:subClassOf owl:Thing .
:IceCream a owl:Class ; rdfs:subClassOf :food, [ a owl:Restriction ; owl:onProperty :cold ] .
:sorbet rdfs:label "Sorbet" ; rdfs:comment "No milk" ; rdfs:subClassOf :IceCream, :food .
:Borrowed a owl:Class . :cold a owl:ObjectProperty ; rdfs:label "is cold" .
:unit a skos:Concept ; skos:prefLabel "Litre" .
"""


@pytest.mark.parametrize("extension", ["ttl", "rdf", "jsonld"])
def test_an_ontologys_classes_make_the_tree(tmp_path, extension):
    content = serialize(parse(ONTOLOGY, RdfFormat.TURTLE), format=RdfFormat.from_extension(extension))
    assert only(Category, read(write(tmp_path, "ontology", content))) == [
        Category(("Food",)),
        Category(("Food", "Ice Cream")),
        Category(("Food", "Ice Cream", "Sorbet"), "No milk"),
    ]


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


def test_the_kept_concepts_uris_reach_the_model(tmp_path):
    records = read(write(tmp_path, "a.ttl", THESAURUS), exclude=["Home"])
    assert only(Identifier, records) == [
        Identifier(("Tools", "Knives"), "http://a.example/knives"),
        Identifier(("Tools",), "http://a.example/tools"),
    ]
