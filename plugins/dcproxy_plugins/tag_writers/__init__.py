"""Tag writers."""

from dcproxy.contracts.tags import TagWriter
from dcproxy.hookspecs import hookimpl
from dcproxy_plugins.tag_writers.elasticsearch import ElasticsearchWriter, OpenSearchWriter
from dcproxy_plugins.tag_writers.meilisearch import MeilisearchWriter
from dcproxy_plugins.tag_writers.solr import SolrWriter


@hookimpl
def dcproxy_tag_writers() -> list[type[TagWriter]]:
    return [ElasticsearchWriter, OpenSearchWriter, SolrWriter, MeilisearchWriter]
