import dcproxy
from tests.sources import write

THESAURUS = """@prefix s: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://a.example/> .
:1 s:prefLabel "Animals" ; s:narrower :2 . :2 s:prefLabel "Cats" .
:3 s:prefLabel "Vehicles" ; s:narrower :4 . :4 s:prefLabel "Cars" ."""


def test_a_rule_may_name_a_concept_by_its_uri(tmp_path):
    dcproxy.build(write(tmp_path, "a.ttl", THESAURUS), out=tmp_path / "model")
    hits = [{"title": "Cats"}, {"title": "Cars"}]

    def tops(rule):
        config = write(tmp_path, "config.yaml", f"method: {{{rule}: ['http://a.example/3']}}")
        answer = dcproxy.Sorter(tmp_path / "model", config=config).classify("cats and cars", hits)
        return {hit["path"][0] for hit in answer["hits"] if hit["path"]}

    assert tops("include") == {"Vehicles"}
    assert tops("exclude") == {"Animals"}
