"""Two callers with different rights get their own counts, over the window and from tags."""

import random
from dataclasses import replace

import meilisearch
import pytest

from dcproxy.contracts.answer import node_id
from tests.directories import CATS
from tests.filtering.shops import PRODUCTS, SHOPS, Asked, MeilisearchShop
from tests.indexes import FIELD
from tests.proxies import nodes
from tests.servers import Meilisearch, Nginx

KEY = "a-master-key-for-these-tests"
REWRITES = {
    "opensearch": "rewrite ^/([^/]+)/_search /$1-$shelf/_search break;",
    "solr": "set $args $args&fq=shelf:$shelf;",
}


@pytest.fixture(params=SHOPS)
def guarded(request, shop_on, started):
    """A shop, an address at which each caller sees one shelf, and the callers' tokens by their shelves."""
    shop = shop_on(request.param)
    if shop.kind == "meilisearch":
        server = started(Meilisearch(master_key=KEY))
        settings = {name: shop.schema()[name] for name in MeilisearchShop.SETTINGS}
        server.load(shop.name, shop.documents().values(), settings)
        client = meilisearch.Client(server.url, KEY)
        key = next(key for key in client.get_keys().results if key.actions == ["search"])
        rules = {shelf: {shop.name: {"filter": f"shelf = {shelf}"}} for shelf in "ab"}
        tokens = {
            shelf: client.generate_tenant_token(key.uid, rules[shelf], api_key=key.key) for shelf in "ab"
        }
        return shop, server.url, tokens
    for shelf in "ab" if shop.kind == "opensearch" else "":
        shop.server.call(
            "PUT", f"/{shop.name}/_alias/{shop.name}-{shelf}", {"filter": {"term": {"shelf": shelf}}}
        )
    gate = f'if ($shelf = "") {{ return 403; }} {REWRITES[shop.kind]} proxy_pass {shop.server.url};'
    shelves = 'map $http_authorization $shelf { default ""; "Bearer a" a; "Bearer b" b; }'
    return shop, started(Nginx(f"location / {{ {gate} }}", shelves)).url, {"a": "a", "b": "b"}


@pytest.mark.parametrize("tags", [None, {"field": FIELD}], ids=["window", "tags"])
def test_two_callers_get_their_own_counts(guarded, proxy_for, tags):
    (shop, url, tokens), rng = guarded, random.Random(16)
    proxy = proxy_for(shop, url, tags=tags, proxy={"window": 240})
    for asked in (replace(Asked.at_random(rng), shelf="", colour="") for _ in range(3)):
        for shelf in "abab":
            headers = {"Authorization": f"Bearer {tokens[shelf]}"}
            answer = shop.search(proxy, asked, headers=headers).answer
            allowed = shop.directly(replace(asked, shelf=shelf)).total
            assert answer["scope"] == ("all" if tags else "window")
            assert (
                sum(node["count"] for node in (*answer["tree"], answer["other"]))
                == answer["total"]
                == allowed
            )
            assert {PRODUCTS[hit["id"]]["shelf"] for hit in answer["hits"]} <= {shelf}
            for node in nodes(answer["tree"]):
                drilled = shop.search(proxy, replace(asked, start=0, size=300), node["id"], headers=headers)
                assert [PRODUCTS[hit]["shelf"] for hit in drilled.ids] == [shelf] * node["count"]
        for topics in ([], [node_id(CATS)], ["0123456789ab"]):
            refused = shop.send(proxy, asked, *topics, headers={"Authorization": "Bearer wrong"})
            assert (refused.status, b"dcproxy" in refused.body) == (403, False)
