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
