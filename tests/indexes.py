"""An index on each real server, with an application's writes to it and `dcproxy tag` over it."""

import json
import random
import re
import shlex
from itertools import count

from click.testing import CliRunner

from dcproxy.cli import main
from dcproxy.contracts.answer import node_id
from tests.directories import LISTINGS

FIELD = "_dcproxy_topics"
_NUMBERS = count()


def product(number, seed=0):
    """A document with the text of a listing, and fields of other types beside it."""
    listing = random.Random(f"{number} {seed}").choice(LISTINGS)
    return {
        "id": f"p{number}",
        "title": listing.title,
        "description": listing.description,
        "price": number + 0.25,
        "stock": 2**53 + number,
        "colours": ["red", "grün", "blue"],
    }


def ids_for(document):
    """The ids that the field must hold for a `product`."""
    path = next(each.path for each in LISTINGS if each.title == document["title"])
    return [node_id(path[:depth]) for depth in range(1, len(path) + 1)]


class Index:
    """A subclass gives `create`, `replace`, `update`, `delete` and `_all`."""

    accepted = ()

    def __init__(self, server, folder, model):
        self.server, self.name = server, f"tagged-{next(_NUMBERS)}"
        self.file = folder / f"{self.name}.yaml"
        self.settings = {
            "model": str(model),
            "upstream": {"url": server.url},
            "search": {"name": self.kind, "index": self.name},
            "tags": {"field": FIELD, "batch_size": 40, "accept": list(self.accepted)},
        }

    def arguments(self, *flags):
        self.file.write_text(json.dumps(self.settings))
        return ["tag", "--config", str(self.file), *flags]

    def tag(self, *flags, exit_code=0):
        """All that the command prints."""
        result = CliRunner().invoke(main, self.arguments(*flags), catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return result.output

    def check(self, exit_code=0):
        """What `dcproxy check` says about this index's tags."""
        result = CliRunner().invoke(main, ["check", *self.arguments("--index", self.name)[1:]])
        assert result.exit_code == exit_code, result.output
        return result.output.partition(f"tags           {self.name}: ")[2].strip()

    def obey(self, output):
        """Does what the `curl` command in a message says."""
        _, _, method, url, *more = shlex.split(re.search(r"curl -X .*", output)[0])
        self.server.call(method, url.removeprefix(self.server.url), more[-1].encode() if more else None)

    def documents(self):
        return {document["id"]: document for document in self._all()}

    def tagged(self):
        return {name for name, document in self.documents().items() if document.get(FIELD)}

    def assert_whole_and_tagged(self, expected):
        found = self.documents()
        tags = {name: document.pop(FIELD, []) for name, document in found.items()}
        assert found == {document["id"]: document for document in expected}
        assert {name: values[:-1] for name, values in tags.items()} == {
            name: ids_for(document) for name, document in found.items()
        }
        assert len({values[-1] for values in tags.values()}) == 1


class OpenSearchIndex(Index):
    kind = "opensearch"
    cheap = "price:[* TO 10}"

    def create(self, documents, mappings=None, shards=3, **settings):
        settings |= {"number_of_shards": shards, "number_of_replicas": 0}
        self.server.call("PUT", f"/{self.name}", {"settings": settings, "mappings": mappings or {}})
        lines = [line for each in documents for line in ({"index": {"_id": each["id"]}}, each)]
        if lines:
            body = "".join(json.dumps(line) + "\n" for line in lines).encode()
            assert not self.server.call("POST", f"/{self.name}/_bulk", body)["errors"]

    def replace(self, document):
        self.server.call("PUT", f"/{self.name}/_doc/{document['id']}", document)

    def update(self, name, fields):
        self.server.call("POST", f"/{self.name}/_update/{name}", {"doc": fields})

    def delete(self, name):
        self.server.call("DELETE", f"/{self.name}/_doc/{name}")

    def _all(self):
        self.server.call("POST", f"/{self.name}/_refresh")
        hits = self.server.call("GET", f"/{self.name}/_search?size=10000")["hits"]["hits"]
        return [hit["_source"] for hit in hits]

    def schema(self):
        return self.server.call("GET", f"/{self.name}/_mapping")

    def facet(self):
        search = {"size": 0, "aggs": {"topics": {"terms": {"field": FIELD, "size": 100}}}}
        buckets = self.server.call("POST", f"/{self.name}/_search", search)["aggregations"]["topics"][
            "buckets"
        ]
        return {bucket["key"]: bucket["doc_count"] for bucket in buckets}


class SolrIndex(Index):
    kind = "solr"
    cheap = "price:[* TO 10}"

    def create(self, documents, fields=(), schema=None, **layout):
        types = {"title": "text_general", "description": "text_general", "price": "pdouble", "stock": "plong"}
        usual = [{"name": name, "type": kind, "multiValued": False} for name, kind in types.items()]
        self.server.load(self.name, [], [*usual, *fields], **layout)
        if schema:
            self.server.call("POST", f"/solr/{self.name}/schema", schema)
        self.server.call("POST", f"/solr/{self.name}/update?commit=true", list(documents))

    def replace(self, document):
        self.server.call("POST", f"/solr/{self.name}/update", [document])

    def update(self, name, fields):
        self.replace({"id": name, **{key: {"set": value} for key, value in fields.items()}})

    def delete(self, name):
        self.server.call("POST", f"/solr/{self.name}/update", {"delete": name})

    def _all(self):
        self.server.call("POST", f"/solr/{self.name}/update?commit=true&softCommit=true", [])
        found = self.server.call("GET", f"/solr/{self.name}/select?q=*:*&rows=10000")["response"]["docs"]
        return [{key: value for key, value in each.items() if not key.endswith("_")} for each in found]

    def schema(self):
        return self.server.call("GET", f"/solr/{self.name}/schema")["schema"]

    def facet(self):
        search = f"/solr/{self.name}/select?q=*:*&facet=true&facet.field={FIELD}&facet.mincount=1&json.nl=map"
        return self.server.call("GET", search)["facet_counts"]["facet_fields"][FIELD]


class MeilisearchIndex(Index):
    kind = "meilisearch"
    cheap = "price < 10"
    accepted = ("deletions",)  # The server of the tests is older than 1.31.

    def create(self, documents, **settings):
        usual = {"filterableAttributes": ["price"], "searchableAttributes": ["title", "description"]}
        self.server.load(self.name, documents, usual | settings)

    def replace(self, document):
        self.server._finish("POST", f"/indexes/{self.name}/documents", [document])

    def update(self, name, fields):
        self.server._finish("PUT", f"/indexes/{self.name}/documents", [{"id": name, **fields}])

    def delete(self, name):
        self.server._finish("DELETE", f"/indexes/{self.name}/documents/{name}", None)

    def _all(self):
        return self.server.call("GET", f"/indexes/{self.name}/documents?limit=10000")["results"]

    def schema(self):
        return self.server.call("GET", f"/indexes/{self.name}/settings")

    def facet(self):
        search = {"facets": [FIELD]}
        return self.server.call("POST", f"/indexes/{self.name}/search", search)["facetDistribution"][FIELD]


INDEXES = {index.kind: index for index in (OpenSearchIndex, SolrIndex, MeilisearchIndex)}
