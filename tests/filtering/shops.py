"""One model-written catalogue on each real server, and one way to search all of them."""

import json
import random
from dataclasses import dataclass
from urllib.parse import urlencode

from tests.directories import LISTINGS
from tests.indexes import MeilisearchIndex, OpenSearchIndex, SolrIndex

COLOURS = "red", "green", "blue"


def _product(number):
    rng = random.Random(number)
    listing = rng.choice(LISTINGS)
    text = {"title": listing.title, "description": f"{listing.description} Item{' indeed' * (number % 5)}"}
    if number % 20 == 19:
        text = {"title": "Qwzx", "description": "Item vbnk"}
    # No snake is red, so that a filter can leave a topic empty.
    colour = rng.choice(COLOURS[listing.path[-1] == "Snakes" :])
    return {
        "id": f"p{number}",
        **text,
        "price": number * 37 % 241,
        "colour": colour,
        "shelf": "ab"[number % 3 == 0],
    }


PRODUCTS = {each["id"]: each for each in map(_product, range(240))}


@dataclass(frozen=True)
class Asked:
    """`colour` is a post-filter where the backend has those, and `shelf` is a plain filter."""

    words: str = "item"
    sort: str = ""
    colour: str = ""
    shelf: str = ""
    start: int = 0
    size: int = 10
    ids_only: bool = False

    @classmethod
    def at_random(cls, rng, words=("item", "jaguar", "python")):
        return cls(
            rng.choice(words),
            rng.choice(["", "asc", "desc"]),
            rng.choice(["", "", *COLOURS]),
            rng.choice(["", "", "a", "b"]),
            rng.choice([0, 0, 3, 10, 120]),
            rng.choice([5, 10, 300]),
            rng.random() < 0.3,
        )


@dataclass
class Found:
    hits: list
    total: int
    colours: dict
    answer: dict | None
    rest: set
    """The names of the result's other parts, its facets among them."""

    @property
    def ids(self):
        return [hit["id"] for hit in self.hits]


class Shop:
    """A subclass gives `stock`, `request` and `read`."""

    def send(self, proxy, asked, *topics, headers=None, **options):
        method, target, body = self.request(asked)
        pairs = [("dc.category", topic) for topic in topics]
        pairs += [(f"dc.{name}", value) for name, value in options.items()]
        if pairs:
            target += ("&" if "?" in target else "?") + urlencode(pairs)
        return proxy.send(method, target, body, headers or {})

    def search(self, proxy, asked, *topics, **options):
        reply = self.send(proxy, asked, *topics, **options)
        assert (reply.status, reply.state) == (200, "classified"), (asked, reply.body[:500])
        return self.read(reply.json)

    def directly(self, asked):
        return self.read(self.server.call(*self.request(asked)))


class OpenSearchShop(Shop, OpenSearchIndex):
    post_filters = True

    def stock(self, documents):
        keyword = {"type": "keyword"}
        self.create(documents, {"properties": {"colour": keyword, "shelf": keyword}})
        self.documents()

    def request(self, asked):
        words = {"multi_match": {"query": asked.words, "fields": ["title", "description"]}}
        shelf = [{"term": {"shelf": asked.shelf}}] if asked.shelf else []
        body = {
            "query": {"bool": {"must": words if asked.words else {"match_all": {}}, "filter": shelf}},
            "from": asked.start,
            "size": asked.size,
            "aggs": {"colours": {"terms": {"field": "colour"}}},
        }
        body |= {"sort": [{"price": asked.sort}]} if asked.sort else {}
        body |= {"post_filter": {"term": {"colour": asked.colour}}} if asked.colour else {}
        body |= {"_source": ["id"]} if asked.ids_only else {}
        return "POST", f"/{self.name}/_search", body

    def several(self, searches):
        lines = [line for each in searches for line in ({"index": self.name}, self.request(each)[2])]
        body = "".join(json.dumps(line) + "\n" for line in lines).encode()
        return "/_msearch", body, {"Content-Type": "application/x-ndjson"}, "responses"

    def read(self, result):
        facets = dict(result["aggregations"])
        answer = facets.pop("dcproxy", {}).get("meta")
        colours = {each["key"]: each["doc_count"] for each in facets["colours"]["buckets"]}
        hits = [hit["_source"] | hit.get("fields", {}) for hit in result["hits"]["hits"]]
        return Found(hits, result["hits"]["total"]["value"], colours, answer, {*result, *facets})


class SolrShop(Shop, SolrIndex):
    post_filters = True

    def stock(self, documents):
        self.create(documents, [{"name": name, "type": "string"} for name in ("colour", "shelf")])

    def request(self, asked):
        pairs = [("q", asked.words), ("q.alt", "*:*"), ("defType", "dismax"), ("qf", "title description")]
        pairs += [("start", asked.start), ("rows", asked.size), ("json.nl", "map"), ("facet", "true")]
        pairs += [("facet.field", "{!ex=chosen}colour"), ("facet.mincount", 1)]
        pairs += [("sort", f"price {asked.sort}")] if asked.sort else []
        pairs += [("fq", f"{{!tag=chosen}}colour:{asked.colour}")] if asked.colour else []
        pairs += [("fq", f"shelf:{asked.shelf}")] if asked.shelf else []
        pairs += [("fl", "id")] if asked.ids_only else []
        return "GET", f"/solr/{self.name}/select?{urlencode(pairs)}", None

    def read(self, result):
        facets, found = result["facet_counts"]["facet_fields"], result["response"]
        rest = {*result, *facets, *result["facet_counts"]["facet_queries"]} - {"dcproxy", "clusters"}
        return Found(found["docs"], found["numFound"], facets["colour"], result.get("dcproxy"), rest)


class MeilisearchShop(Shop, MeilisearchIndex):
    post_filters = False
    SETTINGS = "filterableAttributes", "sortableAttributes", "searchableAttributes", "rankingRules"

    def stock(self, documents):
        rules = ["sort", "words", "typo", "proximity", "attribute", "exactness"]
        filterable = ["colour", "shelf", "id"]
        self.create(
            documents, filterableAttributes=filterable, sortableAttributes=["price"], rankingRules=rules
        )

    def request(self, asked):
        body = {"q": asked.words, "offset": asked.start, "limit": asked.size, "facets": ["colour"]}
        filters = [f"{name} = {value}" for name in ("colour", "shelf") if (value := getattr(asked, name))]
        body |= {"filter": " AND ".join(filters)} if filters else {}
        body |= {"sort": [f"price:{asked.sort}"]} if asked.sort else {}
        body |= {"attributesToRetrieve": ["id"]} if asked.ids_only else {}
        return "POST", f"/indexes/{self.name}/search", body

    def several(self, searches):
        queries = [{"indexUid": self.name, **self.request(each)[2]} for each in searches]
        return "/multi-search", {"queries": queries}, {}, "results"

    def read(self, result):
        facets = result["facetDistribution"]
        rest = {*result, *facets} - {"dcproxy"}
        total = result["estimatedTotalHits"]
        return Found(result["hits"], total, facets["colour"], result.get("dcproxy"), rest)


SHOPS = {shop.kind: shop for shop in (OpenSearchShop, SolrShop, MeilisearchShop)}
