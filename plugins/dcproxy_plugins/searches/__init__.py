"""Search sources."""

from dcproxy.contracts.search import SearchSource
from dcproxy.hookspecs import hookimpl
from dcproxy_plugins.searches.elasticsearch.source import Elasticsearch, OpenSearch
from dcproxy_plugins.searches.embedded.source import Embedded
from dcproxy_plugins.searches.http.known import Meilisearch, Searxng, Typesense
from dcproxy_plugins.searches.http.source import Http
from dcproxy_plugins.searches.solr.source import Solr


@hookimpl
def dcproxy_search_sources() -> list[type[SearchSource]]:
    return [Elasticsearch, OpenSearch, Solr, Meilisearch, Typesense, Searxng, Http, Embedded]
