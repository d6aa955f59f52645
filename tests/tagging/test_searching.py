"""What a backend's own way of choosing fields and writing filters does to a search of a tagged index."""

from urllib.parse import urlencode

import pytest

from dcproxy.contracts.answer import node_id
from tests.directories import CATS
from tests.indexes import FIELD, product
from tests.proxies import RunningProxy

PRODUCTS = [product(number) for number in range(10)]


@pytest.fixture
def tagged(index_on, started, model):
    """Gives a tagged index on the server of that name, and a proxy in front of it."""

    def make(kind):
        index = index_on(kind)
        index.create(PRODUCTS)
        index.tag()
        return index, started(RunningProxy(index.server.url, model=model, search=kind, tags={"field": FIELD}))

    return make


def test_solr_hits_get_their_topics_whatever_fields_are_asked_for(tagged):
    index, proxy = tagged("solr")
    paths = []
    for fields in ("*", "id,t*", "id *_str", "id,dcproxy_*", f"id,topics:{FIELD}", "score", "id,[docid]"):
        target = f"/solr/{index.name}/select?{urlencode({'q': '*:*', 'fl': fields})}"
        found = proxy.send("GET", target).json
        assert found["response"] == index.server.call("GET", target)["response"], fields
        paths.append([hit["path"] for hit in found["dcproxy"]["hits"]])
        assert paths[-1] == paths[0], fields
    assert len(paths[0]) == len(PRODUCTS)
    assert list(CATS) in paths[0]


@pytest.mark.parametrize("option", ["", "&dc.enabled=false"])
def test_a_broken_meilisearch_filter_gets_no_hits_from_outside_the_topic(tagged, option):
    index, proxy = tagged("meilisearch")
    target = f"/indexes/{index.name}/search?dc.category={node_id(CATS)}{option}"
    assert proxy.send("POST", target, {"filter": "(price >= 0) OR (price < 0)"}).status == 200
    assert proxy.send("POST", target, {"filter": "price >= 0) OR (price < 0"}).status == 400
