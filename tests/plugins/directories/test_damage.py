import random
from contextlib import suppress

import pytest

from dcproxy.errors import InputError
from tests.sources import paths, read, write

SKOS = "http://www.w3.org/2004/02/skos/core#"
SAMPLES = {
    "a.txt": "# Topics\nA > B | words\n\tA > \\> C\n",
    "a.csv": 'Stock\nid,path,title\n1,A > B,"x, y"\n2,"[""A"", ""C""]",z\nTotal,,\n',
    "a.tsv": "id\tparent\tname\n1\t\tA\n2\t1\tB\n",
    "a.jsonl": '{"path": ["A", "B"], "title": "x"}\n{"category": {"name": "A > C"}, "tags": ["y"]}\n',
    "a.json": '{"data": [{"name": "A", "children": [{"name": "B", "words": ["x"]}, "C"]}]}',
    "a.ttl": f'@prefix s: <{SKOS}> .\n<a> s:prefLabel "A"@en ; s:narrower [ s:prefLabel "B" ] .',
    "a.u8": '<RDF xmlns="http://dmoz.org/rdf"><Topic r:id="Top/A/Bé"></Topic><ExternalPage about="u">'
    "<d:Title>&#233;</d:Title><topic>Top/Art</topic></ExternalPage></RDF>",
    "a.obo": '[Term]\nid: X:1\nname: A\n[Term]\nid: X:2\nname: B\ndef: "x" []\nis_a: X:1 ! A\n',
    "a.md": "# Notes\n## A\n- [B](b)\n  1. C | x\n",
    "a.xml": "<rss><item><title>x</title><category>A &gt; B</category><category>C</category></item></rss>",
    "codes.csv": "Code,Title\nA,Land\n01,Crops\n01.1,Rye\n31-33,Works\n311,Food\n",
    "levels.csv": "L1,L2,Name\n10,,Land\n,11,Crops\n",
    "codes.txt": "Land;B01\nCrops;B01.1\nRye;B01.1.2\n",
    "shop.csv": 'sku,product_type,categories,name\n1,simple,"R/A\\/B,R/C",x\n',
    "facets.jsonl": '{"name": "x", "categories": {"lvl0": ["A"], "lvl1": ["A > B"]}}\n',
    "paths.json": '[{"id":1,"name":"A","children":[2]},{"id":2,"name":"B","path":[{"name":"A"}]}]',
    "train.txt": "__label__a x\n__label__b __label__a y\n",
    "subjects.tsv": "<http://a.example/1>\tA\n<http://a.example/2>\tB\t2\n",
    "corpus.jsonl": '{"text": "x", "subjects": [{"label": "A"}], "metadata": {"title": "y"}}\n',
    "rdf-A-s.tsv": "1\tArt/Bands\t2\t<p>x</p>\t\t\n",
}


@pytest.mark.filterwarnings("ignore:.*invalid escape sequence")
@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_is_read_or_refused_but_never_crashes(tmp_path, name):
    sample, draw = SAMPLES[name].encode(), random.Random(4)
    assert paths(read(write(tmp_path, name, sample)))
    for _ in range(60):
        damaged = bytearray(sample)
        for _ in range(draw.randint(1, 3)):
            at = draw.randrange(len(damaged))
            damaged[at : at + draw.randint(0, 4)] = draw.choices(
                b'\0\xff\n\t"\\,>|[]{}<&#1 ', k=draw.randint(0, 2)
            )
        with suppress(InputError):
            assert all(path.strip().encode() for path in paths(read(write(tmp_path, name, bytes(damaged)))))
